// Times a replay's turns in the site's module and in the command, on one thread: `node browser/bench-turn.js REPLAY`.
// It alternates the two, and compares their best runs. Node has Chromium's engine.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PHALANX, SITE } from "./harness.js";

const [replay, file = join(SITE, "play.wasm")] = process.argv.slice(2);
const RUNS = 5;
const module = await WebAssembly.compile(readFileSync(file));
const command = (...words) => JSON.parse(execFileSync(PHALANX, [...words, replay, "--json"], { stdio: ["ignore", "pipe", "ignore"] }));
const { turns } = command("replay", "info");

/** The module takes the match over before its last turn, which runs all the others. */
function inWasm() {
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) (imports[from] ??= {})[name] = () => 0;
  imports.worker.milliseconds = () => performance.now();
  imports.worker.post = (start, length) => {
    throw new Error(new TextDecoder().decode(new Uint8Array(core.memory.buffer, start, length)));
  };
  const core = new WebAssembly.Instance(module, imports).exports;
  const request = JSON.stringify({ "take-over": { played: turns - 1, seat: 0, name: "", bot: "idle" } });
  for (const bytes of [Buffer.from(request), Buffer.from(replay), readFileSync(replay)]) {
    const start = core.phalanx_argument(bytes.length);
    new Uint8Array(core.memory.buffer).set(bytes, start);
  }
  core.phalanx_open();
  while (core.phalanx_work() === 0);
}

function time(run) {
  const began = performance.now();
  run();
  return (performance.now() - began) / turns;
}

const runs = Array.from({ length: RUNS }, () => [time(() => command("replay", "verify", "--threads", "1")), time(inWasm)]);
const [native, wasm] = [0, 1].map((side) => Math.min(...runs.map((run) => run[side])));
console.log(`a turn takes ${native.toFixed(3)} ms natively and ${wasm.toFixed(3)} ms in wasm: ${(wasm / native).toFixed(2)} times`);
