// Which of a project's files make the program that Run starts.

import { filesFrom, workspace } from "./workspace.js";

/** @typedef {import("./workspace.js").SourceFile} SourceFile */

/** How a source starts a program. Where all sources are linked together, only one may. */
const MAINS = [
  { name: /\.(c|cpp|cc|cxx|c\+\+|cu)$/, main: /^(?:\w+\s+)?main\s*\([^;{]*\{/m, isExclusive: true },
  { name: /\.d$/, main: /^(?:int|void)\s+main\s*\(/m, isExclusive: true },
  { name: /\.go$/, main: /^func\s+main\s*\(/m, isExclusive: true },
  { name: /\.cs$/, main: /\bstatic\s+(?:async\s+)?[\w<>]+\s+Main\s*\(/, isExclusive: true },
  { name: /\.f(90|95|03|08)$/i, main: /^\s*program\s+\w/im, isExclusive: true },
  { name: /\.java$/, main: /\bvoid\s+main\s*\(/, isExclusive: false },
  { name: /\.kt$/, main: /^fun\s+main\s*\(/m, isExclusive: false },
  { name: /\.rs$/, main: /^(?:pub\s+)?fn\s+main\s*\(/m, isExclusive: false },
];

/** Comments, strings, and what the preprocessor may leave out. */
const NOT_CODE = /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|^[ \t]*#[ \t]*if[^]*?^[ \t]*#[ \t]*endif/gm;

/** @param {SourceFile} file */
const ruleOf = (file) => MAINS.find(({ name }) => name.test(file.name));

/**
 * @param {SourceFile} file
 * @param {ReturnType<typeof ruleOf>} rule
 */
const hasMain = (file, rule) => ruleOf(file) === rule && Boolean(rule?.main.test(file.content.replace(NOT_CODE, " ")));

/**
 * @param {SourceFile} entry
 * @returns {{files: SourceFile[], leftOut: string[]}} The first file is the one that starts.
 */
export function programFrom(entry) {
  const [files, rule] = [filesFrom(entry), ruleOf(entry)];
  const mayClash = files.length > 1 && rule?.isExclusive && hasMain(entry, rule);
  const rivals = mayClash ? files.slice(1).filter((file) => hasMain(file, rule)) : [];
  return { files: files.filter((file) => !rivals.includes(file)), leftOut: rivals.map(({ name }) => name) };
}

/** The open file starts the program if it has a main of its own, and otherwise the entry file does. */
export function chosenProgram() {
  const { openFile, project: { files: [entry] } } = workspace;
  return programFrom(openFile !== entry && hasMain(openFile, ruleOf(entry)) ? openFile : entry);
}
