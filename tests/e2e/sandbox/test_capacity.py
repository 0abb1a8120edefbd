"""A pool under a CPU quota or a memory limit, which is set on an ancestor of its cgroup."""

import json
import os
import re
import subprocess

import pytest
from harness import BUILD, EXECUTE, Server, at_once, is_sanitized, program, stdout, wait_until
from host import descendants, read
from limited import cpu_quota, hierarchy, memory_limit, start


def logged_capacity(server):
    line = wait_until(lambda: re.search("event=capacity (.*)", server.log()), "the log")[1]
    return {name: float(value) for name, value in (field.split("=") for field in line.split())}


@pytest.mark.guest
def test_an_ancestors_quota_sizes_the_pool(stack):
    server = start(stack, cpu_quota(stack, 0.75).wrapper, "nginx")
    found = logged_capacity(server)
    assert (found["cpus"], found["max_running"], found["processes"]) == (0.75, 1, 2)
    titles = [read(f"/proc/{pid}/cmdline") for pid in descendants(server.process.pid)]
    assert sum(title.startswith("nginx: worker") for title in titles) == 1


def test_a_cpu_set_below_the_quota_sizes_the_pool(stack):
    one_cpu = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    found = logged_capacity(start(stack, [*cpu_quota(stack, 1.5).wrapper, *one_cpu]))
    assert (found["cpus"], found["max_running"]) == (1, 1)


def test_health_states_the_capacity(stack):
    instance = Server(bundles=[])
    stack.callback(instance.close)
    command = [*memory_limit(stack, 512).wrapper, BUILD / "squashbox", "health", "--json"]
    output = subprocess.run(command, env=instance.env, capture_output=True, text=True).stdout
    (detail,) = [each["detail"] for each in json.loads(output) if each["check"] == "capacity"]
    assert re.search(r"512\S* MiB of memory; jobs get 384", detail), detail


def computing(seconds, after_sleep=0):
    source = f"import time\ntime.sleep({after_sleep})\nwhile time.process_time() < {seconds}: pass"
    return program("python3", source)


def forking(seconds):
    """Its CPU time is spent in processes that end between two samples."""
    source = f"import os\nwhile sum(os.times()[:4]) < {seconds}: os.system('/bin/true')"
    return program("python3", source)


def compiled(seconds, salt):
    return program("c", f"#include <time.h>\nint main() {{ while (clock() < {seconds} * CLOCKS_PER_SEC); }} // {salt}")


def assert_verdicts(server, limit, correct, timeout_ms, wrong=()):
    """Sends all at once. `wrong` has pairs of a job and its verdict."""
    cases = [*wrong, *((job, "ok") for job in correct)]
    results = at_once(lambda case: server.ok(EXECUTE, {**case[0], "run_timeout": timeout_ms}), cases, len(cases))
    assert [result["verdict"] for result in results] == [verdict for _, verdict in cases], results
    assert limit.figure("cpu.stat", "cpu.stat", "nr_throttled") > 10
    # Or the test would pass with the throttled time charged.
    assert max(result["run"]["wall_time"] for result in results[len(wrong) :]) > timeout_ms / 1000 + 1


WRONG = [
    (program("bash", "sleep 1000"), "wall_time_limit"),
    (program("bash", "sleep 3"), "wall_time_limit"),
    (program("python3", "import time\nwhile True: time.sleep(0.05)"), "wall_time_limit"),
    (program("bash", "while :; do :; done"), "time_limit"),
]


@pytest.mark.slow
@pytest.mark.parametrize("mounts", ["the host's", "v1"])
def test_a_burst_under_a_tenth_of_a_cpu_gets_the_right_verdicts(stack, mounts):
    limit = cpu_quota(stack, 0.1)
    server = start(stack, [*limit.wrapper, *hierarchy(mounts)])
    correct = [computing(0.22, after_sleep=0.7)] * 4 + [computing(0.22), forking(0.2), compiled(0.2, 0)]
    assert_verdicts(server, limit, correct, 300, WRONG)


@pytest.mark.parametrize("mounts", ["the host's", pytest.param("v1", marks=pytest.mark.slow)])
def test_sixteen_at_once_under_half_a_cpu_get_the_right_verdicts(stack, mounts):
    limit = cpu_quota(stack, 0.5)
    server = start(stack, [*limit.wrapper, *hierarchy(mounts)], max_running=16)
    assert_verdicts(server, limit, [computing(0.3), forking(0.28)] * 6, 400, WRONG)


@pytest.mark.slow
@pytest.mark.parametrize("mounts", ["the host's", "v1"])
@pytest.mark.parametrize(("cpus", "each", "settings"), [(0.1, 1, {}), (0.5, 4, {"max_running": 16})])
def test_jobs_close_to_the_default_limit_pass_under_a_quota(stack, mounts, cpus, each, settings):
    limit = cpu_quota(stack, cpus)
    server = start(stack, [*limit.wrapper, *hierarchy(mounts)], **settings)
    kinds = [[computing(2.8), computing(2.8, after_sleep=0.8), forking(2.7), compiled(2.8, i)] for i in range(each)]
    assert_verdicts(server, limit, [job for jobs in kinds for job in jobs], 3000)


def test_talking_to_an_interactor_under_a_quota_is_not_sleep(stack):
    server = start(stack, cpu_quota(stack, 0.2).wrapper)
    asker = "for i in range(6000):\n    print(i, flush=True)\n    assert int(input()) == i"
    echo = "for _ in range(6000): print(input(), flush=True)"
    job = {**program("python3", echo), "interactor": program("python3", asker), "tests": [{"stdin": ""}]}
    result = server.ok(EXECUTE, {**job, "run_timeout": 600})
    assert result["verdict"] == "ok", result


def test_large_bodies_take_turns_within_the_memory_limit(stack, webserver):
    if is_sanitized():
        pytest.skip("AddressSanitizer holds on to freed memory")
    limit = memory_limit(stack, 256)
    server = start(stack, limit.wrapper, webserver)
    found = logged_capacity(server)
    assert (found["memory_mb"], found["body_budget_mb"], found["total_memory_mb"]) == (256, 32, 160)
    body = json.dumps({**program("bash", "wc -c"), "stdin": "x" * 20_000_000}).encode()
    replies = at_once(lambda _: server.post(EXECUTE, body), range(14), 14)
    ran = [stdout(reply.json) for reply in replies if reply.status == 200]
    refused = [reply for reply in replies if reply.status == 429 and "bodies" in reply.json["message"]]
    assert ran and ran == ["20000000\n"] * (14 - len(refused)), replies
    hog = server.execute("bash", "exec dd if=/dev/zero of=/dev/null bs=1G count=1")
    assert hog["verdict"] == "memory_limit" and "level=error" not in server.log()


def test_memory_that_a_neighbour_holds_under_the_same_limit_is_not_free(stack):
    limit = memory_limit(stack, 600)
    server = start(stack, limit.wrapper)
    (limit.outer / "neighbour").mkdir()
    hold = ["/usr/bin/python3", "-c", "held = b'x' * (330 << 20); print(flush=True); input()"]
    command = [*limit.wrapper[:-1], limit.outer / "neighbour", *hold]

    def has_load(running, waiting):
        pool = server.ok("/readyz")["pool"]
        return (pool["activeJobs"], pool["queueDepth"]) == (running, waiting)

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as neighbour:
        neighbour.stdout.readline()
        for waiting in range(2):
            stack.callback(server.send("POST", EXECUTE, {**program("bash", "sleep 99"), "run_timeout": 10000}).close)
            wait_until(lambda: has_load(1, waiting), "one stage to run")  # noqa: B023
        neighbour.communicate(b"\n")
    wait_until(lambda: has_load(2, 0), "the second stage to start")
