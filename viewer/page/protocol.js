// The types of the server's messages, and the decoder of its binary frames. `src/welcome.rs`, `src/frame.rs` and
// `src/records.rs` write them.
// A position in a match is a count of turns `played`, so the state after turn N is at N + 1.

/** @typedef {[number, number, number]} Colour */
/** @typedef {[number, number]} Point */
/** @typedef {{name: string, faction: ?string, team: number, colour: Colour, hollow: boolean}} Seat */
/** @typedef {{turn: number, units: number[], fields: [string, number | null][], notes: string[]}} Desync */

/**
 * @typedef {object} Match
 * @property {string} title
 * @property {string} map
 * @property {boolean} live
 * @property {Desync | null} desync
 * @property {number} rate
 * @property {number} width
 * @property {number} height
 * @property {number} steps Positions are sent in steps, and a cell has this many.
 * @property {Seat[]} players
 * @property {{name: string, look: number, mobile: boolean, half: number, colour: Colour | null}[]} types
 * @property {string[]} resources
 * @property {string[]} research
 * @property {boolean} economy
 * @property {number[]} lives The turns for which each kind of effect shows.
 * @property {Colour} creeps
 * @property {Colour[]} floors The colour of each kind of ground.
 * @property {Colour} wall
 */

/**
 * @typedef {object} Statistics
 * @property {number[]} played The turns played at each sample.
 * @property {number[][]} army By player and sample, like the next two.
 * @property {(number | null)[][]} income There is no average in the first seconds.
 * @property {(number | null)[][]} apm
 * @property {number[][][]} stock By resource, player and sample.
 * @property {number[]} deaths
 * @property {{first: number, last: number, deaths: number, at: Point}[]} battles
 * @property {{turn: number, player: number, kind: string, text: string}[]} marks
 */

/** @typedef {{turn: number, kind: "building" | "unit" | "research", index: number, count: number, supply: number}} Build */

/**
 * @typedef {object} Timeline
 * @property {number} first
 * @property {number} available
 * @property {number} length
 * @property {string | null} result How the match ended. It is null while the match is still being indexed.
 * @property {string[]} warnings
 * @property {string | null} wait Why a live match stands still.
 * @property {Statistics} statistics
 * @property {Build[][]} builds Each player's build order.
 */

/**
 * @typedef {object} LivingUnit
 * @property {string} type
 * @property {number | null} player
 * @property {Point} at
 * @property {boolean} remembered
 * @property {[string, string][]} facts
 * @property {string[]} orders
 * @property {[string, string][]} fields
 */

/** @typedef {{text: string, seats: number[]}} Entry Its `seats` are empty if all players have it. */

/**
 * @typedef {object} Board
 * @property {(Entry & {turn: number})[]} messages
 * @property {(Entry & {state: string})[]} objectives
 * @property {(Entry & {value: string})[]} counters
 * @property {(Entry & {at: Point})[]} markers
 */

/**
 * The part of a frame's head that describes its bytes.
 * @typedef {object} Layout
 * @property {number} played
 * @property {number} span The turns over which its units move.
 * @property {string} hash
 * @property {number} sprites
 * @property {number} structures The sprites, at the start, that are buildings and deposits.
 * @property {number} effects
 * @property {boolean} rings Whether any sprite is selected or differs.
 * @property {string | null} fog The fog's version.
 */

/** @typedef {Layout & {records: Uint32Array, fogBlocks: Uint32Array}} Drawing */

/**
 * @typedef {object} Head
 * @property {number} available
 * @property {boolean} complete
 * @property {boolean} decided
 * @property {boolean} settled False if asking again would get nearer to the place that was asked for.
 * @property {{units: number, stock: number[], supply: Point, defeated: boolean, absent: boolean, types: Point[]}[]} players
 *   Each of `types` is a type's index and a count.
 * @property {Board | null} board
 * @property {{turn: number, player: number, text: string}[]} log
 * @property {{id: number, living: LivingUnit | null} | null} unit
 */

/** @typedef {Head & Drawing} Frame */

/**
 * @typedef {object} FrameRequest
 * @property {number} played
 * @property {number} [from]
 * @property {number | null} eye
 * @property {number | null} selected
 * @property {[number, number, number] | null} pick
 * @property {boolean} fields
 * @property {boolean} long_log
 * @property {string | null} fog
 */

export const RECORD_WORDS = 3;

/**
 * @template {Layout} T
 * @param {T} head
 * @param {Uint8Array} bytes
 * @returns {T & Drawing}
 */
export function withRecords(head, bytes) {
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const recordWords = (head.sprites + head.effects) * RECORD_WORDS;
  return { ...head, records: words.subarray(0, recordWords), fogBlocks: words.subarray(recordWords) };
}

/**
 * The corners of the rectangle that holds a frame's sprites, in cells.
 * @param {Drawing} frame
 * @param {Match} match
 * @returns {[Point, Point]}
 */
export function spriteBounds(frame, match) {
  if (frame.sprites === 0) return [[0, 0], [match.width, match.height]];
  let [left, top, right, bottom] = [match.width, match.height, 0, 0];
  for (let index = 0; index < frame.sprites; index++) {
    const place = frame.records[index * RECORD_WORDS + 1];
    const [x, y] = [(place & 0xffff) / match.steps, (place >>> 16) / match.steps];
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  return [[left, top], [right, bottom]];
}
