// Where the static site's playing page gets its match: from a worker. It replaces the viewer's file of this name.

import { linkedFiles, openWith, stashedFiles } from "../files.js";
import { startWorker } from "../module.js";
import * as game from "./game.js";
import { Seat } from "./seat.js";
import { chooseMatch } from "./start.js";
import { fragment, savedName, wantedTakeOver } from "./wishes.js";

/** @import { Link, Listener, Offer } from "./client.js" */

/** The page that offers another match. @type {string | null} */
export const HOME = location.pathname;

/** The gateway of the site's own hub, or "". */
async function siteHub() {
  const response = await fetch("hub.txt").catch(() => null);
  return response?.ok ? (await response.text()).trim() : "";
}

/** @param {Offer} offer */
async function wishFor({ title, game, players, teams, files = [] }) {
  const download = async (/** @type {string} */ name) => {
    const response = await fetch(name.split("/").map(encodeURIComponent).join("/")).catch(() => null);
    if (!response?.ok) throw new Error(`${name} cannot be fetched from this site. Reload the page.`);
    return new File([await response.blob()], name);
  };
  const [seed] = crypto.getRandomValues(new Uint32Array(1));
  return { wish: { title, game, players, teams, seed }, files: await Promise.all(files.map(download)) };
}

/**
 * The secret is in the fragment, which a browser sends to no web server.
 * @param {string} key
 */
function linkTo(key) {
  const at = fragment().get("at");
  return `${location.origin}${location.pathname}#join=${key}${at ? `&at=${at}` : ""}`;
}

/**
 * The first request, as the URL says or else as the player chooses.
 * @param {(text: string) => void} onProgress
 * @returns {Promise<{request: object, files: File[], seat?: Seat}>}
 */
async function plan(onProgress) {
  const takeOver = wantedTakeOver();
  if (takeOver) {
    const files = (await stashedFiles()) ?? (await linkedFiles(onProgress)) ?? [];
    return { request: { "take-over": takeOver }, files };
  }
  // A link in a sentence may have taken its punctuation along.
  const [at, key] = ["at", "join"].map((name) => fragment().get(name)?.replace(/[\s.,;!?)>'"]+$/, "") ?? null);
  const gateway = at ?? (await siteHub());
  const guest = (/** @type {Seat} */ { saved: { token, left_term } }) => ({ gateway, name: savedName(), token, left_term });
  if (key !== null) {
    if (!gateway) throw new Error("This link names no server, and this site has none of its own. Ask for the whole link.");
    const seat = await Seat.open(gateway, key);
    return { request: { join: { guest: guest(seat), key: seat.saved.key ?? key.toWellFormed() } }, files: [], seat };
  }
  const { offer, bot, isOnline } = await chooseMatch(gateway !== "");
  const { wish, files } = await wishFor(offer);
  if (!isOnline) return { request: { alone: { wish, name: savedName(), bot } }, files };
  const seat = new Seat(gateway);
  return { request: { host: { guest: guest(seat), wish } }, files, seat };
}

/**
 * @param {Listener} listener
 * @returns {Promise<Link>}
 */
export async function connect({ onMessage, onEnd }) {
  const worker = startWorker("play.wasm", onEnd);
  /** @type {Map<number | null, string>} */
  const transports = new Map();
  /** @type {Seat | undefined} */
  let ownSeat = undefined;
  worker.onmessage = ({ data }) => {
    const { keep, opened } = typeof data === "string" ? JSON.parse(data) : { keep: null, opened: null };
    if (opened) transports.set(opened[0], opened[1]);
    else if (!keep) onMessage(data);
    else ownSeat?.keep(keep);
    // A reload then joins the match, and does not open another.
    if (keep?.code) history.replaceState(history.state, "", linkTo(keep.code));
  };
  const { request, files, seat } = await plan((waiting) => onMessage(JSON.stringify({ waiting })));
  ownSeat = seat;
  worker.postMessage({ request: JSON.stringify(request), files });
  /** @type {Link["invitations"]} */
  const invitations = () => {
    const key = fragment().get("join") ?? "";
    /** @type {[string, string][]} */
    const all = [["Whoever has this link can join", key && location.href], ["Or they type this code", /^phx/i.test(key) ? "" : key], ["This link only watches", seat?.saved.spectators ? linkTo(seat.saved.spectators) : ""]];
    return all.filter(([, text]) => text);
  };
  const watch = "HAS_VIEWER" in game ? (/** @type {File} */ replay) => void openWith("./", [replay]) : null;
  return { send: (text) => worker.postMessage(text), transportOf: (channel) => transports.get(channel) ?? "", invitations, watch };
}
