"""squashbox problem, beside a server that uses what it stores."""

import json
import os
from contextlib import closing

import pytest
from harness import Server
from problems_api import PROBLEMS, SUM, attempt, files_of, judge, store, zipped


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "sum").mkdir()
    for name, text in SUM.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def idle():
    with closing(Server(bundles=["bash"])) as server:
        yield server


def problem(server, *arguments):
    return server.cli("problem", *arguments).stdout


def failure(server, *arguments):
    done = server.cli("problem", *arguments, check=False)
    assert done.returncode == 1, done
    return done.stderr


def test_what_is_imported_before_or_while_a_server_runs_is_its_to_use(idle, package):
    assert "No problem is stored" in problem(idle, "list") and problem(idle, "list", "--json") == "[]\n"
    done = idle.cli("problem", "import", f"{package}/")
    assert done.stdout == "Stored sum for the key test: revision 1, 2 tests\n" and "time limit" in done.stderr
    idle.start()
    assert judge(idle, "sum")["verdict"] == "ok"

    (archive := package.with_name("sum.zip")).write_bytes(zipped({"1.in": "", "1.out": "YES"}))
    options = ["--time-limit", "0.5", "--memory-limit", "64", "--ignore-case", "--json"]
    stored = json.loads(idle.cli("problem", "import", archive, *options, umask=0o777).stdout)
    assert stored == idle.ok(f"{PROBLEMS}/sum") == json.loads(problem(idle, "show", "sum", "--json"))
    assert (stored["revision"], stored["limits"]) == (2, {"time_ms": 500, "memory_kb": 65536})
    assert judge(idle, "sum", "echo yes")["verdict"] == "ok"

    store(idle, "sum", {"title": "Sum\x1b[2J", "tests": [{"stdin": "1 2", "expected_stdout": "3", "sample": True}]})
    shown = problem(idle, "show", "sum")
    assert shown.startswith("Sum?[2J\n") and "input\n    1 2\n" in shown
    assert problem(idle, "list").splitlines()[1].split()[:5] == ["sum", "test", "3", "1", "100"]
    problem(idle, "remove", "sum")
    assert attempt(idle, "sum").status == 404 and files_of(idle.home / "problems") == []


def test_a_later_key_of_the_same_name_gets_nothing_until_it_is_moved(idle, package):
    def replace(name):
        idle.cli("key", "revoke", name)
        return idle.with_key(idle.add_key(name))

    def usable(client):
        return attempt(client, "two").status == 200

    team, jury = (idle.with_key(idle.add_key(name)) for name in ("team", "jury"))
    assert "--key NAME" in failure(idle, "import", package)
    problem(idle, "import", "two", package, "--key", "jury", "--with", "team")
    idle.start()
    assert usable(jury) and usable(team)

    jury = replace("jury")
    assert [attempt(client, "two").status for client in (jury, team)] == [404, 404]
    assert jury.ok(PROBLEMS) == team.ok(PROBLEMS) == {"problems": []} and "jury (revoked)" in problem(idle, "list")
    assert problem(idle, "move", "--key", "jury") == "Moved two to the key jury\n"
    assert usable(jury) and usable(team)

    team = replace("team")
    assert attempt(team, "two").status == 404 and jury.ok(f"{PROBLEMS}/two")["shared_with"] == []
    problem(idle, "share", "two", "--with", "team")
    assert usable(team)

    store(team, "two")
    assert "--key NAME" in failure(idle, "remove", "two")
    assert "already" in failure(idle, "move", "two", "--from", "jury", "--key", "team")
    problem(idle, "remove", "team:two")
    problem(idle, "move", "two", "--from", "jury", "--key", "team")
    assert usable(team) and not usable(jury)


def test_root_follows_nothing_that_was_planted(idle, package, tmp_path):
    problem(idle, "import", package)
    (stored,) = files_of(folder := idle.home / "problems")
    stored.rename(elsewhere := tmp_path / "elsewhere")
    before = elsewhere.read_bytes()
    stored.symlink_to(elsewhere)
    os.mkfifo(f"{stored}+shared")
    assert "open the problem 'sum'" in failure(idle, "show", "sum")
    problem(idle, "import", package)
    assert not stored.is_symlink() and elsewhere.read_bytes() == before

    (folder / "problem.lock").unlink()
    (folder / "problem.lock").symlink_to(tmp_path / "made")
    assert "lock the folder" in failure(idle, "remove", "sum") and not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "takes a verb"),
        (["import"], "too few"),
        (["list", "more"], "too many"),
        (["list", "--time-limit", "1"], "not an option of `problem list`"),
        (["import", "/no/such/package"], "/no/such/package"),
        (["import", "/dev/null"], "neither a folder nor a file"),
        (["import", ".", "--time-limit", "0"], "--time-limit takes seconds"),
        (["import", ".", "--key", "nobody"], "no key 'nobody'"),
        (["show", "none"], "no problem 'none'"),
        (["share", "none"], "--with"),
        (["move"], "no such problem"),
    ],
)
def test_a_mistake_is_named(idle, arguments, said):
    assert said in failure(idle, *arguments)
