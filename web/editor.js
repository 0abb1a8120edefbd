// The open file in CodeMirror. Each file has a state of its own, with its undo history, cursor and error marks.

import * as cm from "./codemirror.js";
import { byId } from "./dom.js";
import { colours, grammarOf } from "./highlighting.js";
import { workspace } from "./workspace.js";

/** @typedef {import("./diagnostics.js").Diagnostic} Diagnostic */

/** What depends on the file's name. */
const naming = new cm.Compartment();
/** Marks a change that came from the workspace, which so need not be told. */
const isEcho = cm.Annotation.define();
const view = new cm.EditorView({ parent: byId("editor", HTMLElement) });
/** @type {Map<string, {state: cm.EditorState, scroll: ReturnType<typeof view.scrollSnapshot>}>} Files not in view. */
const parked = new Map();
/** @type {Map<string, {content: string, diagnostics: Diagnostic[]}>} Marks that wait for their file to be opened. */
const newMarks = new Map();
let shownKey = "";
let tabLeaves = false;

/** @param {string} name */
const keyOf = (name) => `${workspace.language}/${name}`;

/** @param {import("./workspace.js").SourceFile} file */
function namedExtensions({ name, content }) {
  const usesTabs = /^\t/m.test(content) || /\.go$|(^|\/)Makefile$/.test(name);
  const attributes = { id: "source", "aria-label": `Text of ${name}`, "aria-describedby": "editor-hint" };
  return [
    grammarOf(name, workspace.language),
    cm.indentUnit.of(usesTabs ? "\t" : /^ {2}\S/m.test(content) ? "  " : "    "),
    cm.EditorView.contentAttributes.of(attributes),
  ];
}

function typeIndent() {
  if (!view.state.selection.main.empty) return cm.indentMore(view);
  view.dispatch(view.state.replaceSelection(view.state.facet(cm.indentUnit)), { userEvent: "input.type" });
  return true;
}

const KEYS = [
  { key: "Tab", run: () => !tabLeaves && typeIndent(), shift: () => !tabLeaves && cm.indentLess(view) },
  // It runs the program, and must not add a line as well.
  { key: "Mod-Enter", run: () => true },
  { key: "Ctrl-Enter", run: () => true },
  ...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap,
];

const EXTENSIONS = [
  cm.lineNumbers(), cm.lintGutter(), cm.history(), cm.indentOnInput(), cm.bracketMatching(), cm.closeBrackets(),
  cm.highlightActiveLine(), cm.highlightActiveLineGutter(), cm.highlightSpecialChars(), colours, cm.keymap.of(KEYS),
  cm.EditorView.updateListener.of(({ docChanged, state, transactions }) => {
    if (docChanged && !transactions.every((change) => change.annotation(isEcho)))
      workspace.write({ name: workspace.openFile.name, content: state.doc.toString() });
  }),
];

/** @param {import("./workspace.js").SourceFile} file */
function open(file) {
  parked.set(shownKey, { state: view.state, scroll: view.scrollSnapshot() });
  shownKey = keyOf(file.name);
  const known = parked.get(shownKey);
  parked.delete(shownKey);
  const extensions = [EXTENSIONS, naming.of(namedExtensions(file))];
  view.setState(known?.state ?? cm.EditorState.create({ doc: file.content, extensions }));
  view.dispatch({ effects: known?.scroll ?? cm.EditorView.scrollIntoView(0) });
}

/**
 * Only the part that differs is replaced, so the cursor stays where it was. Undo takes it back.
 * @param {string} content
 */
function adopt(content) {
  const [present, wanted] = [view.state.doc.toString(), view.state.toText(content).toString()];
  if (present === wanted) return;
  const shorter = Math.min(present.length, wanted.length);
  let [start, end] = [0, 0];
  while (start < shorter && present[start] === wanted[start]) start++;
  while (start + end < shorter && present.at(-1 - end) === wanted.at(-1 - end)) end++;
  const changes = { from: start, to: present.length - end, insert: wanted.slice(start, wanted.length - end) };
  view.dispatch({ changes, annotations: isEcho.of(true), userEvent: "replace" });
}

/** @param {Diagnostic} diagnostic */
function rangeOf({ line, column }) {
  const { from, to, text } = view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines));
  const start = column && column <= text.length ? column - 1 : Math.max(text.search(/\S/), 0);
  return { from: from + start, to };
}

function show() {
  const { openFile, project } = workspace;
  if (keyOf(openFile.name) !== shownKey) open(openFile);
  // A new file must not inherit the history of a removed one.
  const keys = project.files.map(({ name }) => keyOf(name));
  for (const key of parked.keys()) if (key.startsWith(keyOf("")) && !keys.includes(key)) parked.delete(key);
  adopt(openFile.content);
  const marks = newMarks.get(shownKey);
  if (!marks) return;
  newMarks.delete(shownKey);
  const fitting = marks.content === openFile.content ? marks.diagnostics : [];
  view.dispatch(cm.setDiagnostics(view.state, fitting.map((each) => ({ ...each, ...rangeOf(each) }))));
}

/**
 * Replaces the marks of these files. One that has been edited since gets none, as its lines have moved.
 * @param {import("./workspace.js").SourceFile[]} files As they were run.
 * @param {Diagnostic[]} diagnostics
 */
export function markErrors(files, diagnostics) {
  for (const { name, content } of files)
    newMarks.set(keyOf(name), { content, diagnostics: diagnostics.filter(({ file }) => file === name) });
  show();
}

/**
 * Opens its file, and brings its line into view.
 * @param {Diagnostic} diagnostic
 * @param {boolean} takesCursor
 */
export function revealError(diagnostic, takesCursor) {
  if (!workspace.project.files.some(({ name }) => name === diagnostic.file)) return;
  workspace.update({ open: diagnostic.file });
  const { from } = rangeOf(diagnostic);
  // CodeMirror would scroll the page too, which on a phone takes the result out of view.
  const { top, height } = view.lineBlockAt(from);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || top + 2 * height > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 2;
  if (!takesCursor) return;
  view.dispatch({ selection: { anchor: from }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
  focusEditor();
}

/**
 * Call it just before the open file is renamed, which then keeps its history.
 * @param {string} name
 */
export function expectRename(name) {
  shownKey = keyOf(name);
  view.dispatch({ effects: naming.reconfigure(namedExtensions({ ...workspace.openFile, name })) });
}

export function focusEditor() {
  view.focus();
  tabLeaves = false;
}

export function startEditor() {
  // Someone who is tabbing through the page has not asked to indent, until they type or click.
  view.contentDOM.addEventListener("focus", ({ relatedTarget }) => (tabLeaves = relatedTarget !== null));
  view.dom.addEventListener("click", () => (tabLeaves = false));
  view.dom.addEventListener("keydown", ({ key }) => {
    if (key !== "Shift" && key !== "Tab") tabLeaves = key === "Escape";
  });
  workspace.addEventListener("change", show);
  show();
}
