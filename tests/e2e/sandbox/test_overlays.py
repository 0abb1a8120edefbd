"""A box's root serves again only after a short job, and shows nothing of that job."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import bundles
import host
import pytest
from harness import EXECUTE, WEBSERVERS, Server, program, stdout, wait_until
from running_box import start_sleeper

REST_SECONDS = 0.15
FOLDERS = ["/usr/share/doc", "/var/lib", "/usr/sbin", "/etc"]
USE_NETWORK = "echo >/dev/udp/127.0.0.1/9"
SPIN = "until read -ra stat </proc/self/stat; ((stat[13] + stat[14] > 25)); do :; done"  # In ticks of 10 ms.


@pytest.fixture(scope="module")
def server():
    with Server(WEBSERVERS[0], processes=1, spare_boxes=0, bundles=["bash", "python"], warm_start="no") as server:
        yield server


def kept_overlays(server):
    """Less the base namespace, which a launcher always has."""
    return sum(name.startswith("mnt:") for name in host.descriptors(host.launchers(server)[0])) - 1


def later(server, source, language="bash"):
    time.sleep(REST_SECONDS)
    return stdout(server.execute(language, source))


@contextmanager
def root_after(server, source):
    """The device number of a finished job's root. The root is held open, so no new one can have its number."""
    server.execute("bash", ":")  # The box that reads a new mount ahead is not the job's.
    wait_until(lambda: not kept_overlays(server), "earlier jobs' roots to go")
    with ThreadPoolExecutor() as threads:
        box = start_sleeper(server, threads, source=f"{source}; exec sleep 60")
        wait_until(lambda: host.named("sleep", [box.program]), "the job to do its part")
        root = os.open(f"/proc/{box.program}/root", os.O_PATH)
        os.kill(box.program, signal.SIGTERM)
    try:
        yield f"{os.fstat(root).st_dev}\n"
    finally:
        os.close(root)


def is_met_again(server, source):
    with root_after(server, source) as device:
        return device in [later(server, "stat -c %d /") for _ in range(3)]


def test_a_short_jobs_root_serves_again(server):
    wait_until(lambda: is_met_again(server, ":"), "a root to serve again")


@pytest.mark.parametrize("source", [SPIN, USE_NETWORK], ids=["a long job", "a used network"])
def test_another_does_not(server, source):
    assert not is_met_again(server, source)


@pytest.mark.guest
def test_inode_numbers_do_not_show_where_an_earlier_job_looked(server):
    seen = set()
    for folder in FOLDERS[:2]:
        later(server, USE_NETWORK)  # So the next root is new.
        later(server, f"test -d {folder}")
        seen.add(later(server, f"stat -c %i {' '.join(FOLDERS)}"))
    assert len(seen) == 1 and all(int(number) < 2**63 for number in seen.pop().split())


def test_an_earlier_jobs_mounts_are_gone(server):
    assert len({later(server, "wc -l </proc/self/mountinfo") for _ in range(3)}) == 1


def test_a_lock_that_was_left_inside_a_socket_is_not_met_by_the_next(server):
    source = """
import fcntl, socket
file, held = open("/etc/os-release"), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
held.bind("\\0name")
held.connect("\\0name")
socket.send_fds(held, [b"x"], [file.fileno(), held.fileno()])
print("locked")
"""
    assert [later(server, source, "python3") for _ in range(3)] == ["locked\n"] * 3


def test_each_job_has_its_own_bundle_and_user(server):
    source = "test -e /usr/bin/python3 || test -e /usr/local/bin/python3 && echo python; id -un; id -gn"
    for _ in range(2):
        assert later(server, source) == "box\nbox\n"
        assert later(server, f"import os; os.system({source!r})", "python3") == "python\nbox\nbox\n"


def test_a_removed_bundles_root_is_let_go_while_other_jobs_go_on(server):
    image = bundles.bash_as(server.bundles, "doomed")
    wait_until(lambda: server.post(EXECUTE, program("doomed", ":")).status == 200, "the bundle to be found")
    os.unlink(image)
    wait_until(
        lambda: server.execute("bash", ":") and not any("doomed" in name for name in host.loop_files(server.bundles)),
        "the loop device to go",
    )
