// Lists what one player has built, trained and researched. A line's time goes to its turn.

import { byId, clockTime, find, make, setList } from "./dom.js";
import { nameOf } from "./panels.js";

/** @import { Playback } from "./playback.js" */
/** @import { Build, Match, Timeline } from "./protocol.js" */

export class BuildOrder {
  #match;
  #playback;
  #builder = find("builder", HTMLSelectElement);

  /**
   * @param {Match} match
   * @param {Playback} playback
   */
  constructor(match, playback) {
    this.#match = match;
    this.#playback = playback;
    this.#builder.append(...match.players.map((_, seat) => new Option(nameOf(match, seat))));
    this.#builder.onchange = () => playback.timeline && this.show(playback.timeline, playback.place);
  }

  /**
   * @param {Timeline} timeline
   * @param {number} played
   */
  show(timeline, played) {
    if (byId("builds").hidden) return;
    const [list, builds] = [byId("build-order"), timeline.builds[this.#builder.selectedIndex]];
    setList(list, builds, (build) => this.#row(build));
    builds.forEach(({ turn }, index) => list.children[index].classList.toggle("later", turn >= played));
    byId("no-builds").hidden = builds.length > 0;
  }

  /** @param {Build} build */
  #row({ turn, kind, index, count, supply }) {
    const name = kind === "research" ? this.#match.research[index] : this.#match.types[index].name;
    const time = Object.assign(make("button", clockTime(turn / this.#match.rate)), { className: "link" });
    time.onclick = () => this.#playback.seek(turn + 1);
    const what = Object.assign(make("td", count > 1 ? `${name} × ${count}` : name), { className: kind, title: kind });
    return make("tr", make("td", time), make("td", String(supply)), what);
  }
}
