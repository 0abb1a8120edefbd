// What the page knows of each language beyond the API's list: a title, a first program, and which files are its.

/**
 * @typedef {object} Starter
 * @property {string} title
 * @property {string} file
 * @property {string} source
 * @property {string[]} [extensions] Others than that of `file`.
 */

const PYTHON = `print("What is your name?")
name = input()
print(f"Hello, {name}!")
`;

const C = `#include <stdio.h>

int main(void)
{
    char name[64] = "";
    puts("What is your name?");
    if (scanf("%63[^\\n]", name) == 1)
        printf("Hello, %s!\\n", name);
}
`;

const CPP = `#include <iostream>
#include <string>

int main()
{
    std::string name;
    std::cout << "What is your name?\\n";
    std::getline(std::cin, name);
    std::cout << "Hello, " << name << "!\\n";
}
`;

const NASM_HEAD = `section .data
text: db "Hello, world!", 10
size equ $ - text

section .text
global _start
_start:
`;

const NODE = `console.log("What is your name?");
process.stdin.once("data", (line) => {
    console.log(\`Hello, \${String(line).trim()}!\`);
    process.stdin.destroy();
});
`;

/**
 * By language id. Of those that share an extension, the first is the usual one.
 * @type {Record<string, Starter>}
 */
export const STARTERS = {
  python3: { title: "Python", file: "main.py", source: PYTHON },
  bash: {
    title: "Bash",
    file: "main.sh",
    extensions: [".bash"],
    source: `echo "What is your name?"
read -r name
echo "Hello, $name!"
`,
  },
  c: { title: "C", file: "main.c", source: C },
  cpp: { title: "C++", file: "main.cpp", extensions: [".cc", ".cxx", ".c++"], source: CPP },
  nodejs: { title: "Node.js", file: "main.js", extensions: [".mjs", ".cjs"], source: NODE },
  tsx: {
    title: "TypeScript (Node.js)",
    file: "main.ts",
    extensions: [".mts", ".cts"],
    source: NODE.replace("(line)", "(line: Buffer)"),
  },
  typescript: {
    title: "TypeScript (Deno)",
    file: "main.ts",
    extensions: [".mts"],
    source: `console.log("What is your name?");
for await (const bytes of Deno.stdin.readable) {
    const name: string = new TextDecoder().decode(bytes).trim();
    console.log(\`Hello, \${name}!\`);
    break;
}
`,
  },
  java: {
    title: "Java",
    file: "Main.java",
    source: `import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        System.out.println("What is your name?");
        String name = new Scanner(System.in).nextLine();
        System.out.println("Hello, " + name + "!");
    }
}
`,
  },
  kotlin: {
    title: "Kotlin",
    file: "Main.kt",
    source: `fun main() {
    println("What is your name?")
    println("Hello, \${readln()}!")
}
`,
  },
  scala: {
    title: "Scala",
    file: "Main.scala",
    source: `object Main {
    def main(args: Array[String]): Unit = {
        println("What is your name?")
        println(s"Hello, \${scala.io.StdIn.readLine()}!")
    }
}
`,
  },
  go: {
    title: "Go",
    file: "main.go",
    source: `package main

import "fmt"

func main() {
\tvar name string
\tfmt.Println("What is your name?")
\tfmt.Scanln(&name)
\tfmt.Printf("Hello, %s!\\n", name)
}
`,
  },
  rust: {
    title: "Rust",
    file: "main.rs",
    source: `fn main() {
    let mut name = String::new();
    println!("What is your name?");
    std::io::stdin().read_line(&mut name).unwrap();
    println!("Hello, {}!", name.trim());
}
`,
  },
  csharp: {
    title: "C#",
    file: "Program.cs",
    source: `using System;

Console.WriteLine("What is your name?");
Console.WriteLine($"Hello, {Console.ReadLine()}!");
`,
  },
  d: {
    title: "D",
    file: "main.d",
    source: `import std.stdio, std.string;

void main()
{
    writeln("What is your name?");
    writefln("Hello, %s!", readln().strip);
}
`,
  },
  swift: {
    title: "Swift",
    file: "main.swift",
    source: 'print("What is your name?")\nprint("Hello, \\(readLine() ?? "")!")\n',
  },
  ruby: { title: "Ruby", file: "main.rb", source: 'puts "What is your name?"\nputs "Hello, #{$stdin.gets.chomp}!"\n' },
  php: {
    title: "PHP",
    file: "main.php",
    source: '<?php\necho "What is your name?\\n";\n$name = trim(fgets(STDIN));\necho "Hello, $name!\\n";\n',
  },
  perl: {
    title: "Perl",
    file: "main.pl",
    source: 'use v5.36;\n\nsay "What is your name?";\nchomp(my $name = <STDIN>);\nsay "Hello, $name!";\n',
  },
  lua: {
    title: "Lua",
    file: "main.lua",
    source: 'print("What is your name?")\nprint("Hello, " .. io.read() .. "!")\n',
  },
  r: {
    title: "R",
    file: "main.R",
    source: `cat("What is your name?\\n")
input <- file("stdin")
cat(sprintf("Hello, %s!\\n", readLines(input, n = 1, warn = FALSE)))
close(input)
`,
  },
  julia: {
    title: "Julia",
    file: "main.jl",
    source: 'println("What is your name?")\nprintln("Hello, $(readline())!")\n',
  },
  racket: {
    title: "Racket",
    file: "main.rkt",
    source: '#lang racket/base\n\n(displayln "What is your name?")\n(printf "Hello, ~a!\\n" (read-line))\n',
  },
  verilog: {
    title: "Verilog",
    file: "main.v",
    extensions: [".sv"],
    source: 'module main;\n    initial $display("Hello, world!");\nendmodule\n',
  },
  haskell: {
    title: "Haskell",
    file: "main.hs",
    source: `main :: IO ()
main = do
  putStrLn "What is your name?"
  name <- getLine
  putStrLn ("Hello, " ++ name ++ "!")
`,
  },
  ocaml: {
    title: "OCaml",
    file: "main.ml",
    source: 'let () =\n  print_endline "What is your name?";\n  Printf.printf "Hello, %s!\\n" (read_line ())\n',
  },
  pascal: {
    title: "Pascal",
    file: "main.pas",
    extensions: [".pp", ".dpr", ".lpr"],
    source: `program Main;
var
  Name: String;
begin
  WriteLn('What is your name?');
  ReadLn(Name);
  WriteLn('Hello, ', Name, '!');
end.
`,
  },
  fortran: {
    title: "Fortran",
    file: "main.f90",
    extensions: [".f95", ".f03", ".f08", ".f", ".for"],
    source: `program main
    character(64) :: name
    print '(a)', 'What is your name?'
    read '(a)', name
    print '(a)', 'Hello, ' // trim(name) // '!'
end program
`,
  },
  elixir: {
    title: "Elixir",
    file: "main.exs",
    extensions: [".ex"],
    source: 'name = IO.gets("What is your name?\\n")\nIO.puts("Hello, #{String.trim(name)}!")\n',
  },
  erlang: {
    title: "Erlang",
    file: "main.erl",
    extensions: [".escript"],
    source: `main(_) ->
    Name = io:get_line("What is your name?\\n"),
    io:format("Hello, ~ts!~n", [string:trim(Name)]).
`,
  },
  lisp: {
    title: "Common Lisp",
    file: "main.lisp",
    extensions: [".lsp", ".cl"],
    source: '(write-line "What is your name?")\n(format t "Hello, ~a!~%" (read-line))\n',
  },
  clojure: {
    title: "Clojure",
    file: "main.clj",
    extensions: [".cljc"],
    source: '(println "What is your name?")\n(println (str "Hello, " (read-line) "!"))\n',
  },
  groovy: {
    title: "Groovy",
    file: "script.groovy",
    extensions: [".gvy"],
    source: 'println "What is your name?"\nprintln "Hello, ${System.in.newReader().readLine()}!"\n',
  },
  prolog: {
    title: "Prolog (SWI)",
    file: "main.pro",
    extensions: [".prolog", ".plg"],
    source: `main :-
    writeln("What is your name?"),
    read_line_to_string(user_input, Name),
    format("Hello, ~s!~n", [Name]).

:- initialization(main).
`,
  },
  gprolog: {
    title: "Prolog (GNU)",
    file: "main.pro",
    extensions: [".prolog"],
    source: `main :-
    write('What is your name?'), nl,
    read_token(Name),
    format("Hello, ~w!~n", [Name]).

:- initialization(main).
`,
  },
  cobol: {
    title: "COBOL",
    file: "main.cob",
    extensions: [".cbl"],
    source: `IDENTIFICATION DIVISION.
PROGRAM-ID. GREET.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 YOUR-NAME PIC X(64).
PROCEDURE DIVISION.
    DISPLAY "What is your name?"
    ACCEPT YOUR-NAME
    DISPLAY "Hello, " FUNCTION TRIM(YOUR-NAME) "!"
    STOP RUN.
`,
  },
  "objective-c": {
    title: "Objective-C",
    file: "main.m",
    source: `#import <Foundation/Foundation.h>

int main(void)
{
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    char name[64] = "";
    puts("What is your name?");
    if (scanf("%63[^\\n]", name) == 1)
        puts([[NSString stringWithFormat:@"Hello, %s!", name] UTF8String]);
    [pool drain];
}
`,
  },
  octave: {
    title: "Octave",
    file: "main.m",
    source: 'name = input("What is your name?\\n", "s");\nprintf("Hello, %s!\\n", name);\n',
  },
  sqlite3: {
    title: "SQL (SQLite)",
    file: "main.sql",
    source: `CREATE TABLE guests (name TEXT);
INSERT INTO guests VALUES ('world');
SELECT 'Hello, ' || name || '!' FROM guests;
`,
  },
  nasm: {
    title: "Assembly (x86-64)",
    file: "main.asm",
    extensions: [".nasm"],
    source: `${NASM_HEAD}    mov eax, 1 ; write
    mov edi, 1
    mov esi, text
    mov edx, size
    syscall
    mov eax, 60 ; exit
    xor edi, edi
    syscall
`,
  },
  nasm32: {
    title: "Assembly (x86)",
    file: "main.asm",
    extensions: [".nasm"],
    source: `${NASM_HEAD}    mov eax, 4 ; write
    mov ebx, 1
    mov ecx, text
    mov edx, size
    int 0x80
    mov eax, 1 ; exit
    xor ebx, ebx
    int 0x80
`,
  },
  pypy: { title: "Python (PyPy)", file: "main.py", source: PYTHON },
  "clang-c": { title: "C (Clang)", file: "main.c", source: C },
  "clang-cpp": { title: "C++ (Clang)", file: "main.cpp", extensions: [".cc", ".cxx", ".c++"], source: CPP },
  cuda: {
    title: "CUDA",
    file: "main.cu",
    source: `#include <cstdio>

__global__ void greet() { printf("Hello from thread %d!\\n", threadIdx.x); }

int main()
{
    greet<<<1, 4>>>();
    return cudaDeviceSynchronize();
}
`,
  },
  "python-data": {
    title: "Python (data)",
    file: "main.py",
    source: `import matplotlib.pyplot as plt
import pandas

squares = pandas.Series([n * n for n in range(10)])
print(squares.describe())
squares.plot(title="Squares")
plt.show()
`,
  },
  "python-torch": {
    title: "Python (PyTorch)",
    file: "main.py",
    source: "import torch\n\nx = torch.tensor(3.0, requires_grad=True)\n(x * x).backward()\nprint(x.grad)\n",
  },
  "python-gpu": { title: "Python (GPU)", file: "main.py", source: "import cupy\n\nprint(cupy.arange(10).sum())\n" },
  "kotlin-script": {
    title: "Kotlin script",
    file: "script.kts",
    source: 'println("What is your name?")\nprintln("Hello, ${readln()}!")\n',
  },
  pytest: { title: "pytest", file: "test_main.py", source: "def test_product():\n    assert 6 * 7 == 42\n" },
  jest: { title: "Jest", file: "main.test.ts", source: 'test("product", () => {\n    expect(6 * 7).toBe(42);\n});\n' },
  junit: {
    title: "JUnit",
    file: "MainTest.java",
    source: `import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MainTest {
    @Test
    void product() {
        assertEquals(42, 6 * 7);
    }
}
`,
  },
  "go-test": {
    title: "Go tests",
    file: "main_test.go",
    source: `package main

import "testing"

func TestProduct(t *testing.T) {
\tif 6*7 != 42 {
\t\tt.Fail()
\t}
}
`,
  },
  "rust-test": {
    title: "Rust tests",
    file: "main.rs",
    source: "#[test]\nfn product() {\n    assert_eq!(6 * 7, 42);\n}\n",
  },
  "d-unittest": { title: "D unit tests", file: "main.d", source: "unittest\n{\n    assert(6 * 7 == 42);\n}\n" },
};

/**
 * A language that the operator has added starts with an empty file.
 * @param {string} id
 * @returns {Starter}
 */
export const starterOf = (id) => (Object.hasOwn(STARTERS, id) ? STARTERS[id] : { title: id, file: "main", source: "" });

/**
 * The ids of the languages that a file of this name may be in.
 * @param {string} name
 */
export function languagesOfFile(name) {
  return Object.keys(STARTERS).filter((id) => {
    const { file, extensions = [] } = STARTERS[id];
    const endings = [file.slice(file.lastIndexOf(".")), ...extensions];
    return endings.some((ending) => name.toLowerCase().endsWith(ending.toLowerCase()));
  });
}
