// The worker that simulates a match for the page. `web/src/exports.rs` has the functions that it calls.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} argument
 * @property {() => void} open_files
 * @property {() => void} answer
 * @property {() => number} index_some
 */

const OUT_OF_MEMORY = "This match is too large for a browser's tab. Open it with `phalanx watch` on your own machine.";
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
/** A message to itself comes after any request that waits, and sooner than a timer would. */
const background = new MessageChannel();
let hasFailed = false;

/** @param {string} error */
function fail(error) {
  if (!hasFailed) postMessage(JSON.stringify({ error }));
  hasFailed = true;
}

async function load() {
  const response = await fetch(new URL("phalanx.wasm", import.meta.url));
  if (!response.ok) throw new Error(`the site answers ${response.status} for phalanx.wasm`);
  // Compiling from the stream would need the right content type, which not every host sends.
  const module = await WebAssembly.compile(await response.arrayBuffer());
  /** @type {WebAssembly.Imports} */
  const imports = {};
  // Rhai links a clock and a random source, which logic can never reach.
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = () => {
      throw new Error(`the simulation called ${name}`);
    };
  }
  imports.worker = {
    milliseconds: () => performance.now(),
    post: (/** @type {number} */ start, /** @type {number} */ length, /** @type {number} */ isText) => {
      const bytes = new Uint8Array(core.memory.buffer, start >>> 0, length >>> 0).slice();
      if (!isText) return postMessage(bytes.buffer, { transfer: [bytes.buffer] });
      const text = decoder.decode(bytes);
      hasFailed ||= text.startsWith('{"error"');
      postMessage(text);
    },
  };
  const core = /** @type {Exports} */ (/** @type {unknown} */ ((await WebAssembly.instantiate(module, imports)).exports));
  return core;
}

const loading = load().catch((error) => {
  const isOld = error instanceof WebAssembly.CompileError;
  fail(isOld ? "This browser's WebAssembly lacks vector instructions. Try a current Firefox, Chrome or Safari." : `The viewer did not load: ${error.message}. Reload the page.`);
});

/**
 * @param {(core: Exports) => void} call
 * @param {Uint8Array[]} [values] Its arguments.
 */
async function run(call, values = []) {
  const core = await loading;
  if (!core || hasFailed) return;
  try {
    for (const bytes of values) {
      const start = core.argument(bytes.length) >>> 0;
      new Uint8Array(core.memory.buffer).set(bytes, start);
    }
    call(core);
  } catch (error) {
    // A panic has said so before it traps. An allocation that fails only traps.
    fail(error instanceof WebAssembly.RuntimeError || error instanceof RangeError ? OUT_OF_MEMORY : String(error));
  }
}

background.port1.onmessage = () => run((core) => core.index_some() && background.port2.postMessage(null));

onmessage = async (/** @type {MessageEvent<string | File[]>} */ { data }) => {
  if (typeof data === "string") return run((core) => core.answer(), [encoder.encode(data)]);
  const values = [];
  for (const file of data) {
    const bytes = await file.arrayBuffer().catch(() => fail(`${file.name} cannot be read. If it is a folder, open the files in it.`));
    if (bytes) values.push(encoder.encode(file.name), new Uint8Array(bytes));
  }
  await run((core) => core.open_files(), values);
  background.port2.postMessage(null);
};
