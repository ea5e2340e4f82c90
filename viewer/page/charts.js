// Draws the charts of army size, income, stock and APM, and shows their values under the pointer.

import { blankCanvas, byId, clockTime, css, grouped, make } from "./dom.js";
import { nameOf, swatch } from "./panels.js";
import { shareOf } from "./timeline.js";

/** @import { Playback } from "./playback.js" */
/** @import { Match, Statistics, Timeline } from "./protocol.js" */
/** @typedef {(statistics: Statistics) => (number | null)[][]} Lines By player and sample. */

/** In CSS pixels. The axes' numbers are in the left and the lower margin. */
const MARGIN = { left: 38, right: 4, top: 6, bottom: 16 };
/** A finger that has moved sideways by this many CSS pixels is seeking, and not scrolling. */
const SEEK_SLACK = 8;
const TICK_SECONDS = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const MOST_TICKS = 5;
const [GRID, LABEL] = ["#29323e", "#8e9aa9"];
const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export class Charts {
  #match;
  #playback;
  #charts;

  /**
   * @param {Match} match
   * @param {Playback} playback
   */
  constructor(match, playback) {
    this.#match = match;
    this.#playback = playback;
    const resources = match.economy ? match.resources : [];
    this.#charts = [
      this.#add("Army", ({ army }) => army),
      this.#add("Income a minute", ({ income }) => income),
      ...resources.map((name, index) => this.#add(`Stock of ${name}`, ({ stock }) => stock[index])),
      this.#add("APM", ({ apm }) => apm),
    ];
  }

  /**
   * @param {string} title
   * @param {Lines} lines
   */
  #add(title, lines) {
    const canvas = Object.assign(make("canvas"), { ariaLabel: title });
    const figure = make("div", make("h2", title), Object.assign(make("div", canvas, make("i")), { className: "chart" }));
    byId("charts").append(figure);
    this.#listen(canvas, lines);
    return { figure, canvas, lines };
  }

  /**
   * A mouse seeks as it presses. A finger may be about to scroll, so it seeks only by a tap or by moving sideways.
   * @param {HTMLCanvasElement} canvas
   * @param {Lines} lines
   */
  #listen(canvas, lines) {
    const playedAt = (/** @type {PointerEvent} */ { clientX }) => {
      const [{ left, width }, { first = 0, length = 0 }] = [canvas.getBoundingClientRect(), this.#playback.timeline ?? {}];
      const share = (clientX - left - MARGIN.left) / (width - MARGIN.left - MARGIN.right);
      return first + Math.min(Math.max(share, 0), 1) * (length - first);
    };
    let [pressedAt, isSeeking] = [NaN, false];
    canvas.onpointermove = (event) => {
      isSeeking ||= Math.abs(event.clientX - pressedAt) > SEEK_SLACK;
      if (isSeeking) this.#playback.seek(playedAt(event));
      if (isSeeking || event.pointerType === "mouse") this.#showValues(lines, playedAt(event), event);
    };
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      [pressedAt, isSeeking] = [event.clientX, event.pointerType === "mouse"];
      if (isSeeking) this.#playback.seek(playedAt(event));
    };
    canvas.onpointerup = (event) => Number.isNaN(pressedAt) || this.#playback.seek(playedAt(event));
    canvas.onlostpointercapture = () => ([pressedAt, isSeeking] = [NaN, false]);
    canvas.onpointerleave = () => (byId("chart-values").hidden = true);
  }

  /**
   * @param {Lines} lines
   * @param {number} played
   * @param {PointerEvent} event
   */
  #showValues(lines, played, { clientX, clientY }) {
    const [match, statistics, box] = [this.#match, this.#playback.timeline?.statistics, byId("chart-values")];
    if (!statistics) return;
    const sample = Math.max(0, statistics.played.findLastIndex((at) => at <= played));
    const rows = lines(statistics).flatMap((values, seat) => [
      make("dt", swatch(match.players[seat]), nameOf(match, seat)),
      make("dd", grouped(values[sample])),
    ]);
    box.replaceChildren(make("b", clockTime(statistics.played[sample] / match.rate)), make("dl", ...rows));
    box.hidden = false;
    const [left, top] = [clientX - box.offsetWidth - 12, clientY - box.offsetHeight - 12];
    Object.assign(box.style, { left: `${left < 0 ? clientX + 12 : left}px`, top: `${Math.max(top, 0)}px` });
  }

  /** @param {Timeline} timeline */
  draw(timeline) {
    if (byId("charts").hidden) return;
    for (const { figure, canvas, lines } of this.#charts) {
      const values = lines(timeline.statistics);
      const most = Math.max(...values.map((line) => Math.max(...line.map(Number))));
      figure.hidden = most === 0;
      if (most > 0) drawChart(canvas, this.#match, timeline, values, roundTop(most));
    }
  }

  /**
   * @param {Timeline} timeline
   * @param {number} played
   */
  moveCursors(timeline, played) {
    byId("charts").style.setProperty("--played", shareOf(timeline, played).toFixed(3));
  }
}

/**
 * The least round number from `most` up, whose half is round too.
 * @param {number} most
 */
function roundTop(most) {
  const unit = 10 ** Math.floor(Math.log10(most));
  return unit * ([1, 1.6, 2, 3, 4, 6, 8].find((step) => unit * step >= most && (unit * step) % 2 === 0) ?? 10);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Match} match
 * @param {Timeline} timeline
 * @param {(number | null)[][]} lines
 * @param {number} top
 */
function drawChart(canvas, { players, rate }, timeline, lines, top) {
  const [context, width, height] = blankCanvas(canvas);
  const x = (/** @type {number} */ played) => MARGIN.left + (width - MARGIN.left - MARGIN.right) * shareOf(timeline, played);
  const y = (/** @type {number} */ value) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - value / top);
  const mark = (/** @type {[number, number, number, number]} */ line, /** @type {[string, number, number]} */ text) => {
    context.fillStyle = GRID;
    context.fillRect(...line);
    context.fillStyle = LABEL;
    context.fillText(...text);
  };
  Object.assign(context, { font: "10px system-ui, sans-serif", textBaseline: "middle", textAlign: "right" });
  for (const value of [0, top / 2, top]) {
    mark([MARGIN.left, Math.round(y(value)), width, 1], [SHORT.format(value), MARGIN.left - 5, y(value)]);
  }
  const seconds = (timeline.length - timeline.first) / rate / MOST_TICKS;
  const tick = rate * (TICK_SECONDS.find((step) => step >= seconds) ?? 3600 * Math.ceil(seconds / 3600));
  for (let played = tick * Math.ceil(timeline.first / tick); played <= timeline.length; played += tick) {
    context.textAlign = x(played) > width - 20 ? "right" : "center";
    mark([Math.round(x(played)), y(0), 1, 4], [clockTime(played / rate), x(played), height - 6]);
  }
  [context.lineWidth, context.lineJoin] = [1.5, "round"];
  for (const [seat, values] of lines.entries()) {
    context.strokeStyle = css(players[seat].colour);
    context.setLineDash(players[seat].hollow ? [3, 3] : []);
    context.beginPath();
    for (const [index, value] of values.entries()) {
      if (value !== null) context.lineTo(x(timeline.statistics.played[index]), y(value));
    }
    context.stroke();
  }
}
