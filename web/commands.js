// The terminal's commands. A line is made of these or is refused; no shell ever sees it.

import { builds, COMPILERS, java, javac, make, runPath } from "./compilers.js";
import { adviceFor } from "./habits.js";
import { findFile, findFiles, plainPath, quoted, UsageError } from "./operands.js";
import { pip } from "./pip.js";
import { OTHER_INTERPRETERS, python, run } from "./interpreters.js";
import { splitPieces } from "./words.js";
import { workspace } from "./workspace.js";

/**
 * @typedef {object} Terminal
 * @property {import("./transcript.js").Transcript} transcript
 * @property {import("./history.js").CommandHistory} history
 * @property {string} stdin What each program reads before any typed line.
 * @property {boolean} isInterrupted Whether Ctrl+C has ended the present line.
 * @property {(job: import("./terminal.js").Job) => Promise<{isOk: boolean, messages: string}>} attend
 *   Runs a session to its end. The messages are the start of its stderr.
 */

/**
 * @typedef {object} Context
 * @property {Terminal} terminal
 * @property {string} name The command's, as it was typed.
 * @property {boolean} isLast Whether no command follows on its line.
 * @property {string} [input] All of the program's input, from `<` or `|`.
 */

/** @typedef {(words: string[], context: Context) => void | Promise<boolean | void>} Action False is a failure. */

/**
 * It has an `action`, or else it only makes a `text`, which can be piped.
 * @typedef {object} Command
 * @property {string} usage Starts with its name.
 * @property {boolean} [takesInput]
 * @property {Action} [action]
 * @property {(words: string[], terminal: Terminal) => string} [text]
 */

const HELP = [
  ["run [FILE] [ARGS]", "Run a file in any language"],
  ["python FILE [ARGS]", "Also node, bash, ruby and others"],
  ["gcc FILE", "Compile and run. Also g++"],
  ["gcc FILE... -o NAME", "Only compile. ./NAME runs it"],
  ["javac FILE, java CLASS", "Also make, rustc and go run"],
  ["pip install PACKAGE", "Add a package to Python"],
  ["COMMAND < FILE", "Take the input from a file"],
  ["stdin [TEXT | --clear]", "Set what programs read first"],
  ["ls, cat FILE, clear", "Also echo, pwd and history"],
];
const KEYS =
  "Up and Down recall commands, and Tab completes a name. While a program runs, what you type is its input: " +
  "Ctrl+D ends the input, and Ctrl+C stops the program.";

/** @param {string[]} lines */
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");

/** @type {Action} */
function help(_, { terminal: { transcript } }) {
  const width = Math.max(...HELP.map(([usage]) => usage.length)) + 2;
  const isWide = HELP.every(([, about]) => width + about.length < transcript.xterm.cols);
  for (const [usage, about] of HELP) {
    transcript.write("plain", isWide ? usage.padEnd(width) : `${usage}\n  `);
    transcript.write("system", `${about}\n`);
  }
  transcript.say("system", `\n${KEYS}`);
}

/** @type {Action} */
function stdin(words, { terminal }) {
  if (words.length) terminal.stdin = words.join(" ") === "--clear" ? "" : words.join(" ").replace(/\n?$/, "\n");
  terminal.transcript.say("system", terminal.stdin ? "Each program first reads:" : "Programs read only what you type.");
  terminal.transcript.write("typed", terminal.stdin);
}

/** @param {string[]} words Options are taken, and change nothing. */
function ls(words) {
  const all = [...workspace.project.files.map(({ name }) => name), ...builds().keys()].sort();
  const listed = (/** @type {string} */ path) => {
    const folder = plainPath(`${path.replace(/\/$/, "")}/`);
    const inside = all.filter((name) => name.startsWith(folder) || name === path);
    return inside.length ? inside : findFiles([path]).map(({ name }) => name);
  };
  const paths = words.filter((word) => !word.startsWith("-"));
  return textOf(paths.length ? paths.flatMap(listed) : all);
}

/** @param {string[]} words */
function cat(words) {
  if (!words.length) throw new UsageError();
  return findFiles(words).map(({ content }) => content).join("");
}

/** @param {string[]} words */
function echo(words) {
  const text = words.slice(["-n", "-e"].includes(words[0]) ? 1 : 0).join(" ");
  return words[0] === "-n" ? text : `${words[0] === "-e" ? text.replaceAll("\\n", "\n") : text}\n`;
}

/** @type {Command[]} */
const OWN = [
  { usage: "run [FILE] [ARGS]", takesInput: true, action: run },
  { usage: "python [FILE | -c CODE | -m MODULE] [ARGS]", takesInput: true, action: python },
  { usage: "java CLASS [ARGS]", takesInput: true, action: java },
  { usage: "javac FILE...", action: javac },
  { usage: "make [NAME | run | clean]", takesInput: true, action: make },
  { usage: "pip install PACKAGE..., pip install -r requirements.txt, pip uninstall PACKAGE..., pip list", action: pip },
  { usage: "stdin [TEXT | --clear]", action: stdin },
  { usage: "clear", action: (_, { terminal }) => terminal.transcript.clear() },
  { usage: "help", action: help },
  { usage: "ls [PATH...]", text: ls },
  { usage: "cat FILE...", text: cat },
  { usage: "echo TEXT", text: echo },
  { usage: "pwd", text: () => "/box\n" },
  { usage: "history", text: (_, { history }) => textOf(history.lines) },
];
const COMMANDS = new Map([...OWN, ...OTHER_INTERPRETERS, ...COMPILERS].map((each) => [each.usage.split(" ")[0], each]));
const ALIASES = new Map(
  Object.entries({ py: "python", cls: "clear", dir: "ls", ll: "ls", type: "cat", less: "cat", man: "help" }),
);

/**
 * @param {string} name
 * @returns {Command}
 */
function commandOf(name) {
  if (plainPath(name) !== name)
    return { usage: "./PROGRAM [ARGS]", takesInput: true, action: (words, context) => runPath(name, words, context) };
  const command = COMMANDS.get(ALIASES.get(name) ?? name.replace(/^(python|pip)3[.\d]*$/, "$1"));
  if (!command) throw new Error(adviceFor(name));
  return command;
}

/** @typedef {{name: string, words: string[], needsSuccess: boolean, pipe?: string[], inputPath?: string}} Step */

/**
 * @param {string} line
 * @returns {Step[]}
 */
function stepsOf(line) {
  /** @type {Step[]} */
  const steps = [];
  for (const { operator, words: [name, ...words] } of splitPieces(line)) {
    const last = steps.at(-1);
    if (name === undefined && ["", ";"].includes(operator)) continue;
    if (name === undefined || (!last && operator)) throw new Error(`Something must come on each side of ${operator}.`);
    if (last && operator === "<") Object.assign(last, { inputPath: name, words: [...last.words, ...words] });
    else if (last && operator === "|") Object.assign(last, { name, words, pipe: [last.name, ...last.words] });
    else steps.push({ name, words, needsSuccess: operator === "&&" });
    if (operator === "|" && !commandOf(last?.pipe?.[0] ?? "").text)
      throw new Error("Only echo and cat can come before | here, as in: echo 5 | run");
  }
  return steps;
}

/**
 * @template T
 * @param {Command} command
 * @param {() => T} act
 */
async function withUsage({ usage }, act) {
  try {
    return await act();
  } catch (error) {
    throw error instanceof UsageError ? new Error(`Usage: ${usage}`) : error;
  }
}

/** @type {(name: string, words: string[], terminal: Terminal) => Promise<string | undefined>} */
const textFrom = (name, words, terminal) => withUsage(commandOf(name), () => commandOf(name).text?.(words, terminal));

/**
 * @param {Step} step
 * @param {Context} context
 */
async function perform({ name, words, pipe, inputPath }, context) {
  const { terminal } = context;
  const command = commandOf(name);
  const sign = inputPath ? "<" : pipe && "|";
  if (sign && !command.takesInput)
    throw new Error(`${name} reads no input, so ${sign} does nothing. Put it in quotes to pass it on.`);
  if (command.text) return terminal.transcript.write("plain", (await textFrom(name, words, terminal)) ?? "");
  const piped = pipe && (await textFrom(pipe[0], pipe.slice(1), terminal));
  const input = inputPath ? findFile(`./${plainPath(inputPath)}`).content : piped;
  return withUsage(command, () => command.action?.(words, { ...context, input }));
}

/**
 * Rejects with the reason if a command is refused.
 * @param {string} line
 * @param {Terminal} terminal
 */
export async function execute(line, terminal) {
  // A line from a tutorial may come with its prompt.
  const steps = stepsOf(line.replace(/^\s*\$ /, ""));
  let isOk = true;
  for (const step of steps) {
    if (terminal.isInterrupted) return;
    const context = { terminal, name: step.name, isLast: step === steps.at(-1) };
    if (isOk || !step.needsSuccess) isOk = (await perform(step, context)) !== false;
  }
}

/**
 * The line with its last word made as long as the names that it may start allow.
 * @param {string} line
 */
export function complete(line) {
  const word = /(?:\\.|[^\s\\&;|<])*$/su.exec(line)?.[0] ?? "";
  const before = line.slice(0, line.length - word.length);
  const files = [...workspace.project.files.map(({ name }) => name), ...builds().keys()];
  const isCommand = /(^|[&;|])\s*$/.test(before);
  const names = word.startsWith("./") ? files.map((name) => `./${name}`) : isCommand ? [...COMMANDS.keys()] : files;
  const [first, ...others] = names.map(quoted).filter((name) => name.startsWith(word));
  if (first === undefined) return line;
  const letters = [...first];
  while (!others.every((name) => name.startsWith(letters.join("")))) letters.pop();
  return before + letters.join("") + (others.length ? "" : " ");
}
