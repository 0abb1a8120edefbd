// A scrolling record of output. It keeps only the end, and draws in batches, so no flood can freeze the page.

import { html } from "./dom.js";

const MAX_LINES = 5000;
const MAX_CHARACTERS = 250_000;
const DRAW_MS = 30;
/** A line, or a part of a long one. */
const LINE = /[^\n]{1,1000}\n?|\n/gu;

/** @typedef {"stdout" | "stderr" | "system" | "failure" | "command" | "typed"} Kind */

export class Screen {
  /** @type {{kind: Kind, text: string, node?: HTMLElement}[]} Those that have no node yet come last. */
  #lines = [];
  #characters = 0;
  #timer = 0;
  #follows = true;
  #top = 0;
  #isTrimmed = false;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    element.addEventListener("scroll", () => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
      // Only the user scrolls upwards.
      if (isAtEnd || element.scrollTop < this.#top) this.#follows = isAtEnd;
      this.#top = element.scrollTop;
    });
    // It cannot scroll while its view is hidden.
    new ResizeObserver(() => this.#scroll()).observe(element);
  }

  /**
   * @param {Kind} kind
   * @param {string} text
   */
  write(kind, text) {
    this.#isTrimmed ||= text.length > MAX_CHARACTERS;
    for (const line of text.slice(-MAX_CHARACTERS).match(LINE) ?? []) {
      this.#lines.push({ kind, text: line });
      this.#characters += line.length;
    }
    if (this.#lines.length > 2 * MAX_LINES || this.#characters > 2 * MAX_CHARACTERS) this.#trim();
    this.#timer ||= setTimeout(() => this.#draw(), DRAW_MS);
  }

  /**
   * Writes on a line of its own.
   * @param {Kind} kind
   * @param {string} text
   */
  say(kind, text) {
    const isLineOpen = this.#lines.at(-1)?.text.endsWith("\n") === false;
    this.write(kind, `${isLineOpen ? "\n" : ""}${text}\n`);
  }

  get isEmpty() {
    return !this.#lines.length;
  }

  /** Goes back to showing the end. */
  follow() {
    this.#follows = true;
  }

  clear() {
    this.#lines = [];
    this.#characters = 0;
    this.#isTrimmed = false;
    this.element.replaceChildren();
    this.follow();
    this.#draw();
  }

  #trim() {
    let count = 0;
    while (this.#lines.length - count > MAX_LINES || this.#characters > MAX_CHARACTERS) {
      const { text, node } = this.#lines[count++];
      this.#characters -= text.length;
      node?.remove();
    }
    this.#lines.splice(0, count);
    this.#isTrimmed ||= count > 0;
  }

  #draw() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#trim();
    const fresh = this.#lines.filter(({ node }) => !node);
    this.element.append(...fresh.map((line) => (line.node = html("span", { class: line.kind }, line.text))));
    this.element.classList.toggle("trimmed", this.#isTrimmed);
    this.#scroll();
  }

  #scroll() {
    if (!this.#follows) return;
    this.element.scrollTop = this.element.scrollHeight;
    this.#top = this.element.scrollTop;
  }
}
