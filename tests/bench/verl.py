"""How long 256 clients wait when they call as verl does, by the share of endless loops. Needs root."""

import os
import statistics
import time

import bare  # noqa: F401  It puts the harness on the path.
from harness import Server, at_once, wait_until

CLIENTS = 256
PATIENCE_SECONDS = 30
FIELDS = {"compile_timeout": 10, "run_timeout": 10, "memory_limit_MB": 1024, "files": {}, "fetch_files": []}
CALLS_AND_LOOPS = [(3000, 0), (2000, 2), (2000, 5), (1000, 10)]


def timed_call(client, number, loops):
    code = "while True: pass" if loops else "import sys\nprint(2 * int(sys.stdin.read()))"
    began = time.monotonic()
    run = client.ok("/run_code", {**FIELDS, "language": "python", "code": code, "stdin": str(number)})["run_result"]
    assert run["status"] == "TimeLimitExceeded" if loops else run["stdout"] == f"{2 * number}\n", run
    return time.monotonic() - began


def measure(server, calls, loops):
    client = server.with_key(server.add_key(f"verl-{loops}"))
    wait_until(lambda: client.get("/v1/ping").status == 200)
    endless = {(2 * each + 1) * calls // (2 * loops) for each in range(loops)}
    seconds = at_once(lambda number: timed_call(client, number, number in endless), range(calls), CLIENTS)
    late = sum(each > PATIENCE_SECONDS for each in seconds)
    print(f"| {loops / calls:.2%} | {calls} | {statistics.median(seconds):.1f} s | {max(seconds):.1f} s | {late} |")


def main():
    print(f"{CLIENTS} clients, {os.cpu_count()} cores\n\n| Endless loops | Calls | Median | Longest | Over 30 s |")
    with Server("nginx") as server:
        for calls, loops in CALLS_AND_LOOPS:
            measure(server, calls, loops)


if __name__ == "__main__":
    main()
