// Gives each type of building a few letters of its own, which the map draws on it.

/** @import { Match } from "./protocol.js" */

/** The labels lie in a square of this many on a side, by the index of their type. */
export const LABELS_ACROSS = 16;
const LABEL_PIXELS = 64;

/** @type {WeakMap<Match, string[]>} */
const known = new WeakMap();

/**
 * For each type, the initials or two letters of its name. Units and deposits have none.
 * @param {Match} match
 */
export function labelsOf(match) {
  const labels = known.get(match) ?? [];
  known.set(match, labels);
  for (const { name, mobile, colour } of match.types.slice(labels.length)) {
    const words = name.split(/[\s_-]+/).filter(Boolean).map((word) => [...word]);
    const [first = "?", ...rest] = words.flat();
    const seconds = [...words.slice(1).map(([initial]) => initial.toUpperCase()), ...rest, ""];
    const choices = [...seconds.map((second) => first.toUpperCase() + second), String(labels.length)];
    labels.push(mobile || colour ? "" : (choices.find((choice) => !labels.includes(choice)) ?? ""));
  }
  return labels;
}

/**
 * The side of the square in pixels, and the cover of each pixel.
 * @param {Match} match
 * @returns {[number, Uint8Array]}
 */
export function drawLabels(match) {
  const side = LABELS_ACROSS * LABEL_PIXELS;
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(side, side).getContext("2d"));
  Object.assign(context, { font: `700 ${0.56 * LABEL_PIXELS}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  for (const [index, label] of labelsOf(match).entries()) {
    const [x, y] = [index % LABELS_ACROSS, Math.floor(index / LABELS_ACROSS)].map((place) => (place + 0.5) * LABEL_PIXELS);
    context.fillText(label, x, y + 2, 0.72 * LABEL_PIXELS);
  }
  const [pixels, cover] = [context.getImageData(0, 0, side, side).data, new Uint8Array(side * side)];
  for (let index = 0; index < cover.length; index++) cover[index] = pixels[4 * index + 3];
  return [side, cover];
}
