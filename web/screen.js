// A scrolling record of output. It keeps only the end, and draws in batches, so no flood can freeze the page.

import { html } from "./dom.js";

const MAX_LINES = 5000;
const MAX_CHARACTERS = 250_000;
const DRAW_MS = 30;
const BATCH_LINES = 1000;
const BATCH_CHARACTERS = 10_000;
/** Laying out a row takes time by the square of its length if it mixes writing directions. */
const ROW_CHARACTERS = 2000;
/** A line, or a part of a long one. */
const LINE = /[^\n]{1,1000}\n?|\n/gu;

/** @typedef {"stdout" | "stderr" | "system" | "failure" | "command" | "typed"} Kind */

export class Screen {
  /** @type {{kind: Kind, text: string, node?: HTMLElement}[]} Those that have no node yet come last. */
  #lines = [];
  #characters = 0;
  #rowRoom = 0;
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
    this.#drawSoon();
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
    this.element.classList.remove("trimmed");
    this.follow();
  }

  #trim() {
    let count = 0;
    while (this.#lines.length - count > MAX_LINES || this.#characters > MAX_CHARACTERS) {
      const { text, node } = this.#lines[count++];
      this.#characters -= text.length;
      (node?.nextSibling ? node : node?.parentElement)?.remove();
    }
    this.#lines.splice(0, count);
    this.#isTrimmed ||= count > 0;
  }

  #drawSoon() {
    this.element.ariaBusy = "true";
    if (!this.#timer) this.#timer = setTimeout(() => this.#draw(), DRAW_MS);
  }

  #draw() {
    this.#timer = 0;
    this.#trim();
    let room = BATCH_CHARACTERS;
    for (const line of this.#lines.filter(({ node }) => !node).slice(0, BATCH_LINES)) {
      if ((room -= line.text.length) < 0) break;
      line.node = this.#place(line.kind, line.text);
    }
    this.element.ariaBusy = "false";
    if (this.#lines.some(({ node }) => !node)) this.#drawSoon();
    this.element.classList.toggle("trimmed", this.#isTrimmed);
    this.#scroll();
  }

  /**
   * Each row is a block, which the browser need not lay out again when others come and go.
   * @param {Kind} kind
   * @param {string} text
   */
  #place(kind, text) {
    if (!this.#rowRoom || !this.element.lastElementChild) {
      this.element.append(html("div", {}));
      this.#rowRoom = ROW_CHARACTERS;
    }
    const node = html("span", { class: kind }, text);
    this.element.lastElementChild?.append(node);
    this.#rowRoom = text.endsWith("\n") ? 0 : Math.max(0, this.#rowRoom - text.length);
    return node;
  }

  #scroll() {
    if (!this.#follows) return;
    this.element.scrollTop = this.element.scrollHeight;
    this.#top = this.element.scrollTop;
  }
}
