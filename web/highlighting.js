// Which grammar a file is read with, for its colours and its indentation.

import * as cm from "./codemirror.js";

const { tags, StreamLanguage } = cm;

/**
 * For a language of which CodeMirror has no grammar: its comments, strings and numbers.
 * @param {RegExp} comment
 */
const sketch = (comment) => cm.simpleMode({
  start: [
    { regex: comment, token: "comment" },
    { regex: /"(?:[^\\"]|\\.)*"?|'(?:[^\\']|\\.)*'/, token: "string" },
    { regex: /\d\w*(?:\.\d+)?/, token: "number" },
    { regex: /\w+/, token: null },
  ],
});

const PARSED = {
  "c h cpp cc cxx c++ hpp hh cu": cm.cppLanguage,
  java: cm.javaLanguage,
  "js mjs cjs": cm.javascriptLanguage,
  "ts mts": cm.typescriptLanguage,
  py: cm.pythonLanguage,
};

const STREAMED = {
  cs: cm.csharp, "kt kts": cm.kotlin, scala: cm.scala, clj: cm.clojure, "cob cbl": cm.cobol, "lisp lsp": cm.commonLisp,
  d: cm.d, "erl escript": cm.erlang, "f90 f95 f03 f08 f for": cm.fortran, go: cm.go, "groovy gvy": cm.groovy,
  hs: cm.haskell, json: cm.json, jl: cm.julia, lua: cm.lua, "ml mli": cm.oCaml, m: cm.objectiveC, "pas pp": cm.pascal,
  "pl pm": cm.perl, r: cm.r, rb: cm.ruby, rs: cm.rust, "rkt scm": cm.scheme, "sh bash": cm.shell, sql: cm.sqlite,
  swift: cm.swift, "v sv": cm.verilog, "asm nasm": sketch(/;.*/), "ex exs": sketch(/#.*/), php: sketch(/(?:#|\/\/).*/),
  octave: cm.octave, "prolog pro": sketch(/%.*/),
};

/** @type {Record<string, string>} Languages that share an extension with another, and the grammar of theirs. */
const SHARED = { "octave.m": "octave", "prolog.pl": "prolog", "gprolog.pl": "prolog" };

const GRAMMARS = [
  ...Object.entries(PARSED),
  ...Object.entries(STREAMED).map(([names, mode]) => /** @type {const} */ ([names, StreamLanguage.define(mode)])),
];

/**
 * @param {string} name A file's.
 * @param {string} language The project's.
 * @returns {import("./codemirror.js").Extension}
 */
export function grammarOf(name, language) {
  const extension = /\.([^./]+)$/.exec(name.toLowerCase())?.[1] ?? "";
  const wanted = SHARED[`${language}.${extension}`] ?? extension;
  return GRAMMARS.find(([names]) => names.split(" ").includes(wanted))?.[1] ?? [];
}

export const colours = cm.syntaxHighlighting(cm.HighlightStyle.define([
  { tag: [tags.keyword, tags.processingInstruction, tags.meta], class: "code-keyword" },
  { tag: [tags.string, tags.character, tags.regexp], class: "code-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], class: "code-constant" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.standard(tags.variableName),
    tags.function(tags.definition(tags.variableName))], class: "code-function" },
  { tag: [tags.typeName, tags.className, tags.namespace], class: "code-type" },
  { tag: tags.comment, class: "code-comment" },
]));
