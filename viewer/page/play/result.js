// How the match has ended, or why it never began, and the ways on from there.

import { byId, clockTime, find, make, setText } from "../dom.js";
import { HOME } from "./backend.js";

/** @import { Client, Link, Result, Status } from "./client.js" */

/**
 * @param {string} label
 * @param {() => void} onclick
 */
function button(label, onclick) {
  return Object.assign(make("button", label), { onclick });
}

/**
 * @param {string} verdict
 * @param {string} cause
 * @param {HTMLElement[]} ways
 */
function open(verdict, cause, ways) {
  const dialog = find("result", HTMLDialogElement);
  setText(byId("verdict"), verdict);
  setText(byId("cause"), cause && !/[.?]$/.test(cause) ? `${cause}.` : cause);
  const home = HOME;
  const all = [...ways, home === null ? button("Close this tab", () => window.close()) : button("Another match", () => location.assign(home))];
  all[0].className = "main";
  byId("ways-on").replaceChildren(...all);
  byId("wait").hidden = byId("lobby").hidden = true;
  find("menu", HTMLDialogElement).close();
  dialog.dataset.verdict = verdict;
  dialog.showModal();
}

/**
 * @param {string} cause
 * @param {boolean} hasBegun
 */
export function showFailure(cause, hasBegun) {
  open(hasBegun ? "The match cannot go on" : "The match cannot begin", cause, [button("Try again", () => location.reload())]);
}

/** @param {File} file */
function save(file) {
  const href = URL.createObjectURL(file);
  Object.assign(make("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {Status} status
 * @param {Result} result
 * @param {Client} client
 * @param {Link} link
 */
export function showResult({ seat, seats, played, rate }, { winners, text, hash, was_in, may_return, has_replay, has_desync_report }, client, { watch }) {
  const withReplay = (/** @type {(file: File) => void} */ use) => () => client.download("replay", (bytes) => use(new File([bytes], "match.replay")));
  const saveReport = () => client.download("desync-report", (bytes) => save(new File([bytes], `player-${seat ?? "watching"}.desync`)));
  const ways = [
    has_desync_report && button("Save the desync report", saveReport),
    may_return && button(was_in ? "Join again" : "Try again", () => location.reload()),
    has_replay && watch && button("Watch the replay", withReplay(watch)),
    has_replay && button("Save the replay", withReplay(save)),
    hash && button("Look around", () => find("result", HTMLDialogElement).close()),
  ];
  const line = (/** @type {Status["seats"][0]} */ taken, /** @type {number} */ index) =>
    make("li", make("b", make("bdi", taken?.name ?? "")), make("small", index === seat ? "you" : ""), Object.assign(make("span", winners?.includes(index) ? "Won" : ""), { className: "state ready" }));
  byId("standings").replaceChildren(...(winners ? seats.map(line) : []));
  setText(byId("final"), hash ? `${clockTime(played / rate)} · ${played} turns · hash ${hash}` : "");
  const decided = winners?.length === 0 ? "Draw" : seat === null ? "The match is over" : winners?.includes(seat) ? "Victory" : "Defeat";
  const broken = has_desync_report ? "Desync" : was_in ? "Out of the match" : "You cannot join the match";
  open(winners ? decided : broken, text, ways.filter((way) => way instanceof HTMLElement));
}
