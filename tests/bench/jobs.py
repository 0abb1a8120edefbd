"""The jobs that the benchmark times, with their targets as ratios to a bare run."""

from dataclasses import dataclass

CPP = "#include <bits/stdc++.h>\nint main() { long n; std::cin >> n; std::cout << n * 7 << '\\n'; } // UNIQUE\n"
JAVA = "public class Main { public static void main(String[] a) { System.out.println(42); } } // UNIQUE\n"
# GCC takes a precompiled header only before the first token, so this -include turns it off.
GXX = ("g++", "-O2", "-Wall", "-std=c++20", "-include", "stddef.h", "-o", "main", "main.cpp")


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    bundle: str
    language: str
    file: str
    source: str
    run: tuple
    rounds: int
    most_time: float
    least_rate: float = 0
    compile: tuple = ()
    product: str = ""

    def instance(self, number):
        """The source, the input and the right output of one run."""
        if "cin" in self.source:
            return self.source.replace("UNIQUE", str(number)), str(number), f"{7 * number}\n"
        return self.source.replace("UNIQUE", str(number)), "", "42\n"


PYTHON = "python", "python3", "main.py"
JOBS = [
    Job("bash", "bash `echo 42`", "bash", "bash", "main.sh", "echo 42\n", ("bash", "main.sh"), 1000, 2.0, 0.4),
    Job("python", "Python `print(6 * 7)`", *PYTHON, "print(6 * 7)\n", ("python3", "main.py"), 300, 0.5, 1.5),
    Job("numpy", "Python `import numpy`", *PYTHON, "import numpy\nprint(42)\n", ("python3", "main.py"), 50, 0.1),
    Job("cpp", "C++, new source", "gcc", "cpp", "main.cpp", CPP, ("./main",), 5, 0.35, 0, GXX, "main"),
    Job(
        "java",
        "Java, new source",
        "java",
        "java",
        "Main.java",
        JAVA,
        ("java", "Main"),
        5,
        0.7,
        0,
        ("javac", "Main.java"),
        "Main.class",
    ),
    Job(
        "cpp-again",
        "C++, same source",
        "gcc",
        "cpp",
        "main.cpp",
        CPP.replace("UNIQUE", ""),
        ("./main",),
        5,
        0.02,
        0,
        GXX,
        "main",
    ),
]
