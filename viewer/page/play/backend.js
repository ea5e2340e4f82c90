// Where the playing page gets its match: here, from `phalanx watch`. The static site has a file of its own by this name.

import { openSocket } from "../socket.js";
import { wantedTakeOver } from "./wishes.js";

/** @import { Link, Listener } from "./client.js" */

/**
 * @param {Listener} listener
 * @returns {Promise<Link>}
 */
export async function connect(listener) {
  const wanted = wantedTakeOver();
  if (!wanted) throw new Error("Open a replay, and press Take over.");
  const send = openSocket("play/socket", listener);
  send(JSON.stringify({ "take-over": wanted }));
  return { send, transportOf: () => "", invitations: () => [], watch: null };
}

/** The page that offers another match. @type {string | null} */
export const HOME = null;
