"""What a test costs, beside a bare spawn of the same program, and as it grows. Needs root and the gcc bundle."""

import io
import json
import statistics
import time
import zipfile
from pathlib import Path

import bare
import host
from harness import EXECUTE, Server, program
from problems_api import store

ROUNDS = 9
SOURCE = '#include <stdio.h>\nint main(void) { int n; return scanf("%d", &n) != 1 || printf("%d\\n", 2 * n) < 0; }\n'
COPIES = """#include <unistd.h>
char piece[65536];
int main(void) { for (long size; (size = read(0, piece, sizeof piece)) > 0;) write(1, piece, size); }
"""
CHECKS = '#include <stdio.h>\nint main(void) { puts("1"); }\n'
MIB = 1 << 20


def doubles(count):
    return [{"stdin": str(n), "expected_stdout": str(2 * n)} for n in range(count)]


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
    body = json.dumps({**program("c", f"{SOURCE}// {time.time_ns()}"), "tests": doubles(count)}).encode()
    began = time.perf_counter()
    reply = server.post(EXECUTE, body)
    seconds = time.perf_counter() - began
    result = reply.json
    assert result["passed"] == count and not result["compile"]["cached"], result["run"]
    return seconds, result["compile"]["wall_time"]


def time_stored(server, name, source=SOURCE):
    """The seconds of a whole request whose build is reused."""
    body = json.dumps({**program("c", source), "problem": name}).encode()
    began = time.perf_counter()
    reply = server.post(EXECUTE, body)
    seconds = time.perf_counter() - began
    assert reply.json["verdict"] == "ok", reply.json["run"]
    return seconds


def measure_tests(server, root, env):
    time_request(server, 10)
    for count in 100, 1000:
        store(server, f"tests-{count}", {"tests": doubles(count)})
        time_stored(server, f"tests-{count}")
    rounds = []
    for _ in range(ROUNDS):
        inline = *time_request(server, 100), time_request(server, 1000)[0]
        stored = time_stored(server, "tests-100"), time_stored(server, "tests-1000")
        rounds.append((time_bare_spawn(root, env), *inline, *stored))
    spawn, hundred, compile_time, thousand, few, many = map(statistics.median, zip(*rounds, strict=True))
    print(f"bare spawn {spawn * 1e3:.2f} ms; compile {compile_time * 1e3:.0f} ms; medians of {ROUNDS} rounds")
    spawns = (hundred - compile_time) / 100 / spawn
    print(f"100 tests: {hundred * 1e3:.0f} ms, or a compile and {spawns:.1f} bare spawns a test")
    print(f"1,000 tests: {thousand * 1e3:.0f} ms, or {thousand / hundred:.1f} times as much")
    print(f"100 stored tests: {few * 1e3:.0f} ms, or {few / 100 / spawn:.1f} bare spawns a test")
    print(f"1,000 stored tests: {many * 1e3:.0f} ms, or {many / few:.1f} times as much")


def one_large_test(size, **files):
    """A package whose answer is its input."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("task.yaml", "name: copy\nn_input: 1\ntime_limit: 20\ninfile: ''\noutfile: ''\n")
        for name, content in files.items():
            writer.writestr(f"check/{name}.c", content)
        for name in "input/input0.txt", "output/output0.txt":
            writer.writestr(name, b"1234567\n" * (size // 8))
    return archive.getvalue()


def measure_bytes(server, how, **files):
    worker = host.worker_of(*host.launchers(server))
    store(server, "small", one_large_test(256 * MIB // 10, **files))
    store(server, "large", one_large_test(256 * MIB, **files))
    Path(f"/proc/{worker}/clear_refs").write_text("5")  # The peak starts anew.
    before = host.kib(worker, "VmHWM")
    rounds = [(time_stored(server, "small", COPIES), time_stored(server, "large", COPIES)) for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    print(f"a test of 256 MiB, {how}: {large * 1e3:.0f} ms, or {large / small:.1f} times a tenth of it;", end=" ")
    print(f"it adds {(host.kib(worker, 'VmHWM') - before) / 1024:.1f} MiB to the worker's peak")


def main():
    with Server() as server, bare.mounted("gcc") as (root, env):
        measure_tests(server, root, env)
    with Server(processes=1) as server:
        measure_bytes(server, "compared")
        measure_bytes(server, "with a checker", checker=CHECKS)


if __name__ == "__main__":
    main()
