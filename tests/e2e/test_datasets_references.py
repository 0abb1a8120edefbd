"""The benchmarks' own solutions, through /submit."""

import pytest
from harness import at_once, bundle_file, rows
from test_datasets import accepts, fenced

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
