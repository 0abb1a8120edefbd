// Failures whose own message would leave a beginner none the wiser.

import { connection } from "./connection.js";
import { ask } from "./dialog.js";
import { starterOf } from "./starters.js";
import { workspace } from "./workspace.js";

/** @typedef {{text: string, action?: {label: string, act: () => void}}} Advice */

const DATA_LANGUAGE = "python-data";
const MISSING_MODULE = /^ModuleNotFoundError: No module named '(\w+)'/m;
const DATA_MODULES = ["matplotlib", "pandas", "seaborn", "scipy", "sympy", "sklearn", "PIL", "networkx"];

const PUZZLES = [
  {
    sign: /^EOFError: EOF when reading|NoSuchElementException.*\n\s+at java\.base\/java\.util\.Scanner/m,
    text: "The program asked for more input than it was given. Add lines under Input, or type them in the Terminal.",
  },
  {
    sign: /^ValueError: .*(?:int\(\)|float).*: 'world'$|java\.util\.InputMismatchException/m,
    text: "The program wanted a number, but got other text. It reads what is written under Input, below the editor.",
  },
  {
    sign: /No module named '(?:_?tkinter|pygame)'/,
    text: "A program cannot open a window here. To draw, save a picture to a file, and it will be shown.",
  },
  {
    sign: /undefined reference to [`']/,
    text: "The program uses a function that none of your files defines. Check its spelling, and that there is a main.",
  },
  {
    sign: /multiple definition of [`']|redeclared in this block|duplicate class: /,
    text: "Something is defined twice. All of your files are compiled together, so look in the others too.",
  },
];

/** @param {import("./connection.js").Language} language */
function offerCopy(language) {
  const { files, open, stdin, args } = workspace.project;
  const act = () => {
    workspace.update({ files, open, stdin, args }, language.language);
    workspace.choose(language);
  };
  const question = `Replace your files and input in ${starterOf(language.language).title} with these?`;
  ask({ question, verb: "Replace", act });
}

/**
 * @param {string} module
 * @returns {Advice}
 */
function adviceOnModule(module) {
  const { title } = starterOf(DATA_LANGUAGE);
  if (!DATA_MODULES.includes(module))
    return { text: `This Python has no ${module}, and no file of yours is named so.` };
  const data = connection.languages?.find(({ language }) => language === DATA_LANGUAGE);
  const text = `This Python has no ${module}, but ${title} has.`;
  if (!data) return { text: `${text} Ask whoever runs this server to install it.` };
  return { text, action: { label: `Move to ${title}`, act: () => offerCopy(data) } };
}

/**
 * @param {string} errors What a program or a compiler wrote as it failed.
 * @returns {Advice | null}
 */
export function adviceOn(errors) {
  const module = MISSING_MODULE.exec(errors)?.[1];
  return PUZZLES.find(({ sign }) => sign.test(errors)) ?? (module ? adviceOnModule(module) : null);
}
