// What lies over the map for a moment: the selection's box, a building's site, and rings for orders and alerts.

import { byId, make } from "../dom.js";

/** @import { Camera } from "../camera.js" */
/** @import { Match, Point } from "../protocol.js" */
/** @import { PlayFrame } from "./game.js" */

/**
 * @param {HTMLElement} element
 * @param {[Point, Point] | null} corners In CSS pixels.
 */
function place(element, corners) {
  element.hidden = !corners;
  if (!corners) return;
  const [[x, y], [otherX, otherY]] = corners;
  const [left, top, width, height] = [Math.min(x, otherX), Math.min(y, otherY), Math.abs(x - otherX), Math.abs(y - otherY)].map((part) => `${part}px`);
  Object.assign(element.style, { left, top, width, height });
}

export class Marks {
  /** The corners of the box that is being dragged, in cells. @type {[Point, Point] | null} */
  box = null;
  /** Where the last alert was. @type {Point | null} */
  lastAlert = null;
  #box = Object.assign(make("i"), { id: "box", hidden: true });
  #site = Object.assign(make("i"), { id: "site", hidden: true });
  #match;
  #camera;

  /**
   * @param {Match} match
   * @param {Camera} camera
   */
  constructor(match, camera) {
    this.#match = match;
    this.#camera = camera;
    byId("marks-layer").append(this.#box, this.#site);
  }

  /**
   * @param {string} parent
   * @param {string} className
   * @param {string[]} at
   */
  #ring(parent, className, [left, top]) {
    const ring = Object.assign(make("i"), { className, onanimationend: () => ring.remove() });
    Object.assign(ring.style, { left, top });
    byId(parent).append(ring);
  }

  /** @param {Point} cell */
  order(cell) {
    this.#ring("marks-layer", "ring", this.#camera.pixelAt(cell).map((part) => `${part}px`));
  }

  /**
   * @param {Point} cell
   * @param {boolean} isBad
   */
  alert(cell, isBad) {
    this.lastAlert = cell;
    this.#ring("minimap", isBad ? "ring alert bad" : "ring alert", [`${(100 * cell[0]) / this.#match.width}%`, `${(100 * cell[1]) / this.#match.height}%`]);
  }

  /** @param {PlayFrame["site"]} site */
  draw(site) {
    const camera = this.#camera;
    place(this.#box, this.box && [camera.pixelAt(this.box[0]), camera.pixelAt(this.box[1])]);
    place(this.#site, site && [camera.pixelAt(site.corner), camera.pixelAt([site.corner[0] + site.size, site.corner[1] + site.size])]);
    this.#site.classList.toggle("bad", Boolean(site?.refusal));
  }
}
