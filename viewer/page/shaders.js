// The renderer's GLSL shaders. Lengths are in cells or in device pixels, and y points down. Colours are premultiplied.

import { LABELS_ACROSS } from "./labels.js";

/** The records in a row of their texture. */
export const ROW = 2048;
/** The quads in one instance. A GPU works on instances of a single quad at a fraction of its speed. */
export const BATCH = 1024;

const COMMON = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2D;
precision highp sampler2D;
uniform vec2 centre, viewport, mapSize;
uniform float scale, pixelRatio;
const vec3 DARK = vec3(0.043, 0.055, 0.071), ALARM = vec3(1.0, 0.435, 0.847);

float inside(float pixels) { return clamp(0.5 - pixels, 0.0, 1.0); }
vec4 over(vec4 below, vec3 colour, float cover) { return mix(below, vec4(colour, 1.0), cover); }
`;

const WHOLE_VIEWPORT = `${COMMON}
out vec2 cell;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  cell = centre + corner * vec2(0.5, -0.5) * viewport / scale;
  gl_Position = vec4(corner, 0.0, 1.0);
}`;

/** Turns the fog's bits into a texel of light for each cell. */
export const FOG = { vertex: WHOLE_VIEWPORT, fragment: `${COMMON}
uniform usampler2D fogBlocks;
out vec4 colour;
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  uvec4 block = texelFetch(fogBlocks, at >> 3, 0);
  uvec2 bits = ((at.y & 4) == 0 ? block.xz : block.yw) >> uint((at.y & 3) * 8 + (at.x & 7)) & 1u;
  colour = vec4(bits.x == 1u ? 1.0 : bits.y == 1u ? 0.66 : 0.36);
}` };

export const TERRAIN = { vertex: WHOLE_VIEWPORT, fragment: `${COMMON}
uniform sampler2D walls, floors, grain, light;
uniform vec3 wall;
uniform float hasFog;
in vec2 cell;
out vec4 colour;

// Blends only near a cell's edge, which rounds a wall's corners a little.
float wallAt(vec2 at) {
  float sharpness = clamp(scale / 2.0, 1.0, 2.5);
  vec2 near = floor(at + 0.5);
  return textureLod(walls, (near + clamp((at - near) * sharpness, -0.5, 0.5)) / mapSize, -log2(scale)).r;
}

void main() {
  float hardness = max(1.0, scale / 2.5);
  float solid = clamp((wallAt(cell) - 0.5) * hardness + 0.5, 0.0, 1.0);
  float behind = textureLod(walls, (cell - vec2(0.35, 0.5)) / mapSize, -log2(scale)).r;
  float rough = texture(grain, cell / 400.0).r - 0.5;
  vec2 toLine = abs(fract(cell / 8.0 + 0.5) - 0.5) * 8.0 * scale;
  float line = inside(min(toLine.x, toLine.y) - 0.5) * clamp(scale / pixelRatio / 6.0 - 0.2, 0.0, 1.0);
  vec3 floorColour = texture(floors, cell / mapSize).rgb * (1.0 + 0.2 * rough + 0.22 * line) * (1.0 - 0.45 * behind);
  vec3 lit = mix(floorColour, wall * (1.22 - 0.3 * behind + 0.12 * rough), solid);
  if (hasFog > 0.0) lit *= texture(light, cell / mapSize).r;
  vec2 beyond = (abs(cell - mapSize / 2.0) - mapSize / 2.0) * scale;
  float edge = max(beyond.x, beyond.y);
  colour = vec4(mix(mix(DARK, wall * 0.7, inside(edge - pixelRatio)), lit, inside(edge)), 1.0);
}` };

/** Copies the cached terrain. `blitFramebuffer` would do, but Chromium drops it when it is a frame's first step. */
export const BACKDROP = { vertex: WHOLE_VIEWPORT, fragment: `${COMMON}
uniform sampler2D backdrop;
out vec4 colour;
void main() { colour = texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0); }` };

const RECORDS = `${COMMON}
uniform usampler2D records;
uniform sampler2D types;
uniform vec4 palette[16];
uniform int firstRecord, recordCount;
uniform float steps, progress;
const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);
vec2 corner, from, to;
uvec4 bytes;

void unpack(int at) {
  uvec3 record = texelFetch(records, ivec2(at & ${ROW - 1}, at >> ${Math.log2(ROW)}), 0).xyz;
  from = vec2(record.x & 0xffffu, record.x >> 16) / steps;
  to = vec2(record.y & 0xffffu, record.y >> 16) / steps;
  bytes = uvec4(record.z) >> uvec4(0, 8, 16, 24) & 0xffu;
}

// Unpacks the record of this vertex's quad. Returns false past the last record.
bool read() {
  int index = gl_InstanceID * ${BATCH} + (gl_VertexID >> 2);
  unpack(firstRecord + min(index, recordCount - 1));
  corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0;
  return index < recordCount;
}

vec4 project(vec2 at, vec2 pixels) { return vec4(((at - centre) * scale + pixels) / viewport * vec2(2.0, -2.0), 0.0, 1.0); }
`;

const SPRITE_FLAGS = `
const uint SELECTED = 16u, DIFFERS = 32u, REMEMBERED = 64u, UNFINISHED = 128u, LOADED = 256u, CLOAKED = 512u, HOLLOW = 1024u;
const int WORKER = 0, MELEE = 1, RANGED = 2, HEAVY = 3, FLYER = 4, BUILDING = 5, DEPOT = 6, TOWER = 7, OPEN_GATE = 8, DEPOSIT = 9;
`;

export const SPRITES = { vertex: `${RECORDS}${SPRITE_FLAGS}
out vec2 local;
flat out vec3 tint;
flat out float radius;
flat out vec2 label;
flat out int look;
flat out uint flags;
void main() {
  bool isReal = read();
  vec4 type = texelFetch(types, ivec2(bytes.x, 0), 0), seat = palette[bytes.y & 15u];
  look = int(type.x);
  label = vec2(bytes.x % ${LABELS_ACROSS}u, bytes.x / ${LABELS_ACROSS}u);
  tint = look == DEPOSIT ? texelFetch(types, ivec2(bytes.x, 1), 0).rgb : seat.rgb;
  flags = bytes.y | (bytes.w & 192u) << 2 | (look != DEPOSIT && seat.a > 0.0 ? HOLLOW : 0u);
  radius = max(type.y * scale, pixelRatio);
  float angle = look < BUILDING ? float(bytes.w & 63u) * 0.0981748 : 0.0;
  local = corner * (radius * 1.15 + 0.6);
  vec2 turned = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * local;
  gl_Position = isReal ? project(mix(from, to, progress), turned) : NOWHERE;
}`, fragment: `${COMMON}${SPRITE_FLAGS}
uniform sampler2D labels;
in vec2 local;
flat in vec3 tint;
flat in float radius;
flat in vec2 label;
flat in int look;
flat in uint flags;
out vec4 colour;

float box(vec2 p, vec2 size, float rounding) { return length(max(abs(p) - size + rounding, 0.0)) - rounding; }
float cover(float gap) { return inside(gap * radius); }

void main() {
  vec2 p = local / radius, a = abs(p);
  float reach = length(p), diamond = (a.x + a.y) * 0.707, detail = clamp(radius / pixelRatio / 2.0 - 1.0, 0.0, 1.0);
  // The gaps to the body's edge and to that of its emblem.
  float body = reach - 0.92, emblem = 1.0;
  vec3 fill = tint, ink = mix(tint, vec3(1.0), 0.65);
  if (look == WORKER) {
    emblem = (flags & LOADED) != 0u ? box(p - vec2(0.55, 0.0), vec2(0.38), 0.1) : 1.0;
    fill *= 0.72 + 0.28 * cover(0.55 - reach) + 0.28 * (1.0 - detail) * cover(reach - 0.55);
    ink = vec3(1.0, 0.95, 0.75);
  } else if (look == MELEE) {
    emblem = max(0.52 - reach, 0.2 - p.x);
  } else if (look == RANGED) {
    body = mix(body, max(a.y * 0.9 + p.x * 0.44 - 0.5, a.y * -0.38 - p.x * 0.92 - 0.44), detail);
  } else if (look == HEAVY) {
    emblem = min(reach - 0.38, box(p - vec2(0.6, 0.0), vec2(0.52, 0.1), 0.05));
    body = min(box(p, vec2(0.82, 0.68), 0.25), emblem);
  } else if (look == FLYER) {
    body = max(a.y * 0.78 + p.x * 0.62 - 0.6, a.y * 0.5 - p.x * 0.87 - 0.2);
    body = mix(reach - 0.92, max(body, a.y - 1.05), detail);
  } else if (look == DEPOSIT) {
    body = max(diamond - 0.86, max(a.x, a.y) - 0.92);
    fill *= diamond < 0.36 ? 0.95 : 0.56 - 0.1 * sign(p.x) - 0.14 * sign(p.y);
  } else {
    body = look == TOWER ? reach - 0.98 : box(p, vec2(0.96), 0.16);
    if (look == DEPOT) body = max(body, diamond - 1.05);
    fill = mix(tint, mix(DARK, tint, 0.3), cover(body + 0.16) * detail);
    vec2 inLabel = (label + clamp(p / 2.0 + 0.5, 0.0, 1.0)) / ${LABELS_ACROSS}.0;
    float pixelsInLabel = float(textureSize(labels, 0).x / ${LABELS_ACROSS});
    float letters = textureLod(labels, inLabel, log2(pixelsInLabel / radius) - 1.5).r;
    fill = mix(fill, mix(tint, vec3(1.0), 0.75), letters * detail);
    ink = tint;
    if (look == OPEN_GATE) body = max(body, 0.55 - min(a.x, a.y));
    if ((flags & UNFINISHED) != 0u) emblem = max(abs(fract((p.x + p.y) * 1.5) - 0.5) / 2.0 - 0.05, 0.4 - a.y);
  }
  fill = mix(fill, ink, cover(emblem) * detail);
  // A building's centre has its letters, so there the mark of the later seats is a dark line inside the rim.
  if ((flags & HOLLOW) != 0u) fill = mix(fill, DARK, cover(look < BUILDING ? reach - 0.36 : abs(body + 0.1) - 0.04));
  colour = over(vec4(DARK, 1.0) * 0.7 * detail * inside(body * radius - pixelRatio), fill, cover(body));
  if ((flags & (REMEMBERED | CLOAKED)) != 0u) colour *= 0.45;
}` };

/** Sprites that are too small for a shape. Without a GPU, points cost a fraction of what quads do. */
export const DOTS = { vertex: `${RECORDS}${SPRITE_FLAGS}
flat out vec4 tint;
flat out float radius, hollowness;
void main() {
  unpack(gl_VertexID);
  vec4 type = texelFetch(types, ivec2(bytes.x, 0), 0);
  tint = vec4(int(type.x) == DEPOSIT ? texelFetch(types, ivec2(bytes.x, 1), 0).rgb : palette[bytes.y & 15u].rgb, 1.0);
  tint *= (bytes.y & REMEMBERED) != 0u ? 0.45 : 1.0;
  hollowness = int(type.x) == DEPOSIT ? 0.0 : palette[bytes.y & 15u].a;
  radius = max(type.y * scale * 0.92, pixelRatio);
  gl_PointSize = 2.0 * radius + 1.0;
  gl_Position = project(mix(from, to, progress), vec2(0.0));
}`, fragment: `${COMMON}
flat in vec4 tint;
flat in float radius, hollowness;
out vec4 colour;
void main() {
  float reach = length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0);
  colour = over(tint, DARK, hollowness * inside(reach - 0.5 * radius)) * inside(reach - radius);
}` };

export const BARS = { vertex: `${RECORDS}${SPRITE_FLAGS}
out float along;
flat out float health;
void main() {
  bool isShown = read() && bytes.z < 255u && (bytes.y & REMEMBERED) == 0u;
  float radius = texelFetch(types, ivec2(bytes.x, 0), 0).y * scale;
  float thickness = clamp(radius / 9.0, 0.6 * pixelRatio, 2.0 * pixelRatio);
  along = corner.x * 0.5 + 0.5;
  health = float(bytes.z) / 255.0;
  vec2 pixels = corner * vec2(radius * 0.9, thickness) - vec2(0.0, radius + thickness);
  gl_Position = isShown && radius >= 3.5 * pixelRatio ? project(mix(from, to, progress), pixels) : NOWHERE;
}`, fragment: `${COMMON}
in float along;
flat in float health;
out vec4 colour;
void main() { colour = along < health ? vec4(0.86, 0.93, 0.86, 1.0) : vec4(0.56, 0.14, 0.12, 1.0); }` };

/** The rings round the selected unit and round those that differ. */
export const RINGS = { vertex: `${RECORDS}${SPRITE_FLAGS}
out vec2 local;
flat out float radius;
flat out uint flags;
void main() {
  bool isShown = read() && (bytes.y & (SELECTED | DIFFERS)) != 0u;
  vec4 type = texelFetch(types, ivec2(bytes.x, 0), 0);
  radius = type.y * scale * (int(type.x) < BUILDING ? 1.2 : 1.42) + 3.0 * pixelRatio;
  flags = bytes.y;
  local = corner * (radius + 12.0 * pixelRatio);
  gl_Position = isShown ? project(mix(from, to, progress), local) : NOWHERE;
}`, fragment: `${COMMON}${SPRITE_FLAGS}
in vec2 local;
flat in float radius;
flat in uint flags;
out vec4 colour;
void main() {
  colour = vec4(0.0);
  float ring = abs(length(local) - radius), diamond = abs((abs(local.x) + abs(local.y)) * 0.707 - radius * 0.707 - 6.0 * pixelRatio);
  if ((flags & DIFFERS) != 0u) colour = over(over(colour, DARK, inside(diamond - 2.4 * pixelRatio)), ALARM, inside(diamond - 1.3 * pixelRatio));
  if ((flags & SELECTED) != 0u) colour = over(over(colour, DARK, inside(ring - 1.8 * pixelRatio)), vec3(1.0), inside(ring - 0.8 * pixelRatio));
}` };

const EFFECT_KINDS = `
const uint STRIKE = 0u, AIMED_SHOT = 1u, ROUTE = 2u, MISSILE = 3u, DEATH = 4u;
`;

export const EFFECTS = { vertex: `${RECORDS}${EFFECT_KINDS}
uniform float lives[7], span;
out vec2 local;
flat out vec3 tint;
flat out float spent, radius, width;
flat out uint kind;
void main() {
  bool isReal = read();
  kind = bytes.x;
  tint = palette[bytes.y].rgb;
  spent = kind == ROUTE || kind == MISSILE ? 0.0 : (float(bytes.z) + 1.0 - (1.0 - progress) * span) / (lives[kind] + 1.0);
  width = max(scale * 0.045, 0.4 * pixelRatio) * (kind == STRIKE ? 1.0 : 1.4);
  vec2 middle = mix(from, to, progress), way = vec2(1.0, 0.0);
  if (kind <= ROUTE) {
    middle = (from + to) / 2.0;
    radius = distance(from, to) * scale / 2.0;
    way = radius > 0.0 ? normalize(to - from) : way;
    local = corner * vec2(radius, width + 1.0);
  } else {
    float grown = kind == MISSILE ? 1.0 : kind == DEATH ? 0.8 + 1.2 * sqrt(max(spent, 0.0)) : 1.8 - 1.4 * spent;
    radius = max(float(bytes.w) / 16.0 * scale, (kind > DEATH ? 4.0 : 1.2) * pixelRatio) * grown;
    local = corner * (radius * (kind == MISSILE ? 2.5 : 1.0) + width + 1.0);
  }
  gl_Position = isReal && spent >= 0.0 ? project(middle, mat2(way, -way.y, way.x) * local) : NOWHERE;
}`, fragment: `${COMMON}${EFFECT_KINDS}
in vec2 local;
flat in vec3 tint;
flat in float spent, radius, width;
flat in uint kind;
out vec4 colour;
void main() {
  float left = 1.0 - spent, reach = length(local), line = inside(abs(local.y) - width), ring = inside(abs(reach - radius) - width);
  vec3 hot = mix(tint, vec3(1.0), 0.5);
  if (kind == ROUTE) {
    colour = vec4(hot, 1.0) * line * step(0.4, fract((radius - local.x) / (10.0 * pixelRatio)));
  } else if (kind < ROUTE) {
    colour = vec4(hot, 0.5) * line * left * (0.6 + 0.4 * local.x / max(radius, 1.0));
  } else if (kind == MISSILE) {
    colour = over(vec4(tint, 0.0) * max(0.0, 1.0 - reach / (2.5 * radius)), vec3(1.0), inside(reach - radius));
  } else if (kind == DEATH) {
    float flash = max(0.0, 1.0 - reach / radius) * left * left;
    colour = vec4(hot, 0.6) * ring * left * left * 0.8 + vec4(1.0, 0.85, 0.6, 0.3) * flash * 1.4;
  } else {
    colour = vec4(tint, 1.0) * ring * left;
  }
}` };
