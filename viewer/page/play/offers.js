// The matches of the RTS that the static site offers: the built-in ones, and each scenario that `web/build` has put beside it.

/** @import { Offer } from "./client.js" */

/** @type {Offer[]} */
const BUILT_IN = [
  { title: "Skirmish", text: "Gather, build and train, one against one, on a new map each time.", game: "skirmish" },
  { title: "Team skirmish", text: "The same for two against two.", game: "skirmish", teams: [0, 0, 1, 1] },
  { title: "Battle", text: "Two armies of a thousand, and no economy.", game: "battle" },
];

/** @param {string} path */
async function textOf(path) {
  const response = await fetch(path.split("/").map(encodeURIComponent).join("/"));
  return response.ok ? response.text() : "";
}

/** @returns {Promise<Offer[]>} */
export async function offers() {
  const files = (await textOf("games/index.txt")).split(/\r?\n/).map((file) => `games/${file}`);
  const describe = async (/** @type {string} */ game) => {
    const folder = game.replace(/[^/]*$/, "");
    // A scenario's first comment has its title, a colon and a sentence.
    const [, title, text] = (await textOf(game)).match(/^\s*# *([^:\n]+): *([^\n]*?)(?:\.(?:\s|$)|\r?\n)/) ?? [];
    const sentence = text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "";
    return { title: title ?? folder.split("/").at(-2) ?? "", text: sentence, game, files: files.filter((file) => file.startsWith(folder)) };
  };
  return [...BUILT_IN, ...(await Promise.all(files.filter((file) => file.endsWith("/scenario.toml")).map(describe)))];
}
