import { byId, find } from "./dom.js";
import { Program, Texture } from "./gl.js";
import { RECORD_WORDS } from "./protocol.js";
import { BARS, BATCH, EFFECTS, FOG, RINGS, ROW, SPRITES, TERRAIN } from "./shaders.js";

/** @import { Camera } from "./camera.js" */
/** @import { Colour, Frame, Match } from "./protocol.js" */

/** In CSS pixels. */
const MINIMAP_SIDE = 150;
const GRAIN_SIDE = 64;
const UNITS = { records: [0], types: [1], walls: [2], grain: [3], fogBlocks: [4], light: [5] };

/** @param {Colour} colour */
function shares(colour) {
  return colour.map((part) => part / 255);
}

/** Draws the map and the minimap. A frame's records go to the GPU as they came, and the shaders unpack and move them. */
export class Renderer {
  #canvas = find("map", HTMLCanvasElement);
  #gl;
  #match;
  #programs;
  #records;
  #fogBlocks;
  #lightBuffer;
  #paddedRecords = new Uint32Array();
  /** @type {Frame | null} */
  #frame = null;
  /** What the canvas shows, so that a still picture costs nothing. */
  #drawn = "";

  /**
   * Throws if the browser cannot draw this match.
   * @param {Match} match
   * @param {Uint8Array} walls A bit for each cell.
   * @param {(cause: string) => void} onFailure
   */
  constructor(match, walls, onFailure) {
    const gl = this.#canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) throw new Error("this browser has no WebGL 2, or it is turned off");
    const [longestSide, limit] = [Math.max(match.width, match.height), gl.getParameter(gl.MAX_TEXTURE_SIZE)];
    if (longestSide > limit) throw new Error(`this browser's WebGL takes maps of up to ${limit} cells a side`);
    this.#canvas.addEventListener("webglcontextlost", () => onFailure("the browser has taken WebGL away. Reload the page"));
    this.#gl = gl;
    this.#match = match;

    const constants = {
      ...UNITS,
      mapSize: [match.width, match.height],
      steps: [match.steps],
      ground: shares(match.ground),
      wall: shares(match.wall),
      palette: match.players.flatMap(({ colour, hollow }) => [...shares(colour), Number(hollow)]),
      lives: match.lives,
    };
    const [fog, terrain, sprites, effects, bars, rings] = [FOG, TERRAIN, SPRITES, EFFECTS, BARS, RINGS].map((sources) => {
      const program = new Program(gl, sources);
      program.use(constants);
      return program;
    });
    this.#programs = { fog, terrain, sprites, effects, bars, rings };

    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    uploadMatch(gl, match, walls);
    this.#records = new Texture(gl, UNITS.records[0], [gl.RGB32UI, gl.RGB_INTEGER, gl.UNSIGNED_INT]);
    this.#fogBlocks = new Texture(gl, UNITS.fogBlocks[0], [gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT]);
    const light = new Texture(gl, UNITS.light[0], [gl.R8, gl.RED, gl.UNSIGNED_BYTE], { filter: gl.LINEAR });
    this.#lightBuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#lightBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, light.set(match.width, match.height, null).handle, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);

    const corners = Uint16Array.from({ length: 6 * BATCH }, (_, at) => 4 * Math.floor(at / 6) + [0, 1, 2, 2, 1, 3][at % 6]);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, corners, gl.STATIC_DRAW);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);

    const minimap = byId("minimap");
    minimap.hidden = false;
    minimap.style.width = `${Math.ceil((MINIMAP_SIDE * match.width) / longestSide)}px`;
    minimap.style.height = `${Math.ceil((MINIMAP_SIDE * match.height) / longestSide)}px`;
  }

  /** @param {Frame} frame */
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
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#lightBuffer);
    gl.viewport(0, 0, width, height);
    this.#fillViewport(this.#programs.fog, {});
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }

  /**
   * @param {Camera} camera
   * @param {number} progress
   */
  draw(camera, progress) {
    const [gl, frame, { width, height }] = [this.#gl, this.#frame, this.#match];
    const picture = [camera.centre, camera.scale, camera.size, devicePixelRatio, progress].join();
    if (!frame || picture === this.#drawn) return;
    this.#drawn = picture;

    const size = camera.size.map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (this.#canvas.width !== size[0] || this.#canvas.height !== size[1]) [this.#canvas.width, this.#canvas.height] = size;
    const { sprites, effects, bars, rings, terrain } = this.#programs;
    const common = { progress: [progress], span: [frame.span], hasFog: [Number(frame.fog !== null)] };
    const view = { ...common, centre: camera.centre, viewport: size, scale: [camera.scale * devicePixelRatio], pixelRatio: [devicePixelRatio] };
    const hasRings = frame.unit !== null || this.#match.desync !== null;
    gl.viewport(0, 0, size[0], size[1]);
    this.#fillViewport(terrain, view);
    this.#drawRecords(sprites, view, 0, frame.sprites);
    this.#drawRecords(effects, view, frame.sprites, frame.effects);
    this.#drawRecords(bars, view, 0, frame.sprites);
    if (hasRings) this.#drawRecords(rings, view, 0, frame.sprites);

    const scale = MINIMAP_SIDE / Math.max(width, height);
    const small = [width, height].map((side) => Math.round(Math.ceil(side * scale) * devicePixelRatio));
    const overview = { ...common, centre: [width / 2, height / 2], viewport: small, scale: [scale * devicePixelRatio], pixelRatio: [0.8 * devicePixelRatio] };
    const margin = Math.round(12 * devicePixelRatio);
    gl.viewport(margin, margin, small[0], small[1]);
    this.#fillViewport(terrain, overview);
    this.#drawRecords(sprites, overview, 0, frame.sprites);
    if (hasRings) this.#drawRecords(rings, { ...overview, pixelRatio: [0.6 * devicePixelRatio] }, 0, frame.sprites);
    const [left, top] = camera.cellAt([0, 0]).map((part) => `${part * scale}px`);
    const [across, down] = camera.size.map((side) => `${(side / camera.scale) * scale}px`);
    Object.assign(byId("window").style, { left, top, width: across, height: down });
  }

  /**
   * @param {Program} program
   * @param {Record<string, number[]>} uniforms
   */
  #fillViewport(program, uniforms) {
    program.use(uniforms);
    this.#gl.disable(this.#gl.BLEND);
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
  }

  /**
   * @param {Program} program
   * @param {Record<string, number[]>} uniforms
   * @param {number} first
   * @param {number} count
   */
  #drawRecords(program, uniforms, first, count) {
    const gl = this.#gl;
    program.use({ ...uniforms, firstRecord: [first], recordCount: [count] });
    gl.enable(gl.BLEND);
    gl.drawElementsInstanced(gl.TRIANGLES, 6 * Math.min(count, BATCH), gl.UNSIGNED_SHORT, 0, Math.ceil(count / BATCH));
  }
}

/**
 * The textures that never change.
 * @param {WebGL2RenderingContext} gl
 * @param {Match} match
 * @param {Uint8Array} walls
 */
function uploadMatch(gl, { width, height, types }, walls) {
  /** @type {[number, number, number]} */
  const bytes = [gl.R8, gl.RED, gl.UNSIGNED_BYTE];
  const cells = new Uint8Array(width * height);
  for (let index = 0; index < cells.length; index++) cells[index] = 255 * ((walls[index >> 3] >> (index & 7)) & 1);
  new Texture(gl, UNITS.walls[0], bytes, { filter: gl.LINEAR_MIPMAP_NEAREST }).set(width, height, cells);
  gl.generateMipmap(gl.TEXTURE_2D);

  // Any irregular pattern will do, as long as it is the same in every screenshot.
  const grain = Uint8Array.from({ length: GRAIN_SIDE ** 2 }, (_, index) => Math.abs(Math.sin(index * index) * 1e6));
  new Texture(gl, UNITS.grain[0], bytes, { filter: gl.LINEAR, wrap: gl.REPEAT }).set(GRAIN_SIDE, GRAIN_SIDE, grain);

  const rows = [...types.map(({ look, half }) => [look, half, 0, 0]), ...types.map(({ colour }) => [...shares(colour ?? [0, 0, 0]), 0])];
  new Texture(gl, UNITS.types[0], [gl.RGBA32F, gl.RGBA, gl.FLOAT]).set(types.length, 2, new Float32Array(rows.flat()));
}
