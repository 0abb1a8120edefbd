"""What a test costs, beside a bare spawn of the same program. Needs root and the gcc bundle."""

import json
import statistics
import time
from pathlib import Path

import bare
from harness import EXECUTE, Server, program

ROUNDS = 9
SOURCE = '#include <stdio.h>\nint main(void) { int n; return scanf("%d", &n) != 1 || printf("%d\\n", 2 * n) < 0; }\n'


def time_bare_spawn(root, env):
    def measure(_):
        bare.enter(root, env)
        Path("main.c").write_text(SOURCE)
        bare.spawn(["gcc", "-O2", "-o", "program", "main.c"])
        began = time.perf_counter()
        for _ in range(100):
            assert bare.spawn(["./program"], b"21") == b"42\n"
        return (time.perf_counter() - began) / 100

    return bare.in_processes(measure)[0]


def time_request(server, count):
    """The seconds of a whole request, and of its compile. The source is new, so that no build is reused."""
    tests = [{"stdin": str(n), "expected_stdout": str(2 * n)} for n in range(count)]
    body = json.dumps({**program("c", f"{SOURCE}// {time.time_ns()}"), "tests": tests}).encode()
    began = time.perf_counter()
    reply = server.post(EXECUTE, body)
    seconds = time.perf_counter() - began
    result = reply.json
    assert result["passed"] == count and not result["compile"]["cached"], result["run"]
    return seconds, result["compile"]["wall_time"]


def main():
    with Server() as server, bare.mounted("gcc") as (root, env):
        time_request(server, 10)
        rounds = [
            (time_bare_spawn(root, env), *time_request(server, 100), *time_request(server, 1000)) for _ in range(ROUNDS)
        ]
    spawn, hundred, compile_time, thousand, _ = map(statistics.median, zip(*rounds, strict=True))
    print(f"bare spawn {spawn * 1e3:.2f} ms; compile {compile_time * 1e3:.0f} ms; medians of {ROUNDS} rounds")
    spawns = (hundred - compile_time) / 100 / spawn
    print(f"100 tests: {hundred * 1e3:.0f} ms, or a compile and {spawns:.1f} bare spawns a test")
    print(f"1,000 tests: {thousand * 1e3:.0f} ms, or {thousand / hundred:.1f} times as much")


if __name__ == "__main__":
    main()
