// The lobby: who has each seat, how to invite others, and the player's own choices.

import { byId, find, make, setList, setText } from "../dom.js";
import { fitName, saveName } from "./wishes.js";

/** @import { Client, Link, Status } from "./client.js" */

const COPIED_MS = 1500;

/** @param {[string, string]} invitation */
function copyField([label, value]) {
  const input = Object.assign(make("input"), { type: "text", value, readOnly: true, onfocus: () => input.select() });
  const copy = async () => {
    input.select();
    // Only a secure page has a clipboard. On any other, the text is left selected.
    await navigator.clipboard?.writeText(value);
    setText(button, navigator.clipboard ? "Copied" : "Selected");
    setTimeout(() => setText(button, "Copy"), COPIED_MS);
  };
  const button = Object.assign(make("button", "Copy"), { onclick: () => copy().catch(() => {}) });
  return make("label", label, Object.assign(make("span", input, button), { className: "row" }));
}

export class Lobby {
  #name = find("name", HTMLInputElement);
  #choice = find("choice", HTMLSelectElement);
  #team = find("team", HTMLSelectElement);
  #isReady = false;
  #isFilled = false;
  /** What the player had chosen before a reload, until the lobby offers it again. @type {{choice: string, team: string} | null} */
  #earlier = history.state;

  /** @param {Client} client */
  constructor(client) {
    const send = (/** @type {boolean} */ ready) => {
      const [name, team] = [fitName(this.#name.value), this.#team.value ? Number(this.#team.value) : null];
      saveName(name);
      history.replaceState({ choice: this.#choice.value, team: this.#team.value }, "");
      client.control({ profile: { name, team, choice: this.#choice.value, ready } });
    };
    byId("profile").onchange = () => send(false);
    byId("profile").onsubmit = (event) => {
      event.preventDefault();
      send(!this.#isReady);
    };
    byId("leave-lobby").onclick = () => location.assign(location.pathname);
  }

  /**
   * @param {Status} status
   * @param {Link} link
   */
  show(status, link) {
    byId("lobby").hidden = status.stage !== "lobby";
    if (status.stage !== "lobby") return;
    const { seat, seats, choices } = status;
    const own = seat === null ? null : seats[seat];
    if (own && !this.#isFilled) [this.#name.value, this.#isFilled] = [own.name, true];
    this.#isReady = own?.ready ?? false;
    byId("own-choices").hidden = byId("ready").hidden = !own;
    setText(byId("lobby-title"), status.title || "Lobby");
    setText(byId("ready"), !status.link ? "Start" : this.#isReady ? "Not ready" : "Ready");
    byId("ready").className = this.#isReady ? "" : "main";
    setList(this.#choice, choices.names.length > 0 ? ["", ...choices.names] : [], (name) => new Option(name || "any", name));
    const teams = choices.teams ? [null, ...seats.keys()] : [];
    setList(this.#team, teams, (team) => (team === null ? new Option("none", "") : new Option(String(team + 1), String(team))));
    for (const select of [this.#choice, this.#team]) /** @type {HTMLElement} */ (select.parentElement).hidden = select.length === 0;
    if (own && this.#earlier && this.#choice.length + this.#team.length > 0) {
      [this.#choice.value, this.#team.value, this.#earlier] = [this.#earlier.choice, this.#earlier.team, null];
      byId("profile").dispatchEvent(new Event("change"));
    }

    setList(byId("seats"), [...seats.entries()], ([index, taken]) => {
      if (!taken) return Object.assign(make("li", "Waiting for a player"), { className: "free" });
      const isBot = !status.link && index !== seat;
      const facts = [index === seat && "you", isBot && "bot", taken.choice, taken.team !== null && `team ${taken.team + 1}`, taken.ping !== null && `${taken.ping} ms`];
      const state = Object.assign(make("span", taken.ready ? "Ready" : "Not ready"), { className: taken.ready ? "state ready" : "state", hidden: !status.link });
      return make("li", make("b", make("bdi", taken.name)), make("small", make("bdi", facts.filter(Boolean).join(" · "))), state);
    });
    setList(byId("invitation"), link.invitations(), copyField);
    byId("invitation").hidden = !status.link || !own;
  }
}
