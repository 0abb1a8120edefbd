"""Stopping, being killed, and a host that lacks something. Nothing may be left behind."""

import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import bundles
import host
import pytest
from harness import EXECUTE, WEBSERVERS, Server, at_once, program, stdout, wait_until
from running_box import start_sleeper


def start(start_server, webserver=WEBSERVERS[0], **settings):
    server = start_server(webserver, bundles=[], **settings)
    bundles.bash_as(server.bundles, "a")
    wait_until(lambda: len(host.launchers(server)) == 2, "the launchers")
    return server


def assert_full_capacity(server):
    wait_until(lambda: len(host.launchers(server)) == 2, "the launchers")
    wait_until(lambda: server.ok("/health")["pool"]["activeJobs"] == 0, "the dead job's place to be freed")
    assert at_once(lambda n: stdout(server.execute("a", f"echo {n}")), range(8), 4) == [f"{n}\n" for n in range(8)]


def test_no_job_leaves_anything_behind(start_server):
    server = start(start_server, spare_boxes=0)
    assert_full_capacity(server)
    launchers = host.launchers(server)
    cgroups = host.pool_cgroups(launchers[0])

    def holdings():
        processes = [*launchers, *map(host.worker_of, launchers)]
        return (
            [len(host.descriptors(pid)) for pid in processes],
            [len(host.descendants(pid)) for pid in launchers],
            host.box_cgroups(cgroups),
            host.mounted(launchers[0]),
            host.loop_files(server.bundles),
        )

    def has_networks():
        return any("net:" in name for pid in launchers for name in host.descriptors(pid))

    samples = []
    wait_until(lambda: not has_networks(), "the resting network namespaces to go")
    wait_until(lambda: samples.append(holdings()) or samples[-10:] == [samples[-1]] * 10, "the pool to be idle")
    assert cgroups and samples[-1][1:3] == ([2, 2], [])  # Each launcher has its worker and its zygote.
    sources = [
        "sleep 99 & sleep 99 &",
        "while :; do :; done",
        "yes",
        "kill -9 $$",
        "tail /dev/zero",
        "cat /dev/zero >f",
        "kill -9 -1",
    ]
    options = {"run_timeout": 100, "run_memory_limit": 20000, "fetch_files": ["*"], "stdin": "x" * 100_000}
    at_once(lambda source: server.execute("a", source, **options), sources * 2, 4)
    wait_until(lambda: holdings() == samples[-1], "everything to be released")


def test_sigterm_drains_and_then_unmounts(start_server, webserver):
    server = start(start_server, webserver)
    cgroups = host.pool_cgroups(host.launchers(server)[0])
    with ThreadPoolExecutor() as pool:
        box = start_sleeper(server, pool, "a", "trap 'echo finished; exit' USR1; sleep 60 & wait")
        wait_until(lambda: host.children(box.program), "the trap to be set")
        server.process.terminate()
        wait_until(lambda: len(host.launchers(server)) == 1, "the idle member to end")
        wait_until(lambda: server.get("/readyz").status == 503, "the pool to be unready")
        refused = server.post(EXECUTE, program("a", ""))
        assert refused.status == 503 and refused.headers["Retry-After"]
        os.kill(box.program, signal.SIGUSR1)
        assert stdout(box.reply.result().json) == "finished\n"
    assert server.process.wait(60) == 0 and not any(cgroup.exists() for cgroup in cgroups)
    wait_until(lambda: not host.loop_files(server.bundles), "the loop device to go")


@pytest.mark.parametrize("victim", ["worker", "launcher"])
def test_killing_one_member_fails_only_its_requests(start_server, webserver, victim):
    server = start(start_server, webserver)
    with ThreadPoolExecutor(32) as pool:
        boxes = []
        while len({box.launcher for box in boxes}) < 2:
            assert len(boxes) < 32, "one worker takes every request"
            boxes.append(start_sleeper(server, pool, "a"))
        doomed = boxes[0].launcher
        cgroups = host.pool_cgroups(doomed)
        os.kill(host.worker_of(doomed) if victim == "worker" else doomed, signal.SIGKILL)
        for box in boxes:
            if box.launcher == doomed:
                # A worker outlives its launcher by a moment, in which it may report the loss itself.
                failure = box.reply.result()
                assert failure.status >= 500 or (victim, failure.json["verdict"]) == ("launcher", "internal_error")
                assert failure.json["message"]
                wait_until(lambda box=box: not host.is_alive(box.program), "the program to die")
            else:
                os.kill(box.program, signal.SIGTERM)
                assert box.reply.result().json["run"]["signal"] == "SIGTERM"
    assert_full_capacity(server)

    def only_live_boxes_have_cgroups():
        return len(host.box_cgroups(cgroups[:1])) == sum(len(host.inits(pid)) for pid in host.launchers(server))

    wait_until(only_live_boxes_have_cgroups, "the dead boxes' cgroups to be swept")


def test_killing_a_zygote_fails_no_job(start_server):
    server = start_server(processes=1, spare_boxes=0)
    with ThreadPoolExecutor() as pool:
        box = start_sleeper(server, pool)
        for _ in range(2):
            os.kill(host.zygote_of(box.launcher), signal.SIGKILL)
            assert stdout(server.execute("bash", "echo 42")) == "42\n"
        os.kill(box.program, signal.SIGTERM)
        assert box.reply.result().json["run"]["signal"] == "SIGTERM"


def test_killing_the_whole_pool_leaves_only_empty_cgroups_for_the_next_start(start_server):
    server = start(start_server)
    with ThreadPoolExecutor() as pool:
        launcher = start_sleeper(server, pool, "a").launcher
        cgroups, everyone = host.pool_cgroups(launcher), host.descendants(server.process.pid)
        supervisor = int(host.status(launcher)["PPid"])
        for pid in (supervisor, *host.launchers(server), server.process.pid):
            with suppress(ProcessLookupError):  # It may have died with its parent.
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not any(map(host.is_alive, everyone)), "every process to die")
    wait_until(lambda: not host.loop_files(server.bundles), "the loop device to go")
    server.process.wait()
    server.start()
    wait_until(lambda: not host.box_cgroups(cgroups), "the cgroups to be swept")
    assert_full_capacity(server)


def in_pool_mounts(launcher, *command):
    subprocess.run(["nsenter", f"--mount=/proc/{launcher}/ns/mnt", *command], check=True)


def test_without_a_loop_device_the_request_fails_with_the_reason(start_server):
    server = start(start_server)
    launcher = host.launchers(server)[0]
    # Only the pool's own view of /dev changes: it keeps /dev/shm, and loses the loop devices.
    hide = "mkdir /dev/shm/empty; mount -t tmpfs none /dev/shm/empty; mkdir /dev/shm/empty/shm; "
    hide += "mount --rbind /dev/shm /dev/shm/empty/shm; mount --rbind /dev/shm/empty /dev"
    in_pool_mounts(launcher, "sh", "-ec", hide)
    reply = server.post(EXECUTE, program("a", ""))
    assert reply.status == 500 and "no loop device" in reply.json["message"]
    in_pool_mounts(launcher, "umount", "--lazy", "/dev")
    assert_full_capacity(server)


def test_a_full_disk_fails_only_what_needs_it(webserver):
    server = Server(webserver, bundles=[], log_file="/dev/full")
    bundles.bash_as(server.bundles, "a")
    (server.home / "run").mkdir(exist_ok=True)
    script = 'mount -t tmpfs -o size=4m,mode=755 none "$0"; exec "$@"'
    server.wrapper = ["unshare", "--mount", "sh", "-ec", script, server.home / "run"]
    with server:
        with (
            open("/dev/zero", "rb") as zeros,
            open(f"/proc/{server.process.pid}/root{server.home}/run/filler", "wb", 0) as filler,
        ):
            with pytest.raises(OSError, match="No space"):
                shutil.copyfileobj(zeros, filler)
        assert stdout(server.execute("a", "echo small")) == "small\n"
        # A web server that spools large bodies to that disk must say why it cannot.
        large = server.post(EXECUTE, {**program("a", "wc -c"), "stdin": "x" * 8_000_000})
        assert "disk" in large.json["message"] if large.status >= 500 else stdout(large.json) == "8000000\n"
