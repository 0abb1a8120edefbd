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

/**
 * The open file starts the program if it has a main of its own, and otherwise the entry file does.
 * @returns {{files: SourceFile[], leftOut: string[]}} The first file is the one that starts.
 */
export function chosenProgram() {
  const { openFile, project } = workspace;
  const rule = project.files.length > 1 && MAINS.find(({ name }) => name.test(project.files[0].name));
  if (!rule) return { files: project.files, leftOut: [] };
  const hasMain = (/** @type {SourceFile} */ { name, content }) =>
    rule.name.test(name) && rule.main.test(content.replace(NOT_CODE, " "));
  const [entry, ...others] = hasMain(openFile) ? filesFrom(openFile) : project.files;
  const rivals = rule.isExclusive && hasMain(entry) ? others.filter(hasMain) : [];
  const files = [entry, ...others.filter((file) => !rivals.includes(file))];
  return { files, leftOut: rivals.map(({ name }) => name) };
}
