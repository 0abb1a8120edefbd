"""The folder of stored problems: restarts, damage, changed bundles, full disks and killed workers."""

import os
import shutil
import signal
import struct
from contextlib import ExitStack, closing

import pytest
from disks import Disk
from harness import ROOT, Server, bundle_file, program, wait_until
from host import launchers, worker_of
from problems_api import (
    PROBLEMS,
    SUM_JSON,
    attempt,
    begin_upload,
    files_of,
    judge,
    put,
    refusal,
    store,
    zipped,
)

CHECKER = """#include <stdio.h>
int main(int argc, char **argv) {
    long mine, right;
    fputs(MESSAGE, stderr);
    int count = fscanf(fopen(argv[2], "r"), "%ld", &mine) + fscanf(fopen(argv[3], "r"), "%ld", &right);
    return count != 2 || mine != right;
}
"""
CHECKED = {**SUM_JSON, "checker": {**program("c", CHECKER), "compile_args": ['-DMESSAGE="fine"']}}
MIB = 1 << 20


def compilations(server):
    """How often a build has been looked for, found or not."""
    lines = server.get("/metrics").body.decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("squashbox_compile_cache"))


def workers(server):
    return [worker_of(launcher) for launcher in launchers(server)]


def restart(server):
    assert server.stop() == 0
    server.start()


def file_of(server, name):
    (path,) = (server.home / "problems").glob(f"*+{name}")
    return path


@pytest.fixture(scope="module")
def site():
    with Server(bundles=["bash", "gcc"], processes=1, max_problems_mb=64) as server:
        yield server


@pytest.mark.slow
def test_a_checker_is_compiled_once_and_again_only_for_another_bundle(start_server):
    server = start_server(bundles=["bash", "gcc"])
    store(server, "sum", CHECKED)
    assert compilations(server) == 1
    restart(server)
    assert (judge(server, "sum")["verdict"], compilations(server)) == ("ok", 0)

    # The same version, built again: only the digest in its footer differs.
    bundle = server.bundles / bundle_file("gcc").name
    rebuilt = shutil.copy(bundle, server.home / "rebuilt")
    with open(rebuilt, "r+b") as file:
        file.seek(-64, os.SEEK_END)
        file.write(b"other")
    os.replace(rebuilt, bundle)
    for source, verdict in ("echo 3", "wrong_answer"), ("read a b; echo $((b + a))", "ok"):
        assert (judge(server, "sum", source)["verdict"], compilations(server)) == (verdict, 1)
    restart(server)
    assert (judge(server, "sum")["verdict"], compilations(server)) == ("ok", 0)

    bundle.unlink()
    assert "'c'" in refusal(attempt(server, "sum"), 400) and server.ok(f"{PROBLEMS}/sum")["tests"] == 2
    server.request("DELETE", f"{PROBLEMS}/sum")
    assert files_of(server.home / "problems") == []


def test_a_file_of_format_1_opens_and_builds_outlast_a_restart(site):
    """It was stored from CHECKED, with two groups. Its build is of a bundle that no longer exists."""
    store(site, "old")
    file_of(site, "old").write_bytes((ROOT / "tests/e2e/support/format-1.problem").read_bytes())
    shown = site.ok(f"{PROBLEMS}/old")
    assert (shown["revision"], shown["limits"]["time_ms"], shown["samples"][0]["stdin"]) == (1, 2000, "1 2\n")
    before = compilations(site)
    right, partly = judge(site, "old"), judge(site, "old", "echo 3")
    assert compilations(site) == before + 1
    assert (right["score"], partly["score"], right["tests"][1]["checker_message"]) == (100, 30, "fine")
    assert store(site, "new", CHECKED)["revision"] == 1
    restart(site)
    assert [judge(site, name)["verdict"] for name in ("old", "new")] == ["ok", "ok"] and compilations(site) == 0
    assert store(site, "old")["revision"] == 2 and not list((site.home / "problems").glob("*+built-*"))


@pytest.mark.parametrize(
    ("place", "data", "status", "said"),
    [
        (0, b"X", 500, "damaged in the header"),
        (8, struct.pack("<q", 2), 400, "has format 2"),
        (30, b"\xff", 500, "damaged in the header"),
        (MIB, b"X", 500, "damaged in a test"),
        (-600, b"\0", 500, "damaged in the description"),
        (-1, b"too long", 500, "damaged in its length"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(site, place, data, status, said):
    stored = store(site, "hurt", {"tests": [{"stdin": "x" * 2 * MIB, "args": ["y" * 1000]}]})
    assert judge(site, "hurt", "true")["verdict"] == "ok"
    with open(file_of(site, "hurt"), "r+b") as file:
        file.seek(place, os.SEEK_END if place < 0 else os.SEEK_SET)
        file.write(data)
    message = refusal(attempt(site, "hurt", "true"), status)
    assert "'hurt'" in message and said in message
    assert "hurt" in [each["name"] for each in site.ok(PROBLEMS)["problems"]]
    assert store(site, "hurt")["revision"] == stored["revision"] + 1


def test_a_deleted_problem_frees_its_disk(site):
    def holders():
        paths = [path for pid in workers(site) for path in os.scandir(f"/proc/{pid}/fd")]
        return [path for path in paths if "+freed" in os.path.realpath(path)]

    store(site, "freed")
    judge(site, "freed")
    assert holders()
    site.request("DELETE", f"{PROBLEMS}/freed")
    wait_until(lambda: not holders(), "the worker to close the file")


def uploads(server):
    return [path for path in files_of(server.home / "problems") if "+new-" in path.name]


def test_an_upload_in_progress_counts_and_leaves_nothing(site):
    with closing(begin_upload(site, "slow", 50 * MIB)):
        wait_until(lambda: [path for path in uploads(site) if path.stat().st_size >= 50 * MIB], "the upload to begin")
        with closing(begin_upload(site, "second", 20 * MIB)) as second:
            assert second.getresponse().status == 429
    wait_until(lambda: not uploads(site), "the upload to be dropped")


def test_a_key_has_only_so_many_imports_at_once(site):
    with ExitStack() as stack:
        for number in range(32):
            stack.enter_context(closing(site.send("PUT", f"{PROBLEMS}/slow{number}", b"x", {"Content-Length": "2"})))
        wait_until(lambda: len(uploads(site)) == 32, "the uploads to begin")
        assert "at once" in refusal(put(site, "more", SUM_JSON), 429)
    wait_until(lambda: not uploads(site), "the uploads to be dropped")


def test_a_killed_worker_leaves_nothing(site):
    with closing(begin_upload(site, "slow", 50 * MIB)):
        wait_until(lambda: uploads(site), "the upload to begin")
        (worker,) = workers(site)
        os.kill(worker, signal.SIGKILL)
        wait_until(lambda: not uploads(site), "the next worker to tidy up")


def test_a_full_disk_is_507_and_a_stored_problem_outlasts_a_power_cut(stack):
    disk = Disk(stack, 32)
    server, folder = disk.server.start(), disk.seen / "problems"
    store(server, "sum?shared_with=*")
    before = files_of(folder)
    for body in bytes(30 * MIB), zipped({"1.in": bytes(40 * MIB), "1.out": ""}):
        assert put(server, "sum", body).status == 507
    filler = disk.fill()
    assert put(server, "other", SUM_JSON).status == 507
    assert files_of(folder) == before and judge(server, "sum")["verdict"] == "ok"
    filler.unlink()

    store(server, "sum")
    disk.cut_power()
    server.stop()
    disk.boot()
    shown = server.start().ok(f"{PROBLEMS}/sum")
    assert (shown["revision"], shown["shared_with"], judge(server, "sum")["verdict"]) == (2, ["*"], "ok")


def test_without_a_folder_only_problems_are_refused(stack, tmp_path):
    (tmp_path / "precious").touch()
    server = stack.enter_context(Server(bundles=["bash"], problems_dir=tmp_path))
    assert "no folder for problems" in refusal(put(server, "sum", SUM_JSON), 503)
    assert server.execute("bash", "true")["verdict"] == "ok"
    assert "precious" in server.log() and tmp_path.stat().st_uid == 0


def test_a_backup_is_given_to_the_workers_when_they_start(site):
    store(site, "kept?shared_with=*")
    for path in [folder := site.home / "problems", *folder.iterdir()]:
        os.chown(path, 0, 0)
    assert "another uid" in refusal(attempt(site, "kept"), 503)
    restart(site)
    assert judge(site, "kept")["verdict"] == "ok" and store(site, "kept")["shared_with"] == ["*"]


def test_the_anonymous_key_may_be_allowed_to_store(start_server):
    stranger = start_server(bundles=["bash"], anonymous_key="test", anonymous_stores_problems="true").with_key(None)
    assert store(stranger, "sum")["revision"] == 1
