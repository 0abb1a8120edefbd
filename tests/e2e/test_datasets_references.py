"""The benchmarks' own solutions, through /submit."""

import random
import re

import pytest
from harness import at_once, bundle_file, rows
from test_datasets import accepts, fenced
from test_fusion import run_code

pytestmark = pytest.mark.slow


def rejected(client, dataset, tasks, answer_for, **config):
    verdicts = at_once(lambda row: accepts(client, dataset, row, answer_for(row), **config), tasks, 4)
    return [row.get("task_id", row.get("id")) for row, passed in zip(tasks, verdicts, strict=True) if not passed]


def test_humaneval(one_server):
    tasks = rows("humaneval/humaneval")
    assert rejected(one_server, "humaneval_python", tasks, lambda row: row["canonical_solution"]) == []


@pytest.mark.parametrize("mode", ["input", "output"])
def test_cruxeval(one_server, mode):
    def answer_for(row):
        return f"[ANSWER]\nassert f({row['input']}) == {row['output']}\n[/ANSWER]"

    assert rejected(one_server, "cruxeval", rows("cruxeval/cruxeval"), answer_for, extra={"mode": mode}) == []


def test_mbpp(one_server):
    """Two tasks need their set-up code after the solution, and the API puts it first."""
    assert rejected(one_server, "mbpp", rows("mbpp/mbpp"), lambda row: fenced(row["code"])) == [367, 927]


@pytest.mark.all_languages
@pytest.mark.parametrize("name", ["verilogeval_human", "verilogeval_machine"])
def test_verilog(one_server, name):
    bundle_file("verilog")
    assert rejected(one_server, name, rows(f"verilog-eval/{name}"), lambda row: row["canonical_solution"]) == []


@pytest.mark.all_languages
@pytest.mark.parametrize(
    ("language", "bundle", "runs_as", "count"),
    [
        ("python", "python", "python", 60),
        ("php", "php", "php", 40),
        ("perl", "perl", "perl", 30),
        ("ruby", "ruby", "ruby", 20),
        ("javascript", "nodejs", "typescript", 8),
        ("typescript", "nodejs", "typescript", 8),
        ("cpp", "gcc", "cpp", 4),
        ("java", "java", "java", 4),
        ("go", "go", "go", 4),
    ],
)
def test_mbxp_agrees_with_the_plain_program(one_server, language, bundle, runs_as, count):
    """Many of its solutions are wrong, and some exit, or leave PHP mode, before any test."""
    bundle_file(bundle)
    tasks = rows(f"mbxp/{language}")
    answers = {row["task_id"]: row["canonical_solution"] for row in tasks}
    if not any(answers.values()):
        answers = {row["task_id"]: row["completion"] for row in rows(f"mbxp/{language}_samples")}

    def verdicts(row):
        code = row["prompt"] + answers[row["task_id"]]
        call = f"\ncheck({row['entry_point']})" if language == "python" else ""
        plain = run_code(one_server, runs_as, f"{code}\n{row['test']}{call}", compile_timeout=30, run_timeout=30)
        answer = fenced(code, language) if language == "python" else answers[row["task_id"]]
        accepted = accepts(one_server, "mbxp_v1_en", row, answer)
        dodges = not accepted and re.search(r"\b(exit|die)\b|\?>", answers[row["task_id"]])
        return accepted, plain["status"] == "Success" and not dodges

    sample = random.Random(1).sample([row for row in tasks if answers.get(row["task_id"])], count)
    judged, plain = zip(*at_once(verdicts, sample, 2), strict=True)
    print(f"{language}: {sum(judged)} of {count} pass")
    assert judged == plain
