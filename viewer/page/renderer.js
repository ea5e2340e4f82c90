// Draws frames with WebGL 2.

import { byId, find } from "./dom.js";
import { Program, Target, Texture } from "./gl.js";
import { drawLabels } from "./labels.js";
import { RECORD_WORDS } from "./protocol.js";
import { BACKDROP, BARS, BATCH, DOTS, EFFECTS, FOG, RINGS, ROW, SPRITES, TERRAIN } from "./shaders.js";

/** @import { Camera } from "./camera.js" */
/** @import { Colour, Drawing, Match } from "./protocol.js" */
/** @typedef {typeof FOG} Sources */

/** In CSS pixels. */
const MINIMAP_SIDE = 150;
const MINIMAP_MARGIN = 12;
/** Below this radius in CSS pixels, a unit is a dot. */
const LEAST_SHAPED = 4;
const GRAIN_SIDE = 64;
const TEXTURE_UNITS = { records: [0], types: [1], walls: [2], grain: [3], fogBlocks: [4], light: [5], backdrop: [6], floors: [7], labels: [8] };

/** @param {Colour} colour */
function shares(colour) {
  return colour.map((part) => part / 255);
}

/** Draws the map and the minimap. A frame's records go to the GPU as they came, and the shaders unpack and move them. */
export class Renderer {
  /** A player selects whole crowds, whose rings would hide them. */
  areRingsBelow = false;
  #canvas = find("map", HTMLCanvasElement);
  #gl;
  #match;
  #constants;
  /** Each is linked when it is first needed, so that the first picture waits for few. @type {Map<Sources, Program>} */
  #programs = new Map();
  #records;
  #fogBlocks;
  #light;
  /** The terrain under its fog, which is drawn again only when the camera or the fog has changed. */
  #backdrop;
  #backdropDrawn = "";
  #largestUnit;
  #paddedRecords = new Uint32Array();
  /** @type {Drawing | null} */
  #frame = null;
  /** What the canvas shows, so that a still picture costs nothing. */
  #drawn = "";

  /**
   * Throws if the browser cannot draw this match.
   * @param {Match} match
   * @param {Uint8Array} walls A bit for each cell, and then the index of each one's floor unless all are the first.
   * @param {() => void} onLoss Called if the browser takes the WebGL context away.
   */
  constructor(match, walls, onLoss) {
    const gl = this.#canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) throw new Error("this browser has no WebGL 2, or it is turned off");
    const [longestSide, limit] = [Math.max(match.width, match.height), gl.getParameter(gl.MAX_TEXTURE_SIZE)];
    if (longestSide > limit) throw new Error(`this browser's WebGL takes maps of up to ${limit} cells a side`);
    this.#canvas.addEventListener("webglcontextlost", onLoss);
    this.#gl = gl;
    this.#match = match;

    this.#constants = {
      ...TEXTURE_UNITS,
      mapSize: [match.width, match.height],
      steps: [match.steps],
      wall: shares(match.wall),
      // The creeps' player comes after the last seat.
      palette: [...match.players.flatMap(({ colour, hollow }) => [...shares(colour), Number(hollow)]), ...shares(match.creeps), 0].slice(0, 64),
      lives: match.lives,
    };
    this.#largestUnit = Math.max(...match.types.map(({ mobile, half }) => (mobile ? half : 0)));

    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    uploadMatch(gl, match, walls);
    this.#records = new Texture(gl, TEXTURE_UNITS.records[0], [gl.RGB32UI, gl.RGB_INTEGER, gl.UNSIGNED_INT]);
    this.#fogBlocks = new Texture(gl, TEXTURE_UNITS.fogBlocks[0], [gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT]);
    const light = new Texture(gl, TEXTURE_UNITS.light[0], [gl.R8, gl.RED, gl.UNSIGNED_BYTE], { filter: gl.LINEAR });
    this.#light = new Target(gl, light.set(match.width, match.height, null));
    this.#backdrop = new Target(gl, new Texture(gl, TEXTURE_UNITS.backdrop[0], [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE]));

    const corners = Uint16Array.from({ length: 6 * BATCH }, (_, at) => 4 * Math.floor(at / 6) + [0, 1, 2, 2, 1, 3][at % 6]);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, corners, gl.STATIC_DRAW);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Drawing} frame */
  load(frame) {
    [this.#frame, this.#drawn] = [frame, ""];
    if (frame.records.length > this.#paddedRecords.length) {
      this.#paddedRecords = new Uint32Array(Math.ceil(frame.records.length / RECORD_WORDS / ROW) * ROW * RECORD_WORDS);
    }
    this.#paddedRecords.set(frame.records);
    this.#records.set(ROW, this.#paddedRecords.length / RECORD_WORDS / ROW, this.#paddedRecords);
    if (frame.fogBlocks.length === 0) return;

    const [gl, { width, height }] = [this.#gl, this.#match];
    this.#fogBlocks.set(Math.ceil(width / 8), Math.ceil(height / 8), frame.fogBlocks);
    gl.viewport(0, 0, width, height);
    this.#light.fill(() => this.#fillViewport(FOG, {}));
  }

  /**
   * @param {Camera} camera
   * @param {number} progress
   */
  draw(camera, progress) {
    const picture = [camera.centre, camera.scale, camera.size, devicePixelRatio, progress].join();
    if (!this.#frame || picture === this.#drawn) return;
    this.#drawn = picture;
    const moment = { progress: [progress], span: [this.#frame.span], hasFog: [Number(this.#frame.fog !== null)] };
    this.#drawMap(this.#frame, camera, moment);
    this.#drawMinimap(this.#frame, camera, moment);
  }

  /**
   * @param {Drawing} frame
   * @param {Camera} camera
   * @param {Record<string, number[]>} moment
   */
  #drawMap(frame, { centre, scale, size }, moment) {
    const gl = this.#gl;
    const viewport = size.map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (this.#canvas.width !== viewport[0] || this.#canvas.height !== viewport[1] || !this.#backdropDrawn) {
      [this.#canvas.width, this.#canvas.height] = viewport;
      this.#backdrop.texture.set(viewport[0], viewport[1], null);
    }
    const view = { ...moment, centre, viewport, scale: [scale * devicePixelRatio], pixelRatio: [devicePixelRatio] };
    gl.viewport(0, 0, viewport[0], viewport[1]);
    const backdrop = [centre, view.scale, viewport, frame.fog].join();
    if (backdrop !== this.#backdropDrawn) this.#backdrop.fill(() => this.#fillViewport(TERRAIN, view));
    this.#backdropDrawn = backdrop;
    this.#fillViewport(BACKDROP, view);

    const shaped = this.#largestUnit * scale < LEAST_SHAPED ? frame.structures : frame.sprites;
    if (this.areRingsBelow) this.#drawRings(view, frame);
    this.#drawRecords(SPRITES, view, 0, shaped);
    this.#drawDots(view, shaped, frame.sprites);
    this.#drawRecords(EFFECTS, view, frame.sprites, frame.effects);
    this.#drawRecords(BARS, view, 0, shaped);
    if (!this.areRingsBelow) this.#drawRings(view, frame);
  }

  /**
   * @param {Drawing} frame
   * @param {Camera} camera
   * @param {Record<string, number[]>} moment
   */
  #drawMinimap(frame, camera, moment) {
    const { width, height } = this.#match;
    const scale = Math.min(MINIMAP_SIDE, 0.3 * Math.min(...camera.size)) / Math.max(width, height);
    const [sides, margin] = [[width, height].map((side) => Math.ceil(side * scale)), Math.round(MINIMAP_MARGIN * devicePixelRatio)];
    const viewport = sides.map((side) => Math.round(side * devicePixelRatio));
    byId("minimap").hidden = false;
    Object.assign(byId("minimap").style, { width: `${sides[0]}px`, height: `${sides[1]}px` });
    const lens = { scale: [scale * devicePixelRatio], pixelRatio: [0.7 * devicePixelRatio] };
    const view = { ...moment, ...lens, centre: [width / 2, height / 2], viewport };
    this.#gl.viewport(margin, margin, viewport[0], viewport[1]);
    this.#fillViewport(TERRAIN, view);
    this.#drawDots(view, 0, frame.sprites);
    if (!this.areRingsBelow) this.#drawRings(view, frame);
    const [left, top] = camera.cellAt([0, 0]).map((part) => `${part * scale}px`);
    const [across, down] = camera.size.map((side) => `${(side / camera.scale) * scale}px`);
    Object.assign(byId("window").style, { left, top, width: across, height: down });
  }

  /**
   * @param {Record<string, number[]>} uniforms
   * @param {Drawing} frame
   */
  #drawRings(uniforms, frame) {
    if (frame.rings) this.#drawRecords(RINGS, uniforms, 0, frame.sprites);
  }

  /**
   * @param {Record<string, number[]>} uniforms
   * @param {number} first
   * @param {number} end
   */
  #drawDots(uniforms, first, end) {
    this.#use(DOTS, uniforms);
    this.#gl.enable(this.#gl.BLEND);
    this.#gl.drawArrays(this.#gl.POINTS, first, end - first);
  }

  /**
   * @param {Sources} sources
   * @param {Record<string, number[]>} uniforms
   */
  #use(sources, uniforms) {
    const program = this.#programs.get(sources) ?? new Program(this.#gl, sources).use(this.#constants);
    this.#programs.set(sources, program.use(uniforms));
  }

  /**
   * @param {Sources} sources
   * @param {Record<string, number[]>} uniforms
   */
  #fillViewport(sources, uniforms) {
    this.#use(sources, uniforms);
    this.#gl.disable(this.#gl.BLEND);
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
  }

  /**
   * @param {Sources} sources
   * @param {Record<string, number[]>} uniforms
   * @param {number} first
   * @param {number} count
   */
  #drawRecords(sources, uniforms, first, count) {
    const gl = this.#gl;
    if (count === 0) return;
    this.#use(sources, { ...uniforms, firstRecord: [first], recordCount: [count] });
    gl.enable(gl.BLEND);
    gl.drawElementsInstanced(gl.TRIANGLES, 6 * Math.min(count, BATCH), gl.UNSIGNED_SHORT, 0, Math.ceil(count / BATCH));
  }
}

/**
 * Uploads the textures that never change.
 * @param {WebGL2RenderingContext} gl
 * @param {Match} match
 * @param {Uint8Array} walls
 */
function uploadMatch(gl, match, walls) {
  const { width, height, types, floors } = match;
  /** @type {[number, number, number]} */
  const bytes = [gl.R8, gl.RED, gl.UNSIGNED_BYTE];
  const cells = new Uint8Array(width * height);
  for (let index = 0; index < cells.length; index++) cells[index] = 255 * ((walls[index >> 3] >> (index & 7)) & 1);
  new Texture(gl, TEXTURE_UNITS.walls[0], bytes, { filter: gl.LINEAR_MIPMAP_NEAREST }).set(width, height, cells);
  gl.generateMipmap(gl.TEXTURE_2D);

  const indices = walls.subarray(Math.ceil(cells.length / 8));
  const [across, down] = indices.length > 0 ? [width, height] : [1, 1];
  const colours = new Uint8Array(3 * across * down);
  for (let index = 0; index < across * down; index++) colours.set(floors[indices[index] ?? 0], 3 * index);
  new Texture(gl, TEXTURE_UNITS.floors[0], [gl.RGB8, gl.RGB, gl.UNSIGNED_BYTE]).set(across, down, colours);

  // Any irregular pattern will do, as long as it is the same in every screenshot.
  const grain = Uint8Array.from({ length: GRAIN_SIDE ** 2 }, (_, index) => Math.abs(Math.sin(index * index) * 1e6));
  new Texture(gl, TEXTURE_UNITS.grain[0], bytes, { filter: gl.LINEAR, wrap: gl.REPEAT }).set(GRAIN_SIDE, GRAIN_SIDE, grain);

  const [side, labels] = drawLabels(match);
  new Texture(gl, TEXTURE_UNITS.labels[0], bytes, { filter: gl.LINEAR_MIPMAP_LINEAR }).set(side, side, labels);
  gl.generateMipmap(gl.TEXTURE_2D);

  const rows = [...types.map(({ look, half }) => [look, half, 0, 0]), ...types.map(({ colour }) => [...shares(colour ?? [0, 0, 0]), 0])];
  new Texture(gl, TEXTURE_UNITS.types[0], [gl.RGBA32F, gl.RGBA, gl.FLOAT]).set(types.length, 2, new Float32Array(rows.flat()));
}
