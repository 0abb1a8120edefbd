// What to do here in place of a command that a full terminal would have.

import { builds } from "./compilers.js";
import { fileAt, quoted, stemOf } from "./operands.js";
import { workspace } from "./workspace.js";

/** @type {Record<string, string>} By the commands' names. */
const ADVICE = {
  "cd pushd": "Commands always run in the top folder. Name a file in another by its path, such as src/main.c.",
  "nano vi vim nvim emacs code gedit notepad open": "Files are edited in the Playground, where New file adds one.",
  "touch cp": "To add a file, use New file in the Playground.",
  mkdir: "A folder is made with its first file. Use New file in the Playground, with a name such as data/input.txt.",
  "rm rmdir del": "To delete a file, open it in the Playground and use Remove.",
  "mv ren": "To rename a file, open it in the Playground and use Rename.",
  "sudo su apt apt-get brew conda npm npx yarn gem": "Only Python takes packages here: pip install PACKAGE",
  "git curl wget ssh scp ping": "Programs here have no network. Paste what you need into a file in the Playground.",
  "exit quit logout": "Just close the tab when you have finished. Your files stay in the browser.",
  time: "To see a program's time and memory, run it in the Playground.",
  chmod: "Files need no permission to run here. Type: ./FILE",
  "gdb lldb valgrind": "There is no debugger here. To find a memory fault, type: gcc -g -fsanitize=address FILE",
  "cmake mvn gradle ant kotlinc scalac tsc csc mcs nasm cobc ocamlopt erlc iverilog sqlite3 jest":
    "To compile and run a file, type: run FILE",
  "grep wc head tail sort uniq sed awk cut tr diff find seq date bc env uname whoami printf sleep":
    "Bash has it, and gets a copy of your files. Put the whole line in quotes, such as: bash -c 'wc -l *'",
};

/** @param {string} name That of no command. */
export function adviceFor(name) {
  const isProgram = (/** @type {{name: string}} */ file) => stemOf(file.name) === name.replace(/\.exe$/, "");
  const advice = Object.entries(ADVICE).find(([names]) => names.split(" ").includes(name))?.[1];
  const start = `${name} is not a command here.`;
  if (builds().has(name)) return `${start} To run your program, type: ./${quoted(name)}`;
  const file = fileAt(name) ?? workspace.project.files.find(isProgram);
  if (file && !advice) return `${start} To run that file, type: run ${quoted(file.name)}`;
  return `${start} ${advice ?? "Type help to list those that are."}`;
}
