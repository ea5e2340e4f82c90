// The worker that runs a match for a page. Its name is that of its module, whose functions are in `web/src/worker`.

import { Channel } from "./channel.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} phalanx_argument
 * @property {() => void} phalanx_open
 * @property {() => void} phalanx_answer
 * @property {(channel: number, isClosed: boolean) => void} phalanx_receive
 * @property {() => number} phalanx_work
 */

const OUT_OF_MEMORY = "This match is too large for a browser's tab. Use the phalanx command on your own machine.";
/** Messages for the relay wait while this many bytes have yet to leave. */
const MAX_BACKLOG_BYTES = 16 << 10;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
/** A message to itself comes after any request that waits, and sooner than a timer would. */
const background = new MessageChannel();
/** @type {Map<number, Channel>} */
const channels = new Map();
/** @type {Exports | null} */
let core = null;
let [hasFailed, isWorkQueued, timer] = [false, false, 0];

/** @param {string} error */
function fail(error) {
  if (!hasFailed) postMessage(JSON.stringify({ error }));
  hasFailed = true;
  for (const channel of channels.values()) channel.close();
}

/**
 * @param {number} start
 * @param {number} length
 */
function bytesAt(start, length) {
  return new Uint8Array(/** @type {Exports} */ (core).memory.buffer, start >>> 0, length >>> 0).slice();
}

/** @type {Record<string, (...values: number[]) => unknown>} */
const host = {
  milliseconds: () => performance.now(),
  post(start, length, isText) {
    const bytes = bytesAt(start, length);
    if (!isText) return postMessage(bytes.buffer, { transfer: [bytes.buffer] });
    const text = decoder.decode(bytes);
    if (text.startsWith('{"error"')) fail(JSON.parse(text).error);
    else postMessage(text);
  },
  open_channel(id, start, length) {
    const channel = new Channel(decoder.decode(bytesAt(start, length)), {
      onOpen: (transport) => postMessage(JSON.stringify({ opened: [id, transport] })),
      onFrame: (frame) => run((core) => core.phalanx_receive(id, false), [frame]),
      onClose: (cause) => channels.delete(id) && run((core) => core.phalanx_receive(id, true), [encoder.encode(cause)]),
    });
    channels.set(id, channel);
  },
  send_frame: (id, start, length, isDatagram) => channels.get(id)?.send(bytesAt(start, length), Boolean(isDatagram)),
  close_channel(id) {
    channels.get(id)?.close();
    channels.delete(id);
  },
  // The newest channel is the one in use. An older one may be dead, and never drain.
  has_room: () => ([...channels.values()].at(-1)?.backlog ?? 0) < MAX_BACKLOG_BYTES,
};

async function load() {
  const response = await fetch(new URL(self.name, import.meta.url));
  if (!response.ok) throw new Error(`the site answers ${response.status} for ${self.name}`);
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
  core = /** @type {Exports} */ (/** @type {unknown} */ ((await WebAssembly.instantiate(module, { ...imports, worker: host })).exports));
}

/** Each message waits for the module, and for the files of the one before it. */
let ready = load().catch((error) => {
  const isOld = error instanceof WebAssembly.CompileError;
  fail(isOld ? "This browser's WebAssembly lacks vector instructions. Try a current Firefox, Chrome or Safari." : `The page did not load: ${error.message}. Reload it.`);
});

/**
 * Makes a call, and then lets the module do what is due.
 * @param {(core: Exports) => void} call
 * @param {Uint8Array[]} [values] Its arguments.
 */
function run(call, values = []) {
  if (!core || hasFailed) return;
  try {
    for (const bytes of values) {
      const start = core.phalanx_argument(bytes.length) >>> 0;
      new Uint8Array(core.memory.buffer).set(bytes, start);
    }
    call(core);
    // A module that is behind goes on after the messages that have come meanwhile.
    if (isWorkQueued) return;
    const wait = core.phalanx_work();
    clearTimeout(timer);
    if (wait > 0) timer = setTimeout(run, Math.ceil(wait), () => {});
    if (wait === 0) background.port2.postMessage(null);
    isWorkQueued = wait === 0;
  } catch (error) {
    // A panic has said so before it traps. An allocation that fails only traps.
    fail(error instanceof WebAssembly.RuntimeError || error instanceof RangeError ? OUT_OF_MEMORY : String(error));
  }
}

background.port1.onmessage = () => run(() => (isWorkQueued = false));

/** @param {string | {request: string, files: File[]}} message */
async function take(message) {
  if (typeof message === "string") return run((core) => core.phalanx_answer(), [encoder.encode(message)]);
  const values = [encoder.encode(message.request)];
  for (const file of message.files) {
    const bytes = await file.arrayBuffer().catch(() => fail(`${file.name} cannot be read. If it is a folder, open the files in it.`));
    if (bytes) values.push(encoder.encode(file.name), new Uint8Array(bytes));
  }
  run((core) => core.phalanx_open(), values);
}

onmessage = ({ data }) => {
  ready = ready.then(() => take(data));
};
