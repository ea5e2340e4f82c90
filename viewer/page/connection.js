// The page's requests to its back end.

import { connect } from "./backend.js";
import { unpack } from "./packet.js";
import { withRecords } from "./protocol.js";

/** @import { Frame, FrameRequest, Match, Timeline } from "./protocol.js" */

/**
 * Starts a back end, and returns the function that sends it a request.
 * @callback Backend
 * @param {{onMessage: (data: string | ArrayBuffer) => void, onEnd: (cause: string) => void}} listener
 * @returns {(request: string) => void}
 */

/** Sends one request at a time and waits for its answer, so nothing queues up behind a slow tab. */
export class Connection {
  #send;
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
    const onMessage = (/** @type {string | ArrayBuffer} */ data) => {
      const message = typeof data === "string" ? JSON.parse(data) : {};
      const onAnswer = this.#onAnswer;
      this.#onAnswer = null;
      if (message.error) end(message.error);
      else if (message.waiting) onWaiting(message.waiting);
      else if (message.welcome) this.#match = message.welcome;
      else if (onAnswer) onAnswer(message.timeline ?? data);
      else if (this.#match && typeof data !== "string") onWelcome(this.#match, new Uint8Array(data));
    };
    this.#send = connect({ onMessage, onEnd: end });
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
    this.#onAnswer = (answer) => onFrame(withRecords(...unpack(/** @type {ArrayBuffer} */ (answer))));
    this.#send(JSON.stringify({ ask: "frame", ...request }));
  }

  /** @param {(timeline: Timeline) => void} onTimeline */
  askTimeline(onTimeline) {
    this.#onAnswer = (answer) => onTimeline(/** @type {Timeline} */ (answer));
    this.#send(JSON.stringify({ ask: "timeline" }));
  }
}
