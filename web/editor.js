// The text of the open file, with line numbers and indentation.

import { byId } from "./dom.js";
import { bindField, workspace } from "./workspace.js";

const source = byId("source", HTMLTextAreaElement);
const numbers = byId("line-numbers", HTMLElement);
let lineCount = 0;
let shownFile = "";
let tabLeaves = false;

/** @param {string} text */
function type(text) {
  // Nothing else keeps the browser's undo history.
  document.execCommand(text ? "insertText" : "delete", false, text);
}

const lineStart = () => source.value.slice(0, source.selectionStart).lastIndexOf("\n") + 1;

/** @param {boolean} outwards */
function indent(outwards) {
  const unit = /^\t/m.test(source.value) ? "\t" : "    ";
  if (!outwards && source.selectionStart === source.selectionEnd) return type(unit);
  const { selectionStart: from, selectionEnd: to } = source;
  const start = lineStart();
  const end = `${source.value}\n`.indexOf("\n", Math.max(from, to - 1));
  const before = source.value.slice(start, end);
  const after = outwards ? before.replace(/^(\t| {1,4})/gm, "") : before.replace(/^(?=.)/gm, unit);
  if (after === before) return;
  source.setSelectionRange(start, end);
  type(after);
  const caret = Math.max(start, from + after.length - before.length);
  if (from === to) source.setSelectionRange(caret, caret);
  else source.setSelectionRange(start, start + after.length);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === "Shift" || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const leaves = tabLeaves;
  tabLeaves = event.key === "Escape";
  if (event.key === "Tab" && !leaves) {
    event.preventDefault();
    indent(event.shiftKey);
  }
  const margin = /^[ \t]+/.exec(source.value.slice(lineStart(), source.selectionStart));
  if (event.key === "Enter" && margin) {
    event.preventDefault();
    type(`\n${margin[0]}`);
  }
}

function show() {
  const count = source.value.split("\n").length;
  if (count !== lineCount) numbers.textContent = Array.from({ length: count }, (_, index) => index + 1).join("\n");
  lineCount = count;
  const file = `${workspace.language}/${workspace.openFile.name}`;
  if (file !== shownFile) {
    source.setSelectionRange(0, 0);
    source.scrollTo(0, 0);
    source.setAttribute("aria-label", `Text of ${workspace.openFile.name}`);
  }
  shownFile = file;
  numbers.scrollTop = source.scrollTop;
}

export function startEditor() {
  const write = (/** @type {string} */ content) => workspace.write({ name: workspace.openFile.name, content });
  bindField(source, () => workspace.openFile.content, write);
  source.addEventListener("keydown", onKey);
  // Someone who is tabbing through the page has not asked to indent, until they type or click.
  source.addEventListener("focus", ({ relatedTarget }) => (tabLeaves = relatedTarget !== null));
  source.addEventListener("click", () => (tabLeaves = false));
  source.addEventListener("scroll", () => (numbers.scrollTop = source.scrollTop));
  workspace.addEventListener("change", show);
  show();
}
