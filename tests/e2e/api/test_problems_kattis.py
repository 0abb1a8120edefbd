"""Packages in Kattis's format, stored and judged through the API."""

from pathlib import Path

import pytest
from harness import EXECUTE
from kattis_packages import CHECKS, CRASHES, CURRENT, DOUBLES, TIMED, VALIDATOR, WRONG, cases, fails_on, zipped

PATH = "/api/v1/problems/kattis"
ONE = cases(secret=[1])
LEGACY_SCORING = TIMED + "type: scoring\n"
SUBTASKS = {
    "problem.yaml": LEGACY_SCORING,
    "data/testdata.yaml": "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample\n",
    "data/secret/testdata.yaml": "range: 0 100\ngrader_flags: first_error accept_if_any_accepted\n",
    "data/secret/a/testdata.yaml": "on_reject: break\naccept_score: 30\ngrader_flags: min\n",
    "data/secret/b/testdata.yaml": "on_reject: break\naccept_score: 70\ngrader_flags: min\n",
    "data/secret/b/1.in": Path("../a/1.in"),
    "data/secret/b/1.ans": Path("../a/1.ans"),
    **cases(sample=[9], secret_a=[1, 2], secret_b=[3, 4]),
}


class Problem:
    def __init__(self, server):
        self.server = server

    def send(self, files):
        return self.server.request("PUT", PATH, zipped(files), {"Content-Type": "application/zip"})

    def store(self, files, warnings=()):
        reply = self.send(files)
        assert reply.status in (200, 201), reply.body
        assert len(reply.json["warnings"]) == len(warnings), reply.json["warnings"]
        for words in warnings:
            assert any(words in warning for warning in reply.json["warnings"]), (words, reply.json["warnings"])
        return reply.json

    def judge(self, source, language="bash"):
        return self.server.execute(language, source, problem="kattis")

    def verdicts(self, *sources):
        return [self.judge(source)["verdict"] for source in sources]

    def scores(self, *sources):
        return [self.judge(source)["score"] for source in sources]


@pytest.fixture
def problem(one_server):
    yield Problem(one_server)
    one_server.request("DELETE", PATH)


def test_tests_run_in_lexicographic_order_up_to_the_first_rejection(problem):
    files = {"problem.yaml": TIMED, "data/secret/-old.in": "", **cases(sample=[5], secret=[1, 2, 10, 3])}
    problem.store({f"double/{name}": text for name, text in files.items()}, ["-old.in"])
    assert [(test["name"], test["verdict"]) for test in problem.judge(fails_on(2))["tests"]] == [
        ("sample/5", "ok"),
        ("secret/1", "ok"),
        ("secret/10", "ok"),
        ("secret/2", "wrong_answer"),
        ("secret/3", "skipped"),
    ]


@pytest.mark.parametrize(
    ("flags", "answer", "right", "wrong"),
    [
        ("", "Yes 1", " yES\\n\\n1", "Yes 1.0"),
        ("case_sensitive", "Yes", "Yes", "yes"),
        ("space_change_sensitive", "a b", "A b\\n", "a  b\\n"),
        ("float_tolerance 1e-6", "0 1000000000", "0.0000000 1000000001", "0.1 1000000000"),
        ("float_absolute_tolerance 0.5", "100", "100.4", "101"),
        ("float_relative_tolerance 0.5", "100 0", "149 0", "100 0.1"),
    ],
)
def test_the_default_validator(problem, flags, answer, right, wrong):
    problem.store({**ONE, "problem.yaml": f"{TIMED}validator_flags: '{flags}'", "data/secret/1.ans": answer + "\n"})
    assert problem.verdicts(f"printf '{right}'", f"printf '{wrong}'") == ["ok", "wrong_answer"]


SCRIPT = '#!/bin/sh\nexec bash ./check.txt "$@"\n'
IN_C = '#include <stdio.h>\n#include "codes.h"\nint main(void) { int n; return scanf("%d", &n) && n == 2 ? AC : WA; }'
CODES = "enum { AC = 42, WA };"


@pytest.mark.parametrize(
    "files",
    [
        {"output_validators/check.sh": CHECKS},
        {"output_validators/a.sh": "exit 42", "output_validators/b/main.sh": CHECKS},
        {"output_validator/check.c": IN_C, "output_validator/codes.h": CODES},
        {"output_validators/v/run": SCRIPT, "output_validators/v/check.txt": CHECKS},
        {
            "output_validator/v/build": "#!/bin/sh\ncc -o run check.c\n",
            "output_validator/v/check.c": IN_C,
            "output_validator/v/codes.h": CODES,
        },
    ],
    ids=["file", "several", "sources", "run", "build"],
)
def test_the_forms_of_a_validator(problem, files):
    problem.store({**ONE, "problem.yaml": TIMED + "validation: custom", **files})
    assert problem.verdicts(DOUBLES, WRONG) == ["ok", "wrong_answer"]


def test_a_validator_gets_the_problems_flags_and_then_the_nearest_groups(problem):
    problem.store(
        {
            "problem.yaml": TIMED + "validation: custom\nvalidator_flags: all  of",
            "output_validators/v.sh": VALIDATOR + 'echo -n "$*" >"${feedback}judgemessage.txt"; exit 42',
            "data/secret/testdata.yaml": "output_validator_flags: secret",
            "data/secret/b/testdata.yaml": "output_validator_flags: 7",
            **cases(sample=[1], secret_a=[2], secret_b=[3]),
        }
    )
    messages = [test["checker_message"] for test in problem.judge(DOUBLES)["tests"]]
    assert messages == ["all of", "all of secret", "all of 7"]


def test_a_validator_that_exits_with_0_has_failed(problem):
    problem.store({**ONE, "problem.yaml": CURRENT + TIMED, "output_validator/v.sh": "exit 0"})
    assert problem.verdicts(DOUBLES) == ["checker_error"]


@pytest.mark.parametrize("settings", ["validation: custom interactive\n", CURRENT + "type: interactive\n"])
def test_an_interactive_problem_shows_no_input(problem, settings):
    talks = 'read -r n <"$1"; echo "$n"; read -r got; ((got == 2 * n)) && exit 42; exit 43'
    problem.store(
        {"problem.yaml": settings + TIMED, "output_validator/v.sh": talks, **cases(sample=[7319], secret=[1])}
    )
    assert problem.verdicts(DOUBLES, WRONG, DOUBLES + CRASHES) == ["ok", "wrong_answer", "runtime_error"]
    assert b"14638" not in problem.server.get(PATH).body


@pytest.mark.parametrize("settings", ["validation: custom multi-pass\n", CURRENT + "type: [multi-pass]\n"])
def test_passes(problem, settings):
    again = VALIDATOR + '((got == 2 * n)) || exit 43; ((got < 8)) && echo "$got" >"${feedback}nextpass.in"; exit 42'
    files = {**ONE, "output_validator/v.sh": again}
    problem.store({**files, "problem.yaml": settings + "limits: {time_limit: 1, validation_passes: 3}"})
    assert problem.verdicts(DOUBLES, fails_on(4)) == ["ok", "wrong_answer"]
    problem.store({**files, "problem.yaml": settings + TIMED})
    assert problem.verdicts(DOUBLES) == ["checker_error"]


def test_submitted_answers(problem):
    problem.store({"problem.yaml": CURRENT + "type: [scoring, submit-answer]", **cases(sample=[5], secret=[1, 2])})
    files = [{"name": "1.ans", "content": "2"}, {"name": "2.ans", "content": "5"}]
    result = problem.server.ok(EXECUTE, {"language": "bash", "files": files, "problem": "kattis"})
    assert ([test["verdict"] for test in result["tests"]], result["score"]) == (["ok", "wrong_answer"], 50)


@pytest.mark.parametrize("version", ["", "problem_format_version: 2023-07-draft\n"])
def test_legacy_subtasks(problem, version):
    assert problem.store({**SUBTASKS, "problem.yaml": version + LEGACY_SCORING})["max_score"] == 100
    assert problem.scores(DOUBLES, fails_on(9), fails_on(2), fails_on(3), fails_on(1)) == [100, 100, 70, 30, 0]


def test_legacy_scores_are_inherited_and_added_up(problem):
    files = {
        "problem.yaml": LEGACY_SCORING,
        "data/testdata.yaml": "on_reject: continue\naccept_score: 5\nreject_score: 1\ngrader_flags: always_accept",
        "data/secret/b/testdata.yaml": "grader_flags: always_accept avg",
        **cases(secret_a=[1, 2], secret_b=[3, 4]),
    }
    assert problem.store(files)["max_score"] == 15
    assert problem.scores(DOUBLES, fails_on(1, 3)) == [15, 9]


def test_a_validators_scores_and_a_grader(problem):
    problem.store(
        {
            "problem.yaml": LEGACY_SCORING + "validation: custom score",
            "output_validators/v.sh": VALIDATOR + 'echo "$got" >"${feedback}score.txt"; exit 42',
            "graders/times.sh": 'p=$1; while read -r _ score; do p=$((p * score)); done; echo "AC $p"',
            "data/secret/testdata.yaml": "grading: custom\ngrader_flags: 10\naccept_score: 1000",
            **cases(secret=[1, 3]),
        }
    )
    result = problem.judge(DOUBLES)
    assert (result["verdict"], result["score"], result["max_score"]) == ("ok", 120, None)


@pytest.mark.parametrize(("score", "verdict"), [(0, "wrong_answer"), (1, "checker_error")])
def test_a_legacy_validator_may_give_no_points_as_it_rejects(problem, score, verdict):
    files = {"problem.yaml": LEGACY_SCORING + "validation: custom score"}
    problem.store({**ONE, **files, "output_validators/v.sh": f'echo {score} >"$3score.txt"; exit 43'})
    assert problem.verdicts(DOUBLES) == [verdict]


def test_a_legacy_problem_takes_the_c_of_its_time(problem):
    problem.store({**ONE, "problem.yaml": TIMED})
    assert problem.judge('main() { puts("2"); }', "c")["verdict"] == "ok"


def test_the_groups_of_2025(problem):
    halves = VALIDATOR + '((got == n)) && echo .5 >"${feedback}score_multiplier.txt"; ((got > 0)) && exit 42; exit 43'
    problem.store(
        {
            "problem.yaml": CURRENT + TIMED + "type: scoring",
            "output_validator/v.sh": halves,
            "data/secret/a/test_group.yaml": "max_score: 20",
            "data/secret/b/test_group.yaml": "max_score: 30\nscore_aggregation: sum",
            "data/secret/c/test_group.yaml": "max_score: 50\nscore_aggregation: min\nrequire_pass: secret/a",
            **cases(sample=[9], secret_a=[1, 2], secret_b_deep=[3, 4], secret_c=[5, 6]),
        }
    )
    sources = [fails_on(9), fails_on(2), fails_on(3), fails_on(6), fails_on(4, 5, how="echo $n")]
    assert problem.scores(*sources) == [100, 30, 85, 50, 67.5]


def test_the_groups_of_a_draft(problem):
    groups = {
        f"data/secret/{name}/testdata.yaml": f"scoring: {{score: {score}, aggregation: min}}"
        for name, score in (("a", 40), ("b", 60))
    }
    problem.store({"problem.yaml": CURRENT + TIMED + "type: scoring", **groups, **cases(secret_a=[1], secret_b=[2, 3])})
    assert problem.scores(DOUBLES, fails_on(3)) == [100, 40]


def test_a_tests_own_arguments_and_files_and_the_constants(problem):
    problem.store(
        {
            "problem.yaml": CURRENT + TIMED + "constants: {two: 2, word: {value: 4, text: FOUR}}",
            "include/default/two.txt": "{{two}} {{unknown}}",
            "data/secret/test_group.yaml": "args: ['{{word.text}}']\noutput_validator_args: [case_sensitive]",
            "data/secret/1.in": "{{two}}",
            "data/secret/1.ans": "FOUR 2 {{unknown}} {{two}}",
            "data/secret/2.in": "",
            "data/secret/2.yaml": "args: [own]\noutput_validator_args: []",
            "data/secret/2.files/two.txt": "replaced",
            "data/secret/2.files/extra.in": "",
            "data/secret/2.ans": "OWN REPLACED",
        }
    )
    assert problem.verdicts('echo "$1 $(<two.txt) $(cat)"', 'echo "${1,,} $(<two.txt) $(cat)"') == [
        "ok",
        "wrong_answer",
    ]


def test_included_drivers_and_allowed_languages(problem):
    problem.store(
        {
            **ONE,
            "problem.yaml": CURRENT + TIMED + "languages: [python3, c]",
            "include/python3/__main__.py": "import main; print(main.double(int(input())))",
            "include/c/driver.c": '#include <stdio.h>\nint twice(int); int main(void) { printf("%d", twice(1)); }',
        }
    )
    assert problem.judge("def double(n): return 2 * n", "python3")["verdict"] == "ok"
    assert problem.judge("int twice(int n) { return 2 * n; }", "c")["verdict"] == "ok"
    refused = problem.server.post(EXECUTE, {"language": "bash", "files": [{"content": DOUBLES}], "problem": "kattis"})
    assert refused.status == 400 and b"python3" in refused.body


def test_a_default_driver_is_the_entry_of_its_own_language(problem):
    driver = "import main; print(main.double(int(input())))"
    problem.store({**ONE, "problem.yaml": CURRENT + TIMED, "include/default/__main__.py": driver})
    assert problem.judge("def double(n): return 2 * n", "python3")["verdict"] == "ok"
    assert problem.verdicts(DOUBLES, WRONG) == ["ok", "wrong_answer"]


def test_domjudge_uses_a_validator_that_no_setting_names(problem):
    files = {**ONE, "domjudge-problem.ini": "timelimit = 1", "output_validators/v/v.sh": "exit 42"}
    problem.store(files)
    assert problem.verdicts(WRONG) == ["ok"]
    problem.store({**files, "problem.yaml": "validation: default"}, ["output_validators/ is not used"])
    assert problem.verdicts(WRONG) == ["wrong_answer"]


def test_a_pass_fail_problem_takes_only_the_verdict_of_its_grader(problem):
    grader = 'read -r word _; [[ $word == @(AC|WA|RTE|TLE) ]] && echo "$word 0"'
    files = {"problem.yaml": "limits: {time_limit: 5, memory: 16}", "data/testdata.yaml": "grading: custom"}
    problem.store({**ONE, **files, "graders/first.sh": grader})
    replies = map(problem.judge, [DOUBLES, WRONG, "exec tail /dev/zero"])
    assert [(reply["package_verdict"], reply["score"]) for reply in replies] == [
        ("ok", 100),
        ("wrong_answer", 0),
        ("runtime_error", 0),
    ]


@pytest.mark.parametrize(("each", "outcome"), [(33.3333334, ("ok", 100)), (33.334, ("checker_error", 0))])
def test_a_range_allows_for_rounded_scores(problem, each, outcome):
    settings = {"data/testdata.yaml": f"range: 0 100\naccept_score: {each}"}
    problem.store({"problem.yaml": LEGACY_SCORING, **settings, **cases(secret=[1, 2, 3])})
    reply = problem.judge(DOUBLES)
    assert (reply["package_verdict"], reply["score"]) == outcome


@pytest.mark.parametrize(
    ("settings", "right", "wrong"),
    [
        ("max_score: unbounded", "score.txt 5", ["other.txt 5", "score_multiplier.txt 1", "score.txt -5"]),
        ("max_score: 5", "score.txt 5", ["score.txt -1", "score.txt 6"]),
        ("max_score: 5\nscore_aggregation: pass-fail", "other.txt 1", ["score.txt 2", "score_multiplier.txt 0.5"]),
    ],
)
def test_the_scores_that_2025_calls_judge_errors(problem, settings, right, wrong):
    validator = {"output_validator/v.sh": 'read -r name score; echo "$score" >"$3$name"; exit 42'}
    problem.store({**ONE, **validator, "problem.yaml": SCORING, "data/secret/test_group.yaml": settings})
    assert problem.scores(f"echo {right}") == [5]
    assert set(problem.verdicts(*(f"echo {line}" for line in wrong))) == {"checker_error"}


def test_what_2025_has_no_use_for_is_named(problem):
    files = {
        "problem.yaml": CURRENT + "type: scoring\ngrading: {objective: min}",
        "data/secret/test_group.yaml": "output_validator_args: []\noutput_validator_flags: case_sensitive",
        "submissions/accepted/a.sh": DOUBLES,
        "submissions/time_limit_exceeded/b.sh": "",
        "submissions/submissions.yaml": "time_limit_exceeded/b.sh: {secret/1: {permitted: [AC]}}",
    }
    problem.store({**ONE, **files}, ["grading", "output_validator_flags", "towards the time limit"])


def test_a_validators_scripts_may_be_saved_with_crlf(problem):
    scripts = {"build": "touch built\n", "run": f"[[ -e built ]] || exit 1\n{CHECKS}"}
    files = {f"output_validator/{name}": f"#!/bin/bash\n{text}".replace("\n", "\r\n") for name, text in scripts.items()}
    problem.store({**ONE, "problem.yaml": CURRENT + TIMED, **files})
    assert problem.verdicts(DOUBLES, WRONG) == ["ok", "wrong_answer"]


def test_an_included_file_never_replaces_the_whole_submission(problem):
    files = {**ONE, "problem.yaml": TIMED, "include/bash/main.sh": "read -r n; . ./solution.sh"}
    problem.store(files)
    assert problem.verdicts("echo $((2 * n))", WRONG) == ["ok", "wrong_answer"]
    problem.store({**files, "include/bash/solution.sh": "echo 2"})
    refused = problem.server.post(EXECUTE, {"language": "bash", "files": [{"content": WRONG}], "problem": "kattis"})
    assert refused.status == 400 and "main.sh" in refused.json["message"]


@pytest.mark.parametrize(
    ("files", "milliseconds", "warnings"),
    [
        ({"problem.yaml": "", ".timelimit": "2.5\n"}, 2500, []),
        ({"domjudge-problem.ini": "name = 'A b'\r\ntimelimit='3'\r\ncolor = #ff0000\r\n"}, 3000, []),
        ({"domjudge-problem.ini": ""}, 10000, []),
        ({"problem.yaml": TIMED, ".timelimit": "4"}, 1000, [".timelimit says 4 s"]),
        ({"problem.yaml": "", "submissions/accepted/a.sh": DOUBLES}, 1000, []),
        ({"problem.yaml": CURRENT + "limits: {time_resolution: 7}", "submissions/accepted/a.sh": DOUBLES}, 7000, []),
        (
            {"problem.yaml": "", "submissions/accepted/a.sh": WRONG, "submissions/accepted/b.py": "#!/bin/python2"},
            1000,
            ["a.sh is not judged as the package states", "derived without accepted/b.py"],
        ),
    ],
)
def test_where_the_time_limit_comes_from(problem, files, milliseconds, warnings):
    problem.store({**ONE, **files}, warnings)
    assert problem.server.ok(PATH)["limits"]["time_ms"] == milliseconds


def test_what_is_not_honoured_is_named(problem):
    files = {
        "problem.yaml": "limits: {time_limit: 1, stack: 8}\ncolour: red\nallow_file_writing: false",
        "data/secret/testdata.yaml": "on_rejection: break\naccept_score: 2\ngrader_flags: median\nfull_feedback: true",
        "data/secret/2.ans": "",
        "data/test_group.yaml": "",
        "data/testdata.yaml": "",
        "output_validators/v.sh": CHECKS,
        "graders/g.sh": "",
        "static_validator/v.sh": "",
    }
    names = "stack colour allow_file_writing on_rejection accept_score median full_feedback 2.ans"
    problem.store(
        {**ONE, **files}, [*names.split(), "output_validators/", "graders/", "static_validator/", "gives way"]
    )


SCORING = CURRENT + TIMED + "type: scoring"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"problem.yaml": "problem_format_version: 2031-01"}, "problem_format_version is '2031-01'"),
        ({"problem.yaml": "type: quiz"}, "type has 'quiz'"),
        ({"problem.yaml": "limits: {memory: lots}"}, "problem.yaml: limits: memory"),
        ({"problem.yaml": "validator_flags: float_tolerance"}, "float_tolerance needs a number"),
        ({"problem.yaml": "validator_flags: ignore_order"}, "no flag 'ignore_order'"),
        ({"problem.yaml": "validation: custom"}, "asks for an output validator"),
        ({"problem.yaml": "validation: custom", "output_validators/v.py": "#!/usr/bin/python2\n"}, "Python 2"),
        ({"problem.yaml": "validation: custom", "output_validators/v.sno": ""}, "'sno'"),
        ({"domjudge-problem.ini": "special_compare = float"}, "special_compare"),
        ({".timelimit": "1,5"}, ".timelimit"),
        ({"data/secret/2.in": ""}, "data/secret/2.in has no .ans"),
        ({"data/testdata.yaml": "grading: custom"}, "graders/ must have one program"),
        ({"problem.yaml": LEGACY_SCORING, "data/testdata.yaml": "range: 5"}, "data/testdata.yaml: range"),
        ({"problem.yaml": SCORING, "data/secret/test_group.yaml": "static_validation_score: 1"}, "static validator"),
        ({"problem.yaml": SCORING, "data/secret/test_group.yaml": "require_pass: secret/z"}, "secret/z"),
        ({"problem.yaml": SCORING, "data/secret/test_group.yaml": "max_score: unbounded"}, "needs an output validator"),
        ({"problem.yaml": SCORING, "data/secret/a/test_group.yaml": "", **cases(secret_a=[2])}, "tests and groups"),
        ({"problem.yaml": "", "submissions/accepted/a.sno": ""}, "states no time limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(problem, files, cause):
    reply = problem.send({"problem.yaml": TIMED, **ONE, **files})
    assert reply.status == 400 and cause in reply.json["message"], reply.body


def test_constants_cannot_swell_a_package(problem):
    files = {"problem.yaml": f"{CURRENT}constants: {{a: {'x' * 100_000}}}", "include/default/a": "{{a}}" * 1000}
    reply = problem.send({**ONE, **files})
    assert reply.status == 413 and "more than 64 MiB" in reply.json["message"], reply.body
