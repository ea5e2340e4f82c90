// Draws the charts of army size, income and APM.

import { blankCanvas, byId, css, find, grouped, setText } from "./dom.js";
import { onDrag } from "./pointer.js";
import { shareOf } from "./timeline.js";

/** @import { Playback } from "./playback.js" */
/** @import { Match, Timeline } from "./protocol.js" */

const CHARTS = /** @type {const} */ (["army", "income", "apm"]);
const MARGIN = 3;

/** @param {Playback} playback */
export function listenToCharts(playback) {
  for (const name of CHARTS) {
    onDrag(byId(name), ([share]) => {
      if (playback.timeline) playback.seek(playback.timeline.first + share * (playback.timeline.length - playback.timeline.first));
    });
  }
}

/**
 * @param {Match} match
 * @param {Timeline} timeline
 */
export function drawCharts(match, timeline) {
  for (const name of CHARTS) {
    const lines = timeline.statistics[name];
    const top = Math.max(...lines.map((values) => Math.max(...values)));
    byId(name).parentElement?.classList.toggle("empty", top === 0);
    const [context, width, height] = blankCanvas(find(name, HTMLCanvasElement));
    setText(byId(`${name}-top`), top > 0 ? `up to ${grouped(top)}` : "none");
    [context.lineWidth, context.lineJoin] = [1.5, "round"];
    for (const [seat, values] of lines.entries()) {
      context.strokeStyle = css(match.players[seat].colour);
      context.setLineDash(match.players[seat].hollow ? [3, 3] : []);
      context.beginPath();
      for (const [index, value] of values.entries()) {
        const y = height - MARGIN - ((height - 2 * MARGIN) * value) / Math.max(top, 1);
        context.lineTo(width * shareOf(timeline, timeline.statistics.played[index]), y);
      }
      context.stroke();
    }
  }
}

/**
 * @param {Timeline} timeline
 * @param {number} played
 */
export function moveChartCursors(timeline, played) {
  byId("charts").style.setProperty("--played", `${(100 * shareOf(timeline, played)).toFixed(1)}%`);
}
