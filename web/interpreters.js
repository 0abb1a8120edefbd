// The commands that run a file: `run`, `python` and the like.

import { findFile, quoted, UsageError } from "./operands.js";
import { hasRequirements, pip } from "./pip.js";
import { chosenProgram, programFrom } from "./program.js";
import { bestOf, languageOfFile, runtimeOf } from "./runtimes.js";
import { languagesOfFile, starterOf } from "./starters.js";
import { filesFrom, workspace } from "./workspace.js";

/** @typedef {import("./commands.js").Action} Action */
/** @typedef {import("./commands.js").Context} Context */
/** @typedef {import("./workspace.js").SourceFile} SourceFile */

const PYTHONS = ["python3", "python-data", "python-torch", "python-gpu", "pypy"];
/** On two streams, an error could overtake the next prompt. */
const PYTHON_PROMPT = `import code, sys
sys.stderr = sys.stdout
code.interact(banner="Type Python here. exit() or Ctrl+D leaves.", local={}, exitmsg="")
`;

/**
 * The languages of each command, the usual one first. What comes after a space is a word that may follow the name.
 * @type {Record<string, string[]>}
 */
const INTERPRETERS = {
  bash: ["bash"], sh: ["bash"], node: ["nodejs", "tsx"], nodejs: ["nodejs", "tsx"], tsx: ["tsx"], "ts-node": ["tsx"],
  "deno run": ["typescript"], pypy: ["pypy"], pypy3: ["pypy"], pytest: ["pytest"], ruby: ["ruby"], php: ["php"],
  perl: ["perl"], lua: ["lua"], Rscript: ["r"], julia: ["julia"], racket: ["racket"], elixir: ["elixir"],
  escript: ["erlang"], "sbcl --script": ["lisp"], clojure: ["clojure"], groovy: ["groovy"], runghc: ["haskell"],
  runhaskell: ["haskell"], ocaml: ["ocaml"], swift: ["swift"], "scala run": ["scala"], swipl: ["prolog"],
  kotlin: ["kotlin", "kotlin-script"], octave: ["octave"],
};

/** @type {Record<string, string>} The option after which the next word is the program. */
const CODE_OPTIONS = {
  ...Object.fromEntries([...PYTHONS, "bash"].map((id) => [id, "-c"])),
  ...Object.fromEntries(["nodejs", "ruby", "perl", "lua"].map((id) => [id, "-e"])),
};

/**
 * @typedef {object} Program
 * @property {string} language
 * @property {SourceFile[]} files The first is the entry.
 * @property {string[]} [compile_args]
 */

/**
 * @param {Program} program
 * @param {string[]} words Its arguments.
 * @param {Context} context
 * @param {string} [seen] What the compiler has said of it already.
 */
export async function runProgram({ language, ...program }, words, { terminal, input }, seen) {
  const args = words[0] === "--" ? words.slice(1) : words;
  const execution = { ...runtimeOf(language), ...program, args, stdin: input ?? terminal.stdin };
  return (await terminal.attend({ mode: "run", execution, endsInput: input !== undefined, seen })).isOk;
}

/**
 * @param {string} language
 * @param {SourceFile} entry
 * @returns {Program}
 */
export const programOf = (language, entry) => ({ language, files: programFrom(entry).files });

/**
 * The one of a command's languages that suits the file.
 * @param {string[]} ids
 * @param {SourceFile} file
 */
export function languageAmong(ids, { name }) {
  const possible = languagesOfFile(name);
  const fitting = possible.length ? ids.filter((id) => possible.includes(id)) : ids;
  if (fitting.length) return bestOf(fitting);
  throw new Error(`${name} is not a ${starterOf(ids[0]).title} file. To run it, type: run ${quoted(name)}`);
}

/** @type {Action} */
export function run(words, context) {
  const namesFile = words.length && words[0] !== "--";
  const entry = namesFile ? findFile(words[0]) : chosenProgram().files[0];
  return runProgram(programOf(languageOfFile(entry.name), entry), words.slice(namesFile ? 1 : 0), context);
}

/**
 * @param {string} language
 * @param {string} content
 * @param {string[]} args
 * @param {Context} context
 */
function runCode(language, content, args, context) {
  const name = starterOf(language).file.replace(/^\w+/, ".command");
  return runProgram({ language, files: filesFrom({ name, content }) }, args, context);
}

/**
 * @param {string} language
 * @param {Context} context
 */
export function showVersion(language, { terminal, name }) {
  terminal.transcript.say("plain", `${name} ${runtimeOf(language).version}`);
}

/**
 * @param {string[]} ids
 * @returns {Action}
 */
function interpreter(ids) {
  return ([first, ...rest], context) => {
    const usual = bestOf(ids);
    if (["--version", "-V", "-v"].includes(first)) return showVersion(usual, context);
    if (rest.length && first === CODE_OPTIONS[usual]) return runCode(usual, rest[0], rest.slice(1), context);
    const path = first ?? (usual === "pytest" ? workspace.project.files.find(isPytestFile)?.name : undefined);
    if (path === undefined) throw new UsageError();
    const entry = findFile(path);
    return runProgram(programOf(languageAmong(ids, entry), entry), rest, context);
  };
}

/** @param {SourceFile} file */
const isPytestFile = ({ name }) => /(^|\/)test_.*\.py$|_test\.py$/.test(name);

/** @type {Action} */
export function python(all, context) {
  // Its output is never held back here.
  const words = all[0] === "-u" ? all.slice(1) : all;
  // Packages are installed only for the plain Python.
  const ids = hasRequirements() ? ["python3"] : PYTHONS;
  if (!words.length) return runCode(bestOf(ids), PYTHON_PROMPT, [], context);
  if (words[0] !== "-m" || !words[1]) return interpreter(ids)(words, context);
  if (words[1] === "pip") return pip(words.slice(2), context);
  if (words[1] === "venv") throw new Error("No virtual environment is needed here. Just type: pip install PACKAGE");
  const source = "import runpy, sys\nrunpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";
  return runCode(bestOf(ids), source, words.slice(1), context);
}

/** @type {import("./commands.js").Command[]} */
export const OTHER_INTERPRETERS = Object.entries(INTERPRETERS).map(([start, ids]) => ({
  usage: `${start} FILE [ARGS]`,
  takesInput: true,
  action: (words, context) => interpreter(ids)(start.endsWith(` ${words[0]}`) ? words.slice(1) : words, context),
}));
