// Fills the panels beside the map: the players, their units, the selected unit, the commands and the desync.

import { byId, clockTime, css, grouped, make, setList, setText } from "./dom.js";
import { labelsOf } from "./labels.js";

/** @import { Desync, Frame, Match, Seat, Timeline } from "./protocol.js" */

/** @param {Seat} seat */
export function swatch({ colour, hollow }) {
  const dot = make("span");
  dot.className = hollow ? "swatch hollow" : "swatch";
  dot.style.color = css(colour);
  return dot;
}

/**
 * A player's name with their seat, since bots often share a name.
 * @param {Match} match
 * @param {number} seat
 */
export function nameOf(match, seat) {
  return seat in match.players ? `${seat} · ${match.players[seat].name}` : "creeps";
}

/**
 * @param {Match} match
 * @param {Frame} frame
 * @param {Timeline | null} timeline
 * @param {boolean} isPlaying
 */
export function showPanels(match, frame, timeline, isPlaying) {
  showPlayers(match, frame, timeline);
  showUnit(match, frame);
  if (!byId("armies").hidden) showArmies(match, frame);
  if (!byId("commands").hidden) showCommands(match, frame, isPlaying);
}

/**
 * @param {Match} match
 * @param {Frame} frame
 */
function showArmies(match, frame) {
  const labels = labelsOf(match);
  const chip = (/** @type {number[]} */ [type, count]) => {
    const letters = labels[type] ? [Object.assign(make("span", labels[type]), { className: "letters", title: "Its letters on the map" })] : [];
    return make("li", make("b", grouped(count)), ` ${match.types[type].name}`, ...letters);
  };
  setList(byId("armies"), frame.players.map(({ types }, seat) => ({ seat, types })), ({ seat, types }) => {
    const unitsFirst = types.toSorted(([a], [b]) => Number(match.types[b].mobile) - Number(match.types[a].mobile));
    return [make("h2", swatch(match.players[seat]), nameOf(match, seat)), make("ul", ...(types.length > 0 ? unitsFirst.map(chip) : [make("li", "nothing")]))];
  });
}

/**
 * @param {Match} match
 * @param {Frame} frame
 * @param {boolean} isPlaying
 */
function showCommands(match, frame, isPlaying) {
  setText(byId("log-note"), frame.log.length === 0 ? "No command has been given yet." : isPlaying ? "Pause to see earlier commands." : "");
  setList(byId("log"), frame.log, ({ turn, player, text }) => {
    const line = make("li", make("time", clockTime(turn / match.rate)), swatch(match.players[player]), text);
    line.title = `turn ${turn}, ${nameOf(match, player)}: ${text}`;
    return line;
  });
}

/**
 * @param {Match} match
 * @param {Frame} frame
 * @param {Timeline | null} timeline
 */
function showPlayers(match, frame, timeline) {
  const statistics = timeline?.statistics;
  const sample = statistics?.played.findLastIndex((played) => played <= frame.played) ?? -1;
  const hasTeams = new Set(match.players.map((seat) => seat.team)).size < match.players.length;
  const rows = frame.players.map(({ units, stock, supply, defeated, absent }, seat) => {
    const [income, apm] = [statistics?.income, statistics?.apm].map((lines) => lines?.[seat][sample] ?? null);
    const numbers = (match.economy ? [units, income, apm] : [units, apm]).map(grouped);
    const amounts = stock.map((amount, index) => `${grouped(amount)} ${match.resources[index]}`);
    const details = [
      ...(match.players[seat].faction ? [match.players[seat].faction] : []),
      ...(hasTeams ? [`team ${match.players[seat].team}`] : []),
      ...(match.economy ? [...amounts, `${supply.join("/")} supply`] : []),
    ];
    return { seat, numbers, details: details.join(" · "), defeated, status: defeated ? " (defeated)" : absent ? " (has left)" : "" };
  });
  const titles = match.economy ? ["", "units", "income", "APM"] : ["", "units", "APM"];
  setList(byId("players"), [null, ...rows], (row) => {
    if (!row) return make("tr", ...titles.map((title) => make("th", title)));
    const name = make("td", swatch(match.players[row.seat]), nameOf(match, row.seat), row.status);
    name.classList.toggle("absent", row.status !== "" && !row.defeated);
    const details = Object.assign(make("td", row.details), { className: "stock", colSpan: titles.length });
    const lines = [make("tr", name, ...row.numbers.map((number) => make("td", number))), make("tr", details)];
    name.title = nameOf(match, row.seat) + row.status;
    for (const line of lines) line.classList.toggle("defeated", row.defeated);
    return row.details ? lines : lines[0];
  });
}

/**
 * @param {Match} match
 * @param {Frame} frame
 */
function showUnit(match, { unit }) {
  byId("unit").hidden = !unit;
  if (!unit) return;
  const { id, living } = unit;
  const pair = (/** @type {string[]} */ [name, value]) => [make("dt", name), make("dd", value)];
  const owner = typeof living?.player === "number" ? [["player", nameOf(match, living.player)]] : [];
  setText(byId("unit-name"), living ? `${living.type}, unit ${id}` : `Unit ${id} is not alive, or not in sight`);
  setList(byId("facts"), [...owner, ...(living?.facts ?? [])], pair);
  setList(byId("orders"), living?.orders ?? [], (order) => make("li", order));
  setList(byId("fields"), living?.fields ?? [], pair);
  byId("all-fields").hidden = !living || living.remembered;
}

/**
 * @param {Desync} desync
 * @param {(unit: number | null) => void} onChoice Called to go to the turn, and to the unit if there is one.
 */
export function showDesync({ turn, fields, notes }, onChoice) {
  byId("desync").hidden = false;
  setText(byId("to-desync"), `turn ${turn}`);
  byId("to-desync").onclick = () => onChoice(null);
  setList(byId("differences"), fields, ([text, unit]) => {
    const link = Object.assign(make("button", text), { className: "link", onclick: () => onChoice(unit) });
    return make("li", unit === null ? text : link);
  });
  setList(byId("desync-notes"), notes, (note) => make("li", note));
}
