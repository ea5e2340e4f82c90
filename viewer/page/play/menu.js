// The buttons of the top bar, and the menu behind one of them.

import { byId, find, make, setText } from "../dom.js";

/** @import { Client, Link, Status } from "./client.js" */

export class Menu {
  /** How many times as fast as its rate the match runs. */
  speed = 1;
  #isPaused = false;
  #hasEnded = false;
  #isOnline = false;

  /**
   * @param {Client} client
   * @param {[string, string][]} keys
   */
  constructor(client, keys) {
    const [dialog, speed] = [find("menu", HTMLDialogElement), find("speed", HTMLSelectElement)];
    byId("key-list").append(...keys.flatMap(([key, meaning]) => [make("dt", key), make("dd", meaning)]));
    byId("open-menu").onclick = () => find(this.#hasEnded ? "result" : "menu", HTMLDialogElement).showModal();
    byId("pause").onclick = () => client.control({ pause: !this.#isPaused });
    speed.onchange = () => client.control({ speed: (this.speed = Number(speed.value)) });
    byId("resign").onclick = () => confirm("Resign from the match?") && client.control("resign");
    byId("leave").onclick = () => confirm(this.#isOnline ? "Leave the match? Its link takes you back." : "End the match here?") && client.control("leave");
    dialog.onclose = () => byId("open-menu").blur();
    // A button that the pointer has used gives the focus up, so that Enter and the space bar do not press it again.
    document.addEventListener("click", ({ detail, target }) => detail > 0 && target instanceof Element && target.closest("button")?.blur());
  }

  /**
   * @param {Status} status
   * @param {Link} backend
   */
  show({ stage, title, paused, link, seat }, backend) {
    [this.#isPaused, this.#hasEnded, this.#isOnline] = [paused, stage === "ended", link !== null];
    byId("resign").hidden = stage !== "playing";
    // A player who comes back to a paused match gets the seat only once it runs again.
    byId("pause").hidden = stage !== "playing" && !(paused && seat !== null && !this.#hasEnded);
    byId("open-menu").hidden = stage === "lobby";
    byId("speed-field").hidden = link !== null;
    byId("pause").className = paused ? "main" : "";
    setText(byId("pause"), paused ? "Resume" : "Pause");
    setText(byId("open-menu"), this.#hasEnded ? "Result" : "Menu");
    setText(byId("menu-title"), title || "Menu");
    setText(byId("ping"), link?.ping !== null && link && !this.#hasEnded ? `${link.ping} ms` : "");
    if (link && link.channel !== null) {
      const delay = link.delay > 0 ? ` An order runs after ${link.delay} ms.` : "";
      setText(byId("link-facts"), `Connected over ${backend.transportOf(link.channel)}.${delay} Late turns: ${link.stalls}.`);
    }
  }
}
