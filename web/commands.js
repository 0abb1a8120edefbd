// The terminal's commands. A line is one of these or is refused; no shell ever sees it.

import { requireConnection } from "./connection.js";
import { languageOfFile, runtimeOf } from "./runtimes.js";
import { splitWords } from "./words.js";
import { filesFrom, workspace } from "./workspace.js";

/**
 * @typedef {object} Terminal
 * @property {import("./screen.js").Screen} screen
 * @property {string} stdin What each program reads before any typed line.
 * @property {(mode: "run" | "install", execution: Promise<object>) => Promise<boolean>} attend
 *   Runs a session to its end, and tells whether it succeeded.
 */

/** @typedef {(words: string[], terminal: Terminal) => void | Promise<void>} Action */

const REQUIREMENTS = "requirements.txt";

/** The words do not fit the command's usage. */
class UsageError extends Error {}

/** @param {string} name */
function findFile(name) {
  if (name.startsWith("-")) throw new UsageError();
  const file = workspace.project.files.find((each) => each.name === name.replace(/^(\.|\/box)\//, ""));
  if (!file) throw new Error(`There is no file named ${name}; ls lists them.`);
  return file;
}

/**
 * @param {string | null} language Null for that of the file's name.
 * @param {boolean} needsDashes Whether "--" must come before the arguments, which could pass for a compiler's.
 * @returns {Action}
 */
function runAs(language, needsDashes) {
  return async ([name, ...rest], terminal) => {
    if (!name || (needsDashes && rest.length && rest[0] !== "--")) throw new UsageError();
    const entry = findFile(name);
    requireConnection();
    const job = { files: filesFrom(entry), args: rest[0] === "--" ? rest.slice(1) : rest, stdin: terminal.stdin };
    const runtime = runtimeOf(language ?? languageOfFile(entry.name));
    await terminal.attend("run", runtime.then((found) => ({ ...found, ...job })));
  };
}

/** @param {string} requirement */
const packageOf = (requirement) => /^\s*([\w.-]*)/.exec(requirement)?.[1].toLowerCase().replace(/[_.-]+/g, "-");

/**
 * @param {string} text Of requirements.txt.
 * @param {string[]} added Each replaces any line about the same package.
 */
function withRequirements(text, added) {
  const kept = text.split(/\r?\n/).filter((line) => !added.map(packageOf).includes(packageOf(line)));
  return `${[kept.join("\n").trim(), ...added].filter(Boolean).join("\n")}\n`;
}

/**
 * @param {string[]} words
 * @param {Terminal} terminal
 */
async function pip([verb, ...words], terminal) {
  const { language, project } = workspace;
  const file = project.files.find(({ name }) => name.toLowerCase() === REQUIREMENTS);
  const isCheck = words.length === 2 && words[0] === "-r" && findFile(words[1]) === file;
  const added = isCheck ? [] : words;
  if (verb !== "install" || !words.length || !added.every((word) => /^[a-z\d][^\s#]*$/i.test(word)))
    throw new UsageError();
  requireConnection();
  const wanted = { name: file?.name ?? REQUIREMENTS, content: withRequirements(file?.content ?? "", added) };
  const files = [{ name: "main.py", content: "" }, wanted];
  const works = await terminal.attend("install", runtimeOf("python3").then((found) => ({ ...found, files })));
  // A line that fails would keep every later program from running.
  if (!works || isCheck) return;
  workspace.write(wanted, language);
  terminal.screen.say("system", `Saved in ${wanted.name}, which is installed for each Python program run here.`);
}

/** @type {Action} */
function stdin(words, terminal) {
  if (words.length) terminal.stdin = words.join(" ") === "--clear" ? "" : words.join(" ").replace(/\n?$/, "\n");
  terminal.screen.say("system", terminal.stdin ? "Each program first reads:" : "Programs read only what you type.");
  terminal.screen.write("typed", terminal.stdin);
}

/**
 * @param {(screen: import("./screen.js").Screen) => void} act
 * @returns {Action}
 */
function withoutWords(act) {
  return (words, { screen }) => {
    if (words.length) throw new UsageError();
    act(screen);
  };
}

/** @param {import("./screen.js").Screen} screen */
function help(screen) {
  for (const { usage, about } of COMMANDS.values()) {
    screen.say("stdout", usage);
    screen.say("system", `    ${about}`);
  }
  screen.say("system", "\nWhile a program runs, lines go to its input. Ctrl+D ends that, and Ctrl+C stops it.");
}

const listFiles = () => workspace.project.files.map(({ name }) => name).sort().join("\n");

/** @type {Map<string, {usage: string, about: string, action: Action}>} */
const COMMANDS = new Map(
  [
    { usage: "run FILE [-- ARGS]", about: "Run a file, by its extension", action: runAs(null, true) },
    { usage: "python FILE [ARGS]", about: "Run it with Python", action: runAs("python3", false) },
    { usage: "node FILE [ARGS]", about: "Run it with Node.js", action: runAs("nodejs", false) },
    { usage: "g++ FILE [-- ARGS]", about: "Compile all C++ files, and run", action: runAs("cpp", true) },
    { usage: "pip install PACKAGE... | -r requirements.txt", about: "Try packages, and save their names", action: pip },
    { usage: "stdin [TEXT | --clear]", about: "Show or set what programs read first", action: stdin },
    { usage: "ls", about: "List the files", action: withoutWords((screen) => screen.say("stdout", listFiles())) },
    { usage: "pwd", about: "Where programs run", action: withoutWords((screen) => screen.say("stdout", "/box")) },
    { usage: "clear", about: "Clear the screen", action: withoutWords((screen) => screen.clear()) },
    { usage: "help", about: "Show this list", action: withoutWords(help) },
  ].map((command) => [command.usage.split(" ")[0], command]),
);

/** @param {string} text */
function refuseOperators(text) {
  const sign = /[|&;<>$`()]/.exec(text);
  if (sign) throw new Error(`This is not a shell, so ${sign[0]} does nothing here. Put it in quotes to pass it on.`);
}

/**
 * Rejects with the reason if the line is refused.
 * @param {string} line
 * @param {Terminal} terminal
 */
export async function execute(line, terminal) {
  const [name, ...words] = splitWords(line, refuseOperators);
  if (name === undefined) return;
  const command = COMMANDS.get(name.replace(/^(python|pip)3$/, "$1"));
  if (!command) throw new Error(`${name} is not a command here. These are: ${[...COMMANDS.keys()].join(", ")}.`);
  try {
    await command.action(words, terminal);
  } catch (error) {
    throw error instanceof UsageError ? new Error(`Usage: ${command.usage}`) : error;
  }
}
