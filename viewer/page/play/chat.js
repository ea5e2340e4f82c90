// The lines of chat and news, in the lobby and over the match.

import { byId, find, make } from "../dom.js";

/** @import { Client, Status } from "./client.js" */

const MAX_LINES = 200;
const MAX_TEXT_BYTES = 512;

export class Chat {
  #input = find("say", HTMLInputElement);
  #isOnline = false;
  #isInLobby = false;

  /** @param {Client} client */
  constructor(client) {
    byId("saying").onsubmit = (event) => {
      event.preventDefault();
      const text = this.#input.value.trim().toWellFormed();
      if (new TextEncoder().encode(text).length > MAX_TEXT_BYTES) return this.tell(`a line can have at most ${MAX_TEXT_BYTES} bytes`, true);
      if (text) client.control({ chat: text });
      this.#input.value = "";
      if (!this.#isInLobby) this.#input.blur();
    };
    this.#input.onblur = () => (byId("saying").hidden = !this.#isInLobby);
    this.#input.onkeydown = ({ key }) => key !== "Escape" || this.#input.blur();
    byId("open-chat").onclick = () => this.#open();
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !this.#isOnline || event.target !== document.body) return;
      event.preventDefault();
      this.#open();
    });
  }

  #open() {
    byId("saying").hidden = false;
    this.#input.focus();
  }

  /** @param {Status} status */
  show({ stage, link, news }) {
    this.#isOnline = link !== null && stage !== "ended";
    byId("open-chat").hidden = !this.#isOnline;
    if (this.#isInLobby !== (stage === "lobby")) {
      this.#isInLobby = !this.#isInLobby;
      (this.#isInLobby ? byId("lobby").children[0] : byId("stage")).append(byId("chat"));
      byId("saying").hidden = !(this.#isInLobby && this.#isOnline);
    }
    for (const { from, text } of news) {
      if (from === null) this.tell(text);
      else this.#add(Object.assign(make("li", make("b", make("bdi", from)), " ", make("bdi", text)), { className: "said" }));
    }
  }

  /**
   * @param {string} text
   * @param {boolean} [isBad]
   */
  tell(text, isBad = false) {
    const last = byId("lines").lastElementChild;
    if (last?.textContent === text) last.remove();
    this.#add(Object.assign(make("li", text), { className: isBad ? "news bad" : "news" }));
  }

  /** @param {HTMLElement} line */
  #add(line) {
    const lines = byId("lines");
    line.onanimationend = () => line.classList.add("old");
    lines.append(line);
    if (lines.children.length > MAX_LINES) lines.firstChild?.remove();
    lines.scrollTop = lines.scrollHeight;
  }
}
