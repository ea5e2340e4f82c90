// Where the page gets its match: here, from `phalanx watch`. The static site has a file of its own by this name.

import { openSocket } from "./socket.js";

/** @import { Backend } from "./connection.js" */

/** @type {Backend} */
export function connect(listener) {
  return openSocket("socket", listener);
}

/**
 * Opens a page that has the same replay, in a new tab.
 * @param {string} url
 */
export function openBeside(url) {
  window.open(url);
}
