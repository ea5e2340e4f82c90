// The RTS on the playing page. `src/play` is its other half. A game of one's own has another file by this name.

import { Camera } from "../camera.js";
import { showBoard, showMarkers } from "../board.js";
import { byId, make } from "../dom.js";
import { withRecords } from "../protocol.js";
import { Renderer } from "../renderer.js";
import { spaced } from "./actions.js";
import { Controls } from "./controls.js";
import { Marks } from "./marks.js";
import { Panel } from "./panel.js";

/** @import { Board, Drawing, Match, Point } from "../protocol.js" */
/** @import { GameView, Picture, Table } from "./client.js" */

/** @typedef {{order: string, name?: string, target: "none" | "point" | "unit", cost?: number[], energy?: number, hindrance?: string | null}} Action */
/** @typedef {Match & {seat: number | null, home: Point | null, logic: Action[]}} Welcome */
/** @typedef {{stock: number[], supply: Point, units: number, idle: number}} Holdings */

/**
 * @typedef {object} Selection
 * @property {[number, number, number][]} types Each has a type's index, a count, and the mean health in percent.
 * @property {{queue: string[], percent: number, finished: boolean} | null} work
 * @property {{player: number | null, facts: [string, string][]} | null} only
 */

/**
 * @typedef {object} PlayHead
 * @property {{defeated: boolean, own: Holdings | null}[]} players
 * @property {Board | null} board
 * @property {Selection} selection
 * @property {Action[] | null} actions
 * @property {number[]} groups How many units each control group has.
 * @property {{corner: Point, size: number, refusal: string | null} | null} site
 * @property {{text: string, at: Point | null, defeated: number | null, is_bad: boolean}[]} alerts
 * @property {Point | null} focus Where the camera is to go.
 */

/** @typedef {PlayHead & Drawing} PlayFrame */

export { BOTS } from "../bots.js";
export { KEYS } from "./controls.js";
export { offers } from "./offers.js";
export const NAME = "Phalanx";
/** The site's first page plays this game's replays. */
export const HAS_VIEWER = true;

document.head.append(Object.assign(make("link"), { rel: "stylesheet", href: "play/rts.css" }));

/** How many cells the screen's shorter side has at first. */
const FIRST_CELLS = 30;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 * @param {...Node} children
 */
function named(tag, id, ...children) {
  return Object.assign(make(tag, ...children), { id });
}

/**
 * @param {Picture} welcome
 * @param {Table} table
 * @returns {GameView}
 */
export function open({ fields, bytes }, table) {
  const [match, { stage, tell }] = [/** @type {Welcome} */ (fields), table];
  const board = named("section", "board", named("ul", "objectives"), named("dl", "counters"), named("ul", "told"));
  stage.prepend(named("canvas", "map"), named("ul", "markers"), named("div", "marks-layer"), named("div", "minimap", named("div", "window")), board);
  const camera = new Camera(match);
  const marks = new Marks(match, camera);
  const controls = new Controls(match, camera, marks, table);
  const panel = new Panel(match, controls, table);
  const resize = () => (camera.size = [stage.clientWidth || 1, stage.clientHeight || 1]);
  new ResizeObserver(resize).observe(stage);
  resize();
  if (match.home) camera.show(match.home, FIRST_CELLS);
  else camera.fit();

  /** @type {Renderer | null} */
  let renderer = null;
  const cannotDraw = (/** @type {string} */ cause) => {
    renderer = null;
    stage.append(named("p", "no-map", new Text(`The map cannot be drawn: ${cause}.`)));
  };
  try {
    renderer = new Renderer(match, bytes, () => cannotDraw("the browser has taken WebGL away. Reload the page"));
    renderer.areRingsBelow = true;
  } catch (error) {
    cannotDraw(`${error instanceof Error ? error.message : error}. Turn it on, or try another browser`);
  }
  /** @type {PlayFrame | null} */
  let frame = null;

  return {
    show(picture) {
      frame = withRecords(/** @type {PlayFrame} */ (picture.fields), picture.bytes);
      renderer?.load(frame);
      if (frame.focus) camera.lookAt(frame.focus);
      for (const { text, at, defeated, is_bad } of frame.alerts) {
        tell(defeated === null ? spaced(text) : defeated === match.seat ? "you are defeated" : `${match.players[defeated]?.name} is defeated`, is_bad);
        if (at) marks.alert(at, is_bad);
      }
      controls.follow(frame);
      panel.show(frame);
      showBoard(match, frame.board);
      byId("map").dataset.played = String(frame.played);
    },
    draw(progress) {
      controls.tick();
      renderer?.draw(camera, progress);
      marks.draw(controls.armed ? (frame?.site ?? null) : null);
      if (frame?.board) showMarkers(match, frame.board, camera);
    },
  };
}
