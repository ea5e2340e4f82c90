// The playback controller: plays, pauses and seeks, and requests frames from the server.

/** @import { Connection } from "./connection.js" */
/** @import { Frame, FrameRequest, Match, Timeline } from "./protocol.js" */

const TIMELINE_INTERVAL_MS = 500;
/** After a longer gap, such as in a hidden tab, a replay goes on from where it was. */
const LONGEST_TICK_SECONDS = 1;
/** How far a live picture may trail the newest turn. */
const LIVE_SLACK_SECONDS = 0.25;
const LAST_POSITION = 2 ** 32 - 1;

/** Keeps the time, and asks for the frames that it needs. It holds the one that is shown, and at most the next. */
export class Playback {
  /** @type {Frame | null} */
  shown = null;
  /** @type {Timeline | null} */
  timeline = null;
  /** The target of a seek, in turns played, until it is reached. @type {number | null} */
  wanted = null;
  /** The player through whose fog the match is seen. @type {number | null} */
  eye = null;
  /** @type {number | null} */
  selected = null;
  wantsFields = false;
  /** Whether the list of commands is on the screen. In a pause it is then made long. */
  wantsLog = false;
  speed = 1;
  isPlaying = false;
  /** Whether it keeps up with a live match. */
  isFollowing = false;

  #connection;
  #match;
  #listener;
  /** @type {Frame | null} */
  #next = null;
  /** @type {FrameRequest["pick"]} */
  #pick = null;
  /** The playback's time, in turns played, with a fraction. */
  #clock = 0;
  #turnsPerTick = 0;
  /** Goes up with each seek or change of view, so that the answer to an older request can be recognised. */
  #generation = 0;
  #timelineDue = 0;

  /**
   * @param {Connection} connection
   * @param {Match} match
   * @param {{onFrame: (frame: Frame) => void, onTimeline: (timeline: Timeline) => void}} listener
   */
  constructor(connection, match, listener) {
    this.#connection = connection;
    this.#match = match;
    this.#listener = listener;
  }

  /** The number of turns played in the frame that is shown, or in the one that a seek is going to. */
  get place() {
    const last = this.shown?.complete ? this.shown.available : this.#match.live ? this.shown?.available : this.timeline?.length;
    return Math.min(this.wanted ?? this.shown?.played ?? 0, last ?? LAST_POSITION);
  }

  /** How far the shown frame's units have moved, from 0 to 1. */
  get progress() {
    if (!this.shown?.span) return 1;
    return Math.min(1, Math.max(0, 1 - (this.shown.played - this.#clock) / this.shown.span));
  }

  get #isAtEnd() {
    return this.shown !== null && this.shown.complete && this.shown.played >= this.shown.available;
  }

  /** @param {number} played */
  seek(played) {
    this.isFollowing = false;
    this.#want(Math.min(Math.max(1, Math.round(played)), LAST_POSITION));
  }

  /** @param {number} turns */
  step(turns) {
    this.pause();
    this.seek(this.place + turns);
  }

  goToEnd() {
    this.seek(LAST_POSITION);
    if (this.#match.live) this.isFollowing = this.isPlaying = true;
  }

  play() {
    if (this.#isAtEnd && this.wanted === null) this.seek(0);
    this.isPlaying = true;
  }

  pause() {
    this.isPlaying = this.isFollowing = false;
    this.#clock = this.shown?.played ?? 0;
    if (this.wanted === null) this.#want(this.wantsLog ? this.place : null);
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  /** @param {number | null} eye */
  lookThrough(eye) {
    this.eye = eye;
    this.#want(this.place);
  }

  /**
   * @param {number | null} id
   * @param {FrameRequest["pick"]} [click] It selects what is there instead.
   */
  select(id, click = null) {
    [this.selected, this.#pick] = [id, click];
    this.#want(this.place);
  }

  /** Asks for the present frame again, after a change of what is wanted in it. */
  refresh() {
    this.#want(this.place);
  }

  /** @param {number | null} played */
  #want(played) {
    [this.wanted, this.#next] = [played, null];
    this.#generation++;
    // A drag or a held key seeks many times before the next tick, and the first request need not wait for that tick.
    queueMicrotask(() => this.#ask());
  }

  /** @param {number} seconds Since the last tick. */
  tick(seconds) {
    if (this.#connection.isOver) [this.wanted, this.isPlaying] = [null, false];
    if (this.isPlaying && this.shown && this.wanted === null) {
      const { rate } = this.#match;
      this.#turnsPerTick = Math.min(seconds, LONGEST_TICK_SECONDS) * this.speed * rate;
      const newest = (this.#next ?? this.shown).available;
      const least = this.isFollowing ? newest - 1 - LIVE_SLACK_SECONDS * rate : 0;
      const most = Math.min(newest, this.shown.played + 1 + LONGEST_TICK_SECONDS * this.speed * rate);
      this.#clock = Math.min(Math.max(this.#clock + this.#turnsPerTick, least), most);
      if (this.#next && this.#clock >= this.shown.played) this.#show(this.#next);
      if (this.#isAtEnd && this.#clock >= this.shown.played) this.pause();
    }
    this.#ask();
  }

  #ask() {
    if (!this.#connection.isFree) return;
    if (this.shown && !this.timeline?.result && performance.now() >= this.#timelineDue) {
      this.#connection.askTimeline((timeline) => {
        [this.timeline, this.#timelineDue] = [timeline, performance.now() + TIMELINE_INTERVAL_MS];
        this.#listener.onTimeline(timeline);
        this.#ask();
      });
    } else if (this.wanted !== null) {
      this.#askForWanted(this.wanted);
    } else if (this.isPlaying && this.shown && !this.#next && !this.#isAtEnd) {
      const [from, generation] = [this.shown.played, this.#generation];
      const played = Math.max(from + 1, Math.ceil(this.#clock + this.#turnsPerTick));
      // Motion is not interpolated over more than a second, since a straight line would lead through walls.
      this.#askFrame(played - from > this.#match.rate ? { played } : { played, from }, (frame) => {
        if (generation === this.#generation) this.#next = frame;
        else this.#ask();
      });
    }
  }

  /** @param {number} played */
  #askForWanted(played) {
    const generation = this.#generation;
    this.#askFrame({ played }, (frame) => {
      if (generation === this.#generation) {
        if (frame.settled) this.wanted = null;
        [this.selected, this.#pick] = [frame.unit?.id ?? null, null];
      }
      this.#clock = frame.played;
      this.#show(frame);
      this.#ask();
    });
  }

  /**
   * @param {{played: number, from?: number}} place
   * @param {(frame: Frame) => void} onFrame
   */
  #askFrame(place, onFrame) {
    const view = { eye: this.eye, selected: this.selected, pick: this.#pick, fields: this.wantsFields, fog: this.shown?.fog ?? null };
    this.#connection.askFrame({ ...place, ...view, long_log: this.wantsLog && !this.isPlaying }, onFrame);
  }

  /** @param {Frame} frame */
  #show(frame) {
    [this.shown, this.#next] = [frame, null];
    this.#clock = Math.max(this.#clock, frame.played - frame.span);
    this.#listener.onFrame(frame);
  }
}
