// The screen on which a player picks a match, or types the code of one.

import { byId, make } from "../dom.js";
import { BOTS, NAME, offers } from "./game.js";

/** @import { Offer } from "./client.js" */

document.head.append(Object.assign(make("link"), { rel: "stylesheet", href: "play/start.css" }));

/**
 * @template {HTMLElement} T
 * @param {string} className
 * @param {T} element
 */
function styled(className, element) {
  return Object.assign(element, { className });
}

/** @param {boolean} hasHub */
function joinForm(hasHub) {
  const input = Object.assign(make("input"), { id: "code", type: "text", required: true, autocomplete: "off", spellcheck: false, placeholder: hasHub ? "ABCD-EFGH-JKMN" : "" });
  const form = styled("fields", make("form", make("label", hasHub ? "A friend's code or link" : "A friend's link", styled("row", make("span", input, make("button", "Join"))))));
  form.onsubmit = (event) => {
    event.preventDefault();
    const [text, fields] = [input.value.trim(), new URLSearchParams(location.hash.slice(1))];
    fields.set("join", text);
    location.hash = text.includes("#") ? text.slice(text.indexOf("#")) : String(fields);
  };
  return form;
}

/**
 * Waits until the player has picked a new match. Joining one loads the page again.
 * @param {boolean} hasHub
 * @returns {Promise<{offer: Offer, bot: string | null, isOnline: boolean}>}
 */
export async function chooseMatch(hasHub) {
  const all = await offers();
  const radio = (/** @type {number} */ index) => Object.assign(make("input"), { type: "radio", name: "offer", value: String(index), checked: index === 0 });
  const cards = all.map(({ title, text }, index) => make("label", radio(index), make("b", title), make("small", text)));
  const bot = Object.assign(make("select", new Option("as the game suggests", ""), ...BOTS.map(([name, habit]) => new Option(`${name}, which ${habit}`, name))), { id: "bot" });
  const alone = Object.assign(styled("main", make("button", "Play against bots")), { id: "alone" });
  const host = Object.assign(make("button", "Open a match online"), { id: "host", hidden: !hasHub });
  const botField = Object.assign(make("label", "The bots play", bot), { hidden: BOTS.length === 0 });
  const form = styled("fields", make("form", Object.assign(make("div", ...cards), { id: "offers" }), botField, styled("buttons", make("p", alone, host))));
  const title = make("h2", make("a", Object.assign(make("img"), { src: "icon.svg", alt: "" }), NAME));
  Object.assign(title.firstChild ?? {}, { href: "./" });
  const screen = Object.assign(styled("screen", make("div", styled("card", make("div", title, make("h3", "New match"), form, make("h3", "Join a match"), joinForm(hasHub))))), { id: "start" });
  byId("wait").after(screen);
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve({ offer: all[Number(new FormData(form).get("offer"))], bot: bot.value || null, isOnline: event.submitter === host });
      screen.remove();
    };
  });
}
