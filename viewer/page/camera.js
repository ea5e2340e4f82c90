// The camera: converts between pixels and cells, and pans and zooms.

/** @import { Match, Point } from "./protocol.js" */

/** The closest zoom, in CSS pixels for each cell. */
const LARGEST_SCALE = 96;
/** The first view shows at least this many cells across. */
const LEAST_FITTED = 32;

/** The part of the map that is on the screen. */
export class Camera {
  /** The cell in the middle. @type {Point} */
  centre = [0, 0];
  /** CSS pixels for each cell. */
  scale = 1;
  /** The size of the map's canvas, in CSS pixels. @type {Point} */
  size = [1, 1];
  /** Whether it has left the view in which the page opened. */
  isMoved = false;
  #match;

  /** @param {Match} match */
  constructor(match) {
    this.#match = match;
  }

  /**
   * @param {Point} [low]
   * @param {Point} [high]
   */
  fit(low = [0, 0], high = [this.#match.width, this.#match.height]) {
    const scales = [0, 1].map((axis) => this.size[axis] / Math.max(LEAST_FITTED, (high[axis] - low[axis]) * 1.05 + 4));
    this.scale = Math.min(...scales);
    this.lookAt([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2]);
  }

  /**
   * @param {Point} cell
   * @param {number} [leastScale]
   */
  lookAt([x, y], leastScale = 0) {
    this.centre = [Math.min(Math.max(x, 0), this.#match.width), Math.min(Math.max(y, 0), this.#match.height)];
    this.scale = Math.max(this.scale, leastScale);
    this.isMoved = true;
  }

  /** How many cells the screen's shorter side has. Unlike the scale, it gives the same view on another screen. */
  get cellsShown() {
    return Math.min(...this.size) / this.scale;
  }

  /**
   * @param {Point} centre
   * @param {number} cellsShown
   */
  show(centre, cellsShown) {
    this.zoom(this.cellsShown / cellsShown);
    this.lookAt(centre);
  }

  /** @param {Point} pixels */
  pan([x, y]) {
    this.lookAt([this.centre[0] + x / this.scale, this.centre[1] + y / this.scale]);
  }

  /**
   * @param {number} factor
   * @param {Point} [pixel] What is under it stays there.
   */
  zoom(factor, pixel = [this.size[0] / 2, this.size[1] / 2]) {
    const before = this.cellAt(pixel);
    const smallest = Math.min(this.size[0] / this.#match.width, this.size[1] / this.#match.height, LARGEST_SCALE) / 2;
    this.scale = Math.min(Math.max(this.scale * factor, smallest), LARGEST_SCALE);
    const after = this.cellAt(pixel);
    this.lookAt([this.centre[0] + before[0] - after[0], this.centre[1] + before[1] - after[1]]);
  }

  /**
   * @param {Point} cell
   * @returns {Point}
   */
  pixelAt([x, y]) {
    return [this.size[0] / 2 + (x - this.centre[0]) * this.scale, this.size[1] / 2 + (y - this.centre[1]) * this.scale];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  cellAt([x, y]) {
    return [this.centre[0] + (x - this.size[0] / 2) / this.scale, this.centre[1] + (y - this.size[1] / 2) / this.scale];
  }
}
