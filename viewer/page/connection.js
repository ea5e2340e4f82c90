// The page's WebSocket to `phalanx watch`.

import { readFrame } from "./protocol.js";

/** @import { Frame, FrameRequest, Match, Timeline } from "./protocol.js" */

const LOST = "The connection to phalanx watch is lost. Start it again, and reload this page.";

/** Sends one request at a time and waits for its answer, so nothing queues up behind a slow tab. */
export class Connection {
  #socket;
  #isOver = false;
  /** @type {Match | null} */
  #match = null;
  /** @type {((answer: ArrayBuffer | Timeline) => void) | null} */
  #onAnswer = null;

  /**
   * @param {object} listener
   * @param {(text: string) => void} listener.onWaiting
   * @param {(match: Match, walls: Uint8Array) => void} listener.onWelcome
   * @param {(text: string) => void} listener.onEnd
   */
  constructor({ onWaiting, onWelcome, onEnd }) {
    const end = (/** @type {string} */ cause) => {
      if (!this.#isOver) onEnd(cause);
      this.#isOver = true;
    };
    this.#socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onclose = () => end(LOST);
    this.#socket.onmessage = ({ data }) => {
      const message = typeof data === "string" ? JSON.parse(data) : {};
      const onAnswer = this.#onAnswer;
      this.#onAnswer = null;
      if (message.error) end(message.error);
      else if (message.waiting) onWaiting(message.waiting);
      else if (message.welcome) this.#match = message.welcome;
      else if (onAnswer) onAnswer(message.timeline ?? data);
      else if (this.#match) onWelcome(this.#match, new Uint8Array(data));
    };
  }

  get isOver() {
    return this.#isOver;
  }

  get isFree() {
    return !this.#isOver && !this.#onAnswer;
  }

  /**
   * @param {FrameRequest} request
   * @param {(frame: Frame) => void} onFrame
   */
  askFrame(request, onFrame) {
    this.#onAnswer = (answer) => onFrame(readFrame(/** @type {ArrayBuffer} */ (answer)));
    this.#socket.send(JSON.stringify({ ask: "frame", ...request }));
  }

  /** @param {(timeline: Timeline) => void} onTimeline */
  askTimeline(onTimeline) {
    this.#onAnswer = (answer) => onTimeline(/** @type {Timeline} */ (answer));
    this.#socket.send(JSON.stringify({ ask: "timeline" }));
  }
}
