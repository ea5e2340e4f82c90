// The dialog from which a player takes the match over, at the turn that is shown.

import { openBeside } from "./backend.js";
import { BOTS } from "./bots.js";
import { byId, clockTime, find, setText } from "./dom.js";
import { nameOf } from "./panels.js";

/** @import { Playback } from "./playback.js" */
/** @import { Match } from "./protocol.js" */

/**
 * @param {Match} match
 * @param {Playback} playback
 */
export function offerTakeOver(match, playback) {
  const [dialog, seat, bot] = [find("taking-over", HTMLDialogElement), find("taken-seat", HTMLSelectElement), find("taken-bot", HTMLSelectElement)];
  let played = 0;
  bot.append(...BOTS.map(([name, habit]) => new Option(`${name}, which ${habit}`, name)));
  byId("take-over").hidden = match.live;
  byId("take-over").onclick = () => {
    const { shown, eye } = playback;
    if (!shown) return;
    playback.pause();
    played = shown.played;
    setText(byId("taken-at"), clockTime(played / match.rate));
    const open = shown.players.flatMap(({ defeated }, index) => (defeated ? [] : new Option(nameOf(match, index), String(index), false, index === eye)));
    seat.replaceChildren(...open);
    find("play-on", HTMLButtonElement).disabled = shown.decided;
    setText(byId("taken-note"), shown.decided ? "The match is decided by now. Go back to an earlier turn." : "It opens in a new tab, and the replay stays as it is.");
    dialog.returnValue = "";
    dialog.showModal();
  };
  dialog.onclose = () => {
    if (dialog.returnValue === "play") openBeside(`play.html${location.search}#played=${played}&seat=${seat.value}&bot=${bot.value}`);
  };
}
