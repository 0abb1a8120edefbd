// A program's output. xterm.js works out what its colours, \r and cursor movements leave on a screen, and we draw
// that as ordinary text. A terminal's own drawing cannot be selected on a phone, searched, or read through by a
// screen reader, and has no right-to-left writing.

import { html } from "./dom.js";
import { ignoreHugeRepeats } from "./repeats.js";
import { Terminal } from "./xterm.js";

const COLUMNS = 200;
const ROWS = 50;
const KEPT_ROWS = 5000;
/** Rows in one element. Laying out a line takes time by the square of its length if it mixes writing directions. */
const LINE_ROWS = 10;
const DRAW_MS = 50;
/** What waits to be parsed. More would scroll out of the kept rows anyway. */
const MAX_WAITING = 500_000;
/** Blinking, which we never draw, marks what came through stderr, and leaves the program's colours as they are. */
const STREAM_MARKS = { stdout: "\x1b[25m", stderr: "\x1b[5m" };
/** Stands for a tab on the screen, where a real one would only move the cursor, and be lost at the end of a row. */
const TAB = "\ufdd0";

/** @typedef {import("./xterm.js").Cell} Cell */
/** @typedef {{text: string, classes: string, style: string}} Run Text of one appearance. */

/**
 * One of the 256 colours of a terminal. The first 16 are the theme's.
 * @param {number} index
 */
function paletteColour(index) {
  if (index < 16) return `var(--ansi-${index % 8})`;
  const level = (/** @type {number} */ step) => (step ? 55 + 40 * step : 0);
  const cube = [36, 6, 1].map((place) => level(Math.floor((index - 16) / place) % 6));
  return `rgb(${index < 232 ? cube : Array(3).fill(8 + 10 * (index - 232))})`;
}

/** @type {(isDefault: boolean, isRgb: boolean, value: number) => string} */
const colourOf = (isDefault, isRgb, value) =>
  isDefault ? "" : isRgb ? `#${value.toString(16).padStart(6, "0")}` : paletteColour(value);

/** @param {Cell} cell */
function appearanceOf(cell) {
  if (cell.isAttributeDefault()) return { classes: "", style: "" };
  const flags = { stderr: cell.isBlink(), bold: cell.isBold(), faint: cell.isDim(), italic: cell.isItalic(),
    underline: cell.isUnderline(), struck: cell.isStrikethrough(), inverse: cell.isInverse() };
  const ink = colourOf(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor());
  const paper = colourOf(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor());
  const classes = Object.entries(flags).flatMap(([name, isSet]) => (isSet ? [name] : []));
  return { classes: classes.join(" "), style: `${ink && `--ink:${ink};`}${paper && `--paper:${paper};`}` };
}

/**
 * @param {import("./xterm.js").Row} row
 * @param {Cell} cell Lent, so that none is made for each letter.
 * @param {Run[]} runs Added to.
 */
function readRow(row, cell, runs) {
  let end = row.length;
  while (end && !row.getCell(end - 1, cell)?.getCode()) end--;
  for (let column = 0; column < end; column += cell.getWidth() || 1) {
    row.getCell(column, cell);
    const { classes, style } = appearanceOf(cell);
    const last = runs.at(-1);
    const text = cell.getChars().replace(TAB, "\t") || " ";
    if (last?.classes === classes && last.style === style) last.text += text;
    else runs.push({ text, classes, style });
  }
}

/** @param {Run} run */
const drawRun = ({ text, classes, style }) => (classes || style ? html("span", { class: classes, style }, text) : text);

export class Output {
  #element;
  #terminal = Output.#makeTerminal();
  /** @type {{stream: "stdout" | "stderr", text: string}[]} */
  #waiting = [];
  #stream = "stdout";
  #isBusy = false;
  #follows = true;
  /** @type {WeakMap<Element, string>} What each line shows, so that one which stays the same keeps its selection. */
  #drawn = new WeakMap();
  #drawing = Promise.resolve();

  static #makeTerminal() {
    const size = { cols: COLUMNS, rows: ROWS, scrollback: KEPT_ROWS - ROWS };
    return ignoreHugeRepeats(new Terminal({ ...size, convertEol: true, logLevel: "off" }));
  }

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    let top = 0;
    element.addEventListener("scroll", () => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
      // Only the user scrolls upwards.
      if (isAtEnd || element.scrollTop < top) this.#follows = isAtEnd;
      top = element.scrollTop;
    });
    // It cannot scroll while it is hidden.
    new ResizeObserver(() => this.#scroll()).observe(element);
  }

  /**
   * @param {"stdout" | "stderr"} stream
   * @param {string} text
   */
  write(stream, text) {
    this.#waiting.push({ stream, text });
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.#element.ariaBusy = "true";
    this.#drawing = this.#catchUp();
  }

  /** Resolves once all that was written is in the page. */
  drawn() {
    return this.#drawing;
  }

  /**
   * Breaks off the line, and whatever escape sequence or colour it is in, for a remark of the page's own.
   * @param {string} text
   */
  note(text) {
    this.write("stdout", `\x18\x1b[0m…\n\x1b[2;3m${text}\x1b[0m\n`);
  }

  /** For a compiler's messages, which are read from the top, and whose lines are not wrapped. */
  showAsListing() {
    this.#follows = false;
    this.#element.classList.add("unwrapped");
  }

  /**
   * Scrolls to the first line that starts as this text does, unless it is near the top already.
   * @param {string} text
   */
  reveal(text) {
    const line = [...this.#element.children].find(({ textContent }) => textContent?.startsWith(text.slice(0, COLUMNS)));
    const offset = (line ?? this.#element).getBoundingClientRect().top - this.#element.getBoundingClientRect().top;
    if (offset > this.#element.clientHeight / 2) this.#element.scrollTop += offset - this.#element.clientHeight / 4;
  }

  clear() {
    this.#waiting = [];
    this.#stream = "stdout";
    this.#terminal = Output.#makeTerminal();
    this.#element.replaceChildren();
    this.#element.classList.remove("trimmed", "unwrapped");
    this.#follows = true;
  }

  async #catchUp() {
    while (this.#waiting.length) {
      await new Promise((resolve) => this.#terminal.write(this.#takeWaiting(), () => resolve(null)));
      this.#draw();
      if (this.#waiting.length) await new Promise((resolve) => setTimeout(resolve, DRAW_MS));
    }
    this.#isBusy = false;
    this.#element.ariaBusy = "false";
  }

  #takeWaiting() {
    const pieces = this.#waiting.splice(0).map(({ stream, text }) => {
      const mark = stream === this.#stream ? "" : STREAM_MARKS[stream];
      this.#stream = stream;
      return mark + text;
    });
    const all = pieces.join("");
    if (all.length > MAX_WAITING) this.#element.classList.add("trimmed");
    return all.slice(-MAX_WAITING).replaceAll("\t", TAB);
  }

  /** @returns {Run[][]} */
  #readLines() {
    const screen = this.#terminal.buffer.active;
    const cell = screen.getNullCell();
    /** @type {Run[][]} */
    const lines = [];
    let last = screen.length - 1;
    while (last > screen.baseY + screen.cursorY && !screen.getLine(last)?.translateToString(true)) last--;
    for (let y = 0, rows = 0, row; y <= last && (row = screen.getLine(y)); y++, rows++) {
      const isNew = !row.isWrapped || !y;
      if (isNew && y) lines[lines.length - 1].push({ text: "\n", classes: "", style: "" });
      if (isNew || rows === LINE_ROWS) {
        lines.push([]);
        rows = 0;
      }
      readRow(row, cell, lines[lines.length - 1]);
    }
    return lines.filter((runs) => runs.length);
  }

  #draw() {
    const old = [...this.#element.children];
    const lines = this.#readLines();
    for (const [index, runs] of lines.entries()) {
      const line = old[index] ?? this.#element.appendChild(html("div", {}));
      const key = JSON.stringify(runs);
      if (this.#drawn.get(line) !== key) line.replaceChildren(...runs.map(drawRun));
      this.#drawn.set(line, key);
    }
    for (const line of old.slice(lines.length)) line.remove();
    if (this.#terminal.buffer.active.length === KEPT_ROWS) this.#element.classList.add("trimmed");
    this.#scroll();
  }

  #scroll() {
    if (this.#follows) this.#element.scrollTop = this.#element.scrollHeight;
  }
}
