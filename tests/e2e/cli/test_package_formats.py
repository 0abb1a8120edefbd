"""The packages of Hydro, DMOJ and QDUOJ."""

import json

import pytest
from local_judge import LocalJudge, scores, verdicts, zip_of

OK, WRONG, SKIPPED = "ok", "wrong_answer", "skipped"


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    local = LocalJudge(tmp_path_factory.mktemp("formats"))
    yield local
    local.home.close()


def pairs(*names, wrong=()):
    return {
        file: content
        for name in names
        for file, content in ((f"{name}.in", f"echo {int(name not in wrong)}"), (f"{name}.out", "1\n"))
    }


def test_hydro_finds_subtasks_by_name_and_shares_out_their_scores(judge):
    tests = pairs("1", "2", "10", "a2-1", "a2-2", "a2-3", "3_1", "4-1", wrong=["10", "a2-2"])
    config = "time: 1.5s\nmemory: 64m\nsubtasks: [{id: 4, score: 9, if: [2]}]\ncolour: red"
    files = {"P1/problem.yaml": "title: A", "P1/testdata/config.yaml": config}
    report = judge.report(zip_of(files | {f"P1/testdata/{name}": text for name, text in tests.items()}))
    assert scores(report) == [("1", 20, 30), ("2", 0, 30), ("3", 31, 31), ("4", 0, 9)]
    assert verdicts(report) == [OK, OK, WRONG, OK, WRONG, SKIPPED, OK, SKIPPED]
    assert (report["run_timeout"], report["run_memory_limit"], report["score"]) == (1500, 65536, 51)
    assert len(report["warnings"]) == 1 and "'colour'" in report["warnings"][0]


def test_hydro_with_named_files_and_partial_scores(judge):
    config = """
        filename: sum
        checker_type: testlib
        checker: check.sh
        subtasks:
          - {score: 40, type: max, cases: [{input: half}, {input: tenth}]}
          - {score: 60, cases: [{input: half}, {input: tenth}]}
    """
    files = {"config.yaml": config, "half": "0.5", "tenth": "10", "check.sh": 'echo "points $(<"$2")" >&2'}
    done = judge.run(files, sources={"main.sh": "cp sum.in sum.out"})
    assert [line.split() for line in done.stdout.split("\n\n")[1].splitlines()[1:]] == [
        ["1", "partial", "20", "of", "40"],
        ["2", "partial", "6", "of", "60"],
    ]
    assert done.stdout.endswith("partial: 0 of 4 passed, score 26 of 100\n")


def test_hydro_believes_a_checkers_words_and_not_its_exit_code(judge):
    said = ["ok fine", "wrong answer no", "partially correct (50) half", "FAIL oops", ""]
    files = {f"{n}.{kind}": f"echo '{words}'" for n, words in enumerate(said) for kind in ("in", "out")}
    report = judge.report({"config.yaml": "{checker_type: testlib, checker: c.sh}", "c.sh": 'cat "$2" >&2', **files})
    assert (verdicts(report), report["score"]) == ([OK, WRONG, "partial", "checker_error", "checker_error"], 30)


def test_hydro_with_a_standard_checker_on_submitted_outputs(judge):
    config = "{type: submit_answer, subType: multi, filename: 'a#.txt', checker_type: testlib, checker: rcmp4}"
    files = {"config.yaml": config, "input1.txt": "", "output1.txt": "1", "input2.txt": "", "output2.txt": "1"}
    assert verdicts(judge.report(files, sources={"a1.txt": "1.00001", "a2.txt": "1.1"})) == [OK, WRONG]


def test_hydros_standard_checker_passes_a_difference_of_exactly_its_tolerance(judge):
    config = "{checker_type: testlib, checker: rcmp4, interactor: talk.sh}"
    files = {"1.in": "echo 0.1235", "1.out": "0.1234", "2.in": "echo 0.1236", "2.out": "0.1234"}
    report = judge.report({"config.yaml": config, **files})
    assert verdicts(report) == [OK, WRONG]
    assert report["warnings"] == ["config.yaml: interactor has no effect, as type is default"]


@pytest.mark.parametrize("setting", ["detail: false", "time_limit_rate: {py: 2}", "memory_limit_rate: {py: 2}"])
def test_hydro_warns_of_a_setting_that_has_no_effect(judge, setting):
    (warning,) = judge.report({"config.yaml": setting, **pairs("1")})["warnings"]
    assert setting.partition(":")[0] in warning


def test_hydro_with_an_interactor_or_a_manager(judge):
    talk = 'echo 4; read -r n; [ "$n" = 8 ] && echo "ok fine" >&2'
    files = {"config.yaml": "{type: interactive, interactor: talk.sh}", "talk.sh": talk, **pairs("1")}
    assert judge.report(files, sources={"main.sh": "read -r n; echo $((2 * n))"})["score"] == 100
    files["config.yaml"] = "{type: communication, num_processes: 1, manager: talk.sh}"
    files["talk.sh"] = 'exec 4>"$2" 3<"$1"; read -r n <&3; echo "0.5$n"'
    assert judge.report(files, sources={"main.sh": 'echo "$1"5'})["score"] == 50.5


def test_dmoj_batches_and_their_dependencies(judge):
    init = """
        archive: data.zip
        out: 1.out
        test_cases:
          - {batched: [{in: 1.in}, {in: 2.in}, {in: 1.in}], points: 10}
          - {batched: [{in: 1.in}], points: 20}
          - {batched: [{in: 1.in}], points: 30, dependencies: [1, 2]}
          - {in: 2.in, checker: {name: floatsabs, args: {precision: 0}}}
          - {in: 2.in, points: 0}
          - {in: 1.in}
    """
    report = judge.report({"init.yml": init, "data.zip": zip_of(pairs("1", "2", wrong=["2"]))}, "-t", "1")
    assert verdicts(report) == [OK, WRONG, SKIPPED, OK, SKIPPED, OK, WRONG, SKIPPED]
    assert (report["score"], report["max_score"]) == (21, 62)
    assert report["warnings"] == ["not used, though it looks like a test: data.zip/2.out"]


def test_an_unused_checker_is_warned_of_in_any_language(judge):
    names = ["check.dpr", "checker.exe", "checker.rs", "correttore.cpp"]
    report = judge.report({**pairs("1"), **dict.fromkeys([*names, "checklist.txt"], "")})
    assert report["warnings"] == [f"not used, though it looks like a checker or an interactor: {', '.join(names)}"]


def test_files_that_are_only_named_after_plain_tests_are_not_judged(judge):
    strays = [f"1.{kind}{ending}" for kind in ("in", "out") for ending in ("~", ".bak", ".gz")]
    strays += ["gen_input.py", "gen_output.py", "1.expected"]
    litter = ["1.in:Zone.Identifier", "1.out:Zone.Identifier"]
    report = judge.report({**pairs("1"), **dict.fromkeys(strays + litter, "exit 1")})
    assert verdicts(report) == [OK]
    assert sorted(warning.split()[-1].split("/")[-1] for warning in report["warnings"]) == sorted(strays)


def test_dmojs_interactor_need_not_flush(judge):
    interactor = "import os, sys\nprint(4)\nsys.exit(os.read(0, 9) != b'8\\n')"
    files = {"init.yml": "{interactive: {files: i.py, lang: PY3}, test_cases: [{}]}", "i.py": interactor}
    assert verdicts(judge.report(files, "-t", "1", sources={"main.sh": "read -r n; echo $((2 * n))"})) == [OK]


def test_dmojs_generator_gets_values_and_not_their_spelling(judge):
    init = "{generator: gen.sh, test_cases: [{generator_args: [1_000, yes, '1_0']}]}"
    files = {"init.yml": init, "gen.sh": 'echo "$@" >&2'}
    assert verdicts(judge.report(files, sources={"main.sh": "echo 1000 True 1_0"})) == [OK]


def test_in_dmoj_partial_credit_satisfies_a_dependency(judge):
    init = """
        checker: {name: bridged, args: {files: half.sh, lang: SH, type: coci}}
        test_cases: [{batched: [{}], points: 10}, {batched: [{}], points: 20, dependencies: [1]}]
    """
    report = judge.report({"init.yml": init, "half.sh": "echo partial 1/2 >&2; exit 7"})
    assert scores(report) == [("batch 1", 5, 10), ("batch 2", 10, 20)]


def test_dmoj_finds_batches_by_name_and_ends_each_line(judge):
    tests = {
        "a.10.in": "x",
        "a.10.out": "1",
        "a.2.1.in": "x\r\ny",
        "a.2.1.out": "2\r",
        "a.2.2.in": "",
        "a.2.2.out": "0",
    }
    init = "{archive: a.zip, checker: identical, test_cases: {case_points: [3, 4]}}"
    report = judge.report(zip_of({"init.yml": init, "a.zip": zip_of(tests)}), sources={"main.sh": "wc -l"})
    assert (verdicts(report), scores(report), report["score"]) == ([OK] * 3, [("batch 1", 3, 3)], 7)


def test_dmojs_other_checkers_and_one_in_python(judge):
    cases = [
        ("sorted", "b 1\na\n", OK),
        ("sorted", "1 b\na\n", WRONG),
        ("easy", "1BA", OK),
        ("rstripped", "a \nb 1\n", OK),
        ("linecount", "a\nx\n", "partial"),
        ({"name": "check.py", "args": {"share": 0.25}}, "a\n\nb  1", "partial"),
        ({"name": "check.py", "args": {"share": 0}}, "nosy", "checker_error"),
    ]
    checker = """
from dmoj.checkers import standard
from dmoj.result import CheckerResult
def check(output, answer, point_value, share, **others):
    if not standard.check(output, answer):
        return b"goto" not in others["submission_source"]
    return CheckerResult(True, share * point_value, "close")
"""
    listed = [{"in": f"in{n}", "checker": case[0]} for n, case in enumerate(cases)]
    files = {"init.yml": json.dumps({"out": "answer", "points": 4, "test_cases": listed}), "answer": "a\nb 1\n"}
    files |= {f"in{n}": f"printf '{case[1]}'" for n, case in enumerate(cases)}
    report = judge.report({**files, "check.py": checker})
    assert verdicts(report) == [case[2] for case in cases]
    assert [test["score"] for test in report["tests"]] == [4, 0, 4, 4, 2, 1, 0]
    assert report["tests"][5]["checker_message"] == "close"


def test_dmojs_interactive_grader_with_a_solution_that_never_flushes(judge):
    grader = """
from dmoj.graders.interactive import InteractiveGrader
class Grader(InteractiveGrader):
    def interact(self, case, interactor):
        print("a note of the author's")
        interactor.writeln(interactor.readint(0, 9) + int(case.input_data()))
        return interactor.readtoken() == b"10"
"""
    init = "{custom_judge: g.py, unbuffered: yes, test_cases: [{in: a}, {in: b}]}"
    solution = {"main.py": "import os\nprint(7)\nprint(int(os.read(0, 99)))"}
    assert verdicts(judge.report({"init.yml": init, "g.py": grader, "a": "3", "b": "4"}, sources=solution)) == [
        OK,
        WRONG,
    ]


def test_dmojs_signature_grader_generator_and_bridged_checker(judge):
    init = """
        signature_grader: {entry: grader.c, header: f.h}
        generator: gen.sh
        checker:
          name: bridged
          args: {files: same.sh, lang: SH, args_format_string: "'-s' {answer_file} {output_file}"}
        test_cases: [{generator_args: [3], generator_in: seed}]
    """
    files = {
        "init.yml": init,
        "grader.c": '#include <stdio.h>\n#include "f.h"\nint main(void) { printf("%d\\n", f(getchar() - 48)); }',
        "f.h": "typedef int number; number f(number n);",
        "gen.sh": 'read -r n; echo "$1"; echo $(($1 * n)) >&2',
        "seed": "2",
        "same.sh": 'cmp "$@"',
    }
    solution = {"main.c": "number f(number n) { return FACTOR * n; }\nint main(void) { return 1; }"}
    assert verdicts(judge.report(files, "--compile-arg", "-DFACTOR=2", sources=solution)) == [OK]


def test_a_qduoj_export(judge):
    problem = {
        "time_limit": 900,
        "memory_limit": 32,
        "rule_type": "OI",
        "test_case_score": [{"score": 3}, {"score": 4}],
    }
    tests = {"1/testcase/1.in": "echo 'a  '", "1/testcase/2.in": "echo ' a'"}
    answers = {"1/testcase/1.out": "a\r\n", "1/testcase/2.out": "a"}
    report = judge.report(zip_of({"1/problem.json": json.dumps(problem), **tests, **answers}))
    assert (verdicts(report), report["score"], report["run_timeout"]) == ([OK, WRONG], 3, 900)
    problem["spj"] = {"language": "Python3", "code": "import sys; sys.exit(open(sys.argv[2]).read(1) != ' ')"}
    assert judge.report(zip_of({"1/problem.json": json.dumps(problem), **tests}))["score"] == 4


REFUSED = [
    ("config.yaml", "time: 1s\nmemory: [", "config.yaml: line 3"),
    ("config.yaml", "time: soon", "time must be a positive amount"),
    ("config.yaml", "type: objective", "type objective is not supported"),
    ("config.yaml", "checker_type: lemon", "lemon is not supported"),
    ("config.yaml", "{checker_type: testlib, checker: c.cc}", "c.cc includes testlib.h"),
    ("config.yaml", "cases: [{input: 2.in}]", "has no file 2.in"),
    ("init.yml", "test_cases+: '[]'", "Python for DMOJ to run"),
    ("init.yml", "test_cases: [{batched: [{}], dependencies: [1]}]", "only on earlier batches"),
    ("init.yml", "{custom_judge: c.cc, test_cases: [{}]}", "only an InteractiveGrader"),
    (
        "init.yml",
        "{interactive: {files: c.cc, args_format_string: '--in={input_file}'}, test_cases: [{}]}",
        "a word by itself",
    ),
    ("init.yml", "{checker: fuzzy, test_cases: [{}]}", "'fuzzy' is not one of DMOJ's"),
]


@pytest.mark.parametrize(("name", "text", "cause"), REFUSED)
def test_what_cannot_be_honoured_is_refused(judge, name, text, cause):
    assert cause in judge.refusal({name: text, "c.cc": '#include "testlib.h"', **pairs("1")})
