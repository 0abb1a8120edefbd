// The user's work: a project for each language, saved in the browser as it changes.

import { byId } from "./dom.js";
import { starterOf } from "./starters.js";
import { load, save, storageName } from "./storage.js";

/** @typedef {{name: string, content: string}} SourceFile */

/**
 * @typedef {object} Project
 * @property {SourceFile[]} files Never empty. The first is the entry point.
 * @property {string} open The name of the file in the editor.
 * @property {string} stdin
 * @property {string} args
 * @property {string} seconds
 * @property {string} mebibytes
 */

/**
 * @param {string} language
 * @returns {Project}
 */
function starterProject(language) {
  const { file, source } = starterOf(language);
  const fields = { stdin: "world\n", args: "", seconds: "", mebibytes: "" };
  return { files: [{ name: file, content: source }], open: file, ...fields };
}

/**
 * @param {string} language
 * @returns {Project}
 */
function storedProject(language) {
  const stored = load("localStorage", `project:${language}`);
  const isFile = (/** @type {any} */ file) => typeof file?.name === "string" && typeof file.content === "string";
  const isWhole = Array.isArray(stored?.files) && stored.files.length && stored.files.every(isFile);
  return { ...starterProject(language), ...(isWhole ? stored : {}) };
}

/** Tabs share their files, but each has its own language and open file. A new tab starts where the last one was. */
const lastChoice = load("sessionStorage", "language") ?? load("localStorage", "language");

/** Sends "change" after every change, and "reset" when the files have been replaced by the starter. */
class Workspace extends EventTarget {
  language = String(lastChoice?.language ?? "python3");
  version = String(lastChoice?.version ?? "");
  /** @type {Map<string, Project>} These outlast a change of language even if storage fails. */
  #projects = new Map();

  constructor() {
    super();
    // Otherwise this tab would write its old copy over what another has saved.
    addEventListener("storage", ({ key }) => {
      for (const [language, { open }] of this.#projects) {
        if (key !== storageName(`project:${language}`)) continue;
        this.#projects.set(language, { ...storedProject(language), open });
      }
      this.dispatchEvent(new Event("change"));
    });
  }

  /** @param {string} language */
  projectOf(language) {
    const known = this.#projects.get(language);
    if (known) return known;
    const project = storedProject(language);
    project.open = load("sessionStorage", `open:${language}`) ?? project.open;
    save("sessionStorage", `open:${language}`, project.open);
    this.#projects.set(language, project);
    return project;
  }

  get project() {
    return this.projectOf(this.language);
  }

  get openFile() {
    const { files, open } = this.project;
    return files.find(({ name }) => name === open) ?? files[0];
  }

  /** @param {{language: string, version: string}} choice */
  choose({ language, version }) {
    Object.assign(this, { language, version });
    save("localStorage", "language", { language, version });
    save("sessionStorage", "language", { language, version });
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Partial<Project>} changes */
  update(changes, language = this.language) {
    const project = Object.assign(this.projectOf(language), changes);
    byId("unsaved", HTMLElement).hidden = save("localStorage", `project:${language}`, project);
    save("sessionStorage", `open:${language}`, project.open);
    this.dispatchEvent(new Event("change"));
  }

  /** The input, the arguments and the limits stay. */
  resetFiles() {
    const { files, open } = starterProject(this.language);
    this.update({ files, open });
    this.dispatchEvent(new Event("reset"));
  }

  /**
   * Replaces the file of that name, or adds one.
   * @param {SourceFile} file
   */
  write(file, language = this.language) {
    const files = [...this.projectOf(language).files];
    const index = files.findIndex(({ name }) => name === file.name);
    files[index < 0 ? files.length : index] = file;
    this.update({ files }, language);
  }
}

export const workspace = new Workspace();

/**
 * The present files, with `entry` first.
 * @param {SourceFile} entry
 */
export const filesFrom = (entry) => [entry, ...workspace.project.files.filter(({ name }) => name !== entry.name)];

/**
 * Keeps a field the same as a text of the workspace, without disturbing someone who types in it.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {() => string} read
 * @param {(text: string) => void} write
 */
export function bindField(field, read, write) {
  const show = () => {
    if (field.value !== read()) field.value = read();
  };
  field.addEventListener("input", () => write(field.value));
  workspace.addEventListener("change", show);
  show();
}
