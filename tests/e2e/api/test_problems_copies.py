"""Small packages that say a thing once, and would have the worker copy it for each test or program."""

from pathlib import Path

import kattis_packages as kattis
import pytest
from polygon_packages import cms, polygon, solution
from problems_api import put, refusal, zipped

WORDS = " a" * 2000


def validator_flags():
    settings = {f"data/secret/{n}.yaml": "output_validator_flags: b" for n in range(600)}
    problem = f"{kattis.TIMED}validation: custom\nvalidator_flags: {WORDS}"
    own = {"problem.yaml": problem, "output_validators/check.sh": kattis.CHECKS}
    return {**own, **kattis.cases(secret=range(600)), **settings}


def rules_for_submissions():
    rules = "".join(f"  secret/{n}: {{message: a}}\n" for n in range(90))
    submissions = {f"submissions/other/{n}.sh": "" for n in range(500)}
    own = {"problem.yaml": kattis.CURRENT + kattis.TIMED, "submissions/submissions.yaml": f"other:\n{rules}"}
    return {**own, **kattis.cases(secret=[1]), **submissions}


def a_generated_test_in_each_subtask():
    more = f"score_type: GroupMin\nscore_type_parameters: {[[1, '000']] * 600}"
    files = cms(1, more, {"gen/GEN": WORDS, "gen/generator.py": "", "sol/solution.py": ""})
    return {name: text for name, text in files.items() if not name.startswith("input/")}


def a_generators_arguments():
    return polygon([f'cmd="gen{WORDS * 500}"'], {"files/gen.py": ""})


def resources_for_each_generator():
    headers = [f"files/{n}.h" for n in range(250)]
    files = dict.fromkeys([*headers, *(f"files/gen{n}.py" for n in range(100))], "")
    resources = "".join(f'<file path="{path}"/>' for path in headers)
    return polygon([f'cmd="gen{n}"' for n in range(100)], files, resources=resources)


def resources_for_each_solution():
    resources = '<file path="files/check.py"/>' * 250
    return polygon(resources=resources, solutions=solution("solutions/main.py", "accepted") * 100)


@pytest.mark.parametrize(
    "package",
    [
        validator_flags,
        rules_for_submissions,
        a_generated_test_in_each_subtask,
        a_generators_arguments,
        resources_for_each_generator,
        resources_for_each_solution,
    ],
)
def test_copies_are_bounded(one_server, package):
    reply = put(one_server, "copies", zipped(package()))
    assert reply.status in (400, 413) and "its own copy" in reply.json["message"], reply.body[:300]


def linked(folder, count):
    """That many MiB, most of them links."""
    return {"large": "a" * (1 << 20), **{f"{folder}/{n}": Path("../../large") for n in range(count)}}


@pytest.mark.slow
def test_all_checkers_and_all_generators_are_bounded_together(one_server):
    files = {"problem.yaml": f"{kattis.TIMED}validation: custom", **kattis.cases(secret=[1])}
    for name in "abcde":
        files |= {f"output_validators/{name}/check.sh": kattis.CHECKS, **linked(f"output_validators/{name}", 60)}
    assert "checkers must have at most 256 MiB" in refusal(put(one_server, "copies", kattis.zipped(files)), 400)
    files = {"files/large.h": "a" * (60 << 20), **{f"files/gen{n}.py": "print(1)" for n in range(5)}}
    files = polygon([f'cmd="gen{n}"' for n in range(5)], files, resources='<file path="files/large.h"/>')
    assert "generators take more than 256 MiB" in refusal(put(one_server, "copies", zipped(files)), 413)
