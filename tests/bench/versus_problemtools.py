"""A judgement of a stored problem, beside problemtools' on the same package and submission.

    versus_problemtools.py PATH/TO/verifyproblem [PACKAGE SOURCE]...

Needs root, the gcc bundle, and problemtools with the compilers that it calls. Both sides compile the submission anew,
and may use every CPU. A server has started, and has compiled the validator, before a submission comes. So problemtools
is charged only what one more submission adds to a run of `verifyproblem`; a run with a single one is shown too.
"""

import io
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import bare  # noqa: F401 (it puts the harness on the path)
from harness import Server

ROUNDS, MORE, TIME_LIMIT = 3, 2, 5
C = '#include <stdio.h>\nint main(void) { int n; return scanf("%d", &n) != 1 || printf("%d\\n", 2 * n) < 0; }\n'
CPP = "#include <bits/stdc++.h>\nint main() { int n; std::cin >> n; std::cout << 2 * n << std::endl; }\n"
VALIDATOR = r"""#include <stdio.h>
int main(int argc, char **argv) {
    int n, got;
    if (argc < 4 || fscanf(fopen(argv[1], "r"), "%d", &n) != 1) return 1;
    printf("%d\n", n);
    fflush(stdout);
    return scanf("%d", &got) == 1 && got == 2 * n ? 42 : 43;
}
"""
CASES = [
    ("C, 100 tests", "default", 100, "main.c", C),
    ("C, 100 tests, a validator", "custom", 100, "main.c", C),
    ("C, 100 tests, interactive", "custom interactive", 100, "main.c", C),
    ("C++, 20 tests", "default", 20, "main.cpp", CPP),
]


def write_package(folder, validation, count):
    files = {"problem.yaml": f"name: Double\nvalidation: {validation}\n"}
    for n in range(count):
        files |= {f"data/secret/{n:03}.in": f"{n}\n", f"data/secret/{n:03}.ans": f"{2 * n}\n"}
    if validation != "default":
        files["output_validators/check/check.c"] = VALIDATOR
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "problem_statement").mkdir()
    (folder / "problem_statement/problem.en.tex").write_text("\\problemname{Double}\n")


def time_theirs(verifyproblem, package, name, source, copies):
    shutil.rmtree(package / "submissions", ignore_errors=True)
    for copy in range(copies):
        (package / f"submissions/accepted/s{copy}").mkdir(parents=True)
        (package / f"submissions/accepted/s{copy}" / name).write_text(source)
    threads = str(len(os.sched_getaffinity(0)))
    began = time.perf_counter()
    command = [verifyproblem, package, "-j", threads, "-t", str(TIME_LIMIT), "-p", "submissions"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.count(" OK: AC") == copies, done.stdout + done.stderr
    return time.perf_counter() - began


def store(server, package):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.add(package, "problem")
    path = f"/api/v1/problems/bench?time_limit={TIME_LIMIT}"
    reply = server.request("PUT", path, archive.getvalue(), {"Content-Type": "application/x-tar"})
    assert reply.status in (200, 201), reply.body


def time_ours(server, name, source):
    began = time.perf_counter()
    language = "c" if name.endswith(".c") else "cpp"
    result = server.execute(language, f"{source}\n// {time.time_ns()}", problem="bench")
    assert result["verdict"] == "ok" and not result["compile"]["cached"], result["verdict"]
    return time.perf_counter() - began


def compare(server, verifyproblem, label, package, name, source):
    store(server, package)
    time_ours(server, name, source)
    rounds = []
    for _ in range(ROUNDS):
        alone, several = (time_theirs(verifyproblem, package, name, source, copies) for copies in (1, 1 + MORE))
        rounds.append((time_ours(server, name, source), (several - alone) / MORE, alone))
    ours, added, alone = map(statistics.median, zip(*rounds, strict=True))
    print(f"{label}: {ours:.2f} s; problemtools adds {added:.2f} s ({ours / added:.2f} times),", end=" ")
    print(f"and takes {alone:.2f} s alone ({ours / alone:.2f} times)", flush=True)


def main():
    if len(sys.argv) < 2 or len(sys.argv) % 2:
        sys.exit(__doc__)
    verifyproblem, *given = sys.argv[1:]
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        for index, (label, validation, count, name, source) in enumerate([] if given else CASES):
            write_package(Path(scratch, f"case{index}"), validation, count)
            compare(server, verifyproblem, label, Path(scratch, f"case{index}"), name, source)
        for index, (package, path) in enumerate(zip(given[::2], map(Path, given[1::2]), strict=True)):
            copy = shutil.copytree(package, Path(scratch, f"given{index}"), symlinks=True)
            compare(server, verifyproblem, f"{Path(package).name}, {path.name}", copy, path.name, path.read_text())


if __name__ == "__main__":
    main()
