"""squashbox problem verify"""

import json

import pytest
from harness import Server, bundle_file
from kattis_packages import CRASHES, CURRENT, DOUBLES, SPINS, TIMED, WRONG, cases, fails_on, write, zipped

TWO = cases(secret=[1, 2])


def burns(seconds):
    return f"import time\nwhile time.process_time() < {seconds}: pass\nprint(2 * int(input()))\n"


def submissions(**sources):
    return {f"submissions/{name.replace('__', '/')}.sh": source for name, source in sources.items()}


@pytest.fixture(scope="module")
def instance():
    server = Server()
    yield server
    server.close()


@pytest.fixture
def verify(instance, tmp_path):
    def run(files, *options, status):
        done = instance.cli("problem", "verify", write(tmp_path, files), *options, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def report(verify):
    def run(files, *options, status):
        found = json.loads(verify(files, "--json", *options, status=status).stdout)
        return found | {row["name"].removesuffix(".sh"): row for row in found["submissions"]}

    return run


def outcomes(found):
    return {row["name"].removesuffix(".sh"): row.get("reason", row["outcome"]) for row in found["submissions"]}


def test_the_table(instance, tmp_path):
    files = {
        "problem.yaml": "name: Double",
        "submissions/accepted/old.py": "#!/usr/bin/env python2\nprint 2\n",
        **submissions(accepted__a=DOUBLES, wrong_answer__b=WRONG, run_time_error__c=CRASHES, other__d=SPINS),
        **TWO,
    }
    (tmp_path / "double.kpp").write_bytes(zipped(files))
    done = instance.cli("problem", "verify", tmp_path / "double.kpp")
    heading, table, notes, total = done.stdout.split("\n\n")
    assert heading == "Double: 2 tests, 1 s (derived from the submissions)"
    assert [(*line.split()[:4], line.split()[-1]) for line in table.splitlines()[1:]] == [
        ("accepted/a.sh", "accepted", "ok", "100", "as_stated"),
        ("accepted/old.py", "accepted", "-", "-", "skipped"),
        ("other/d.sh", "other", "-", "-", "skipped"),
        ("run_time_error/c.sh", "run_time_error", "runtime_error", "0", "as_stated"),
        ("wrong_answer/b.sh", "wrong_answer", "wrong_answer", "0", "as_stated"),
    ]
    assert "python2" in notes and "states no verdict" in notes
    assert total == "3 of 3 as stated, 2 skipped\n"
    assert "derived without accepted/old.py" in done.stderr


def test_each_way_to_differ_is_explained(report):
    files = submissions(accepted__a=fails_on(2), wrong_answer__b=DOUBLES, wrong_answer__c="echo oh >&2; exit 1")
    found = report({"problem.yaml": TIMED, "submissions/rejected/d.c": "int main(", **files, **TWO}, status=1)
    assert outcomes(found) == {
        "accepted/a": "secret/2 should not be wrong_answer",
        "rejected/d.c": "it does not compile",
        "wrong_answer/b": "some test should be wrong_answer or output_limit",
        "wrong_answer/c": "secret/1 should not be runtime_error",
    }
    assert found["wrong_answer/c"]["details"] == "oh\n" and "error" in found["rejected/d.c"]["details"]


def test_a_required_verdict_is_looked_for_past_an_early_stop(report):
    files = submissions(run_time_error__late=fails_on(2, how=CRASHES).replace("2 * n", "0"))
    assert report({"problem.yaml": TIMED, **files, **TWO}, status=0)["run_time_error/late"]["verdict"] == "wrong_answer"


def test_an_accepted_submission_that_misses_a_subtask_gets_a_note(report):
    settings = "on_reject: continue\ngrader_flags: accept_if_any_accepted"
    files = {"problem.yaml": TIMED + "type: scoring", "data/secret/testdata.yaml": settings}
    found = report({**files, **submissions(accepted__a=DOUBLES, accepted__b=fails_on(2)), **TWO}, status=0)
    assert [row.get("warning") for row in found["submissions"]] == [None, "it does not get the full score"]


def test_domjudges_tag_holds_in_a_folder_that_it_does_not_know(report):
    files = submissions(rejected__a=f"# @EXPECTED_RESULTS@: TIMELIMIT\n{WRONG}")
    found = report({"problem.yaml": CURRENT + TIMED, **files, **TWO}, status=1)
    assert "should be time_limit" in found["rejected/a"]["reason"]


def test_all_tests(verify):
    files = submissions(wrong_answer__a=fails_on(2, how=CRASHES).replace("2 * n", "0"))
    verify({"problem.yaml": CURRENT + TIMED, **files, **TWO}, status=0)
    assert "secret/2 should not be runtime_error" in verify({}, "--all-tests", status=1).stdout


def test_margins(report):
    files = {
        "problem.yaml": CURRENT
        + "limits: {time_limit: 0.3, time_multipliers: {ac_to_time_limit: 10, time_limit_to_tle: 3}}",
        "submissions/accepted/tight.py": burns(0.05),
        "submissions/time_limit_exceeded/close.py": burns(0.45),
        "submissions/time_limit_exceeded/endless.sh": SPINS,
    }
    tight, close, endless = report({**files, **cases(secret=[1])}, status=0)["submissions"]
    assert tight["warning"] == "the limit should be 10 times its time"
    assert (close["warning"], close["cut_off"]) == ("it should take 3 times the limit", False)
    assert close["verdict"] == "time_limit" and 1.4 < close["share_of_limit"] < 3
    assert "warning" not in endless and endless["cut_off"] and endless["share_of_limit"] >= 3


def test_the_limit_is_a_multiple_of_the_slowest_run_that_may_not_time_out(report):
    files = {
        "problem.yaml": CURRENT + "limits: {time_resolution: 10, time_multipliers: {ac_to_time_limit: 100}}",
        "submissions/wrong_answer/slow.py": burns(0.22).replace("2 *", "3 *"),
        **submissions(accepted__a=DOUBLES, brute_force__b=SPINS),
    }
    found = report({**files, **cases(secret=[1])}, "accepted", status=0)
    assert found["time_limit_derived"] and found["time_limit"] >= 30 and found["time_limit"] % 10 == 0
    assert list(outcomes(found)) == ["accepted/a"]


def test_an_endless_solution_sets_no_limit(tmp_path):
    server = Server(max_problem_timeout_ms=100)
    try:
        files = {"problem.yaml": "", **submissions(accepted__a=SPINS), **TWO}
        done = server.cli("problem", "verify", write(tmp_path, files), check=False)
    finally:
        server.close()
    assert done.returncode == 1 and "accepted/a.sh takes longer than the 0.1 s" in done.stderr


def test_legacy_scores(report):
    files = {
        "problem.yaml": TIMED + "type: scoring",
        "data/secret/testdata.yaml": "on_reject: continue\ngrader_flags: accept_if_any_accepted\naccept_score: 50",
        **submissions(partially_accepted__a=fails_on(1), partially_accepted__b=DOUBLES, partially_accepted__c=WRONG),
    }
    found = report({**files, **TWO}, status=1)
    assert list(outcomes(found).values()) == [
        "as_stated",
        "it should not get the full score",
        "the verdict should be ok or partial",
    ]
    assert (found["partially_accepted/a"]["score"], found["max_score"]) == (50, 100)


def test_submissions_yaml(report):
    stated = """
wrong_answer: {permitted: [AC, WA, RTE]}
'mixed/{a,b}.sh':
  score: [50, 60]
  secret/1: {permitted: [AC]}
  'secret/*2': {required: [WA], message: not 4}
mixed/c.sh: {secret/3: {permitted: [AC]}}
mixed/d.sh: {secret: {score: 75}}
mixed/e.sh: {message: not 5}
accepted/parts: {language: python3, entrypoint: start.py, speed: high}
gone/*: {authors: Nobody}
"""
    check = 'read -r got; [[ $got == $(<"$2") ]] && exit 42; echo "not $(<"$2")" >"$3judgemessage.txt"; exit 43'
    files = {
        "problem.yaml": CURRENT + TIMED + "type: scoring\nconstants: {factor: 2}",
        "output_validator/check.sh": check,
        "submissions/submissions.yaml": stated,
        "submissions/accepted/parts/main.py": "factor = {{factor}}",
        "submissions/accepted/parts/start.py": "import main; print(main.factor * int(input()))",
        **submissions(mixed__a=fails_on(2), mixed__b=fails_on(1), mixed__c=DOUBLES, mixed__d=DOUBLES, mixed__e=WRONG),
        **submissions(wrong_answer__f=fails_on(2, how=CRASHES).replace("2 * n", "0")),
    }
    found = report({**files, **TWO}, status=1)
    assert outcomes(found) == {
        "accepted/parts": "as_stated",
        "mixed/a": "as_stated",
        "mixed/b": "secret/1 should not be wrong_answer",
        "mixed/c": "its rule for secret/3 matches no test",
        "mixed/d": "the score of secret is 100, and should be 75",
        "mixed/e": "some message for the jury should hold 'not 5'",
        "wrong_answer/f": "as_stated",
    }
    assert ["speed" in found["warnings"][0], "gone/*" in found["warnings"][1]] == [True, True]


def test_domjudges_tags(report):
    files = {
        ".timelimit": "1",
        "submissions.json": json.dumps({"submissions/accepted/two/": {"entry_point": "z.sh"}}),
        "submissions/accepted/two/a.sh": WRONG,
        "submissions/accepted/two/z.sh": DOUBLES,
        "submissions/compiler_error/e.c": "int main(",
        **submissions(
            mixed__a="# @EXPECTED_RESULTS@: run-error , WRONG_ANSWER\n" + WRONG,
            mixed__b="# @EXPECTED_RESULTS@: TIMELIMIT\n" + DOUBLES,
            mixed__c="# @EXPECTED_RESULTS@: CHECK-MANUALLY\n" + DOUBLES,
            no_output__d="",
        ),
    }
    assert outcomes(report({**files, **TWO}, status=1)) == {
        "accepted/two": "as_stated",
        "compiler_error/e.c": "as_stated",
        "mixed/a": "as_stated",
        "mixed/b": "the verdict should be time_limit or wall_time_limit",
        "mixed/c": "the package states no verdict for it; name it to run it",
        "no_output/d": "as_stated",
    }


def test_submitted_answers(report):
    files = {
        "problem.yaml": CURRENT + "type: submit-answer",
        **{f"submissions/accepted/all/{n}.ans": f"{2 * n}" for n in (1, 2)},
        "submissions/wrong_answer/some/1.ans": "2",
    }
    assert list(outcomes(report({**files, **TWO}, status=0)).values()) == ["as_stated", "as_stated"]


def test_a_link_leaves_a_folder_only_if_asked(verify, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside"), {"a.sh": DOUBLES}) / "a.sh"
    files = {"problem.yaml": TIMED, **submissions(accepted__a=outside), **TWO}
    assert "--follow-links" in verify(files, status=1).stderr
    verify({}, "--follow-links", status=0)


def test_prolog_starts_at_main(verify, instance, monkeypatch):
    bundle_file("prolog")
    # The command that starts it must outlast the reading of the submission.
    monkeypatch.setitem(instance.env, "MALLOC_PERTURB_", "165")
    monkeypatch.setitem(instance.env, "GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
    source = "main :- read_line_to_string(user_input, S), number_string(N, S), M is 2 * N, writeln(M).\n"
    two_files = {"submissions/accepted/two/a.pl": source.replace("M is 2 * N", "twice(N, M)")}
    two_files["submissions/accepted/two/b.pl"] = "twice(N, M) :- M is 2 * N.\n"
    verify({"problem.yaml": TIMED, "submissions/accepted/double.pl": source, **two_files, **TWO}, status=0)


def test_a_pascal_unit_is_no_entry(verify):
    bundle_file("pascal")
    files = {
        "submissions/accepted/two/a.pas": "unit a;\ninterface const factor = 2;\nimplementation end.\n",
        "submissions/accepted/two/b.p": "uses a; var n: integer; begin read(n); writeln(factor * n) end.\n",
    }
    verify({"problem.yaml": TIMED, **files, **TWO}, status=0)


def test_it_fails_if_nothing_ran(verify):
    assert "no submissions" in verify({"problem.yaml": TIMED, **TWO}, status=1).stderr
    files = submissions(accepted__a=DOUBLES)
    assert "0 of 0 as stated, 1 skipped" in verify(files, "--skip", "*/a.sh", status=1).stdout
    assert "no submission is named like 'b.sh'" in verify({}, "b.sh", status=1).stderr
