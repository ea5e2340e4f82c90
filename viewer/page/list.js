// The page that lists a folder.

import { byId, clockTime, find, make, setText } from "./dom.js";

/** @typedef {{date: number | null, map: string, result: string, players: string[], seconds: number}} Facts */
/** @typedef {{name: string, facts?: Facts, error?: string}} Replay */

const NONE = "There is no .replay file in this folder, nor up to three levels below it.";
const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Replay} replay */
function row({ name, facts, error = "" }) {
  if (!facts) return make("tr", make("td", name), Object.assign(make("td", error), { colSpan: 5 }));
  const link = Object.assign(make("a", name), { href: `?${new URLSearchParams({ replay: name })}` });
  const date = new Date((facts.date ?? NaN) * 1000);
  const played = Number.isNaN(date.getTime()) ? "" : DATES.format(date);
  const cells = [link, facts.players.join(", "), facts.map, clockTime(facts.seconds), facts.result, played];
  return make("tr", ...cells.map((cell) => make("td", cell)));
}

/** @param {{folder: string, replays: Replay[], note: string | null}} listing */
function show({ folder, replays, note }) {
  const byName = new Intl.Collator(undefined, { numeric: true });
  const rows = replays.sort((a, b) => byName.compare(a.name, b.name)).map(row);
  const filter = find("filter", HTMLInputElement);
  setText(byId("title"), folder);
  byId("replays").append(...rows);
  const texts = rows.map((line) => [...line.cells].map((cell) => cell.textContent.toLowerCase()).join("\n"));
  const applyFilter = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const [index, line] of rows.entries()) line.hidden = !words.every((word) => texts[index].includes(word));
    const isEmpty = (byId("table").hidden = rows.every((line) => line.hidden));
    const why = rows.length === 0 ? NONE : `No replay matches “${filter.value.trim()}”. Clear the filter to see all ${rows.length}.`;
    setText(byId("message"), isEmpty ? why : (note ?? ""));
  };
  // The URL keeps the filter, so that it is there again after Back.
  filter.value ||= new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
  filter.onchange = () => history.replaceState(null, "", filter.value ? `#${new URLSearchParams({ filter: filter.value })}` : "./");
  filter.oninput = applyFilter;
  applyFilter();
}

fetch("replays").then((response) => response.json()).then(show, () => {
  setText(byId("message"), "The connection to phalanx watch is lost. Start it again, and reload this page.");
});
