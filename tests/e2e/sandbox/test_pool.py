"""The pool itself, under plain spawn-fcgi and with no web server."""

import os
import signal
import socket
import subprocess

import fastcgi
import host
import pytest
from harness import BUILD, EXECUTE, Server, at_once, program, stdout, wait_until


@pytest.fixture(scope="module")
def pool():
    server = Server(io_timeout_ms=1000)
    (server.home / "run").mkdir(exist_ok=True)
    pids = server.home / "pids"
    command = ["spawn-fcgi", "-s", server.home / "run/pool.sock", "-F", "3", "-P", pids, "--", BUILD / "squashbox-fcgi"]
    if os.path.exists("/sys/fs/cgroup/cgroup.controllers") and os.path.exists("/run/systemd/system"):
        command = ["systemd-run", "--scope", "--quiet", "-p", "Delegate=yes", *command]
    subprocess.run(command, env=server.env, check=True, capture_output=True)
    members = [int(pid) for pid in pids.read_text().split()]
    try:
        wait_until(lambda: host.launchers(server) == sorted(members), "the launchers")
        yield server
    finally:
        for pid in filter(host.is_alive, members):
            os.kill(pid, signal.SIGTERM)
        wait_until(lambda: not any(map(host.is_alive, members)), "the pool to stop")
        server.close()


def test_jobs_run_in_one_pair_of_namespaces(pool):
    def user_namespace(_):
        return stdout(fastcgi.call(pool, "POST", EXECUTE, program("bash", "readlink /proc/self/ns/user"))[1])

    assert len(set(at_once(user_namespace, range(12), 6))) == 1
    mount_namespaces = {os.readlink(f"/proc/{pid}/ns/mnt") for pid in host.launchers(pool)}
    assert len(mount_namespaces) == 1 and os.readlink("/proc/self/ns/mnt") not in mount_namespaces
    assert "/dev/shm/mounts" not in host.read("/proc/self/mountinfo")


def test_the_worker_has_no_privilege_and_the_launcher_one_thread(pool):
    for launcher in host.launchers(pool):
        worker = host.worker_of(launcher)
        status = host.status(worker)
        assert "0" not in status["Uid"].split() + status["Gid"].split() and status["Groups"] == ""
        assert int(status["CapPrm"], 16) == int(status["CapBnd"], 16) == 0 and status["NoNewPrivs"] == "1"
        assert int(status["Seccomp_filters"]) == int(host.status(launcher)["Seccomp_filters"]) + 1
        assert host.status(launcher)["Threads"] == "1" and "mount-table" not in host.read(f"/proc/{worker}/maps")


def test_no_box_or_worker_inherits_the_launchers_memory(pool):
    fastcgi.call(pool, "POST", EXECUTE, program("bash", ":"))

    def maps_of_a_spare():
        return next(
            (
                text
                for pid in host.launchers(pool)
                for init in host.inits(pid)
                if (text := host.read(f"/proc/{init}/maps"))
            ),
            "",
        )

    maps = wait_until(maps_of_a_spare, "a spare box")
    assert "/dev/shm" not in maps and "squashbox-fcgi" not in maps
    launcher = host.launchers(pool)[0]
    assert "mount-table" in host.read(f"/proc/{launcher}/maps")
    assert "mount-table" not in host.read(f"/proc/{host.worker_of(launcher)}/maps")


@pytest.mark.parametrize(
    "params",
    [
        {"SQUASHBOX_SECRET": None},
        {"SQUASHBOX_SECRET": "x" * 64},
        {"SQUASHBOX_KEY": "unknown"},
        {"SQUASHBOX_KEY": "test:stale"},
        {"SQUASHBOX_KEY": None, "REMOTE_USER": "test", "HTTP_SQUASHBOX_KEY": "test"},
    ],
    ids=str,
)
def test_a_request_without_an_identity_is_refused(pool, params):
    assert fastcgi.call(pool, "POST", EXECUTE, program("bash", ":"), **params)[0] == 401


def test_a_body_that_is_cut_short_runs_nothing(pool):
    status, reply = fastcgi.call(pool, "POST", EXECUTE, program("bash", ":"), CONTENT_LENGTH=5000)
    assert status == 400 and "cut short" in reply["message"]


def test_peers_that_stall_or_talk_nonsense_are_dropped(pool):
    starts = [b"", b"\1", b"GET / HTTP/1.0\r\n\r\n", fastcgi.head(pool, "POST", EXECUTE, CONTENT_LENGTH=99)]

    def outcome(start):
        with fastcgi.connect(pool) as connection:
            connection.sendall(start)
            try:
                return (fastcgi.read_reply(connection) or [None])[0]
            except ConnectionResetError:
                return None

    workers = list(map(host.worker_of, host.launchers(pool)))
    assert at_once(outcome, starts, 4) == [None, None, None, 400]
    assert list(map(host.worker_of, host.launchers(pool))) == workers


def test_it_refuses_to_start_without_a_unix_socket_or_with_a_bad_setting(pool):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for env, named in ({}, "Unix socket"), ({"SQUASHBOX_MAX_MOUNTS": "0"}, "max_mounts must be"):
            done = subprocess.run(
                [BUILD / "squashbox-fcgi"], stdin=listener, env={**pool.env, **env}, capture_output=True, text=True
            )
            assert done.returncode == 1 and named in done.stderr
