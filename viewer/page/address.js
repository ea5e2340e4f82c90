// Keeps the moment that is shown in the URL's fragment, and goes to the one that a fragment names.

import { byId, find, setText } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Match } from "./protocol.js" */

/** Safari lets a page change its URL 100 times in 30 s. During play it is also the slowest thing that a frame does. */
const INTERVAL_MS = { paused: 350, playing: 1000 };
const COPIED_MS = 1500;

export class Address {
  #match;
  #camera;
  #playback;
  #written = -Infinity;
  #wasPlaying = false;
  #ownFragment = location.hash;

  /**
   * @param {Match} match
   * @param {Camera} camera
   * @param {Playback} playback
   */
  constructor(match, camera, playback) {
    this.#match = match;
    this.#camera = camera;
    this.#playback = playback;
    window.onhashchange = () => this.apply();
    // The page loses the focus as its user goes to the address bar.
    window.onblur = () => this.#write();
    byId("share").onclick = () => this.#copy();
  }

  /** Goes to what the fragment names. */
  apply() {
    this.#ownFragment = location.hash;
    const [fields, playback] = [new URLSearchParams(location.hash.slice(1)), this.#playback];
    const [turn, seat, unit] = ["turn", "player", "unit"].map((name) => Number.parseInt(fields.get(name) ?? "", 10));
    if (turn >= 0) {
      playback.pause();
      playback.seek(turn + 1);
    }
    const eye = seat in this.#match.players ? seat : null;
    find("eye", HTMLSelectElement).value = String(eye ?? "");
    if (eye !== playback.eye) playback.lookThrough(eye);
    if (unit >= 0 && unit < 2 ** 32) playback.select(unit);
    const [x, y, cells] = (fields.get("view") ?? "").split(",").map(Number);
    if ([x, y, cells].every(Number.isFinite) && cells > 0) this.#camera.show([x, y], cells);
  }

  /** Call it on every tick. */
  update() {
    const { isPlaying } = this.#playback;
    const hasPaused = this.#wasPlaying && !isPlaying;
    this.#wasPlaying = isPlaying;
    if (hasPaused || performance.now() >= this.#written + INTERVAL_MS[isPlaying ? "playing" : "paused"]) this.#write();
  }

  #write() {
    const [{ place, eye, selected, isFollowing, shown }, camera] = [this.#playback, this.#camera];
    const view = [...camera.centre, camera.cellsShown].map((part) => Number(part.toFixed(1))).join();
    const fields = { turn: isFollowing || place === 0 ? null : place - 1, player: eye, unit: selected, view: camera.isMoved ? view : null };
    const text = Object.entries(fields).flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`)).join("&");
    const fragment = text && `#${text}`;
    // A fragment that the user has just typed must not be overwritten before it has been applied.
    if (!shown || fragment === location.hash || location.hash !== this.#ownFragment) return;
    history.replaceState(null, "", `${location.pathname}${location.search}${fragment}`);
    [this.#ownFragment, this.#written] = [fragment, performance.now()];
  }

  async #copy() {
    this.#write();
    try {
      await navigator.clipboard.writeText(location.href);
      setText(byId("share"), "Copied");
      setTimeout(() => setText(byId("share"), "Copy link"), COPIED_MS);
    } catch {
      // Only a secure page has a clipboard.
      prompt("Copy this link:", location.href);
    }
  }
}
