"""What the commands make of Polygon's tags and of CMS's solutions."""

import json
from contextlib import closing

import pytest
from harness import Server
from polygon_packages import MAIN, cms, full_tests, polygon, solution, write

WRONG_ON_2 = "n = int(input())\nprint(2 * n if n != 2 else 0)\n"


@pytest.fixture
def idle():
    with closing(Server()) as server:
        yield server


def verify(server, folder):
    done = server.cli("problem", "verify", folder, "--json", check=False)
    return done.returncode, {row["name"]: row["outcome"] for row in json.loads(done.stdout)["submissions"]}


def test_each_tag_is_a_promise(idle, tmp_path):
    def only(group, tag):
        return f'<extra-tags><extra-tag group="{group}" tag="{tag}"/></extra-tags>'

    solutions = {
        "main.py": (MAIN, "main", "", "as_stated"),
        "wrong.py": (WRONG_ON_2, "wrong-answer", only(1, "accepted"), "as_stated"),
        "crash.py": ("1 / 0", "rejected", "", "as_stated"),
        "either.py": (MAIN, "time-limit-exceeded-or-accepted", "", "as_stated"),
        "excused.py": (WRONG_ON_2, "accepted", only(2, "wrong-answer"), "as_stated"),
        "not_right.py": (WRONG_ON_2, "accepted", "", "differs"),
        "not_wrong.py": ("1 / 0", "wrong-answer", "", "differs"),
        "not_slow.py": (MAIN, "time-limit-exceeded", "", "differs"),
        "not_in_2.py": (WRONG_ON_2, "rejected", only(2, "accepted"), "differs"),
    }
    listed = "".join(solution(f"solutions/{name}", tag, more) for name, (_, tag, more, _) in solutions.items())
    files = {**full_tests(2), **{f"solutions/{name}": row[0] for name, row in solutions.items()}}
    listed += solution("solutions/absent.py", "do-not-run")
    write(tmp_path, polygon(['group="1"', 'group="2"'], files, solutions=listed))
    assert verify(idle, tmp_path) == (1, {name: row[3] for name, row in solutions.items()})


def test_a_standard_package_is_judged_from_its_folder(idle, tmp_path):
    folder = write(tmp_path / "a", polygon(['cmd="gen 1"', 'cmd="gen 2"'], {"files/gen.sh": "echo $1"}))
    (tmp_path / "wrong.py").write_text(WRONG_ON_2)
    result = json.loads(idle.cli("judge", tmp_path / "wrong.py", folder, "--json", check=False).stdout)
    assert [test["verdict"] for test in result["tests"]] == ["ok", "wrong_answer"]


def test_a_cms_tasks_own_solution_must_pass(idle, tmp_path):
    write(tmp_path, cms(files={"sol/solution.py": MAIN, "sol/soluzione.py": WRONG_ON_2, "sol/slow.py": "1 / 0"}))
    status, outcomes = verify(idle, tmp_path)
    assert (status, outcomes["solution.py"], outcomes["soluzione.py"]) == (1, "as_stated", "differs")
    assert outcomes.get("slow.py") != "differs"
