// The keyboard's shortcuts, and the dialog that lists them.

import { byId, find, make } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Match } from "./protocol.js" */
/** @import { TimelineView } from "./timeline.js" */

const PAN_PIXELS = 80;
const ZOOM_STEP = 1.4;

/**
 * @param {string} id
 * @param {(index: number, count: number) => number} choose
 */
function changeChoice(id, choose) {
  const select = find(id, HTMLSelectElement);
  select.selectedIndex = Math.min(Math.max(choose(select.selectedIndex, select.length), 0), select.length - 1);
  select.dispatchEvent(new Event("change"));
}

/**
 * @param {Match} match
 * @param {Camera} camera
 * @param {Playback} playback
 * @param {TimelineView} timeline
 */
export function listenToKeys(match, camera, playback, timeline) {
  const dialog = find("keys", HTMLDialogElement);
  /** @type {(way: number) => (event: KeyboardEvent) => void} */
  const skip = (way) => (event) => playback.seek(playback.place + way * (event.shiftKey ? 30 : 5) * match.rate);
  /** @type {(x: number, y: number) => () => void} */
  const pan = (x, y) => () => camera.pan([x * PAN_PIXELS, y * PAN_PIXELS]);
  const zoomIn = () => camera.zoom(ZOOM_STEP);

  /** @type {[string, string, Record<string, (event: KeyboardEvent) => void>][]} */
  const bindings = [
    ["space or K", "play or pause", { " ": () => playback.toggle(), k: () => playback.toggle() }],
    [", and .", "one turn back or forwards", { ",": () => playback.step(-1), ".": () => playback.step(1) }],
    ["← and →", "5 seconds back or forwards; 30 with Shift", { arrowleft: skip(-1), arrowright: skip(1) }],
    ["↑ and ↓", "faster or slower", {
      arrowup: () => changeChoice("speed", (index) => index + 1),
      arrowdown: () => changeChoice("speed", (index) => index - 1),
    }],
    ["Home and End", "the first or the last turn", { home: () => playback.seek(0), end: () => playback.goToEnd() }],
    ["P and N", "the previous or the next mark", { p: () => timeline.goToMark(-1), n: () => timeline.goToMark(1) }],
    ["W, A, S and D", "pan, like dragging", { w: pan(0, -1), a: pan(-1, 0), s: pan(0, 1), d: pan(1, 0) }],
    ["+ and −", "zoom, like the wheel", { "+": zoomIn, "=": zoomIn, "-": () => camera.zoom(1 / ZOOM_STEP) }],
    ["F", "fit the map", { f: () => camera.fit() }],
    ["V", "the next player's view", { v: () => changeChoice("eye", (index, count) => (index + 1) % count) }],
    ["Esc", "select nothing", { escape: () => playback.select(null) }],
    ["?", "this list", { "?": () => dialog.showModal() }],
  ];
  byId("key-list").append(...bindings.flatMap(([keys, meaning]) => [make("dt", keys), make("dd", meaning)]));
  byId("show-keys").onclick = () => dialog.showModal();

  const actions = new Map(bindings.flatMap(([, , keys]) => Object.entries(keys)));
  document.onkeydown = (event) => {
    const action = actions.get(event.key.toLowerCase());
    if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]") || isForControl(event)) return;
    event.preventDefault();
    action(event);
  };
  // A control that the pointer has used gives the focus up, so the shortcuts work again after it.
  let isPointerLast = false;
  document.addEventListener("pointerdown", () => (isPointerLast = true));
  document.addEventListener("keydown", () => (isPointerLast = false));
  for (const [kind, controls] of [["click", "button, summary, [type=range]"], ["change", "select"]]) {
    document.addEventListener(kind, () => {
      const focused = document.activeElement;
      if (isPointerLast && focused instanceof HTMLElement && focused.matches(controls)) focused.blur();
    });
  }
}

/**
 * Whether the control that has the focus has a use of its own for a key.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  const moves = /^(Arrow|Home$|End$)/.test(key) && target.matches("[type=range], [role=tabpanel]");
  return moves || target.matches("select, input:not([type=range])") || (key === " " && target.matches("button, summary"));
}
