// Thin wrappers around WebGL's programs, textures and framebuffers.

/** A linked pair of shaders. */
export class Program {
  #gl;
  #program;
  /** @type {Map<string, {location: WebGLUniformLocation | null, type: number}>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{vertex: string, fragment: string}} sources
   */
  constructor(gl, { vertex, fragment }) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const shaders = [vertex, fragment].map((source, index) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(index === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
      return shader;
    });
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) {
      throw new Error(`${shaders.map((shader) => gl.getShaderInfoLog(shader)).join("")}${gl.getProgramInfoLog(this.#program)}`);
    }
    for (let index = 0; index < gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORMS); index++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.#program, index));
      this.#uniforms.set(name.replace("[0]", ""), { location: gl.getUniformLocation(this.#program, name), type });
    }
  }

  /** @param {Record<string, number[]>} values Uniforms by name. Those that the program lacks are ignored. */
  use(values) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, { location, type }] of this.#uniforms) {
      const value = values[name];
      if (!value) continue;
      if (type === gl.FLOAT) gl.uniform1fv(location, value);
      else if (type === gl.FLOAT_VEC2) gl.uniform2fv(location, value);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, value);
      else if (type === gl.FLOAT_VEC4) gl.uniform4fv(location, value);
      else gl.uniform1iv(location, value);
    }
    return this;
  }
}

/** A texture that stays bound to a unit of its own. */
export class Texture {
  #gl;
  #unit;
  #formats;
  handle;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} unit
   * @param {[number, number, number]} formats The internal format, the format and the type.
   * @param {{filter?: number, wrap?: number}} [sampling]
   */
  constructor(gl, unit, formats, { filter = gl.NEAREST, wrap = gl.CLAMP_TO_EDGE } = {}) {
    this.#gl = gl;
    this.#unit = unit;
    this.#formats = formats;
    this.handle = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, this.handle);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter === gl.NEAREST ? gl.NEAREST : gl.LINEAR);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, wrap);
    this.set(1, 1, null);
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {ArrayBufferView | null} texels
   */
  set(width, height, texels) {
    const [gl, [internal, format, type]] = [this.#gl, this.#formats];
    gl.activeTexture(gl.TEXTURE0 + this.#unit);
    gl.texImage2D(gl.TEXTURE_2D, 0, internal, width, height, 0, format, type, texels);
    return this;
  }
}

/** A texture to draw into. */
export class Target {
  #gl;
  texture;
  #buffer;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Texture} texture
   */
  constructor(gl, texture) {
    this.#gl = gl;
    this.texture = texture;
    this.#buffer = gl.createFramebuffer();
    this.fill(() => gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture.handle, 0));
  }

  /** @param {() => void} draw */
  fill(draw) {
    this.#gl.bindFramebuffer(this.#gl.FRAMEBUFFER, this.#buffer);
    draw();
    this.#gl.bindFramebuffer(this.#gl.FRAMEBUFFER, null);
  }
}
