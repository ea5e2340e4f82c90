// What the player has asked for before the match: their name, and what the URL's fragment says.

const NAME_KEY = "phalanx-name";
const MAX_NAME_BYTES = 64;

/**
 * Cuts a name to what a relay takes.
 * @param {string} name
 */
export function fitName(name) {
  const text = name.trim().toWellFormed();
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_NAME_BYTES)).read) || "Player";
}

export function savedName() {
  try {
    return fitName(localStorage.getItem(NAME_KEY) ?? "");
  } catch {
    return fitName("");
  }
}

/** @param {string} name */
export function saveName(name) {
  try {
    localStorage.setItem(NAME_KEY, name);
  } catch {
    // A browser that keeps nothing for this site asks again next time.
  }
}

export function fragment() {
  return new URLSearchParams(location.hash.slice(1));
}

/** Throws if the fragment is mangled. */
export function wantedTakeOver() {
  const fields = fragment();
  if (!fields.has("played")) return null;
  const [played, seat] = [fields.get("played"), fields.get("seat") ?? "0"].map(Number);
  const isWhole = (/** @type {number} */ number, /** @type {number} */ end) => Number.isInteger(number) && number >= 0 && number < end;
  if (!isWhole(played, 2 ** 32) || !isWhole(seat, 256)) throw new Error("This link is mangled: its turn or its seat is no number. Open the replay, and press Take over.");
  return { played, seat, bot: (fields.get("bot") ?? "rush").slice(0, 100), name: savedName() };
}
