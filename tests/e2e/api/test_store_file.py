"""The store's file: its folder, its version, its backup, and a pool that cannot use it."""

import os
import sqlite3
from contextlib import closing

import pytest
from harness import Server, stdout
from jobs_api import JOBS, USAGE, await_running, delete, ended, look, output, post, submit


@pytest.fixture
def stopped(stack):
    server = Server(bundles=["bash"])
    stack.callback(server.close)
    return server


def connect(server):
    return closing(sqlite3.connect(server.home / "store/store.sqlite", isolation_level=None))


def test_only_the_workers_can_read_it(one_server):
    ended(one_server, submit(one_server, ":"))
    folder = one_server.home / "store"
    found = {(path.stat().st_uid, path.stat().st_mode & 0o77) for path in (folder, *folder.iterdir())}
    assert found == {(folder.stat().st_uid, 0)} and folder.stat().st_uid != 0
    with connect(one_server) as db:
        assert db.execute("SELECT * FROM pragma_user_version, pragma_journal_mode").fetchall() == [(1, "wal")]


def test_a_backup_of_a_running_pool_opens_on_another_host(start_server, stopped):
    server = start_server(bundles=["bash"], concurrency=1)
    before = ended(server, done := submit(server, "date +%N"))
    await_running(server, running := submit(server, "sleep 9", run_timeout=10000))
    queued = submit(server, "echo 2")
    server.cli("key", "usage")
    (stopped.home / "store").mkdir()
    with connect(server) as db:
        db.execute("VACUUM INTO ?", [str(stopped.home / "store/store.sqlite")])
    delete(server, running)
    for name in "keys.ini", "tokens.ini":
        (stopped.home / "keys" / name).write_bytes((server.home / "keys" / name).read_bytes())
    restored = stopped.start().with_key(server.key)
    assert look(restored, done) == before and output(restored, queued) == "2\n"
    assert delete(restored, running)["state"] == "cancelled" and restored.ok(USAGE)["jobs"] >= 2
    with connect(stopped) as db:
        assert db.execute("SELECT * FROM pragma_journal_mode, pragma_auto_vacuum").fetchall() == [("wal", 2)]


def from_the_future(server):
    server.start().stop()
    with connect(server) as db:
        db.execute("PRAGMA user_version = 999")


def anothers(server):
    (server.home / "store").mkdir()
    with connect(server) as db:
        db.execute("CREATE TABLE notes (text)")


def damaged(server):
    (server.home / "store").mkdir()
    (server.home / "store/store.sqlite").write_bytes(b"not a database" * 1000)


@pytest.mark.parametrize(
    ("prepare", "said"),
    [(from_the_future, "needs a newer Squashbox"), (anothers, "another program's"), (damaged, "not a database")],
)
def test_a_file_that_cannot_be_used_is_left_alone_and_stops_only_its_routes(stopped, prepare, said):
    prepare(stopped)
    before = (stopped.home / "store/store.sqlite").read_bytes()
    server = stopped.start()
    for reply in post(server, ":"), server.get(JOBS), server.get(USAGE):
        assert reply.status == 500 and said in reply.json["message"]
    assert stdout(server.execute("bash", "echo 1")) == "1\n" and b"squashbox_store_up 0" in server.get("/metrics").body
    assert said in server.cli("key", "usage", check=False).stderr and said in server.log()
    assert (stopped.home / "store/store.sqlite").read_bytes() == before


def test_a_folder_with_other_things_is_not_given_away(stopped):
    (folder := stopped.home / "store").mkdir()
    (folder / "passwd").touch()
    assert post(stopped.start(), ":").status == 503 and "but it holds 'passwd'" in stopped.log()
    assert folder.stat().st_uid == 0 and os.listdir(folder) == ["passwd"]


def test_no_link_in_the_folder_is_followed(stopped):
    (folder := stopped.home / "store").mkdir()
    targets = [stopped.home / "soft", stopped.home / "hard"]
    for target in targets:
        target.touch()
    (folder / "store.soft").symlink_to(targets[0])
    (folder / "store.hard").hardlink_to(targets[1])
    assert output(stopped.start(), submit(stopped, "echo 1")) == "1\n"
    assert [target.stat().st_uid for target in targets] == [0, 0]


def test_synchronous_routes_and_polls_do_not_wait_for_a_writer(start_server):
    server = start_server(bundles=["bash"], daily_cpu_seconds=1000)
    before = ended(server, job := submit(server, ":"))
    with connect(server) as db:
        db.execute("BEGIN IMMEDIATE")
        assert [stdout(server.execute("bash", "echo 1")) for _ in range(20)] == ["1\n"] * 20
        assert look(server, job) == before and server.ok(USAGE)["jobs"] == 21
    assert '"jobs":21' in server.cli("key", "usage", "test", "--json").stdout
