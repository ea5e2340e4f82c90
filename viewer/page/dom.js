// Helpers for the DOM. Everything from a replay reaches the page through them, as text and never as markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} "${id}"`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return find(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, so that it stays selected and costs no layout.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<HTMLElement, Map<string, Node[]>>} */
const shownLists = new WeakMap();

/**
 * Fills a list. It draws only the items that are new, and leaves the others in place.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => Node | Node[]} draw
 */
export function setList(list, items, draw) {
  const before = shownLists.get(list);
  /** @type {Map<string, Node[]>} */
  const now = new Map();
  for (const item of items) {
    let key = JSON.stringify(item);
    while (now.has(key)) key += " again";
    now.set(key, before?.get(key) ?? [draw(item)].flat());
  }
  shownLists.set(list, now);
  for (const [key, nodes] of before ?? []) {
    if (now.has(key)) continue;
    for (const node of nodes) list.removeChild(node);
  }
  let next = /** @type {Node | null} */ (list.firstChild);
  for (const node of [...now.values()].flat()) {
    if (node === next) next = node.nextSibling;
    else list.insertBefore(node, next);
  }
}

/** @param {import("./protocol.js").Colour} colour */
export function css(colour) {
  return `rgb(${colour.join(" ")})`;
}

/** @param {number} seconds */
export function clockTime(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const pad = (/** @type {number} */ part) => String(part).padStart(2, "0");
  return hours > 0 ? `${hours}:${pad(minutes)}:${pad(rest)}` : `${minutes}:${pad(rest)}`;
}

const GROUPED = new Intl.NumberFormat("en");

/** @param {number | null} number It is null if it is not known yet. */
export function grouped(number) {
  return number === null ? "–" : GROUPED.format(number);
}

/**
 * An empty canvas on which to draw in CSS pixels, with its width and height.
 * @param {HTMLCanvasElement} canvas
 * @returns {[CanvasRenderingContext2D, number, number]}
 */
export function blankCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return [context, width, height];
}
