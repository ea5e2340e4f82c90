// Shows what a game's logic has told the players: a panel beside the map, and markers on it.

import { byId, clockTime, make, setList } from "./dom.js";
import { nameOf, swatch } from "./panels.js";

/** @import { Camera } from "./camera.js" */
/** @import { Board, Entry, Match } from "./protocol.js" */

/**
 * An entry's text, after the colours of its players if not all have it.
 * @param {Match} match
 * @param {Entry} entry
 */
function label(match, { text, seats }) {
  const dots = seats.map((seat) => Object.assign(swatch(match.players[seat]), { title: nameOf(match, seat) }));
  return [...dots, make("bdi", text)];
}

/**
 * @param {Match} match
 * @param {Board | null} board
 */
export function showBoard(match, board) {
  byId("board").hidden = !board || [board.objectives, board.counters, board.messages].every((list) => list.length === 0);
  setList(byId("objectives"), board?.objectives ?? [], (entry) =>
    Object.assign(make("li", ...label(match, entry)), { className: entry.state, title: entry.state }),
  );
  setList(byId("counters"), board?.counters ?? [], (entry) => [make("dt", ...label(match, entry)), make("dd", entry.value)]);
  setList(byId("told"), board?.messages ?? [], (entry) =>
    make("li", make("time", clockTime(entry.turn / match.rate)), ...label(match, entry)),
  );
}

/**
 * Call it in each frame, since the camera moves.
 * @param {Match} match
 * @param {Board | null} board
 * @param {Camera} camera
 */
export function showMarkers(match, board, camera) {
  const [list, markers] = [byId("markers"), board?.markers ?? []];
  setList(list, markers, (entry) => make("li", ...label(match, entry)));
  markers.forEach(({ at }, index) => {
    const [x, y] = camera.pixelAt(at);
    /** @type {HTMLElement} */ (list.children[index]).style.translate = `${x}px ${y}px`;
  });
}
