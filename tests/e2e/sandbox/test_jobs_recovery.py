"""Nothing accepted is lost: killed processes, restarts, a power cut and a full disk."""

import http.client
import os
import random
import signal
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import host
import pytest
from callback_receiver import Receiver
from disks import Disk
from harness import program, stdout, wait_until
from jobs_api import JOBS, USAGE, await_running, delete, ended, listed, look, output, post, submit


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(map(host.is_alive, pids)), "them to die")


def kill_everything(server):
    """Parents first, so that none reacts to a child's death, or starts another."""
    kill(server.process.pid, *host.descendants(server.process.pid))
    server.process.wait()


def workers(server):
    return host.named("squashbox-work", host.descendants(server.process.pid))


def senders(server):
    pids = host.descendants(server.process.pid)
    return [pid for pid in pids if host.read(f"/proc/{pid}/cmdline").endswith("\0callbacks\0")]


def submit_until_accepted(server, number, **fields):
    def accepted():
        with suppress(OSError, http.client.HTTPException):
            reply = post(server, f"echo $(({number} * 3))", {"Idempotency-Key": str(number)}, **fields)
            assert reply.status in (202, 503), reply.body
            return reply.status == 202 and reply.json["id"]

    return wait_until(accepted, "a job to be accepted")


def kill_at_random(server, chance, kind):
    if kind == "everything":
        kill_everything(server)
        server.start()
        return
    found = {
        "worker": lambda: workers(server),
        "launcher": lambda: host.launchers(server),
        "init": lambda: [pid for launcher in host.launchers(server) for pid in host.inits(launcher)],
        "sender": lambda: senders(server),
        "nginx": lambda: host.named("nginx", host.descendants(server.process.pid))[1:],
    }
    kill(chance.choice(wait_until(found[kind], f"a {kind}")))


def test_a_balancer_may_send_again_what_the_pool_never_took(start_server, webserver):
    """At the end of a drain the workers are gone, and the pool's socket is not yet. Caddy cannot tell, and warns."""
    server = start_server(webserver, bundles=["bash"], processes=1)
    (launcher,) = host.launchers(server)
    os.kill(launcher, signal.SIGSTOP)
    kill(host.worker_of(launcher))
    with closing(server.send("POST", JOBS, program("bash", ":"), {"X-Squashbox-Once": "1"})) as connection:
        socket = str(server.home / "run/pool.sock")
        wait_until(lambda: host.read("/proc/net/unix").count(socket) > 1, "the web server to connect")
        kill(int(host.status(launcher)["PPid"]), launcher)
        assert connection.getresponse().status == {"nginx": 503, "caddy": 502}[webserver]
    server.stop()
    assert not listed(server.start())


def test_a_balancer_is_told_when_a_worker_dies_with_a_stored_submission(start_server, webserver):
    server = start_server(webserver, bundles=["bash"], processes=1)
    request = {"language_id": 46, "source_code": "sleep 8"}
    with closing(server.send("POST", "/submissions?wait=true", request, {"X-Squashbox-Once": "1"})) as connection:
        wait_until(lambda: host.programs(*host.launchers(server)), "the job to run")
        kill(*workers(server))
        assert connection.getresponse().status == 502
    kill_everything(server)


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 7))])
def test_two_thousand_jobs_outlive_random_kills(start_server, stack, seed):
    count, chance = 2000, random.Random(seed)
    receiver = stack.enter_context(Receiver())
    server = start_server(bundles=["bash"], callback_hosts="127.0.0.1")
    kinds = [*["worker"] * 14, *["launcher", "init", "sender"] * 5, *["nginx", "everything"] * 3]
    chance.shuffle(kinds)
    with ThreadPoolExecutor(4) as clients:
        sent = [clients.submit(submit_until_accepted, server, n, callback_url=receiver.url) for n in range(count)]
        for turn, kind in enumerate(kinds):
            # A job that is caught by three kills is given up, so others must finish between two.
            receiver.wait(max(turn * count // len(kinds) + chance.randrange(20), 1), 120)
            kill_at_random(server, chance, kind)
    jobs = [each.result() for each in sent]
    wait_until(lambda: len({call.headers["webhook-id"] for call in receiver.calls}) >= count, "every callback", 120)
    announced = defaultdict(list)
    for call in receiver.calls:
        announced[call.json()["id"]].append(call.json())
    assert set(announced) == set(jobs) == {job["id"] for job in listed(server, "limit=1000")}
    for number, job in enumerate(jobs):
        found = look(server, job)
        assert stdout(found["result"]) == f"{number * 3}\n"
        assert all(each == found for each in announced[job])


def test_a_job_that_kills_its_worker_runs_three_times_and_harms_no_other(start_server):
    server = start_server(bundles=["bash"], processes=1)
    (launcher,) = host.launchers(server)
    killer, bystander = (submit(server, f"exec -a {name} sleep 9", run_timeout=10000) for name in ("killer", "other"))
    seen = set()

    def find(name):
        found = [pid for pid in host.programs(launcher) if host.read(f"/proc/{pid}/cmdline").startswith(name)]
        return {*found} - seen

    for attempt in range(3):
        seen |= wait_until(lambda: find("killer"), "the job to start")
        await_running(server, killer)
        if attempt < 2:
            seen |= wait_until(lambda: find("other"), "the other to start")
            await_running(server, bystander)
        else:
            assert not find("other")
        kill(host.worker_of(launcher))
    result = ended(server, killer)["result"]
    assert (result["verdict"], result["status"]) == ("internal_error", "XX") and "worker died" in result["message"]
    await_running(server, bystander)
    assert not find("killer")
    delete(server, bystander)


def test_a_box_that_is_killed_costs_no_result(start_server):
    server = start_server(bundles=["bash"], processes=1)
    (launcher,) = host.launchers(server)
    job = submit(server, "sleep 0.5; echo whole")
    kill(int(host.status(wait_until(lambda: host.programs(launcher), "the program")[0])["PPid"]))
    assert output(server, job) == "whole\n" and "verdict=internal_error" in server.log()


def test_restarts_keep_what_waits_and_blame_nothing(start_server):
    server = start_server(bundles=["bash"], concurrency=1, drain_timeout_ms=1)
    ended(server, first := submit(server, "date +%N"))
    before = look(server, first)
    long = submit(server, "sleep 9", run_timeout=10000)
    await_running(server, long)
    waiting = [submit(server, f"sleep 0.01; echo {n}", priority="low") for n in range(20)]
    for _ in range(4):
        await_running(server, long)
        assert server.stop() == 0
        server.start()
    assert look(server, first) == before and delete(server, long)["state"] == "cancelled"
    assert [output(server, job) for job in waiting] == [f"{n}\n" for n in range(20)]


def test_a_draining_pool_finishes_its_jobs_and_takes_no_more(start_server):
    server = start_server(bundles=["bash"], processes=1)
    await_running(server, job := submit(server, "sleep 1; echo done"))
    waiter = server.send("GET", f"{JOBS}/{job}?wait=60")
    server.process.terminate()
    wait_until(lambda: post(server, "", language="nonesuch").status == 400 and post(server, ":").status == 503, "503")
    assert b'"stdout":"done\\n"' in waiter.getresponse().read()


def test_a_job_whose_bundle_has_gone_says_so(start_server):
    server = start_server(bundles=["bash", "python"], concurrency=1, drain_timeout_ms=1)
    await_running(server, blocker := submit(server, "sleep 9", run_timeout=10000))
    job = submit(server, "print(1)", language="python")
    server.stop()
    next(server.bundles.glob("python-*")).unlink()
    delete(server.start(), blocker)
    result = ended(server, job)["result"]
    assert result["verdict"] == "internal_error" and "bundle python@" in result["message"]


def test_a_power_cut_loses_no_job_and_changes_no_result(stack):
    disk = Disk(stack, 64, concurrency=1)
    server = disk.server.start()
    results = {job: ended(server, job) for job in [submit(server, "date +%N")]}
    await_running(server, blocker := submit(server, "sleep 9", run_timeout=10000))
    # Each cut comes straight after the write that it tests, which no later one can then save.
    waiting = [submit(server, f"echo {n}", priority="low") for n in range(20)]
    for is_last in False, True:
        disk.cut_power()
        kill_everything(server)
        disk.boot()
        server.start()
        assert {job: look(server, job) for job in results} == results
        if not is_last:
            delete(server, blocker)
            assert [output(server, job) for job in waiting] == [f"{n}\n" for n in range(20)]
            last = submit(server, "date +%N")
            results[last] = ended(server, last)


def test_jobs_that_fill_the_disk_are_refused_and_the_others_end(stack):
    server = Disk(stack, 32, concurrency=1).server.start()
    await_running(server, blocker := submit(server, "sleep 9", run_timeout=10000))
    jobs = []
    while (reply := post(server, "cat", stdin="x" * 500_000, output_limit=1 << 20)).status == 202:
        jobs.append(reply.json["id"])
    assert reply.status == 507 and "the disk is full" in reply.json["message"] and len(jobs) > 10
    delete(server, blocker)
    assert stdout(server.execute("bash", "echo 1")) == "1\n"
    assert {len(output(server, job)) for job in jobs} == {500_000}
    for job in jobs:
        delete(server, job)
    assert output(server, wait_until(lambda: post(server, "echo 2").json.get("id"), "room")) == "2\n"


@pytest.mark.parametrize("restarts", [False, True])
def test_a_disk_that_another_fills_harms_no_accepted_job(stack, restarts):
    disk = Disk(stack, 32, concurrency=1, drain_timeout_ms=1)
    server = disk.server.start()
    await_running(server, blocker := submit(server, "sleep 9", run_timeout=10000))
    jobs = [submit(server, "seq 9999", priority="low") for _ in range(20)]
    if restarts:
        server.stop()
    filler = disk.fill()
    if restarts:
        server.start()
    refused = post(server, ":")
    assert refused.status == 507 and "the disk is full" in refused.json["message"]
    delete(server, blocker)
    assert all(output(server, job).endswith("\n9999\n") for job in jobs)
    assert post(server, ":").status == 507 and stdout(server.execute("bash", "echo 1")) == "1\n"
    filler.unlink()
    assert output(server, submit(server, "echo 2")) == "2\n"


def test_a_result_that_does_not_fit_waits_for_room(stack):
    disk = Disk(stack, 64, concurrency=1)
    server = disk.server.start()
    await_running(server, blocker := submit(server, "sleep 9", run_timeout=10000))
    job = submit(server, "head -c 12000000 /dev/zero | tr '\\0' x", output_limit=16 << 20)
    filler = disk.fill()
    delete(server, blocker)
    wait_until(lambda: f"the result of {job} waits" in server.log(), "the write to fail")
    assert look(server, job)["result"] is None and server.ok(USAGE)["stored"]["jobs"] == 2
    assert stdout(server.execute("bash", "echo 1")) == "1\n"
    filler.unlink()
    assert output(server, job) == "x" * 12_000_000 and server.log().count(f"id={job} ") == 1
