import { blankCanvas, byId, css, find, grouped, setText } from "./dom.js";
import { onDrag } from "./pointer.js";
import { shareOf } from "./timeline.js";

/** @import { Player } from "./player.js" */
/** @import { Match, Timeline } from "./protocol.js" */

const CHARTS = /** @type {const} */ (["army", "income", "apm"]);
const MARGIN = 3;

/** @param {Player} player */
export function listenToCharts(player) {
  for (const name of CHARTS) {
    onDrag(byId(name), ([share]) => {
      if (player.timeline) player.seek(player.timeline.first + share * (player.timeline.length - player.timeline.first));
    });
  }
}

/**
 * @param {Match} match
 * @param {Timeline} timeline
 */
export function drawCharts(match, timeline) {
  for (const name of CHARTS) {
    const lines = timeline.chronicle[name];
    const top = Math.max(...lines.map((values) => Math.max(...values)));
    byId(name).parentElement?.classList.toggle("empty", top === 0);
    const [context, width, height] = blankCanvas(find(name, HTMLCanvasElement));
    setText(byId(`${name}-top`), top > 0 ? `up to ${grouped(top)}` : "none");
    [context.lineWidth, context.lineJoin] = [1.5, "round"];
    lines.forEach((values, seat) => {
      context.strokeStyle = css(match.players[seat].colour);
      context.setLineDash(match.players[seat].hollow ? [3, 3] : []);
      context.beginPath();
      values.forEach((value, index) => {
        const y = height - MARGIN - ((height - 2 * MARGIN) * value) / Math.max(top, 1);
        context.lineTo(width * shareOf(timeline, timeline.chronicle.played[index]), y);
      });
      context.stroke();
    });
  }
}

/**
 * @param {Timeline} timeline
 * @param {number} played
 */
export function moveChartCursors(timeline, played) {
  byId("charts").style.setProperty("--played", `${(100 * shareOf(timeline, played)).toFixed(1)}%`);
}
