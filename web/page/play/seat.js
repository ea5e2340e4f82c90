// Keeps what takes a seat back: its token, and where the match is. None of it is ever in a URL.

const PREFIX = "phalanx-seat ";
/** No match lasts as long. */
const KEPT_MS = 2 * 24 * 3600 * 1000;

/** @typedef {{token: number[], ids: string[], key?: string, left_term?: number | null, spectators?: string | null, time: number}} Saved `key` is a ticket, which outlasts a code. */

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

/**
 * What tells matches apart. A token is shown only to the gateway at which it was first used, since a link can name any.
 * @param {string} gateway
 * @param {string} key
 */
function idOf(gateway, key) {
  const text = key.toLowerCase().replace(/[^a-z0-9]/g, "");
  // A match's tickets differ in their addresses, and have their secret at this place.
  return `${gateway.trim().toLowerCase()} ${text.startsWith("phx") ? text.slice(56, 80) : text}`;
}

/**
 * The seats in a storage, newest first. It forgets those that are old.
 * @param {Storage} storage
 * @returns {Saved[]}
 */
function savedIn(storage) {
  const seats = Object.keys(storage).filter((name) => name.startsWith(PREFIX)).flatMap((name) => {
    const saved = JSON.parse(storage[name]);
    return Date.now() - saved.time < KEPT_MS ? [saved] : (storage.removeItem(name), []);
  });
  return seats.sort((a, b) => b.time - a.time);
}

export class Seat {
  /** @type {Saved} */
  saved = { token: [...crypto.getRandomValues(new Uint8Array(16))], ids: [], time: 0 };
  #gateway;

  /** @param {string} gateway */
  constructor(gateway) {
    this.#gateway = gateway;
  }

  /**
   * The seat that this tab had in the match, or else the last one of a tab that is closed, or else a new one. So two tabs are two players.
   * @param {string} gateway
   * @param {string} key
   */
  static async open(gateway, key) {
    const [seat, id] = [new Seat(gateway), idOf(gateway, key)];
    /** @type {(storage: () => Storage) => Saved[]} */
    const read = (storage) => tryStorage(() => savedIn(storage()).filter(({ ids }) => ids.includes(id))) ?? [];
    let [found] = read(() => sessionStorage);
    for (const shared of read(() => localStorage)) {
      if (!found && (await claim(shared.token))) found = shared;
    }
    seat.saved = found ?? { ...seat.saved, ids: [id] };
    // Before it joins, so that no reload can come between taking a seat and being able to take it back.
    seat.#save(() => sessionStorage);
    return seat;
  }

  /**
   * Call it once the page has its seat, again as the match starts, and whenever the match moves.
   * @param {{key: string, left_term: number | null, code: string | null, spectators: string | null}} news
   */
  keep({ key, left_term, code, spectators }) {
    const ids = [...new Set([...this.saved.ids, ...[key, code ?? key].map((it) => idOf(this.#gateway, it))])];
    this.saved = { ...this.saved, ids, key, left_term, spectators: spectators ?? this.saved.spectators };
    claim(this.saved.token);
    this.#save(() => sessionStorage);
    this.#save(() => localStorage);
  }

  /** @param {() => Storage} storage */
  #save(storage) {
    tryStorage(() => storage().setItem(PREFIX + this.saved.token.slice(0, 4), JSON.stringify({ ...this.saved, time: Date.now() })));
  }
}
