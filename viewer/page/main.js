// The entry point of the viewer's page. It connects to the back end, creates the parts and runs the frame loop.

import { Address } from "./address.js";
import { showBoard, showMarkers } from "./board.js";
import { BuildOrder } from "./build-order.js";
import { Camera } from "./camera.js";
import { Charts } from "./charts.js";
import { Connection } from "./connection.js";
import { byId, find, make, setList, setText } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { nameOf, showDesync, showPanels } from "./panels.js";
import { Playback } from "./playback.js";
import { listenToPointer } from "./pointer.js";
import { spriteBounds } from "./protocol.js";
import { Renderer } from "./renderer.js";
import { listenToTabs } from "./tabs.js";
import { offerTakeOver } from "./take-over.js";
import { TimelineView } from "./timeline.js";

/** @import { Frame, Match, Timeline } from "./protocol.js" */

/** During play, the panels change at most this often, so that they can be read. */
const PANEL_INTERVAL_MS = 250;
/** CSS pixels for each cell, at which one unit can be made out. */
const CLOSE_SCALE = 16;

/** An error that stays on the screen in place of any other message. */
let failure = "";

/** @param {string} text */
function fail(text) {
  failure = text;
  setText(byId("message"), text);
}

/** @param {string} cause */
function cannotDraw(cause) {
  fail(`The map cannot be drawn: ${cause}.`);
}

class Page {
  #match;
  #camera;
  #playback;
  #timelineView;
  #charts;
  #buildOrder;
  #address;
  /** Null if WebGL has failed. Everything but the map still works then. @type {Renderer | null} */
  #renderer = null;
  #isFitted = false;
  /** The unit to centre the camera on, once a frame has it. @type {number | null} */
  #unitToCentre = null;
  #lastTick = performance.now();
  #panelsDue = 0;
  #arePanelsStale = false;

  /**
   * @param {Match} match
   * @param {Uint8Array} walls
   */
  constructor(match, walls) {
    const listener = { onFrame: this.#onFrame.bind(this), onTimeline: this.#onTimeline.bind(this) };
    const [camera, playback] = [new Camera(match), new Playback(connection, match, listener)];
    this.#match = match;
    this.#camera = camera;
    this.#playback = playback;
    this.#timelineView = new TimelineView(match, playback, camera);
    listenToPointer(match, camera, playback);
    listenToKeys(match, camera, playback, this.#timelineView);
    this.#charts = new Charts(match, playback);
    this.#buildOrder = new BuildOrder(match, playback);
    this.#address = new Address(match, camera, playback);
    listenToTabs((panel) => this.#onTab(panel));
    this.#fillHeader();
    offerTakeOver(match, playback);
    byId("deselect").onclick = () => playback.select(null);
    byId("all-fields").ontoggle = () => {
      playback.wantsFields = find("all-fields", HTMLDetailsElement).open;
      playback.refresh();
    };
    window.onresize = () => this.#onResize();
    this.#onResize();
    this.#begin();

    const onLoss = () => cannotDraw("the browser has taken WebGL away. Reload the page");
    this.#tryToDraw(() => (this.#renderer = new Renderer(match, walls, onLoss)));
    requestAnimationFrame((now) => this.#tick(now));
  }

  /** @param {() => void} draw */
  #tryToDraw(draw) {
    try {
      draw();
    } catch (error) {
      this.#renderer = null;
      cannotDraw(error instanceof Error ? error.message : String(error));
    }
  }

  #fillHeader() {
    const [match, eye] = [this.#match, find("eye", HTMLSelectElement)];
    document.title = `${match.title} · Phalanx`;
    setText(byId("title"), match.title);
    setText(byId("subtitle"), `${match.map} · ${match.rate} Hz`);
    eye.append(...match.players.map((_, seat) => new Option(nameOf(match, seat), String(seat))));
    eye.onchange = () => this.#playback.lookThrough(eye.value === "" ? null : Number(eye.value));
  }

  #begin() {
    const [{ desync, live }, playback] = [this.#match, this.#playback];
    if (desync) {
      const goTo = (/** @type {number | null} */ unit) => {
        playback.pause();
        playback.seek(desync.turn + 1);
        if (unit !== null) playback.select((this.#unitToCentre = unit));
      };
      showDesync(desync, goTo);
      // A link to a moment has a selection and a view of its own.
      goTo(location.hash ? null : (desync.units[0] ?? null));
    } else if (live) {
      playback.goToEnd();
    } else {
      playback.seek(0);
      playback.play();
    }
    this.#address.apply();
  }

  /** @param {string} panel */
  #onTab(panel) {
    this.#playback.wantsLog = panel === "commands";
    if (this.#playback.wantsLog) this.#playback.refresh();
    this.#onResize();
  }

  #onResize() {
    this.#camera.size = [byId("stage").clientWidth, byId("stage").clientHeight];
    if (this.#playback.timeline) this.#onTimeline(this.#playback.timeline);
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    this.#tryToDraw(() => this.#renderer?.load(frame));
    setText(byId("turn"), frame.played > 0 ? String(frame.played - 1) : "start");
    setText(byId("hash"), frame.hash);
    this.#arePanelsStale = true;
    if (!this.#isFitted && !this.#camera.isMoved) {
      this.#camera.fit(...spriteBounds(frame, this.#match));
      this.#camera.isMoved = false;
    }
    this.#isFitted = true;
    if (this.#playback.wanted !== null) return;
    if (frame.unit?.id === this.#unitToCentre && frame.unit.living) this.#camera.lookAt(frame.unit.living.at, CLOSE_SCALE);
    this.#unitToCentre = null;
  }

  /** @param {Timeline} timeline */
  #onTimeline(timeline) {
    this.#timelineView.show(timeline);
    this.#charts.draw(timeline);
    setList(byId("warnings"), timeline.warnings, (warning) => make("li", `${warning}.`));
    this.#arePanelsStale = true;
  }

  /** @param {number} now */
  #tick(now) {
    const playback = this.#playback;
    playback.tick(this.#timelineView.isDragged ? 0 : Math.max(0, now - this.#lastTick) / 1000);
    this.#lastTick = now;
    this.#tryToDraw(() => this.#renderer?.draw(this.#camera, playback.progress));
    this.#timelineView.update();
    this.#address.update();
    const { shown, timeline, place } = playback;
    if (shown && this.#arePanelsStale && (now >= this.#panelsDue || !playback.isPlaying)) {
      [this.#arePanelsStale, this.#panelsDue] = [false, now + PANEL_INTERVAL_MS];
      showPanels(this.#match, shown, timeline, playback.isPlaying);
      showBoard(this.#match, shown.board);
      if (timeline) this.#charts.moveCursors(timeline, shown.played);
      if (timeline) this.#buildOrder.show(timeline, shown.played);
    }
    if (shown?.board) showMarkers(this.#match, shown.board, this.#camera);
    const isIndexing = shown && place > Math.max(shown.available, timeline?.available ?? 0);
    const wait = isIndexing ? `Indexing up to turn ${place - 1}` : playback.isFollowing && timeline?.wait;
    setText(byId("message"), failure || (shown ? wait || "" : "Loading"));
    requestAnimationFrame((later) => this.#tick(later));
  }
}

const connection = new Connection({
  onWaiting: (reason) => setText(byId("message"), reason),
  onWelcome: (match, walls) => new Page(match, walls),
  onEnd: (cause) => {
    fail(cause);
    byId("controls").inert = byId("eye").inert = byId("share").inert = byId("take-over").inert = true;
  },
});
