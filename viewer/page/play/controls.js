// Turns the mouse, fingers and keys into selections and orders.

import { byId } from "../dom.js";
import { listenToWheelAndMinimap } from "../pointer.js";
import { labelOf, spaced, withKeys } from "./actions.js";

/** @import { Camera } from "../camera.js" */
/** @import { Point } from "../protocol.js" */
/** @import { Table } from "./client.js" */
/** @import { Action, PlayFrame, Welcome } from "./game.js" */
/** @import { Marks } from "./marks.js" */

/** @type {[string, string][]} */
export const KEYS = [
  ["click, drag", "select a unit, or all in a box. Shift adds"],
  ["double click", "select all of that type on the screen"],
  ["right click", "move, attack, gather or rally, also on the minimap. Shift queues"],
  ["letters", "the buttons at the bottom right"],
  ["Ctrl and a digit", "make a control group. Shift adds to it"],
  ["a digit", "select that group, and twice look at it"],
  [", . /", "the army, the next idle worker, the next building"],
  ["arrows, wheel", "pan and zoom. Dragging with the wheel pans too"],
  ["space", "look at the last alert"],
  ["Enter, Esc", "chat; cancel"],
  ["by touch", "tap to select or to order, drag to pan, and hold before dragging for a box"],
];

/** In CSS pixels: how far a click may move, and how far from a unit it may be. A finger gets more of both. */
const SLACK = { mouse: 5, touch: 12 };
const HOLD_MS = 350;
const TWICE_MS = 400;
const PAN_PIXELS_PER_SECOND = 900;
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, string>} */
const FINDERS = { ",": "army", ".": "worker", "/": "building" };

/** @typedef {{first: Point, last: Point, began: number, mode: "undecided" | "box" | "pan"}} Drag */

export class Controls {
  /** The action that waits for the player to point at something. @type {Action | null} */
  armed = null;
  /** @type {(Action & {key: string})[]} */
  actions = [];
  /** @type {Map<number, Drag>} */
  #drags = new Map();
  /** @type {Set<string>} */
  #arrows = new Set();
  /** Where the mouse is, in CSS pixels. @type {Point | null} */
  #hover = null;
  /** Resolves once the player's keys and clicks so far have had their effect. @type {Promise<unknown>} */
  #steps = Promise.resolve();
  #sentSite = "null";
  #lastTick = performance.now();
  #lastPress = { what: "", at: 0 };
  #match;
  #camera;
  #marks;
  #table;

  /**
   * @param {Welcome} match
   * @param {Camera} camera
   * @param {Marks} marks
   * @param {Table} table
   */
  constructor(match, camera, marks, table) {
    this.#match = match;
    this.#camera = camera;
    this.#marks = marks;
    this.#table = table;
    const [map, minimap] = [byId("map"), byId("minimap")];
    map.onpointerdown = (event) => this.#onDown(event);
    map.onpointermove = (event) => this.#onMove(event);
    map.onpointerup = (event) => this.#onUp(event);
    map.onpointerleave = () => (this.#hover = null);
    map.onlostpointercapture = ({ pointerId }) => {
      this.#drags.delete(pointerId);
      marks.box = null;
    };
    listenToWheelAndMinimap(match, camera);
    const look = minimap.onpointerdown;
    minimap.oncontextmenu = (event) => event.preventDefault();
    minimap.onpointerdown = (event) => {
      const at = [(event.offsetX / minimap.clientWidth) * match.width, (event.offsetY / minimap.clientHeight) * match.height, 0];
      if (event.button === 2) this.#inOrder(() => this.#onRightClick(at, event.shiftKey));
      else if (this.armed) this.#aim(this.armed, at, event.shiftKey);
      else look?.call(minimap, event);
    };
    document.addEventListener("keydown", (event) => this.#onKey(event));
    document.addEventListener("keyup", ({ key }) => this.#arrows.delete(key));
    window.addEventListener("blur", () => this.#arrows.clear());
  }

  /** @param {PlayFrame} frame */
  follow({ actions }) {
    this.actions = actions ? withKeys([...actions, ...this.#match.logic]) : [];
    const { armed } = this;
    if (armed && !this.actions.some(({ order, name }) => order === armed.order && name === armed.name)) this.#arm(null);
  }

  /** Call it in each frame. */
  tick() {
    const now = performance.now();
    const pixels = (Math.min(now - this.#lastTick, 100) / 1000) * PAN_PIXELS_PER_SECOND;
    this.#lastTick = now;
    for (const [x, y] of [...this.#arrows].map((key) => ARROWS[key])) this.#camera.pan([x * pixels, y * pixels]);
    // A building snaps to cells, so a finer place would only mean more requests.
    const cell = this.#hover && this.#camera.cellAt(this.#hover).map((part) => Math.floor(part * 2) / 2 + 0.25);
    const site = this.armed?.order === "build" && cell ? [this.armed.name, cell] : null;
    if (JSON.stringify(site) !== this.#sentSite) this.#table.send({ site });
    this.#sentSite = JSON.stringify(site);
  }

  /**
   * A quick player presses a group, an order's key and a place within one frame. So each step waits for the selection before it.
   * @param {() => unknown} step
   */
  #inOrder(step) {
    this.#steps = this.#steps.then(step).catch(reportError);
  }

  /** @param {unknown} select */
  select(select) {
    this.#inOrder(() => this.#table.send({ select }));
  }

  /** @param {number} number */
  recall(number) {
    this.select({ group: { number, look: this.#isRepeated(`group ${number}`) } });
  }

  /**
   * Gives an order that needs no pointing, or else waits for that.
   * @param {Action} action
   * @param {boolean} queued
   */
  press(action, queued) {
    const { order, name, target, hindrance } = action;
    if (hindrance) return this.#table.tell(`${labelOf(action)}: ${spaced(hindrance)}`, true);
    const wasArmed = this.armed?.order === order && this.armed.name === name;
    this.#arm(target === "none" || wasArmed ? null : action);
    if (target === "none") this.#table.send({ order: { order, name, queued: queued && order === "cast" } });
  }

  /** @param {Action | null} action */
  #arm(action) {
    this.armed = action;
    byId("stage").classList.toggle("armed", action !== null);
    byId("hint").textContent = action && `${labelOf(action)}: point at ${action.target === "unit" ? "a unit" : "the map"}`;
  }

  /**
   * @param {Action} action
   * @param {number[]} at
   * @param {boolean} queued
   */
  #aim({ order, name }, at, queued) {
    this.#table.send({ order: { order, name, at, queued } });
    this.#marks.order([at[0], at[1]]);
    if (!queued) this.#arm(null);
  }

  /**
   * @param {number[]} at
   * @param {boolean} queued
   */
  #onRightClick(at, queued) {
    if (this.armed) return this.#arm(null);
    this.#table.send({ suggest: { at, queued } });
    if (this.actions.length > this.#match.logic.length) this.#marks.order([at[0], at[1]]);
  }

  /** @param {string} what */
  #isRepeated(what) {
    const [last, at] = [this.#lastPress, performance.now()];
    this.#lastPress = { what, at };
    return last.what === what && at - last.at < TWICE_MS;
  }

  /** @param {PointerEvent} event */
  #pointed({ offsetX, offsetY, pointerType }) {
    return [...this.#camera.cellAt([offsetX, offsetY]), SLACK[pointerType === "touch" ? "touch" : "mouse"] / this.#camera.scale];
  }

  /** @param {PointerEvent} event */
  #onDown(event) {
    const at = this.#pointed(event);
    if (event.button === 2) return this.#inOrder(() => this.#onRightClick(at, event.shiftKey));
    byId("map").setPointerCapture(event.pointerId);
    /** @type {Point} */
    const first = [event.offsetX, event.offsetY];
    this.#drags.set(event.pointerId, { first, last: first, began: event.timeStamp, mode: event.button === 1 ? "pan" : "undecided" });
    for (const drag of this.#drags.size > 1 ? this.#drags.values() : []) drag.mode = "pan";
  }

  /** @param {PointerEvent} event */
  #onMove({ pointerId, pointerType, timeStamp, offsetX: x, offsetY: y }) {
    const [camera, drag, isTouch] = [this.#camera, this.#drags.get(pointerId), pointerType === "touch"];
    this.#hover = isTouch ? null : [x, y];
    if (!drag) return;
    const gap = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.max(1, Math.hypot(a[0] - b[0], a[1] - b[1]));
    if (drag.mode === "undecided" && gap(drag.first, [x, y]) > SLACK[isTouch ? "touch" : "mouse"] && (isTouch || !this.armed)) {
      drag.mode = isTouch && timeStamp - drag.began < HOLD_MS ? "pan" : "box";
    }
    const other = [...this.#drags.values()].find((it) => it !== drag);
    if (other) camera.zoom(gap([x, y], other.last) / gap(drag.last, other.last), other.last);
    else if (drag.mode === "pan") camera.pan([drag.last[0] - x, drag.last[1] - y]);
    this.#marks.box = drag.mode === "box" ? [this.#marks.box?.[0] ?? camera.cellAt(drag.first), camera.cellAt([x, y])] : null;
    drag.last = [x, y];
  }

  /** @param {PointerEvent} event */
  #onUp(event) {
    const [mode, at, add, camera] = [this.#drags.get(event.pointerId)?.mode, this.#pointed(event), event.shiftKey, this.#camera];
    if (mode === "box" && this.#marks.box) return this.select({ box: { area: this.#marks.box, add } });
    if (mode !== "undecided") return;
    const wantsKin = this.#isRepeated(`click ${at.slice(0, 2).map((part) => Math.round(part / 2))}`) || event.ctrlKey;
    const area = [camera.cellAt([0, 0]), camera.cellAt(camera.size)];
    this.#inOrder(() => {
      if (this.armed) return this.#aim(this.armed, at, add);
      if (wantsKin || event.pointerType !== "touch") return this.#table.send({ select: wantsKin ? { kin: { at, area } } : { pick: { at, add } } });
      this.#marks.order([at[0], at[1]]);
      return this.#table.send({ tap: at });
    });
  }

  /**
   * @param {string} key
   * @param {boolean} queued
   */
  #onLetter(key, queued) {
    const action = this.actions.find((it) => it.key === key.toUpperCase());
    if (action) this.press(action, queued);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, code, shiftKey, target } = event;
    const isForControl = target instanceof Element && (target.matches("input, select") || (key === " " && target.matches("button")));
    if (isForControl || event.altKey || document.querySelector("dialog[open]") || !byId("lobby").hidden) return;
    const [digit, hasControl] = [code.match(/^Digit(\d)$/)?.[1], event.ctrlKey || event.metaKey];
    if (digit && hasControl) this.select({ "set-group": Number(digit) });
    else if (hasControl) return;
    // On some keyboards these share a key with a digit.
    else if (key in FINDERS) this.select(FINDERS[key]);
    else if (digit && shiftKey) this.select({ "add-to-group": Number(digit) });
    else if (digit) this.recall(Number(digit));
    else if (key in ARROWS) this.#arrows.add(key);
    else if (key === " ") this.#camera.lookAt(this.#marks.lastAlert ?? this.#match.home ?? this.#camera.centre);
    else if (key === "Escape" && this.armed) this.#arm(null);
    else if (key === "Escape") this.select("nothing");
    else if (/^[a-z]$/i.test(key)) event.repeat || this.#inOrder(() => this.#onLetter(key, shiftKey));
    else return;
    event.preventDefault();
  }
}
