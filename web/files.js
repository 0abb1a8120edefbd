// The tabs of the files, and the buttons that act on the open one.

import { ask } from "./dialog.js";
import { byId, html } from "./dom.js";
import { expectRename, focusEditor } from "./editor.js";
import { chosenProgram } from "./program.js";
import { filesFrom, workspace } from "./workspace.js";

const MAX_NAME_BYTES = 255;

const tabs = byId("files", HTMLElement);
const button = (/** @type {string} */ action) => byId(`file-${action}`, HTMLButtonElement);
let shown = "";

/**
 * It refuses all that the server would.
 * @param {string} name
 * @param {string} [ownName] That of the file which is being renamed.
 */
function checkName(name, ownName) {
  if (!name) return "A file needs a name.";
  if (new TextEncoder().encode(name).length > MAX_NAME_BYTES)
    return `That name is too long. It may have ${MAX_NAME_BYTES} plain letters, and fewer of other kinds.`;
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "A name cannot have control characters.";
  if (/^[a-z]:/i.test(name) || name.split(/[/\\]/).some((part) => ["", ".", ".."].includes(part)))
    return "A name is a relative path, such as data/input.txt, with no “.” or “..” in it.";
  for (const { name: other } of workspace.project.files.filter((file) => file.name !== ownName)) {
    if (other === name) return `There is already a file named ${name}.`;
    if (other.startsWith(`${name}/`) || name.startsWith(`${other}/`))
      return `A name cannot be both a file and a folder, as it would be with ${other}.`;
  }
  return "";
}

function add() {
  const act = (/** @type {string} */ name) => {
    workspace.update({ files: [...workspace.project.files, { name, content: "" }], open: name });
    focusEditor();
  };
  ask({ question: "Name the new file", verb: "Add", text: "", check: checkName, act });
}

function rename() {
  const old = workspace.openFile.name;
  const act = (/** @type {string} */ name) => {
    const files = workspace.project.files.map((file) => (file.name === old ? { ...file, name } : file));
    if (workspace.openFile.name === old) expectRename(name);
    workspace.update({ files, open: name });
  };
  ask({ question: `Rename ${old}`, verb: "Rename", text: old, check: (name) => checkName(name, old), act });
}

function makeEntry() {
  workspace.update({ files: filesFrom(workspace.openFile) });
  focusEditor();
}

function remove() {
  const { name } = workspace.openFile;
  const act = () => {
    const files = workspace.project.files.filter((file) => file.name !== name);
    if (files.length) workspace.update({ files, open: files[0].name });
    focusEditor();
  };
  ask({ question: `Remove ${name}?`, verb: "Remove", act });
}

function reset() {
  const question = "Replace this language's files with the starter program? Your input stays.";
  ask({ question, verb: "Reset", act: () => workspace.resetFiles() });
}

/**
 * @param {string} name
 * @param {boolean} starts
 */
function makeTab(name, starts) {
  const isOpen = name === workspace.openFile.name;
  const attributes = { type: "button", role: "tab", title: name, "aria-selected": isOpen, tabindex: isOpen ? 0 : -1 };
  const mark = starts && workspace.project.files.length > 1 ? html("small", {}, "starts here") : "";
  const tab = html("button", attributes, html("span", {}, name), mark);
  tab.addEventListener("click", () => workspace.update({ open: name }));
  return tab;
}

function show() {
  const { files } = workspace.project;
  const index = files.indexOf(workspace.openFile);
  const [entry] = chosenProgram().files;
  const wanted = JSON.stringify([index, entry.name, files.map(({ name }) => name)]);
  if (wanted === shown) return;
  shown = wanted;
  const hadFocus = tabs.contains(document.activeElement);
  const made = files.map((file) => makeTab(file.name, file === entry));
  tabs.replaceChildren(...made);
  made[index].scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) made[index].focus();
  button("entry").disabled = workspace.openFile === entry;
  button("remove").disabled = files.length === 1;
}

/** @param {KeyboardEvent} event */
function step(event) {
  const { files } = workspace.project;
  const index = files.indexOf(workspace.openFile);
  const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
  if (target === undefined) return;
  event.preventDefault();
  workspace.update({ open: files[(target + files.length) % files.length].name });
}

export function startFiles() {
  for (const [action, handler] of Object.entries({ add, rename, entry: makeEntry, remove, reset }))
    button(action).addEventListener("click", handler);
  tabs.addEventListener("keydown", step);
  workspace.addEventListener("change", show);
  show();
}
