"""A host that lacks a layer is refused, and an instance that is told nothing is closed to others."""

import shutil
import socket
import subprocess
from contextlib import closing

import host
import pytest
from harness import BUILD, Server, wait_until

LOOPBACK = "0100007F"
LISTENING = "0A"


def without(capability):
    return ["setpriv", f"--bounding-set=-{capability}", f"--inh-caps=-{capability}"]


WITHOUT_CGROUPS = ["unshare", "--mount", "sh", "-ec", 'mount -t tmpfs none /sys/fs/cgroup; exec "$@"', "sh"]
HIDE_WAITS = "[ ! -d /proc/pressure ] || mount -t tmpfs none /proc/pressure; mount -t tmpfs none /proc/$$"
WITHOUT_WAITS = ["unshare", "--mount", "sh", "-ec", HIDE_WAITS + '; exec "$@"', "sh"]


def refusal_of(*command):
    with closing(Server()) as server, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(server.home / "pool.sock"))
        listener.listen()
        command = ["timeout", "10", *command]
        done = subprocess.run(command, stdin=listener, env=server.env, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("wrapper", "fix"),
    [
        (WITHOUT_CGROUPS, "mount it"),
        (without("sys_admin"), "CAP_SYS_ADMIN"),
        (without("mknod"), "CAP_MKNOD"),
        (["setarch", "--uname-2.6"], "6.1 or later"),
        (WITHOUT_WAITS, "CONFIG_PSI"),
    ],
    ids=["cgroups", "namespaces", "devices", "kernel", "waits"],
)
def test_a_missing_layer_stops_the_start(wrapper, fix):
    assert fix in refusal_of(*wrapper, BUILD / "squashbox-fcgi")


def test_a_missing_or_damaged_init_program_stops_the_start(tmp_path):
    member = shutil.copy(BUILD / "squashbox-fcgi", tmp_path)
    assert f"open {tmp_path}/squashbox-init: No such file" in refusal_of(member)
    (tmp_path / "squashbox-init").touch(0o755)
    assert "execute squashbox-init: Exec format error" in refusal_of(member)


def test_no_two_instances_share_a_secret_or_a_key():
    with closing(Server()) as one, closing(Server()) as other:
        secrets = {next(server.home.rglob("secret")).read_text() for server in (one, other)}
        assert len(secrets) == 2 and one.key != other.key


@pytest.mark.parametrize("setting", ["", "listen = 3000\n"], ids=["no-setting", "a-port-alone"])
def test_only_loopback_is_listened_on(setting):
    """In a network namespace, where the default port is free and a mistake would expose nothing."""
    with closing(Server()) as server:
        (server.home / "squashbox.ini").write_text(f"bundles_dir = {server.bundles}\n{setting}")
        server.wrapper = ["unshare", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]
        server.is_up = lambda: (server.home / "run/pool.sock").exists()
        server.start()

        def listeners():
            rows = [line.split() for name in ("tcp", "tcp6") for line in sockets(name).splitlines()]
            return {row[1] for row in rows if row[3] == LISTENING}

        def sockets(name):
            return host.read(f"/proc/{server.process.pid}/net/{name}")

        assert wait_until(listeners, "the web server") == {f"{LOOPBACK}:{3000:04X}"}
