// The terminal's `pip`, which keeps requirements.txt.

import { findFile, UsageError } from "./operands.js";
import { runtimeOf } from "./runtimes.js";
import { workspace } from "./workspace.js";

const REQUIREMENTS = "requirements.txt";

const requirementsFile = () => workspace.project.files.find(({ name }) => name.toLowerCase() === REQUIREMENTS);

export const hasRequirements = () => Boolean(requirementsFile()?.content.trim());

/** @param {string} requirement */
const packageOf = (requirement) => /^\s*([\w.-]*)/.exec(requirement)?.[1].toLowerCase().replace(/[_.-]+/g, "-");

/**
 * @param {string[]} dropped Any line about the same package as one of these goes.
 * @param {string[]} added
 */
function changedFile(dropped, added) {
  const { name, content } = requirementsFile() ?? { name: REQUIREMENTS, content: "" };
  const kept = content.split(/\r?\n/).filter((line) => !dropped.map(packageOf).includes(packageOf(line)));
  return { name, content: `${[kept.join("\n").trim(), ...added].filter(Boolean).join("\n")}\n` };
}

/** @param {string[]} words */
function checkPackages(words) {
  if (!words.length || !words.every((word) => /^[a-z\d][^\s#]*$/i.test(word))) throw new UsageError();
}

/** @type {import("./commands.js").Action} */
async function install(words, { terminal }) {
  const { language } = workspace;
  const isCheck = words.length === 2 && words[0] === "-r" && findFile(words[1]) === requirementsFile();
  if (!isCheck) checkPackages(words);
  const wanted = isCheck ? changedFile([], []) : changedFile(words, words);
  const execution = { ...runtimeOf("python3"), files: [{ name: "main.py", content: "" }, wanted] };
  // A line that fails would keep every later program from running.
  if (!(await terminal.attend({ mode: "install", execution })).isOk) return false;
  if (!isCheck) workspace.write(wanted, language);
  const scope = language === "python3" ? "each Python program run here" : "the command python, in the plain Python";
  const saved = `Saved in ${wanted.name}, which is installed for ${scope}.`;
  terminal.transcript.say("system", isCheck ? "The packages work together." : saved);
  return true;
}

/** @type {import("./commands.js").Action} */
function uninstall(words, { terminal }) {
  checkPackages(words);
  const listed = requirementsFile()?.content.split("\n").map(packageOf);
  const absent = words.find((word) => !listed?.includes(packageOf(word)));
  if (absent) throw new Error(`${absent} is not in ${REQUIREMENTS}.`);
  workspace.write(changedFile(words, []));
  terminal.transcript.say("system", `Taken out of ${REQUIREMENTS}.`);
}

/** @type {import("./commands.js").Action} */
export function pip([verb, ...words], context) {
  if (verb === "install") return install(words, context);
  if (verb === "uninstall") return uninstall(words.filter((word) => word !== "-y"), context);
  if (!["list", "freeze"].includes(verb) || words.length) throw new UsageError();
  const listed = requirementsFile()?.content.trim();
  context.terminal.transcript.say(listed ? "plain" : "system", listed || "You have added no packages.");
}
