// Joins the parts of the viewer's page.

import { Camera } from "./camera.js";
import { drawCharts, listenToCharts, moveChartCursors } from "./charts.js";
import { Connection } from "./connection.js";
import { byId, find, make, setList, setText } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { nameOf, showDesync, showPanels } from "./panels.js";
import { Player } from "./player.js";
import { listenToPointer } from "./pointer.js";
import { spriteBounds } from "./protocol.js";
import { Renderer } from "./renderer.js";
import { TimelineView } from "./timeline.js";

/** @import { Frame, Match, Timeline } from "./protocol.js" */

/** During play, text that changes faster cannot be read. */
const PANEL_INTERVAL_MS = 250;
/** Browsers limit how often a page may change its URL, and it is the dearest thing that a frame does. */
const URL_INTERVAL_MS = { paused: 400, playing: 2000 };
/** CSS pixels for each cell, at which one unit can be made out. */
const CLOSE_SCALE = 16;

/** What stays in the message, whatever else there is to say. */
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
  #player;
  #timelineView;
  /** Without it, all but the map still works. @type {Renderer | null} */
  #renderer = null;
  #isFitted = false;
  /** The unit to turn the camera to, once a frame has it. @type {number | null} */
  #sought = null;
  #lastTick = performance.now();
  #panelsDue = 0;
  #arePanelsStale = false;
  #urlWritten = -Infinity;
  #ownFragment = location.hash;

  /**
   * @param {Match} match
   * @param {Uint8Array} walls
   */
  constructor(match, walls) {
    const listener = { onFrame: this.#onFrame.bind(this), onTimeline: this.#onTimeline.bind(this) };
    const [camera, player] = [new Camera(match), new Player(connection, match, listener)];
    this.#match = match;
    this.#camera = camera;
    this.#player = player;
    this.#timelineView = new TimelineView(match, player, camera);
    listenToPointer(match, camera, player);
    listenToKeys(match, camera, player, this.#timelineView);
    listenToCharts(player);
    this.#fillHeader();
    byId("deselect").onclick = () => player.select(null);
    byId("all-fields").ontoggle = () => {
      player.wantsFields = find("all-fields", HTMLDetailsElement).open;
      player.select(player.selected);
    };
    window.onhashchange = () => this.#obeyUrl();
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
    eye.onchange = () => this.#player.lookThrough(eye.value === "" ? null : Number(eye.value));
  }

  #begin() {
    const [{ desync, live }, player] = [this.#match, this.#player];
    if (desync) {
      const goTo = (/** @type {number | null} */ unit) => {
        player.pause();
        player.seek(desync.turn + 1);
        if (unit !== null) player.select((this.#sought = unit));
      };
      showDesync(desync, goTo);
      goTo(desync.units[0] ?? null);
    } else if (live) {
      player.goToEnd();
    } else {
      player.seek(0);
      player.play();
    }
    this.#obeyUrl();
  }

  #obeyUrl() {
    this.#ownFragment = location.hash;
    const fields = new URLSearchParams(location.hash.slice(1));
    const [turn, seat] = ["turn", "player"].map((name) => Number.parseInt(fields.get(name) ?? "", 10));
    if (turn >= 0) {
      this.#player.pause();
      this.#player.seek(turn + 1);
    }
    const eye = seat in this.#match.players ? seat : null;
    find("eye", HTMLSelectElement).value = String(eye ?? "");
    if (eye !== this.#player.eye) this.#player.lookThrough(eye);
  }

  /** @param {number} now */
  #writeUrl(now) {
    const { place, eye, isFollowing, isPlaying, shown } = this.#player;
    if (!shown || now < this.#urlWritten + URL_INTERVAL_MS[isPlaying ? "playing" : "paused"]) return;
    const fields = [...(isFollowing || place === 0 ? [] : [`turn=${place - 1}`]), ...(eye === null ? [] : [`player=${eye}`])];
    const fragment = fields.length > 0 ? `#${fields.join("&")}` : "";
    // One that the user has just typed has yet to be obeyed.
    if (fragment === location.hash || location.hash !== this.#ownFragment) return;
    history.replaceState(null, "", `${location.pathname}${location.search}${fragment}`);
    [this.#ownFragment, this.#urlWritten] = [fragment, now];
  }

  #onResize() {
    this.#camera.size = [byId("stage").clientWidth, byId("stage").clientHeight];
    if (this.#player.timeline) this.#onTimeline(this.#player.timeline);
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    this.#tryToDraw(() => this.#renderer?.load(frame));
    setText(byId("turn"), frame.played > 0 ? String(frame.played - 1) : "start");
    setText(byId("hash"), frame.hash);
    this.#arePanelsStale = true;
    if (!this.#isFitted) this.#camera.fit(...spriteBounds(frame, this.#match));
    this.#isFitted = true;
    if (this.#player.wanted !== null) return;
    if (frame.unit?.id === this.#sought && frame.unit.living) this.#camera.lookAt(frame.unit.living.at, CLOSE_SCALE);
    this.#sought = null;
  }

  /** @param {Timeline} timeline */
  #onTimeline(timeline) {
    this.#timelineView.show(timeline);
    drawCharts(this.#match, timeline);
    setList(byId("warnings"), timeline.warnings, (warning) => make("li", `${warning}.`));
    this.#arePanelsStale = true;
  }

  /** @param {number} now */
  #tick(now) {
    const player = this.#player;
    player.tick(this.#timelineView.isDragged ? 0 : Math.max(0, now - this.#lastTick) / 1000);
    this.#lastTick = now;
    this.#tryToDraw(() => this.#renderer?.draw(this.#camera, player.progress));
    this.#timelineView.update();
    this.#writeUrl(now);
    const { shown, timeline, place } = player;
    if (shown && this.#arePanelsStale && (now >= this.#panelsDue || !player.isPlaying)) {
      [this.#arePanelsStale, this.#panelsDue] = [false, now + PANEL_INTERVAL_MS];
      showPanels(this.#match, shown, timeline);
      if (timeline) moveChartCursors(timeline, shown.played);
    }
    const isIndexing = shown && place > Math.max(shown.available, timeline?.available ?? 0);
    const wait = isIndexing ? `Indexing up to turn ${place - 1}` : player.isFollowing && timeline?.wait;
    setText(byId("message"), failure || (shown ? wait || "" : "Loading"));
    requestAnimationFrame((later) => this.#tick(later));
  }
}

const connection = new Connection({
  onWaiting: (reason) => setText(byId("message"), reason),
  onWelcome: (match, walls) => new Page(match, walls),
  onEnd: (cause) => {
    fail(cause);
    byId("controls").inert = byId("eye").inert = true;
  },
});
