// Which language a file is run in, and with which files.

import { connection, requireConnection } from "./connection.js";
import { languagesOfFile, starterOf } from "./starters.js";
import { workspace } from "./workspace.js";

/** @param {string} id */
const versionsOf = (id) => connection.languages?.filter(({ language }) => language === id) ?? [];

/**
 * The chosen language if it is one of these, and otherwise the first that is installed.
 * @param {string[]} ids Not empty.
 */
export function bestOf(ids) {
  return ids.includes(workspace.language) ? workspace.language : (ids.find((id) => versionsOf(id).length) ?? ids[0]);
}

/** @param {string} name */
export function languageOfFile(name) {
  const candidates = languagesOfFile(name);
  const isEntry = name === workspace.project.files[0].name;
  const isUnknown = !candidates.length || !starterOf(workspace.language).source;
  if (isEntry && isUnknown) return workspace.language;
  if (candidates.length) return bestOf(candidates);
  throw new Error(`The name ${name} does not tell its language.`);
}

/**
 * The `language` and `version` of an execution.
 * @param {string} language
 */
export function runtimeOf(language) {
  requireConnection();
  const versions = versionsOf(language).map(({ version }) => version);
  if (!versions.length) throw new Error(`${starterOf(language).title} is not installed, or this key may not use it.`);
  if (language === workspace.language && versions.includes(workspace.version))
    return { language, version: workspace.version };
  return { language, version: versions.sort((a, b) => b.localeCompare(a, "en", { numeric: true }))[0] };
}
