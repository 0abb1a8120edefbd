"""A running box, as the host sees it. A job's runs on both cgroup versions."""

import os
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import host
import pytest
from harness import SLOWDOWN, WEBSERVERS, Server, wait_until
from running_box import start_sleeper
from workspaces_api import Workspace, agent_of

MIB = 1 << 20


@pytest.fixture(scope="module")
def server():
    """It is started with a group, which it must not pass on."""
    server = Server(WEBSERVERS[0], processes=1, total_memory_mb=600)
    server.wrapper = ["setpriv", "--groups=4"]
    with server:
        yield server


@contextmanager
def job(server, seconds=60, **fields):
    with ThreadPoolExecutor() as threads:
        box = start_sleeper(server, threads, source=f"exec sleep {seconds}", **fields)
        try:
            yield box
        finally:
            if host.is_alive(box.program):
                os.kill(box.program, signal.SIGKILL)


@contextmanager
def workspace(server, run_memory_limit=128 * 1024):
    key = server.add_key(f"key-{uuid.uuid4().hex}", workspace_memory_mb=max(run_memory_limit // 1024, 64))
    with Workspace(server.with_key(key), language="python") as space:
        yield agent_of(server, space)


@pytest.fixture(params=[pytest.param(job, marks=pytest.mark.guest), workspace])
def sleeper(request):
    return request.param


def number(path):
    text = Path(path).read_text()
    assert text.strip().isdigit(), f"{path} is {text}"
    return int(text)


def test_the_kernel_limits_memory_and_allows_no_swap(server, sleeper):
    with sleeper(server, run_memory_limit=64 * 1024) as box:
        limit = box.cgroup("memory.max", "memory.limit_in_bytes")
        assert 64 * MIB < number(limit) < 100 * MIB
        swap = box.cgroup("memory.swap.max", "memory.memsw.limit_in_bytes", "memory.swappiness")
        assert number(swap) == (number(limit) if "memsw" in swap.name else 0)


def test_every_box_has_the_same_weight_whatever_it_asks_for(server, sleeper):
    with sleeper(server, run_memory_limit=8000) as small, sleeper(server, run_memory_limit=400000) as large:
        one, other = (box.cgroup("cpu.weight", "cpu.shares") for box in (small, large))
        assert one != other and one.parent.parent == other.parent.parent and number(one) == number(other)


def test_one_parent_caps_all_boxes(server, sleeper):
    with sleeper(server) as box:
        memory, tasks = box.cgroup("memory.max", "memory.limit_in_bytes"), box.cgroup("pids.max")
        assert number(memory.parents[1] / memory.name) == 600 * MIB
        above = [host.read(cgroup / tasks.name).strip() for cgroup in tasks.parents[2:]]
        allowed = min([number("/proc/sys/kernel/pid_max"), *(int(limit) for limit in above if limit.isdigit())])
        assert number(tasks.parents[1] / tasks.name) == allowed // 2


def test_the_servers_groups_are_not_passed_on(server, sleeper):
    with sleeper(server) as box:
        assert host.status(box.launcher)["Groups"] == "4"
        assert host.status(box.init)["Groups"] == host.status(box.program)["Groups"] == ""


def test_init_cannot_be_dumped(server, sleeper):
    """The kernel gives the files of such a process to root."""
    with sleeper(server) as box:
        assert os.stat(f"/proc/{box.init}/mem").st_uid == 0 != int(host.status(box.init)["Uid"].split()[0])


def test_init_holds_nothing_of_the_launchers(server, sleeper):
    with sleeper(server) as box:
        assert not [name for name in host.descriptors(box.init) if name.startswith(("/sys/", "net:", "mnt:"))]
        shared = set(host.descriptors(box.init)) & set(host.descriptors(box.launcher))
        assert shared <= {"/dev/null", "anon_inode:[signalfd]"}  # These names tell no two descriptors apart.


@pytest.mark.guest
def test_a_deadline_holds_while_the_worker_is_stuck(server):
    with job(server, seconds=6 * SLOWDOWN, run_timeout=100 * SLOWDOWN) as box:
        worker = host.worker_of(box.launcher)
        os.kill(worker, signal.SIGSTOP)
        try:
            wait_until(lambda: not host.is_alive(box.program), "the program to end")
        finally:
            os.kill(worker, signal.SIGCONT)
        assert box.reply.result().json["verdict"] == "wall_time_limit"
