"""What a program can see and do. These run for each kind of start, on both cgroup versions, and in a workspace."""

import os
import platform
import socket

import host
import pytest
from harness import at_once, stdout
from recipes import MANIFESTS
from starts import Cold, HeadStart, InWarmWorkspace, InWorkspace, Warm

JOBS = [pytest.param(start, marks=pytest.mark.guest) for start in (Cold, Warm)] + [
    pytest.param(HeadStart, marks=pytest.mark.slow)
]
# A workspace has no stdin and fetches nothing. test_workspaces_files.py has what it does in their place.
jobs_only = pytest.mark.parametrize("box", JOBS, indirect=True)


@pytest.fixture(scope="module")
def head_start_server():
    with HeadStart.server() as server:
        yield server


@pytest.fixture(params=[*JOBS, pytest.param(InWorkspace, marks=pytest.mark.slow), InWarmWorkspace])
def box(request, one_server):
    return request.param(request.getfixturevalue("head_start_server") if request.param is HeadStart else one_server)


def test_the_process_has_no_privilege(box):
    status = dict(line.split(":", 1) for line in box.bash("exec cat /proc/self/status").splitlines())
    status = {name: value.split() for name, value in status.items()}
    assert len({*status["Uid"], *status["Gid"]}) == 1 and int(status["Uid"][0]) > 65535 and status["Groups"] == []
    for mask in ("CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb", "SigBlk", "SigIgn"):
        assert int(status[mask][0], 16) == 0, mask
    assert (status["NoNewPrivs"], status["Seccomp"], status["PPid"]) == (["1"], ["2"], [str(box.parent)])


def test_every_namespace_is_new(box):
    kinds = ["cgroup", "ipc", "mnt", "net", "pid", "user", "uts"]
    inside = box.bash("cd /proc/self/ns; readlink " + " ".join(kinds)).split()
    outside = ["self", *host.launchers(box.client)]
    assert len(inside) == len(kinds)
    assert not set(inside) & {os.readlink(f"/proc/{pid}/ns/{kind}") for pid in outside for kind in kinds}


def test_the_filesystem_is_the_bundle_and_the_disk_alone(box):
    mounts = {line.split()[4]: line.split()[5].split(",") for line in box.bash("cat /proc/self/mountinfo").splitlines()}
    stand_ins = ["/proc/cpuinfo", "/proc/locks", "/proc/stat"]
    assert sorted(mounts) == [
        "/",
        "/box",
        "/dev",
        "/dev/pts",
        "/dev/shm",
        "/etc/group",
        "/etc/passwd",
        "/layer",
        "/mnt",
        "/proc",
        *stand_ins,
        "/tmp",
    ]
    writable = sorted(path for path, flags in mounts.items() if "rw" in flags)
    assert writable == ["/box", "/dev/pts", "/dev/shm", "/mnt", "/tmp"]
    assert all(
        "nosuid" in flags and (path in ("/dev", "/dev/pts") or "nodev" in flags) for path, flags in mounts.items()
    )


def test_devices_processes_and_descriptors_are_few(box):
    source = (
        "cd /dev; echo *; cd /proc; echo [0-9]*; test -e /sys/fs || test -e /etc/shadow || echo none; exec ls self/fd"
    )
    devices = "fd full null ptmx pts random shm stderr stdin stdout tty urandom zero"
    pids = " ".join(map(str, (*box.companions, box.pid)))
    assert box.bash(source).splitlines() == [devices, pids, "none", "0", "1", "2", "3"]  # 3 is the listing


def test_the_environment_is_constructed(box):
    """A workspace is of python-data where that is installed, whose variables include those of python."""
    names = {line.partition("=")[0] for line in box.bash("tr '\\0' '\\n' </proc/$$/environ").splitlines()}
    assert names - MANIFESTS["python-data"]["env"].keys() == {
        "PATH",
        "HOME",
        "LANG",
        "USER",
        "LOGNAME",
        "SHELL",
        *box.variables,
    }


def test_names_resolve_and_the_streams_can_be_reopened(box):
    source = "id -un; id -gn; getent ahostsv4 localhost | head -c 9; cat /dev/stdin >/dev/stdout"
    assert box.bash(source, stdin=" in") == "box\nbox\n127.0.0.1 in"


@jobs_only
def test_input_is_a_file_that_cannot_be_changed(box):
    source = """stat -L -c '%F %s' /dev/stdin; echo x >&0 || echo refused
                chmod u+w /dev/stdin; echo x >>/dev/stdin || echo sealed; cat"""
    assert box.bash(source, stdin="in\n") == "regular file 3\nrefused\nsealed\nin\n"


def test_terminals_are_few_and_the_boxs_own(box):
    source = "echo x >/dev/tty || echo none; for i in {1..20}; do exec {fd}<>/dev/ptmx || break; done; echo /dev/pts/*"
    listing = " ".join(f"/dev/pts/{name}" for name in [*range(6), "ptmx"])
    assert at_once(lambda _: box.bash(source), range(2), 2) == [f"none\n{listing}\n"] * 2


def test_forbidden_calls_are_refused(box):
    found = dict(line.split() for line in stdout(box.probe("forbidden")).splitlines())
    refused = {"unshare", "setns", "mount", "open_tree", "clone", "prlimit64", "prlimit64_high_bits"}
    refused |= {"line_discipline", "fake_typing", "write_hint"}
    assert found.pop("tcp") == "allowed" and len(found) == 25
    assert found == {name: "EPERM" if name in refused else "ENOSYS" for name in found}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the probe knows only the i386 ABI")
def test_a_foreign_abi_kills_the_process(box):
    # A kernel without that ABI faults on the instruction itself.
    assert box.probe("i386", 20)["run"]["signal"] in ("SIGSYS", "SIGSEGV")


def test_the_hosts_loopback_is_out_of_reach(box):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        run = box.run(f"echo >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}")["run"]
    assert run["code"] == 1 and "Connection refused" in run["stderr"]


def test_init_is_out_of_reach(box):
    source = "for s in KILL STOP TERM SEGV; do kill -$s 1; done; ls /proc/1 2>/dev/null || echo hidden; echo x >f"
    result = box.run(source, fetch_files=["f"])
    assert stdout(result) == "hidden\n" and len(result["files"]) == 1


def test_a_crash_cannot_reach_the_hosts_dump_handler(box):
    assert box.bash("ulimit -c 0; grep core /proc/self/limits").split()[4:6] == ["1", "1"]


def test_boxes_share_no_user_and_no_file(box):
    source = "rm main.sh; { ls -A /tmp /dev/shm /mnt /mnt/data; ls -A; } | tr -d '\\n'\n"
    source += 'touch a /tmp/a /dev/shm/a /mnt/a /mnt/data/a && echo " $UID"'
    seen = [line.split() for line in at_once(lambda _: box.bash(source), range(6), 6)]
    assert {files for files, _ in seen} == {"/dev/shm:/mnt:data/mnt/data:/tmp:"}
    assert len({uid for _, uid in seen}) == 6


@jobs_only
def test_fetching_follows_no_link_and_is_bounded(box):
    source = """mkdir d; echo ok >d/plain; ln -s /etc/passwd link; ln -s d alias; ln -s /proc/self/environ d/own
                mkfifo pipe; truncate -s 1T sparse; rm main.sh"""
    result = box.run(source, fetch_files=["**", "alias/plain"])
    assert [file["name"] for file in result["files"]] == ["d/plain"] and "left out" in result["message"]


def test_the_locale_is_utf8(box):
    assert box.bash("word=ż日; echo ${#word}") == "2\n"


def test_address_space_and_file_size_have_no_rlimit(box):
    assert box.bash("ulimit -v; ulimit -f") == "unlimited\nunlimited\n"


@pytest.mark.guest
def test_a_runtime_is_told_that_it_has_one_cpu(one_server):
    source = "import os; print(os.cpu_count(), os.getenv('OPENBLAS_NUM_THREADS'))"
    assert stdout(one_server.execute("python3", source)) == "1 1\n"


def test_every_way_to_count_cpus_finds_one(box):
    source = """unset OMP_NUM_THREADS; nproc; nproc --all; getconf _NPROCESSORS_ONLN
                grep -c ^processor /proc/cpuinfo; grep -c '^cpu[0-9]' /proc/stat"""
    assert box.bash(source).split() == ["1"] * 5


def test_the_oom_score_cannot_be_lowered(box):
    source = (
        "cd /proc/self; cat oom_score_adj; for f in oom_*adj task/*/oom_*adj; do echo 0 >$f; done; cat oom_score_adj"
    )
    before, after = box.run(source)["run"]["stdout"].split()
    assert before == after != "0"


def test_a_program_gets_no_huge_pages(box):
    assert box.bash("grep THP_enabled /proc/self/status").split() == ["THP_enabled:", "0"]
