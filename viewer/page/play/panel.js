// The player's stock, and the bar below the map: the control groups, the selection and its buttons.

import { grouped, make, setList } from "../dom.js";
import { swatch } from "../panels.js";
import { labelOf, spaced } from "./actions.js";

/** @import { Table } from "./client.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Action, Holdings, PlayFrame, Selection, Welcome } from "./game.js" */

/** Groups are offered in the order of a keyboard's digits. */
const GROUP_ORDER = [1, 2, 3, 4, 5, 6, 7, 8, 9, 0];

/**
 * @param {string} title
 * @param {(event: MouseEvent) => void} onclick
 * @param {...(string | Node)} children
 */
function button(title, onclick, ...children) {
  return Object.assign(make("button", ...children), { title, onclick });
}

/** @param {number} percent */
function bar(percent) {
  const filled = make("i");
  filled.style.width = `${percent}%`;
  return Object.assign(make("span", filled), { className: "bar" });
}

export class Panel {
  #groups = Object.assign(make("div"), { id: "groups" });
  #chosen = Object.assign(make("div"), { id: "chosen" });
  #facts = Object.assign(make("dl"), { id: "facts" });
  #progress = make("div");
  #queue = Object.assign(make("div"), { id: "queue" });
  #actions = Object.assign(make("div"), { id: "actions" });
  #match;
  #controls;
  #table;

  /**
   * @param {Welcome} match
   * @param {Controls} controls
   * @param {Table} table
   */
  constructor(match, controls, table) {
    this.#match = match;
    this.#controls = controls;
    this.#table = table;
    const selection = Object.assign(make("div", this.#chosen, this.#facts, this.#progress, this.#queue), { id: "selection" });
    table.panel.append(this.#groups, selection, this.#actions);
    table.stage.append(Object.assign(make("p"), { id: "hint" }));
  }

  /** @param {PlayFrame} frame */
  show(frame) {
    const { seat } = this.#match;
    const own = seat === null ? null : frame.players[seat].own;
    this.#showStock(frame, own);
    this.#showGroups(frame, own);
    this.#showSelection(frame.selection);
    const isShort = (/** @type {Action} */ { cost }) => (cost ?? []).some((amount, index) => amount > (own?.stock[index] ?? 0));
    setList(this.#actions, this.#controls.actions, (action) => this.#actionButton(action));
    this.#controls.actions.forEach((action, index) => this.#actions.children[index].classList.toggle("short", isShort(action)));
  }

  /**
   * @param {PlayFrame} frame
   * @param {Holdings | null} own
   */
  #showStock({ players }, own) {
    const match = this.#match;
    if (!own) {
      const counts = players.map((player, seat) => [seat, player.own?.units ?? 0]);
      return setList(this.#table.readouts, counts, ([seat, units]) => make("span", swatch(match.players[seat]), make("bdi", match.players[seat].name), " ", make("b", grouped(units))));
    }
    const stock = match.resources.map((name, index) => [name, grouped(own.stock[index])]);
    const readouts = match.economy ? [...stock, ["supply", own.supply.join(" / ")]] : [["units", grouped(own.units)]];
    setList(this.#table.readouts, readouts, ([name, value]) => make("span", make("b", value), ` ${name}`));
  }

  /**
   * @param {PlayFrame} frame
   * @param {Holdings | null} own
   */
  #showGroups({ groups, selection }, own) {
    const [controls, hasSelection, hasEconomy] = [this.#controls, selection.types.length > 0, this.#match.economy];
    const free = GROUP_ORDER.find((number) => groups[number] === 0);
    /** @type {([string, string, unknown] | false)[]} */
    const entries = [
      ["Army", "Select the army (,)", "army"],
      hasEconomy && [`Idle ${own?.idle ?? ""}`, "Select the next idle worker (.)", "worker"],
      hasEconomy && ["Base", "Select the next building that makes anything (/)", "building"],
      hasSelection && ["None", "Select nothing (Esc)", "nothing"],
      ...GROUP_ORDER.filter((number) => groups[number] > 0).map((number) => /** @type {[string, string, unknown]} */ ([`${number} · ${groups[number]}`, `Select this group (${number})`, number])),
      hasSelection && free !== undefined && ["+ Group", `Make the selection a control group (Ctrl and ${free})`, { "set-group": free }],
    ];
    setList(this.#groups, entries.filter((entry) => entry !== false), ([label, title, select]) =>
      button(title, () => (typeof select === "number" ? controls.recall(select) : controls.select(select)), label),
    );
  }

  /** @param {Selection} selection */
  #showSelection({ types, only, work }) {
    const [match, controls] = [this.#match, this.#controls];
    const owner = only?.player ?? null;
    // The bars change often, and a button that is replaced between a press and a release is not clicked.
    setList(this.#chosen, types.map(([type, count]) => [type, only ? null : count, owner]), ([type, count]) => {
      const { name, colour } = match.types[type ?? 0];
      if (count !== null) return button("Select only these", () => controls.select({ type }), make("b", grouped(count)), ` ${spaced(name)}`, bar(100));
      const seat = owner === null ? undefined : match.players[owner];
      const dot = swatch(seat ?? { name: "", faction: null, team: 0, colour: colour ?? match.creeps, hollow: false });
      return make("h2", dot, make("bdi", spaced(name)), make("small", make("bdi", seat?.name ?? "")));
    });
    types.forEach(([, , health], index) => this.#chosen.children[index].querySelector("i")?.style.setProperty("width", `${health}%`));
    setList(this.#facts, only?.facts ?? [], ([name, value]) => [make("dt", name), make("dd", value)]);
    setList(this.#progress, work ? [work.percent] : [], bar);
    const cancel = (/** @type {number} */ entry) => () => this.#table.send({ order: { order: "cancel", entry } });
    setList(this.#queue, work?.finished ? [...work.queue.entries()] : [], ([entry, name]) => button("Cancel this", cancel(entry), `${spaced(name)} ×`));
  }

  /** @param {Action & {key: string}} action */
  #actionButton(action) {
    const { order, name, key, cost = [], energy = 0, hindrance } = action;
    const { resources } = this.#match;
    const prices = cost.flatMap((amount, index) => (amount > 0 ? `${amount} ${resources[index]}` : []));
    const note = hindrance ? spaced(hindrance) : [...prices, ...(energy > 0 ? [`${energy} energy`] : [])].join(" ");
    const title = [name === undefined || order === "logic" ? labelOf(action) : `${order} ${name}`, note].filter(Boolean).join(": ");
    const made = button(title, ({ shiftKey }) => this.#controls.press(action, shiftKey), make("kbd", key), make("b", labelOf(action)), make("small", note));
    made.className = `${name === undefined ? "plain" : order}${hindrance ? " locked" : ""}`;
    return made;
  }
}
