// Handles the mouse and touch on the map and the minimap.

import { byId } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Match, Point } from "./protocol.js" */

/** In CSS pixels: how far a click may move, and how far from a unit it may be. */
const CLICK_SLACK = 4;
const CLICK_REACH = 6;

/**
 * Calls `onPoint` as an element is pressed and dragged on, with the place as shares of its width and height.
 * @param {HTMLElement} element
 * @param {(shares: Point) => void} onPoint
 */
export function onDrag(element, onPoint) {
  element.onpointermove = (event) => {
    if (!element.hasPointerCapture(event.pointerId)) return;
    onPoint([event.offsetX / element.clientWidth, event.offsetY / element.clientHeight]);
  };
  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    const { left, top, width, height } = element.getBoundingClientRect();
    onPoint([(event.clientX - left) / width, (event.clientY - top) / height]);
  };
}

/**
 * Dragging pans, the wheel and a pinch zoom, and a click selects.
 * @param {Match} match
 * @param {Camera} camera
 * @param {Playback} playback
 */
export function listenToPointer(match, camera, playback) {
  const map = byId("map");
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  let travelled = 0;

  map.onpointerdown = (event) => {
    map.setPointerCapture(event.pointerId);
    travelled = fingers.size === 0 && event.button === 0 ? 0 : Infinity;
    fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
  };
  map.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = fingers.get(pointerId);
    if (!last) return;
    const other = [...fingers.values()].find((finger) => finger !== last);
    fingers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - last[0], y - last[1]);
    const gap = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.max(1, Math.hypot(a[0] - b[0], a[1] - b[1]));
    if (other) camera.zoom(gap([x, y], other) / gap(last, other), other);
    else camera.pan([last[0] - x, last[1] - y]);
  };
  map.onpointerup = ({ offsetX: x, offsetY: y }) => {
    if (travelled <= CLICK_SLACK) playback.select(null, [...camera.cellAt([x, y]), CLICK_REACH / camera.scale]);
  };
  map.onlostpointercapture = (event) => fingers.delete(event.pointerId);
  listenToWheelAndMinimap(match, camera);
}

/**
 * @param {Match} match
 * @param {Camera} camera
 */
export function listenToWheelAndMinimap(match, camera) {
  const map = byId("map");
  map.oncontextmenu = (event) => event.preventDefault();
  map.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A touchpad's pinch comes as a wheel with Ctrl, in small steps.
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30) * (event.ctrlKey ? 5 : 1);
    camera.zoom(2 ** (-pixels / 400), [event.offsetX, event.offsetY]);
  }, { passive: false });

  onDrag(byId("minimap"), ([x, y]) => camera.lookAt([x * match.width, y * match.height]));
}
