"""For each of Judge0's language ids, a program in the manner of its users, and a faulty one."""

from dataclasses import dataclass


@dataclass
class Programs:
    """`source` reads 21, and prints twice that and its first argument. `options` are usual ones, if it is compiled."""

    bundle: str
    ids: list[int]
    source: str
    faulty: str
    options: str | None = None
    extra_ids: tuple[int, ...] = ()


C = r"""#include <stdio.h>
int main(int argc, char **argv) {
    int n;
    scanf("%d", &n);
    printf("%d %s\n", 2 * n, argv[1]);
    return 0;
}"""

CPP = """#include <bits/stdc++.h>
using namespace std;
int main(int argc, char **argv) {
    long long n;
    cin >> n;
    cout << 2 * n << ' ' << argv[1] << endl;
}"""

OBJECTIVE_C = """#import <Foundation/Foundation.h>
int main(int argc, char **argv) {
    @autoreleasepool {
        int n;
        scanf("%d", &n);
        puts([NSString stringWithFormat:@"%d %s", 2 * n, argv[1]].UTF8String);
    }
    return 0;
}"""

ASSEMBLY = """section .bss
line resb 64
section .text
global _start
_start:
    xor eax, eax
    xor edi, edi
    mov esi, line
    mov edx, 2
    syscall
    and word [line], 0x0f0f
    shl word [line], 1
    or dword [line], ' ' << 16 | '00'
    mov rsi, [rsp + 16]
    mov edi, line + 3
copy:
    lodsb
    stosb
    test al, al
    jnz copy
    lea edx, [rdi - 1]
    sub edx, line
    mov eax, 1
    mov edi, 1
    mov esi, line
    syscall
    mov eax, 60
    xor edi, edi
    syscall
"""

CSHARP = """using System;
using System.Linq;
public class Solution {
    public static void Main(string[] args) {
        string line = Console.ReadLine();
        Console.WriteLine($"{2 * line.Split().Select(int.Parse).Sum()} {args[0]}");
    }
}"""

COBOL = """IDENTIFICATION DIVISION.
PROGRAM-ID. MAIN.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 N PIC 99.
01 WORD PIC X(10).
PROCEDURE DIVISION.
ACCEPT N.
ACCEPT WORD FROM ARGUMENT-VALUE.
MULTIPLY 2 BY N.
DISPLAY N " " WORD.
STOP RUN.
"""

D = """import std.conv, std.stdio, std.string;
void main(string[] args) {
    writeln(2 * readln.strip.to!int, " ", args[1]);
}"""

ERLANG = """main([Word]) ->
    {ok, [N]} = io:fread("", "~d"),
    io:fwrite("~b ~s~n", [2 * N, Word]).
"""

FORTRAN = """program main
    character(10) :: word
    read *, n
    call get_command_argument(1, word)
    print '(I0, 1X, A)', 2 * n, trim(word)
end
"""

GO = """package main

import (
	"fmt"
	"os"
)

func main() {
	var n int
	fmt.Scan(&n)
	fmt.Println(2*n, os.Args[1])
}"""

HASKELL = """import System.Environment
main = do
  n <- readLn
  [word] <- getArgs
  putStrLn (show (2 * n :: Int) ++ " " ++ word)
"""

JAVA = """import java.util.*;
public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.println(2 * in.nextInt() + " " + args[0]);
    }
}"""

JAVASCRIPT = """const n = parseInt(require("fs").readFileSync("/dev/stdin", "utf8"));
console.log(2 * n, process.argv[2]);"""

TYPESCRIPT = """declare var require: any, process: any;
const n: number = parseInt(require("fs").readFileSync(0, "utf8"));
console.log(2 * n, process.argv[2]);"""

KOTLIN = """fun main(args: Array<String>) {
    val n = readLine()!!.trim().toInt()
    println("${2 * n} ${args[0]}")
}"""

PASCAL = """program Twice;
var n: integer;
begin
    readln(n);
    writeln(2 * n, ' ', paramstr(1))
end."""

PROLOG = """:- initialization(main).
main :- read_integer(N), M is 2 * N, argument_list([Word]), format("~d ~a~n", [M, Word]).
"""

RUST = """use std::io;
fn main() {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    let n: i32 = line.trim().parse().unwrap();
    println!("{} {}", 2 * n, std::env::args().nth(1).unwrap());
}"""

SCALA = """object Main {
    def main(args: Array[String]): Unit = {
        val n = scala.io.StdIn.readInt()
        println(s"${2 * n} ${args(0)}")
    }
}"""

SWIFT = r"""import Foundation
let n = Int(readLine()!)!
print("\(2 * n) \(CommandLine.arguments[1])")"""

BASH = 'read n\necho "$((2 * n)) $1"'
CLOJURE = "(println (* 2 (read)) (first *command-line-args*))"
ELIXIR = 'n = IO.gets("") |> String.trim() |> String.to_integer()\nIO.puts("#{2 * n} #{hd(System.argv())}")'
GROOVY = 'def n = System.in.newReader().readLine() as int\nprintln "${2 * n} ${args[0]}"'
LISP = '(format t "~a ~a~%" (* 2 (read)) (second *posix-argv*))'
LUA = 'print(2 * io.read("*n") .. " " .. arg[1])'
OCAML = 'let () = Scanf.scanf " %d" (fun n -> Printf.printf "%d %s\\n" (2 * n) Sys.argv.(1))'
OCTAVE = 'n = scanf("%d", "C");\nprintf("%d %s\\n", 2 * n, argv(){end});'
PERL = 'my $n = <STDIN>;\nprint 2 * $n, " $ARGV[0]\\n";'
PHP = '<?php\nfscanf(STDIN, "%d", $n);\necho 2 * $n, " $argv[1]\\n";\n?>'
PYTHON = "import sys\nprint(2 * int(input()), sys.argv[1])"
PYTHON_FOR_ML = "import sys, numpy, pandas, scipy, sklearn\nprint(pandas.Series([int(input())] * 2).sum(), sys.argv[1])"
R = 'n <- scan(file("stdin"), quiet = TRUE)\ncat(2 * n, commandArgs(TRUE)[1], "\\n")'
RUBY = 'puts "#{2 * STDIN.gets.to_i} #{ARGV[0]}"'

BAD_C = "int main() { return missing; }"

LANGUAGES = [
    Programs("bash", [46], BASH, "if then"),
    Programs("clang", [75, 104, 110], C, BAD_C, "-O2 -lm", (1, 13)),
    Programs("clang", [76], CPP, BAD_C, "-O2 -std=c++17", (2, 14)),
    Programs("clang", [79], OBJECTIVE_C, BAD_C, "-Wall"),
    Programs("clojure", [86], CLOJURE, "(println"),
    Programs("cobol", [77], COBOL, COBOL.replace("ACCEPT N", "ACCEPT MISSING"), "-O2"),
    Programs("d", [56], D, "void main() { missing; }", "-O -release -inline"),
    Programs("dotnet", [51], CSHARP, "class Solution {", "-r:System.Numerics.dll -define:JUDGE", (21, 22, 30)),
    Programs("elixir", [57], ELIXIR, "IO.puts("),
    Programs("erlang", [58], ERLANG, "main(_) -> ."),
    Programs("fortran", [59], FORTRAN, "program main\nnonsense\nend", "-O2"),
    Programs("gcc", [50, 48, 49, 103], C, BAD_C, "-O2 -std=c99 -lm"),
    Programs("gcc", [54, 52, 53, 105], CPP, BAD_C, "--std=c++17 -Wall -Werror"),
    Programs("go", [60, 95, 106, 107], GO, "package main\nfunc main() { missing() }", "-trimpath"),
    Programs("groovy", [88], GROOVY, "println(", "--encoding UTF-8"),
    Programs("haskell", [61], HASKELL, "main = missing", "-O2"),
    Programs("java", [62, 91], JAVA, "public class Main { int n = missing; }", "-encoding UTF-8 -Xlint", (4,)),
    Programs("kotlin", [78, 111], KOTLIN, "fun main() { missing() }", "-nowarn"),
    Programs("lisp", [55], LISP, "(missing)"),
    Programs("lua", [64], LUA, "print(", "-s"),
    Programs("nasm", [45], ASSEMBLY, "not an instruction", "-g"),
    Programs("nodejs", [63, 93, 97, 102], JAVASCRIPT, "console.log("),
    Programs("nodejs", [74, 94, 101], TYPESCRIPT, 'let n: number = "text";', "--target es2015 --lib es2015,dom"),
    Programs("ocaml", [65], OCAML, "let () = missing ()", "str.cma unix.cma"),
    Programs("octave", [66], OCTAVE, "missing_function(1)"),
    Programs("pascal", [67], PASCAL, "begin missing end.", "-O2 -Mobjfpc"),
    Programs("perl", [85], PERL, "print("),
    Programs("php", [68, 98], PHP, "<?php echo("),
    Programs("prolog", [69], PROLOG, "main :- (.", "--no-debugger"),
    Programs("pypy", [], PYTHON, "print(", extra_ids=(28,)),
    Programs("python", [71, 92, 100, 109, 113], PYTHON, "print("),
    Programs("python-data", [], PYTHON_FOR_ML, "print(", extra_ids=(10, 33)),
    Programs("r", [80, 99], R, "cat("),
    Programs("ruby", [72], RUBY, "puts("),
    Programs("rust", [73, 108], RUST, "fn main() { missing() }", "-O --edition 2021"),
    Programs("scala", [81, 112], SCALA, "object Main { missing }", "-deprecation"),
    Programs("swift", [83], SWIFT, "missing()", "-O"),
]
