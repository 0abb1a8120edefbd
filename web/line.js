// The line that is being typed. It is a field of the browser's that lies at the terminal's cursor, so that editing,
// undo, input methods and the keyboards of phones work as they do anywhere.

const MODIFIERS = ["Alt", "AltGraph", "Control", "Meta", "Shift"];

export class Line {
  #field;
  #xterm;
  #onLines;

  /**
   * @param {HTMLTextAreaElement} field Its parent also holds the terminal, and has the same corner.
   * @param {import("./xterm.js").Terminal} xterm
   * @param {(lines: string[]) => void} onLines Gets each line that is ended, by Enter or in a paste.
   */
  constructor(field, xterm, onLines) {
    this.#field = field;
    this.#xterm = xterm;
    this.#onLines = onLines;
    // Some phones name no key, so Enter is known only by what it would insert.
    field.addEventListener("beforeinput", (event) => {
      if (!["insertLineBreak", "insertParagraph"].includes(event.inputType) && event.data !== "\n") return;
      event.preventDefault();
      onLines([this.take()]);
    });
    field.addEventListener("input", () => this.#takeWholeLines());
    // Not at each scroll, of which a flood of output makes a million.
    xterm.onRender(() => this.#place());
    this.#keepFocus(this.#frame);
  }

  get text() {
    return this.#field.value;
  }

  set text(text) {
    this.#field.value = text;
    this.#show();
  }

  get hasSelection() {
    return this.#field.selectionStart !== this.#field.selectionEnd || this.#xterm.hasSelection();
  }

  take() {
    const { text } = this;
    this.text = "";
    return text;
  }

  focus() {
    this.#field.focus({ preventScroll: true });
  }

  get #frame() {
    return /** @type {HTMLElement} */ (this.#field.parentElement);
  }

  #takeWholeLines() {
    const lines = this.text.split("\n");
    if (lines.length === 1) return this.#show();
    this.text = lines.pop() ?? "";
    this.#onLines(lines);
  }

  #show() {
    this.#xterm.clearSelection();
    this.#xterm.scrollToBottom();
    this.#place();
  }

  /**
   * xterm.js has the focus only while it has a selection, which it needs for copying.
   * @param {HTMLElement} frame
   */
  #keepFocus(frame) {
    frame.parentElement?.addEventListener("click", () => this.#xterm.hasSelection() || this.focus());
    // So that the next Ctrl+C stops the program.
    frame.addEventListener("copy", () => setTimeout(() => this.#xterm.clearSelection()));
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const isCopy = (event.ctrlKey || event.metaKey) && ["c", "Insert"].includes(event.key);
      if (!isCopy && !MODIFIERS.includes(event.key)) this.focus();
    };
    frame.addEventListener("keydown", onKey, { capture: true });
    frame.addEventListener("paste", (event) => this.#onPaste(event), { capture: true });
  }

  /**
   * The menu's Paste goes to whatever was clicked.
   * @param {ClipboardEvent} event
   */
  #onPaste(event) {
    if (event.target === this.#field) return;
    event.preventDefault();
    this.focus();
    this.#field.value += event.clipboardData?.getData("text/plain") ?? "";
    this.#takeWholeLines();
  }

  #place() {
    const { cols, rows, buffer, element, options } = this.#xterm;
    const screen = element?.querySelector(".xterm-screen");
    if (!screen?.clientWidth) return;
    const { cursorX, cursorY, baseY, viewportY } = buffer.active;
    const [column, row] = cursorX < cols - 1 ? [cursorX, cursorY] : [0, cursorY + 1];
    const height = screen.clientHeight / rows;
    // A phone zooms in on a field with small text, so its text may be larger than the terminal's, and shrunk.
    const scale = (options.fontSize ?? 0) / parseFloat(getComputedStyle(this.#field).fontSize);
    const sizes = { width: screen.clientWidth, indent: (screen.clientWidth * column) / cols, row: height };
    const { style } = this.#field;
    for (const [name, size] of Object.entries(sizes)) style.setProperty(`--${name}`, `${size / scale}px`);
    Object.assign(style, { scale, top: `${row * height}px`, height: 0 });
    const needed = Math.min(Math.round((this.#field.scrollHeight * scale) / height), rows);
    style.height = `${(needed * height) / scale}px`;
    const isAtEnd = viewportY === baseY;
    this.#field.classList.toggle("scrolled-away", !isAtEnd);
    // A line that wraps below the last row pushes the screen up.
    this.#frame.style.translate = `0 ${isAtEnd ? Math.min(0, rows - row - needed) * height : 0}px`;
  }
}
