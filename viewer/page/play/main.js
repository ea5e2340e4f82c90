// The entry point of the playing page. It has everything around a game, and `game.js` has the game.

import { byId, clockTime, setText } from "../dom.js";
import { connect } from "./backend.js";
import { Chat } from "./chat.js";
import { Client } from "./client.js";
import * as game from "./game.js";
import { Lobby } from "./lobby.js";
import { Menu } from "./menu.js";
import { showFailure, showResult } from "./result.js";

/** @import { GameView, Link, Picture, Status } from "./client.js" */

/** A shorter wait is not worth a message. */
const QUIET_WAIT_MS = 400;

const client = new Client(onAnswer);
const [chat, lobby, menu] = [new Chat(client), new Lobby(client), new Menu(client, game.KEYS)];
/** @type {Link | null} */
let link = null;
/** @type {GameView | null} */
let view = null;
/** @type {Status | null} */
let status = null;
let [turnBegan, waitBegan, isOver] = [0, 0, false];

/**
 * @param {Status} next
 * @param {string} kind
 * @param {Picture} picture
 */
function onAnswer(next, kind, picture) {
  if (!link) return;
  const now = performance.now();
  if (next.played !== status?.played) turnBegan = now;
  if (next.waiting === null) waitBegan = now;
  status = next;
  document.body.dataset.stage = next.stage;
  if (kind === "welcome") {
    const [stage, readouts, panel] = ["stage", "readouts", "panel"].map(byId);
    view = game.open(picture, { stage, readouts, panel, send: (input) => client.input(input), tell: (text, isBad) => chat.tell(text, isBad) });
  }
  if (kind === "frame") view?.show(picture);
  lobby.show(next, link);
  chat.show(next);
  menu.show(next, link);
  showWaiting(next, now - waitBegan);
  if (kind === "frame") setText(byId("time"), clockTime(next.played / next.rate));
  if (next.result && !isOver) showResult(next, next.result, client, link);
  isOver ||= next.result !== null;
}

/**
 * @param {Status} status
 * @param {number} waited
 */
function showWaiting({ stage, waiting, paused, link }, waited) {
  /** @type {Partial<Record<Status["stage"], string>>} */
  const texts = { connecting: view ? "Connecting again" : "Connecting", loading: waiting ?? "Loading the match", "catching-up": "Catching up" };
  byId("wait").hidden = view !== null || stage === "lobby" || stage === "ended";
  setText(byId("wait-text"), texts[stage] ?? "Loading");
  const standstill = paused && !link ? "Paused" : paused || waited > QUIET_WAIT_MS ? waiting : null;
  setText(byId("message"), view && stage !== "ended" ? (texts[stage] ?? standstill ?? "") : "");
}

/** @param {string} cause */
function fail(cause) {
  client.use(null);
  if (!isOver) showFailure(cause, view !== null);
  isOver = true;
}

/** @param {number} now */
function tick(now) {
  requestAnimationFrame(tick);
  client.poll();
  view?.draw(status ? Math.min(Math.max(((now - turnBegan) / 1000) * status.rate * menu.speed, 0), 1) : 1);
}

document.title = game.NAME;
setText(byId("game-name"), game.NAME);
window.onhashchange = () => location.reload();
// A page that comes back from the browser's cache has lost its connections.
window.onpageshow = ({ persisted }) => persisted && location.reload();
// An online match gives its seat back after a reload. Any other would be lost.
window.onbeforeunload = (event) => {
  if (status && !status.link && view && !isOver) event.preventDefault();
};
requestAnimationFrame(tick);

/** @param {string | ArrayBuffer} data */
function onMessage(data) {
  if (typeof data !== "string") return client.receive(data);
  const { error, waiting } = JSON.parse(data);
  if (error) fail(error);
  if (waiting) setText(byId("wait-text"), waiting);
}

connect({ onMessage, onEnd: fail }).then(
  (opened) => isOver || client.use((link = opened).send),
  (error) => fail(error.message),
);
