// The terminal's screen, which xterm.js draws. It only shows: nothing listens to what xterm.js would send to a
// program, so no escape sequence can type.

import { ignoreHugeRepeats } from "./repeats.js";
import { FitAddon, Terminal, Unicode11Addon } from "./xterm.js";

const KEPT_ROWS = 5000;
const MOST_SPOKEN = 5000;
const PIECE_SIZE = 2000;
const COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const STYLES = { plain: "39", system: "90", failure: "31", warning: "33", typed: "34", command: "1", prompt: "1;32" };
/** These would make links, or change the colours for good. */
const IGNORED_OSC = [4, 8, 10, 11, 12];
/** Ends an unfinished sequence, resets colours, margins and the mouse, and has \n start a line again. */
const RESET_MODES = "\x18\x1b[!p\x1b[?1000l\x1b[20h";

/** @typedef {keyof typeof STYLES} Style */

/** @param {HTMLElement} element */
function appearanceOf(element) {
  const style = getComputedStyle(element);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  const palette = COLOURS.flatMap((name, index) =>
    [name, `bright${name[0].toUpperCase()}${name.slice(1)}`].map((key) => [key, colour(`ansi-${index}`)]),
  );
  const theme = {
    ...Object.fromEntries(palette),
    brightBlack: colour("dim"),
    foreground: colour("text"),
    background: colour("inset"),
    cursor: colour("inset"),
    selectionBackground: colour("info"),
    selectionInactiveBackground: colour("edge"),
  };
  return { theme, fontFamily: style.fontFamily, fontSize: parseFloat(style.fontSize) };
}

/**
 * Shows control characters in the way of `cat -v`.
 * @param {string} text
 */
const defused = (text) =>
  text.replaceAll("\r\n", "\n").replace(/(?![\n\t])\p{Cc}/gu, (sign) => {
    const code = sign.charCodeAt(0);
    return `${code > 127 ? "M-" : ""}^${String.fromCharCode((code & 127) ^ 64)}`;
  });

/**
 * Breaks lines between words, and keeps their indentation.
 * @param {string} text
 * @param {number} columns
 */
const wrapped = (text, columns) =>
  text.replace(/^( *)(.*)$/gm, (_, indent, rest) => {
    const rows = rest.match(new RegExp(`\\S.{0,${Math.max(8, columns - indent.length - 1)}}(?= |$)|\\S+`, "g")) ?? [];
    return rows.map((/** @type {string} */ row) => indent + row).join("\n");
  });

export class Transcript {
  xterm = new Terminal({
    allowProposedApi: true, // for the widths of Unicode 11, by which emoji are wide
    convertEol: true,
    cursorInactiveStyle: "none",
    cursorStyle: "bar",
    disableStdin: true,
    lineHeight: 1.25,
    logLevel: "off",
    minimumContrastRatio: 4.5,
    reflowCursorLine: true,
    scrollback: KEPT_ROWS,
  });
  #element;
  #fit = new FitAddon();
  /** @type {() => void} */
  #onOpen = () => {};
  /** @type {Promise<void>} xterm.js parses later, and what we write may depend on the screen that it leaves. */
  #queue = new Promise((resolve) => (this.#onOpen = resolve));
  /** Whose text came last. */
  #stream = "stdout";
  /** @type {string[] | null} Output that is last in the queue, and can still be added to. */
  #batch = null;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    const { xterm } = this;
    for (const addon of [this.#fit, new Unicode11Addon()]) xterm.loadAddon(addon);
    xterm.unicode.activeVersion = "11";
    for (const code of IGNORED_OSC) xterm.parser.registerOscHandler(code, () => true);
    ignoreHugeRepeats(xterm);
    xterm.attachCustomKeyEventHandler(() => false);
    new ResizeObserver(() => this.#adapt()).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#adapt());
    this.#scrollByTouch();
  }

  /**
   * A program's output, whose escape sequences take effect.
   * @param {"stdout" | "stderr"} stream
   * @param {string} text
   */
  output(stream, text) {
    const isSame = (stream === "stderr") === (this.#stream === "stderr");
    const mark = isSame ? "" : `\x1b[${stream === "stderr" ? STYLES.failure : STYLES.plain}m`;
    this.#stream = stream;
    // One write takes a turn of the event loop, and a poll can bring thousands of pieces.
    if (!this.#batch) {
      /** @type {string[]} */
      const batch = [];
      this.#enqueue(() => {
        if (this.#batch === batch) this.#batch = null;
        // Earlier lines would only scroll out of what is kept.
        return batch.join("").split("\n").slice(-2 * KEPT_ROWS).join("\n");
      });
      this.#batch = batch;
    }
    this.#batch.push(mark + text);
  }

  /**
   * What the server says among a program's output. It may come in parts of lines.
   * @param {string} text
   */
  notice(text) {
    if (this.#stream !== "system") this.startLine();
    this.write("system", text);
    this.#stream = "system";
  }

  /**
   * Text that stays text.
   * @param {Style} style
   * @param {string} text
   */
  write(style, text) {
    this.#stream = "stdout";
    this.#enqueue(() => this.#styled(style, defused(text)));
  }

  /**
   * Sentences of ours, on lines of their own.
   * @param {Style} style
   * @param {string} text
   */
  say(style, text) {
    this.startLine();
    this.#stream = "stdout";
    this.#enqueue(() => this.#styled(style, `${wrapped(defused(text), this.xterm.cols)}\n`));
  }

  /** Moves to the start of an empty line below all that is on the screen, unless the cursor is at one. */
  startLine() {
    this.#enqueue(() => {
      const screen = this.xterm.buffer.active;
      let last = this.xterm.rows - 1;
      while (last >= screen.cursorY && !screen.getLine(screen.baseY + last)?.translateToString(true)) last--;
      return `\r${"\r\n".repeat(last + 1 - screen.cursorY)}`;
    });
  }

  /** Undoes whatever state a program has left the terminal in. */
  resetModes() {
    this.#stream = "stdout";
    this.#enqueue(() => (this.xterm.buffer.active.type === "alternate" ? `\x18\x1b[?1049l` : "") + RESET_MODES);
  }

  clear() {
    this.#enqueue(() => "\x1b[H\x1b[2J\x1b[3J");
  }

  /** Resolves once all that was written is on the screen. */
  drawn() {
    return this.#queue;
  }

  /** @type {(style: Style, text: string) => string} */
  #styled = (style, text) => `\x18\x1b[${STYLES[style]}m${text}\x1b[22;39m`;

  /** @param {() => string} make Called when all before it has been parsed. */
  #enqueue(make) {
    this.#batch = null;
    this.#queue = this.#queue.then(() => this.#parse(make()));
  }

  /**
   * xterm.js lets the page respond only between two writes.
   * @param {string} text
   * @returns {Promise<void>}
   */
  #parse(text) {
    // Nobody would listen to a flood, and laying it out to be read aloud can take minutes.
    if (text) this.xterm.options.screenReaderMode = text.length < MOST_SPOKEN;
    return new Promise((resolve) => {
      for (let at = 0; at < text.length; at += PIECE_SIZE)
        this.xterm.write(text.slice(at, at + PIECE_SIZE), at + PIECE_SIZE < text.length ? undefined : resolve);
      if (!text) resolve();
    });
  }

  /** xterm.js can measure nothing while its view is hidden. */
  #adapt() {
    if (!this.#element.clientWidth) return;
    this.xterm.options = appearanceOf(this.#element);
    if (!this.xterm.element) this.xterm.open(this.#element);
    this.xterm.textarea?.setAttribute("tabindex", "-1");
    this.#fit.fit();
    this.#onOpen();
  }

  /** xterm.js scrolls only by wheel and by its bar. */
  #scrollByTouch() {
    let from = 0;
    this.#element.addEventListener("pointerdown", (event) => (from = event.clientY));
    this.#element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") return;
      // The row that was touched is replaced as it scrolls.
      this.#element.setPointerCapture(event.pointerId);
      const height = this.#element.clientHeight / this.xterm.rows;
      const rows = Math.trunc((from - event.clientY) / height);
      from -= rows * height;
      this.xterm.scrollLines(rows);
    });
  }
}
