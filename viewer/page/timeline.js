// The timeline below the map, and the playback buttons.

import { blankCanvas, byId, clockTime, css, find, grouped, make, setText } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Match, Point, Timeline } from "./protocol.js" */
/** @typedef {{turn: number, last?: number, kind: string, text: string, colour?: string, at?: Point}} Mark */

/** Clicking a battle's mark seeks to this long before its first death. */
const LEAD_SECONDS = 3;

/**
 * How far along a timeline a place is, from 0 to 1.
 * @param {Timeline} timeline
 * @param {number} played
 */
export function shareOf({ first, length }, played) {
  return Math.min(1, Math.max(0, (played - first) / Math.max(1, length - first)));
}

/** The slider with its marks, and the buttons below it. */
export class TimelineView {
  #match;
  #playback;
  #camera;
  #slider = find("timeline", HTMLInputElement);
  #isDragged = false;
  /** @type {Mark[]} */
  #marks = [];

  /**
   * @param {Match} match
   * @param {Playback} playback
   * @param {Camera} camera
   */
  constructor(match, playback, camera) {
    this.#match = match;
    this.#playback = playback;
    this.#camera = camera;
    const [speed, goTo] = [find("speed", HTMLSelectElement), find("go-to", HTMLInputElement)];
    this.#slider.oninput = () => playback.seek(this.#slider.valueAsNumber + 1);
    this.#slider.onpointerdown = (event) => (this.#isDragged = event.button === 0);
    this.#slider.onpointerup = this.#slider.onpointercancel = () => (this.#isDragged = false);
    byId("play").onclick = () => playback.toggle();
    byId("back").onclick = () => playback.step(-1);
    byId("forward").onclick = () => playback.step(1);
    byId("live").onclick = () => playback.goToEnd();
    speed.value = "1";
    speed.onchange = () => (playback.speed = Number(speed.value));
    goTo.onkeydown = (event) => {
      if (event.key !== "Enter" || !goTo.reportValidity()) return;
      const parts = goTo.value.split(":").map(Number);
      playback.pause();
      playback.seek(parts.length === 1 ? parts[0] + 1 : match.rate * parts.reduce((sum, part) => 60 * sum + part));
      goTo.value = "";
      goTo.blur();
    };
  }

  /** While the slider is held, time stands still. */
  get isDragged() {
    return this.#isDragged;
  }

  /** Call it on every tick. */
  update() {
    const { place, isPlaying, isFollowing, shown, timeline } = this.#playback;
    if (!this.#isDragged && this.#slider.valueAsNumber !== place - 1) this.#slider.value = String(place - 1);
    for (const [id, isOn] of Object.entries({ play: isPlaying, live: isFollowing })) {
      if (byId(id).ariaPressed !== String(isOn)) byId(id).ariaPressed = String(isOn);
    }
    setText(byId("time"), clockTime((shown?.played ?? 0) / this.#match.rate));
    setText(byId("length"), clockTime(Math.max(shown?.played ?? 0, timeline?.length ?? 0) / this.#match.rate));
  }

  /** @param {Timeline} timeline */
  show(timeline) {
    const { first, available, length, result } = timeline;
    const { live } = this.#match;
    [this.#slider.min, this.#slider.max] = [String(first), String(Math.max(first, length - 1))];
    setText(byId("status"), result ?? (live ? "" : `indexing: ${Math.floor(100 * shareOf(timeline, available))}%`));
    byId("live").hidden = !live || result !== null;
    this.#marks = this.#marksOf(timeline);
    // The buttons stay, so that a click is not lost while the timeline grows.
    const row = byId("marks");
    while (row.childElementCount > this.#marks.length) row.lastElementChild?.remove();
    while (row.childElementCount < this.#marks.length) row.append(make("button"));
    for (const [index, button] of [...row.querySelectorAll("button")].entries()) {
      this.#updateMarkButton(button, this.#marks[index], timeline);
    }
    drawDeathBars(timeline);
  }

  /** @param {number} way 1 or -1. */
  goToMark(way) {
    // While it plays, the mark that it has just passed is not the previous one.
    const here = this.#playback.place - (way < 0 && this.#playback.isPlaying ? this.#match.rate : 0);
    const ahead = this.#marks.filter((mark) => (this.#placeOf(mark) - here) * way > 0);
    const [nearest] = ahead.sort((a, b) => (this.#placeOf(a) - this.#placeOf(b)) * way);
    if (nearest) this.#goTo(nearest);
  }

  /** @param {Mark} mark */
  #placeOf(mark) {
    const lead = mark.kind === "battle" ? LEAD_SECONDS * this.#match.rate : 0;
    return Math.max(mark.turn + 1 - lead, 1, this.#playback.timeline?.first ?? 0);
  }

  /** @param {Mark} mark */
  #goTo(mark) {
    this.#playback.seek(this.#placeOf(mark));
    if (mark.at) this.#camera.lookAt(mark.at);
  }

  /**
   * @param {Timeline} timeline
   * @returns {Mark[]}
   */
  #marksOf({ statistics }) {
    const { players, desync } = this.#match;
    return [
      ...statistics.battles.map(({ first, last, deaths, at }) => (
        { turn: first, last, kind: "battle", text: `battle, ${grouped(deaths)} dead`, at }
      )),
      ...statistics.marks.map(({ turn, player, kind, text }) => (
        { turn, kind, text: `${players[player].name} (${player}) ${text}`, colour: css(players[player].colour) }
      )),
      ...(desync ? [{ turn: desync.turn, kind: "desync", text: "the first differing turn" }] : []),
    ];
  }

  /**
   * @param {HTMLButtonElement} button
   * @param {Mark} mark
   * @param {Timeline} timeline
   */
  #updateMarkButton(button, mark, timeline) {
    const start = shareOf(timeline, mark.turn + 1);
    button.className = mark.kind;
    button.title = `${clockTime(mark.turn / this.#match.rate)}: ${mark.text}`;
    button.style.left = `${100 * start}%`;
    button.style.color = mark.colour ?? "";
    button.style.width = mark.last === undefined ? "" : `${100 * (shareOf(timeline, mark.last + 1) - start)}%`;
    button.onclick = () => this.#goTo(mark);
  }
}

/**
 * Draws the timeline's background: how much is indexed, and a bar for the deaths of each sample.
 * @param {Timeline} timeline
 */
function drawDeathBars(timeline) {
  const [context, width, height] = blankCanvas(find("heat", HTMLCanvasElement));
  const { played, deaths } = timeline.statistics;
  const most = Math.max(1, ...deaths);
  context.fillStyle = "#252e3a";
  context.fillRect(0, 0, width * shareOf(timeline, timeline.available), height);
  context.fillStyle = "#8d6748";
  for (const [index, count] of deaths.entries()) {
    const [left, right] = [index - 1, index].map((at) => Math.round(width * shareOf(timeline, played[Math.max(at, 0)])));
    context.fillRect(left, height, Math.max(1, right - left), -(height - 3) * Math.sqrt(count / most));
  }
}
