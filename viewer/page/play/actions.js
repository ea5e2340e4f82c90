// The label and the key of each action.

/** @import { Action } from "./game.js" */

/** The orders that any rules have. @type {Record<string, [string, string]>} */
const PLAIN = {
  "attack-move": ["Attack", "A"],
  move: ["Move", "M"],
  stop: ["Stop", "S"],
  hold: ["Hold", "H"],
  patrol: ["Patrol", "P"],
  gather: ["Gather", "G"],
  repair: ["Repair", "F"],
  unload: ["Unload", "D"],
  "aimed-shot": ["Shoot", "K"],
  teleport: ["Teleport", "J"],
  rally: ["Rally", "L"],
  cancel: ["Cancel", "X"],
};
/** The others take these in turn. The logic's take them from the end, so that they stay the same whatever is selected. */
const FREE_KEYS = [..."QWERTYUIOZCVBN"];

/** @param {string} names As the rules spell them. */
export function spaced(names) {
  return names.replaceAll("_", " ");
}

/** @param {Action} action */
export function labelOf({ order, name }) {
  const words = name === undefined ? PLAIN[order][0] : spaced(name);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * @param {Action[]} actions
 * @returns {(Action & {key: string})[]}
 */
export function withKeys(actions) {
  const free = [...FREE_KEYS];
  const logicKeys = actions.filter(({ order }) => order === "logic").map(() => free.pop());
  return actions.map((action) => {
    const key = action.name === undefined ? PLAIN[action.order][1] : action.order === "logic" ? logicKeys.shift() : free.shift();
    return { ...action, key: key ?? "" };
  });
}
