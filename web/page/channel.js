// A channel to a gateway: over WebTransport, or over WebSocket where that fails. `net/src/quic/gateway` is the other end.

/** WebSocket is tried once WebTransport has had this long. Where UDP is blocked, that never fails by itself. */
const HEAD_START_MS = 1500;
const PATIENCE_MS = 10_000;
/** So many datagrams may arrive while a long turn runs. */
const WAITING_DATAGRAMS = 256;
const LINE = /^(?:([0-9a-f]{64})@)?(([\w.-]+|\[[0-9a-f:.]+\]):\d{1,5})$/i;

/** @typedef {Uint8Array<ArrayBuffer>} Frame */
/** @typedef {{name: string, send: (frame: Frame, isDatagram: boolean) => void, backlog: () => number, close: () => void}} Transport */
/** @typedef {{onFrame: (frame: Frame) => void, onClose: () => void}} Receiver */

/** The gateways for which WebSocket has won, so that the next channel need not wait. @type {Set<string>} */
const withoutUdp = new Set();

/**
 * @param {ReadableStream<Frame>} stream
 * @param {(chunk: Frame) => void} onChunk
 */
async function readAll(stream, onChunk) {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) onChunk(next.value);
}

/**
 * On a stream, each frame follows its length.
 * @param {(frame: Frame) => void} onFrame
 */
function splitter(onFrame) {
  let rest = new Uint8Array();
  return (/** @type {Frame} */ chunk) => {
    const joined = new Uint8Array(rest.length + chunk.length);
    joined.set(rest);
    joined.set(chunk, rest.length);
    rest = joined;
    for (let end; rest.length >= 2 && rest.length >= (end = 2 + rest[0] + 256 * rest[1]); rest = rest.subarray(end)) onFrame(rest.subarray(2, end));
  };
}

/**
 * @param {string} place
 * @param {string | undefined} fingerprint
 * @param {Receiver} receiver
 * @returns {Promise<Transport>}
 */
async function openWebTransport(place, fingerprint, { onFrame, onClose }) {
  const value = Uint8Array.from(fingerprint?.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  const session = new WebTransport(`https://${place}/`, fingerprint ? { serverCertificateHashes: [{ algorithm: "sha-256", value }] } : {});
  const ignore = () => {};
  session.closed.catch(ignore);
  await session.ready;
  const stream = await session.createBidirectionalStream();
  // Browsers follow different drafts of the standard here.
  const datagrams = /** @type {WebTransportDatagramDuplexStream & {createWritable?: () => WritableStream}} */ (session.datagrams);
  Object.assign(datagrams, { incomingHighWaterMark: WAITING_DATAGRAMS, incomingMaxBufferedDatagrams: WAITING_DATAGRAMS });
  const [frameWriter, datagramWriter] = [stream.writable.getWriter(), (datagrams.createWritable?.() ?? datagrams.writable).getWriter()];
  readAll(datagrams.readable, onFrame).catch(ignore);
  readAll(stream.readable, splitter(onFrame)).catch(ignore).then(onClose);
  let backlog = 0;
  return {
    name: "WebTransport",
    send(frame, isDatagram) {
      if (isDatagram && frame.length <= datagrams.maxDatagramSize) return void datagramWriter.write(frame).catch(ignore);
      const framed = new Uint8Array(2 + frame.length);
      framed.set([frame.length & 255, frame.length >> 8]);
      framed.set(frame, 2);
      backlog += framed.length;
      frameWriter.write(framed).then(() => (backlog -= framed.length), ignore);
    },
    backlog: () => backlog,
    close: () => session.close(),
  };
}

/**
 * @param {string} url
 * @param {Receiver} receiver
 * @returns {Promise<Transport>}
 */
function openWebSocket(url, { onFrame, onClose }) {
  return new Promise((resolve, reject) => {
    const socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer", onclose: reject });
    socket.onmessage = ({ data }) => onFrame(new Uint8Array(data));
    socket.onopen = () => {
      socket.onclose = onClose;
      resolve({ name: "WebSocket", send: (frame) => socket.send(frame), backlog: () => socket.bufferedAmount, close: () => socket.close() });
    };
  });
}

export class Channel {
  /** @type {Transport | null} */
  #transport = null;
  /** What is sent before it is open. @type {[Frame, boolean][]} */
  #waiting = [];
  #isClosed = false;
  #listener;

  /**
   * @param {string} line The gateway's `HOST:PORT`, after its certificate's fingerprint and an `@` if it has made that itself.
   * @param {{onOpen: (transport: string) => void, onFrame: (frame: Frame) => void, onClose: (cause: string) => void}} listener None is called
   *   before this returns, or after `close`.
   */
  constructor(line, listener) {
    this.#listener = listener;
    this.#open(line.trim()).catch((error) => this.#fail(error.message));
  }

  /** @param {string} line */
  async #open(line) {
    const [, fingerprint, place, host] = line.match(LINE) ?? [];
    if (!place) throw new Error("the link is mangled: its server's address is cut short or mistyped. Ask for it again");
    // A browser takes a fingerprint only for WebTransport, and nothing travels unencrypted unless it stays on this machine.
    const socketUrl = !fingerprint ? `wss://${place}/` : /^(localhost|127\.[\d.]+|\[::1\])$/i.test(host) ? `ws://${place}/` : null;
    if (!socketUrl && typeof WebTransport === "undefined") {
      throw new Error(`this match needs WebTransport, which ${isSecureContext ? "this browser lacks: try a current Firefox or Chrome" : "only a page on https has"}`);
    }
    const first = this.#race((receiver) => openWebTransport(place, fingerprint, receiver));
    const headStart = new Promise((resolve) => setTimeout(resolve, withoutUdp.has(line) ? 0 : HEAD_START_MS));
    const second = Promise.race([first.catch(() => {}), headStart]).then(async () => {
      if (this.#transport || this.#isClosed) return;
      if (!socketUrl) throw new Error("there is no WebSocket");
      await this.#race((receiver) => openWebSocket(socketUrl, receiver));
    });
    await Promise.race([Promise.any([first, second]).catch(() => {}), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    if (!this.#transport) {
      throw new Error(`nothing answers at ${place}. The match may be over, or its server may be down or full${socketUrl ? "" : ", or UDP may be blocked here"}`);
    }
    withoutUdp[this.#transport.name === "WebSocket" ? "add" : "delete"](line);
  }

  /**
   * The first transport to open carries the channel.
   * @param {(receiver: Receiver) => Promise<Transport>} open
   */
  async #race(open) {
    let hasWon = false;
    const transport = await open({
      onFrame: (frame) => hasWon && !this.#isClosed && this.#listener.onFrame(frame),
      onClose: () => hasWon && this.#fail("the connection to the server is lost"),
    });
    hasWon = !this.#transport && !this.#isClosed;
    if (!hasWon) return transport.close();
    this.#transport = transport;
    this.#listener.onOpen(transport.name);
    for (const [frame, isDatagram] of this.#waiting.splice(0)) transport.send(frame, isDatagram);
  }

  /** @param {string} cause */
  #fail(cause) {
    if (this.#isClosed) return;
    this.close();
    this.#listener.onClose(cause);
  }

  /** How many bytes have yet to leave. */
  get backlog() {
    return this.#transport?.backlog() ?? 0;
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isDatagram
   */
  send(frame, isDatagram) {
    if (this.#transport) this.#transport.send(frame, isDatagram);
    else this.#waiting.push([frame, isDatagram]);
  }

  close() {
    if (!this.#isClosed) this.#transport?.close();
    this.#isClosed = true;
  }
}
