// The playing page's requests to its back end. `web/src/request.rs` and `web/src/status.rs` have the same types.

import { unpack } from "../packet.js";

/** @typedef {{name: string, team: number | null, choice: string, ready: boolean}} Profile */
/** @typedef {{winners: number[] | null, text: string, hash: string | null, was_in: boolean, may_return: boolean, has_replay: boolean, has_desync_report: boolean}} Result */

/**
 * @typedef {object} Status
 * @property {"connecting" | "lobby" | "loading" | "catching-up" | "playing" | "watching" | "ended"} stage
 * @property {string} title
 * @property {number | null} seat
 * @property {((Profile & {ping: number | null}) | null)[]} seats
 * @property {{teams: boolean, names: string[]}} choices
 * @property {number} played How many turns have run.
 * @property {number} rate Turns a second.
 * @property {boolean} paused
 * @property {string | null} waiting
 * @property {{from: string | null, text: string}[]} news
 * @property {{channel: number | null, ping: number | null, delay: number, stalls: number} | null} link Only an online match has one.
 * @property {Result | null} result
 */

/** @typedef {{fields: any, bytes: Uint8Array<ArrayBuffer>}} Picture */

/**
 * What a game's `open` is given.
 * @typedef {object} Table
 * @property {HTMLElement} stage It fills the page between the two others.
 * @property {HTMLElement} readouts The middle of the top bar.
 * @property {HTMLElement} panel The bottom bar.
 * @property {(input: unknown) => Promise<void>} send Gives the screen some input. It resolves once the picture after that is shown.
 * @property {(text: string, isBad?: boolean) => void} tell Shows the player a line for a few seconds.
 */

/**
 * What it returns.
 * @typedef {object} GameView
 * @property {(picture: Picture) => void} show Takes each picture.
 * @property {(progress: number) => void} draw Called in each frame, with the share of the last turn's time that has passed.
 */

/**
 * An entry of a game's list of matches.
 * @typedef {{title: string, text: string, game: string, players?: number, teams?: number[], files?: string[]}} Offer
 */

/**
 * Where the match runs.
 * @typedef {object} Link
 * @property {(request: string) => void} send
 * @property {(channel: number | null) => string} transportOf
 * @property {() => [string, string][]} invitations Each has a label, and a link or a code.
 * @property {((replay: File) => void) | null} watch
 */

/** @typedef {{onMessage: (data: string | ArrayBuffer) => void, onEnd: (cause: string) => void}} Listener */

/** Has one request under way at a time, so nothing queues up behind a slow tab. What the player does leaves as soon as it can. */
export class Client {
  /** @type {((request: string) => void) | null} */
  #send = null;
  /** @type {{act: unknown, onDone: () => void}[]} */
  #acts = [];
  /** Those of the request that is under way, if one is. @type {{onDone: () => void}[] | null} */
  #sent = null;
  /** @type {((bytes: Uint8Array<ArrayBuffer>) => void) | null} */
  #onFile = null;
  #onAnswer;

  /** @param {(status: Status, kind: string, picture: Picture) => void} onAnswer */
  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
  }

  /** @param {((request: string) => void) | null} send It is null once the back end has failed. */
  use(send) {
    this.#send = send;
  }

  /** @param {ArrayBuffer} packet */
  receive(packet) {
    const [{ status, kind, fields }, bytes] = unpack(packet);
    for (const { onDone } of this.#sent ?? []) onDone();
    this.#sent = null;
    if (kind === "file") this.#onFile?.(bytes);
    this.#onAnswer(status, kind, { fields, bytes });
    if (this.#acts.length > 0) this.poll();
  }

  poll() {
    if (this.#sent || !this.#send) return;
    // `phalanx watch` takes requests of up to 4 KiB.
    const acts = (this.#sent = this.#acts.splice(0, 8));
    this.#send(JSON.stringify(acts.map(({ act }) => act)));
  }

  /**
   * @param {unknown} act
   * @returns {Promise<void>}
   */
  #act(act) {
    return new Promise((onDone) => {
      if (this.#send) this.#acts.push({ act, onDone });
      this.poll();
    });
  }

  /** @param {unknown} input */
  input(input) {
    return this.#act({ input });
  }

  /** @param {"resign" | "leave" | {profile: Profile} | {chat: string} | {pause: boolean} | {speed: number}} control */
  control(control) {
    this.#act({ control });
  }

  /**
   * @param {"replay" | "desync-report"} download
   * @param {(bytes: Uint8Array<ArrayBuffer>) => void} onFile
   */
  download(download, onFile) {
    this.#onFile = onFile;
    this.#act({ download });
  }
}
