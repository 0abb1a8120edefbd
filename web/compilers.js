// The commands that compile, and those that run what they made. The server keeps no file of ours, so a build is only
// a note of how to compile it. Running it compiles the files as they are then, or takes the server's cached result.

import { fileAt, findFile, findFiles, plainPath, quoted, stemOf, UsageError } from "./operands.js";
import { languageAmong, programOf, run, runProgram, showVersion } from "./interpreters.js";
import { bestOf, languageOfFile, runtimeOf } from "./runtimes.js";
import { languagesOfFile } from "./starters.js";
import { workspace } from "./workspace.js";

/** @typedef {import("./commands.js").Action} Action */
/** @typedef {import("./commands.js").Context} Context */

/**
 * @typedef {object} Build
 * @property {string} language
 * @property {string[]} sources
 * @property {string[]} options
 * @property {boolean} [isExact] Whether the sources that it does not name are left out.
 * @property {string} [messages] The compiler's.
 */

/** @type {Record<string, string[]>} These take GCC's options, and make a.out. */
const LIKE_GCC = {
  gcc: ["c", "cpp"], cc: ["c", "clang-c"], "g++": ["cpp", "c"], "c++": ["cpp", "clang-cpp"],
  clang: ["clang-c", "clang-cpp", "objective-c"], "clang++": ["clang-cpp"], gfortran: ["fortran"], nvcc: ["cuda"],
};
/** @type {Record<string, string[]>} These name the program after its source. */
const LIKE_RUSTC = { rustc: ["rust"], ghc: ["haskell"], swiftc: ["swift"], fpc: ["pascal"], ldc2: ["d"] };
const OPTIONS_WITH_VALUE = ["-D", "-U", "-I", "-L", "-l", "-C", "-include", "-isystem", "--edition", "--release"];
/** Java's classes are always found, so these and their values are dropped. */
const JAVA_PATH_OPTIONS = ["-d", "-cp", "-classpath", "--class-path", "-sourcepath"];

/** @type {Map<string, Map<string, Build>>} By the chosen language, as the files are, and then by name. */
const allBuilds = new Map();
/** @type {Map<string, Build>} By source. They are not run by ./NAME. */
const javaBuilds = new Map();

export function builds() {
  const own = allBuilds.get(workspace.language) ?? new Map();
  allBuilds.set(workspace.language, own);
  return /** @type {Map<string, Build>} */ (own);
}

/** @param {string[]} words */
function parseCompile(words) {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const [paths, options] = /** @type {string[][]} */ ([[], []]);
  let output = "";
  for (const rest = words.slice(0, end); rest.length; ) {
    const word = rest.shift() ?? "";
    if (["-c", "-S", "-E"].includes(word))
      throw new Error(`Nothing but a whole program is kept here, so leave out ${word} and name all of its files.`);
    if (!rest.length && ["-o", ...OPTIONS_WITH_VALUE].includes(word)) throw new UsageError();
    if (word.startsWith("-o")) output = plainPath(word.slice(2) || rest.splice(0, 1)[0]);
    else if (OPTIONS_WITH_VALUE.includes(word)) options.push(word, ...rest.splice(0, 1));
    else (word.startsWith("-") ? options : paths).push(word);
  }
  const sources = findFiles(paths).filter(({ name }) => !/\.h(h|pp)?$/.test(name));
  if (!sources.length) throw new UsageError();
  if (fileAt(output)) throw new Error(`-o names the program to make, and ${output} is one of your files.`);
  return { sources, options, output, args: words.slice(end) };
}

/**
 * @param {string[]} ids
 * @param {import("./workspace.js").SourceFile[]} sources
 */
function languageOfAll(ids, sources) {
  const language = languageAmong(ids, sources[0]);
  const other = sources.slice(1).find(({ name }) => !languagesOfFile(name).includes(language));
  if (other) throw new Error(`${other.name} is in another language than ${sources[0].name}, so leave it out.`);
  return language;
}

/** @param {Build} build */
function programOfBuild({ language, sources, options, isExact }) {
  const named = [...new Set(sources)].map((name) => findFile(`./${name}`));
  if (!isExact) return { ...programOf(language, named[0]), compile_args: options };
  const others = workspace.project.files.filter((file) => !named.includes(file));
  const data = others.filter(({ name }) => !languagesOfFile(name).includes(language));
  return { language, files: [...named, ...data], compile_args: options };
}

/**
 * @param {Build} build
 * @param {string} command That runs the result.
 * @param {Context} context
 */
async function compile(build, command, { terminal, isLast }) {
  const execution = { ...programOfBuild(build), ...runtimeOf(build.language) };
  const { isOk, messages } = await terminal.attend({ mode: "compile", execution });
  build.messages = isOk ? messages : "";
  if (isOk && isLast) terminal.transcript.say("system", `Compiled. To run it, type: ${command}`);
  return isOk;
}

/**
 * @param {string} name
 * @param {Build} build
 * @param {Context} context
 */
async function compileAs(name, build, context) {
  const own = builds();
  own.delete(name);
  const isOk = await compile(build, `./${quoted(name)}`, context);
  if (isOk) own.set(name, build);
  return isOk;
}

/**
 * @param {string[]} ids
 * @param {boolean} isLikeGcc
 * @returns {Action}
 */
function compiler(ids, isLikeGcc) {
  return (words, context) => {
    if (["--version", "-v", "-V"].includes(words.join(" "))) return showVersion(bestOf(ids), context);
    const { sources, options, output, args } = parseCompile(words);
    const isExact = isLikeGcc && (Boolean(output) || sources.length > 1);
    const build = { language: languageOfAll(ids, sources), sources: sources.map(({ name }) => name), options, isExact };
    const name = output || (isLikeGcc ? "a.out" : stemOf(sources[0].name));
    const runsNow = args.length || context.input !== undefined || (isLikeGcc && !output && context.isLast);
    if (!runsNow) return compileAs(name, build, context);
    // This throws if the language is not installed, and nothing should be noted then.
    runtimeOf(build.language);
    builds().set(name, build);
    context.terminal.transcript.say("system", `Compiling, and then running ./${name}`);
    return runProgram(programOfBuild(build), args, context);
  };
}

/** @param {string} name */
function sourceNamed(name) {
  const sources = workspace.project.files.filter((file) => stemOf(file.name) === name);
  return sources.find((file) => languagesOfFile(file.name).length);
}

/**
 * Runs ./NAME, which is a build, a script, or what a source of that name would make.
 * @type {(path: string, words: string[], context: Context) => ReturnType<Action>}
 */
export function runPath(path, words, context) {
  const names = [plainPath(path), plainPath(path).replace(/\.exe$/, "")];
  if (!names[0]) throw new UsageError();
  const build = names.map((name) => builds().get(name)).find(Boolean);
  if (build) return runProgram(programOfBuild(build), words, context, build.messages);
  const source = fileAt(path) ?? sourceNamed(names[1]);
  if (source) return run([`./${source.name}`, ...words], context);
  const made = [...builds().keys()].at(-1);
  const advice = made ? `Did you mean ./${quoted(made)}?` : "To compile and run a file, type: run FILE";
  throw new Error(`No program named ${names[0]} has been compiled. ${advice}`);
}

/** @type {Action} */
export function make(words, context) {
  const entry = workspace.project.files[0];
  if (words.length > 1 || words[0]?.startsWith("-")) throw new UsageError();
  if (words[0] === "clean") return builds().clear();
  if (workspace.project.files.some(({ name }) => /^(GNU)?makefile$/i.test(name)))
    throw new Error(`A Makefile is not read here. Type the commands that it has, or: run ${quoted(entry.name)}`);
  if (words[0] === "run") return run([], context);
  const source = !words.length || words[0] === "all" ? entry : (sourceNamed(words[0]) ?? findFile(words[0]));
  const language = languageOfFile(source.name);
  if (!Object.values({ ...LIKE_GCC, ...LIKE_RUSTC }).flat().includes(language))
    throw new Error(`There is nothing to make. To run ${source.name}, type: run ${quoted(source.name)}`);
  return compileAs(stemOf(source.name), { language, sources: [source.name], options: [] }, context);
}

/** @type {Action} */
export function javac(words, context) {
  if (/^--?version$/.test(words.join(" "))) return showVersion("java", context);
  const isPath = (/** @type {number} */ index) => JAVA_PATH_OPTIONS.includes(words[index]);
  const { sources, options } = parseCompile(words.filter((_, index) => !isPath(index) && !isPath(index - 1)));
  const entry = sources.find(({ content }) => /\bvoid\s+main\s*\(/.test(content)) ?? sources[0];
  const build = { language: languageOfAll(["java"], sources), sources: [entry.name], options };
  javaBuilds.set(entry.name, build);
  return compile(build, `java ${quoted(stemOf(entry.name).replace(/.*\//, ""))}`, context);
}

/** @type {Action} */
export function java(all, context) {
  if (/^--?version$/.test(all.join(" "))) return showVersion("java", context);
  const [name, ...args] = JAVA_PATH_OPTIONS.includes(all[0]) ? all.slice(2) : all;
  if (!name || name.startsWith("-")) throw new UsageError();
  const path = `${name.replace(/\.class$/, "").replaceAll(".", "/")}.java`;
  const isNamed = (/** @type {{name: string}} */ file) => `/${file.name}`.endsWith(`/${path}`);
  const entry = fileAt(name) ?? workspace.project.files.find(isNamed) ?? findFile(name.endsWith(".java") ? name : path);
  const language = languageAmong(["java"], entry);
  const build = javaBuilds.get(entry.name) ?? { language, sources: [entry.name], options: [], messages: "" };
  return runProgram(programOfBuild(build), args, context, build.messages);
}

/**
 * For `go run`, `cargo build` and the like.
 * @param {string} language
 * @returns {Action}
 */
function buildTool(language) {
  return ([verb, ...words], context) => {
    if (verb === "version" || verb === "--version") return showVersion(language, context);
    const fits = (/** @type {string} */ name) => languagesOfFile(name).includes(language);
    const namesFile = words.length > 0 && fits(words[0]);
    const entry = namesFile ? findFiles([words[0]])[0] : workspace.project.files.find(({ name }) => fits(name));
    const args = namesFile || words[0] === "." ? words.slice(1) : words;
    if (!entry) throw new Error("None of these files is in that language. Choose it in the list of languages.");
    const hasOption = args[0]?.startsWith("-") && args[0] !== "--" && !namesFile;
    if (verb === "run" && !hasOption) return runProgram(programOf(language, entry), args, context);
    if (verb !== "build" || args.length) throw new UsageError();
    return compileAs(stemOf(entry.name), { language, sources: [entry.name], options: [] }, context);
  };
}

/** @type {import("./commands.js").Command[]} */
export const COMPILERS = [
  ...Object.entries({ ...LIKE_GCC, ...LIKE_RUSTC }).map(([name, ids]) => ({
    usage: `${name} FILE... [-o NAME] [OPTIONS] [-- ARGS]`,
    takesInput: true,
    action: compiler(ids, name in LIKE_GCC),
  })),
  ...Object.entries({ go: "go", cargo: "rust", dotnet: "csharp" }).map(([name, language]) => ({
    usage: `${name} run [FILE] [ARGS], or ${name} build [FILE]`,
    takesInput: true,
    action: buildTool(language),
  })),
];
