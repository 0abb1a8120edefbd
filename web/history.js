// The commands that were typed in this tab.

import { load, save } from "./storage.js";

const MAX_LINES = 200;

export class CommandHistory {
  /** @type {string[]} */
  #lines = [load("sessionStorage", "history") ?? []].flat().map(String);
  #place = this.#lines.length;
  #draft = "";

  get lines() {
    return [...this.#lines];
  }

  /** @param {string} line */
  add(line) {
    if (line.trim() && line !== this.#lines.at(-1)) this.#lines = [...this.#lines, line].slice(-MAX_LINES);
    this.#place = this.#lines.length;
    save("sessionStorage", "history", this.#lines);
  }

  /**
   * The line before or after. After the newest comes the one that was being typed.
   * @param {number} direction -1 or 1.
   * @param {string} typed
   */
  step(direction, typed) {
    if (this.#place === this.#lines.length) this.#draft = typed;
    this.#place = Math.max(0, Math.min(this.#place + direction, this.#lines.length));
    return this.#lines[this.#place] ?? this.#draft;
  }
}
