// What the page uses of CodeMirror. The build bundles it as codemirror.js, beside the page's own files.

export { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
export {
  bracketMatching, HighlightStyle, indentOnInput, indentUnit, StreamLanguage, syntaxHighlighting,
} from "@codemirror/language";
export { lintGutter, setDiagnostics } from "@codemirror/lint";
export { searchKeymap } from "@codemirror/search";
export { Annotation, Compartment, EditorState } from "@codemirror/state";
export {
  EditorView, highlightActiveLine, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers,
} from "@codemirror/view";
export { tags } from "@lezer/highlight";

export { cppLanguage } from "@codemirror/lang-cpp";
export { javaLanguage } from "@codemirror/lang-java";
export { javascriptLanguage, typescriptLanguage } from "@codemirror/lang-javascript";
export { pythonLanguage } from "@codemirror/lang-python";
export { csharp, kotlin, objectiveC, scala } from "@codemirror/legacy-modes/mode/clike";
export { clojure } from "@codemirror/legacy-modes/mode/clojure";
export { cobol } from "@codemirror/legacy-modes/mode/cobol";
export { commonLisp } from "@codemirror/legacy-modes/mode/commonlisp";
export { d } from "@codemirror/legacy-modes/mode/d";
export { erlang } from "@codemirror/legacy-modes/mode/erlang";
export { fortran } from "@codemirror/legacy-modes/mode/fortran";
export { go } from "@codemirror/legacy-modes/mode/go";
export { groovy } from "@codemirror/legacy-modes/mode/groovy";
export { haskell } from "@codemirror/legacy-modes/mode/haskell";
export { json } from "@codemirror/legacy-modes/mode/javascript";
export { julia } from "@codemirror/legacy-modes/mode/julia";
export { lua } from "@codemirror/legacy-modes/mode/lua";
export { oCaml } from "@codemirror/legacy-modes/mode/mllike";
export { octave } from "@codemirror/legacy-modes/mode/octave";
export { pascal } from "@codemirror/legacy-modes/mode/pascal";
export { perl } from "@codemirror/legacy-modes/mode/perl";
export { r } from "@codemirror/legacy-modes/mode/r";
export { ruby } from "@codemirror/legacy-modes/mode/ruby";
export { rust } from "@codemirror/legacy-modes/mode/rust";
export { scheme } from "@codemirror/legacy-modes/mode/scheme";
export { shell } from "@codemirror/legacy-modes/mode/shell";
export { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
export { sqlite } from "@codemirror/legacy-modes/mode/sql";
export { swift } from "@codemirror/legacy-modes/mode/swift";
export { verilog } from "@codemirror/legacy-modes/mode/verilog";

/** @typedef {import("@codemirror/state").Extension} Extension */
