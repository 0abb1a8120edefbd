// What the page knows of each language beyond the API's list: a title, a first program, and which files are its.

/**
 * @typedef {object} Starter
 * @property {string} title
 * @property {string} file
 * @property {string} source
 * @property {string[]} [extensions] Others than that of `file`.
 * @property {string} [session] Its name in Piston's API, where sessions are, if its id is none or another's there.
 */

const PYTHON = `print("What is your name?")
name = input()
print(f"Hello, {name}!")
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
const STARTERS = {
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
  c: {
    title: "C",
    file: "main.c",
    source: `#include <stdio.h>

int main(void)
{
    char name[64] = "";
    puts("What is your name?");
    if (scanf("%63[^\\n]", name) == 1)
        printf("Hello, %s!\\n", name);
}
`,
  },
  cpp: {
    title: "C++",
    file: "main.cpp",
    extensions: [".cc", ".cxx", ".c++"],
    source: `#include <iostream>
#include <string>

int main()
{
    std::string name;
    std::cout << "What is your name?\\n";
    std::getline(std::cin, name);
    std::cout << "Hello, " << name << "!\\n";
}
`,
  },
  nodejs: { title: "Node.js", file: "main.js", extensions: [".mjs", ".cjs"], session: "node-js", source: NODE },
  tsx: {
    title: "TypeScript (Node.js)",
    file: "main.ts",
    extensions: [".mts", ".cts"],
    session: "node-ts",
    source: NODE.replace("(line)", "(line: Buffer)"),
  },
  typescript: {
    title: "TypeScript (Deno)",
    file: "main.ts",
    extensions: [".mts"],
    session: "deno",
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
    source: 'import pandas\n\nprint(pandas.Series([1, 2, 3, 4]).describe())\n',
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
