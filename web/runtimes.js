// Which of the server's runtimes a session needs. Sessions are in Piston's API, where languages have other names.

import { callJson } from "./api.js";
import { connection } from "./connection.js";
import { languagesOfFile, starterOf } from "./starters.js";
import { workspace } from "./workspace.js";

/** @param {string} id */
function isInstalled(id) {
  return connection.languages?.some(({ language }) => language === id);
}

/**
 * The chosen language if the file may be in it, and otherwise the usual one that is installed.
 * @param {string} name
 */
export function languageOfFile(name) {
  const candidates = languagesOfFile(name);
  const isEntry = name === workspace.project.files[0].name;
  const isUnknown = !candidates.length || !starterOf(workspace.language).source;
  if (candidates.includes(workspace.language) || (isEntry && isUnknown)) return workspace.language;
  const found = candidates.find(isInstalled) ?? candidates.at(0);
  if (found) return found;
  throw new Error(`The name ${name} does not tell its language.`);
}

/**
 * The `language` and `version` of an execution.
 * @param {string} id
 */
export async function runtimeOf(id) {
  const { title, session: name = id } = starterOf(id);
  const wanted = id === workspace.language ? workspace.version : "";
  /** @type {{language: string, version: string, aliases: string[]}[]} */
  const all = await callJson(connection.key, "api/v2/runtimes");
  const runtimes = all.filter(({ language, aliases }) => language === name || aliases.includes(name));
  const version = runtimes.some((runtime) => runtime.version === wanted) ? wanted : "*";
  if (runtimes.length) return { language: name, version };
  if (isInstalled(id)) return { language: id, version: wanted || "*" };
  throw new Error(`${title} is not installed, or this key may not use it.`);
}
