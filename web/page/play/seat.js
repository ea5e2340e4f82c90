// Keeps what takes a seat back: its token, and where the match is. None of it is ever in a URL.

const PREFIX = "phalanx-seat ";
/** No match lasts as long. */
const KEPT_MS = 2 * 24 * 3600 * 1000;

/** @typedef {{token: number[], key?: string, left_term?: number | null, spectators?: string | null, time: number}} Saved */

/**
 * A browser may forbid storage, or have none left. The seat then lasts as long as the page.
 * @template T
 * @param {() => T} use
 */
function tryStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

/**
 * Holds a lock for as long as the page lives, and returns whether it could. A browser also freezes no hidden tab that holds one.
 * @param {number[]} token
 * @returns {Promise<boolean>}
 */
function claim(token) {
  return new Promise((resolve) => {
    const hold = (/** @type {Lock | null} */ lock) => (resolve(lock !== null), lock && new Promise(() => {}));
    if (navigator.locks) navigator.locks.request(PREFIX + token.slice(0, 4), { ifAvailable: true }, hold).catch(() => resolve(false));
    else resolve(false);
  });
}

/** @param {string} key */
function nameFor(key) {
  return PREFIX + key.toLowerCase().replace(/[^a-z0-9]/g, "");
}

export class Seat {
  token = [...crypto.getRandomValues(new Uint8Array(16))];
  /** A ticket, which outlasts a code. @type {string | undefined} */
  key = undefined;
  /** @type {number | null | undefined} */
  left_term = undefined;
  /** @type {string | null | undefined} */
  spectators = undefined;
  /** Its name in the storage, once the match has a key. */
  #name = "";

  /**
   * The seat that this tab had in the match, or else the one of a tab that is closed, or else a new one. So two tabs are two players.
   * @param {string} key
   */
  static async open(key) {
    const seat = new Seat();
    seat.#name = nameFor(key);
    /** @type {(storage: () => Storage) => Saved | null} */
    const read = (storage) => tryStorage(() => JSON.parse(storage().getItem(seat.#name) ?? "null"));
    const [own, shared] = [read(() => sessionStorage), read(() => localStorage)];
    const saved = own ?? (shared && (await claim(shared.token)) ? shared : null);
    if (saved) [seat.token, seat.key, seat.left_term, seat.spectators] = [saved.token, saved.key, saved.left_term, saved.spectators];
    if (saved === null || own) await claim(seat.token);
    // Before it joins, so that no reload can come between taking a seat and being able to take it back.
    seat.#save(() => sessionStorage);
    return seat;
  }

  /** @param {{key: string, left_term: number | null, code: string | null, spectators: string | null}} news */
  keep({ key, left_term, code, spectators }) {
    [this.key, this.left_term, this.spectators] = [key, left_term, spectators ?? this.spectators];
    if (!this.#name) claim(this.token);
    this.#name ||= nameFor(code ?? key);
    this.#save(() => sessionStorage);
    tryStorage(() => {
      for (const name of Object.keys(localStorage).filter((it) => it.startsWith(PREFIX))) {
        if (!(Date.now() - JSON.parse(localStorage[name]).time < KEPT_MS)) localStorage.removeItem(name);
      }
      // A second tab, which may only be refused, must not take the place of the first.
      const shared = JSON.parse(localStorage.getItem(this.#name) ?? "null");
      if (!shared || String(shared.token) === String(this.token)) this.#save(() => localStorage);
    });
  }

  /** @param {() => Storage} storage */
  #save(storage) {
    tryStorage(() => storage().setItem(this.#name, JSON.stringify({ ...this, time: Date.now() })));
  }
}
