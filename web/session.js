// A program whose input is sent while it runs; docs/reference/migrate/sessions.md has the protocol.

import { ApiError, callJson } from "./api.js";

const PATH = "api/v2/session";
const FASTEST_POLL_MS = 50;
const SLOWEST_POLL_MS = 1000;
const MAX_TRIES = 8;
/** At four bytes a character, these fit the 65,536 bytes of one call. */
const INPUT_PIECE = /.{1,16000}/gsu;

/** @typedef {"run" | "compile" | "install"} Mode */

/**
 * @typedef {object} State
 * @property {string} phase
 * @property {number | null} code
 * @property {string} [message]
 * @property {import("./outcome.js").Ending & {phase: string}} [last_stage]
 * @property {{seq: number, stream: "stdout" | "stderr" | "system", text: string}[]} events
 */

/** @param {unknown} error */
const mayPass = (error) => error instanceof ApiError && [0, 429, 502, 503, 504].includes(error.status);

export class Session {
  #key;
  /** @type {Promise<Record<string, string>>} Input and a stop may come before the token does. */
  #headers;
  #inputs = Promise.resolve();
  #sequence = 1;
  #pollMs = FASTEST_POLL_MS;
  #wake = () => {};
  #isOver = false;
  isInputClosed = false;
  isStopped = false;
  /** @type {Record<string, number>} These two are known from the first state on. */
  limits = {};
  expiresAt = Infinity;

  /**
   * @param {string} key
   * @param {Mode} mode
   * @param {object} execution
   */
  constructor(key, mode, execution) {
    this.#key = key;
    this.mode = mode;
    const body = { action: "start", mode, execution, native: true, keep_tail: true };
    this.#headers = callJson(key, PATH, { body }).then(({ token, limits, expiresInMs }) => {
      Object.assign(this, { limits, expiresAt: performance.now() + expiresInMs });
      return { "x-scripticx-session": token };
    });
  }

  /**
   * Reports each state, and resolves with the last.
   * @param {(state: State) => void} report
   */
  async watch(report) {
    try {
      for (let after = 0; ; await this.#pause()) {
        /** @type {State} */
        const state = await this.#call(`?after=${after}`);
        report(state);
        if (state.phase === "exited" || state.phase === "error") return state;
        after = state.events.at(-1)?.seq ?? after;
        this.#pollMs = state.events.length ? 2 * FASTEST_POLL_MS : Math.min(this.#pollMs * 1.3, SLOWEST_POLL_MS);
      }
    } finally {
      this.#isOver = true;
    }
  }

  /**
   * Texts arrive in the order of the calls.
   * @param {string} text
   * @param {boolean} eof
   */
  send(text, eof) {
    this.isInputClosed ||= eof;
    const pieces = text.match(INPUT_PIECE) ?? [""];
    const sent = this.#inputs.then(async () => {
      for (const [index, piece] of pieces.entries()) {
        const isLast = eof && index === pieces.length - 1;
        await this.#act({ action: "input", sequence: this.#sequence, text: piece, eof: isLast });
        this.#sequence++;
      }
    });
    this.#inputs = sent.catch(() => void (this.isInputClosed &&= !eof));
    return sent;
  }

  /** It gets through even if the page is closing. */
  stop() {
    this.isStopped = true;
    return this.#act({ action: "stop" }, true);
  }

  /**
   * @param {object} body
   * @param {boolean} keepalive
   */
  async #act(body, keepalive = false) {
    if (this.#isOver) return;
    await this.#call("", { body, keepalive });
    this.#pollMs = FASTEST_POLL_MS;
    this.#wake();
  }

  /**
   * The server takes any call but a start twice without harm.
   * @param {string} query
   * @param {import("./api.js").Options} [options]
   */
  async #call(query, options) {
    const headers = await this.#headers;
    for (let tries = 1; ; tries++) {
      try {
        return await callJson(this.#key, PATH + query, { ...options, headers });
      } catch (error) {
        if (!mayPass(error) || tries === MAX_TRIES || this.#isOver) throw error;
        const seconds = /** @type {ApiError} */ (error).retrySeconds || 1;
        await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
      }
    }
  }

  #pause() {
    return new Promise((resolve) => {
      this.#wake = () => resolve(null);
      setTimeout(resolve, this.#pollMs);
    });
  }
}
