"""Packages in Polygon's format, stored and judged through the API."""

import pytest
from polygon_packages import CHECKER, DOUBLES, OBEDIENT, Problem, fails_on, full_tests, polygon, solution, source

INTERACTOR = """import sys
print(open(sys.argv[1]).read().strip(), flush=True)
heard = sys.stdin.readline().strip()
open(sys.argv[2], "w").write(heard + "\\n")
sys.exit(0 if heard.isdigit() else "not a number")
"""
PERCENT = 'treat-points-from-checker-as-percent="true"'


@pytest.fixture
def problem(one_server):
    yield (problem := Problem(one_server, "polygon"))
    problem.remove()


def interactor(runs=""):
    return f"<interactor>{source('files/interactor.py')}{runs}</interactor>"


def group(name, policy, feedback, *dependencies, more=""):
    listed = "".join(f'<dependency group="{other}"/>' for other in dependencies)
    policies = f'points-policy="{policy}" feedback-policy="{feedback}"'
    return f'<group name="{name}" {policies} {more}><dependencies>{listed}</dependencies></group>'


def test_a_full_package_passes_or_fails_and_stops_at_the_first_failure(problem):
    files = polygon(['sample="true"', 'cmd="absent 2" method="generated"', ""])
    extras = {"check.exe": b"MZ\0", "statements/english/input.tex": "", "files/tests/checker-tests/01": ""}
    stored = problem.store({f"double/{name}": content for name, content in {**files, **extras}.items()})
    assert (stored["title"], stored["limits"]) == ("Double", {"time_ms": 2000, "memory_kb": 262144})
    assert problem.outcome() == ("ok", 100)
    result = problem.judge(fails_on(2))
    assert result["score"] == 0 and [(test["name"], test["verdict"]) for test in result["tests"]] == [
        ("tests/01", "ok"),
        ("tests/02", "wrong_answer"),
        ("tests/03", "skipped"),
    ]


def test_the_checker_is_its_source_whatever_its_name(problem):
    problem.store(polygon(files={**full_tests(1), "files/check.py": CHECKER.replace("!=", "==")}))
    assert problem.outcome() == ("wrong_answer", 0) and problem.outcome("echo other") == ("ok", 100)


def test_groups_pay_by_their_policies_and_dependencies(problem):
    points = [("a", 30), ("a", 0), ("b", 10), ("b", 15.5), ("c", 44.5)]
    groups = (
        group("a", "complete-group", "icpc", more='points="30.0"')
        + group("b", "each-test", "complete")
        + group("c", "complete-group", "complete", "b")
    )
    problem.store(polygon([f'group="{name}" points="{worth}"' for name, worth in points], groups=groups))
    assert problem.outcome() == ("ok", 100)
    assert problem.outcome(fails_on(2)) == ("wrong_answer", 70)
    assert problem.outcome(fails_on(3)) == ("wrong_answer", 45.5)
    assert problem.verdicts(fails_on(1, 3)) == ["wrong_answer", "skipped", "wrong_answer", "ok", "skipped"]


def test_feedback_that_would_hide_a_verdict_costs_no_points(problem):
    files = polygon(['group="a" points="5"'] * 2, groups=group("a", "each-test", "icpc") + '<group name="idle"/>')
    problem.store(files, "feedback-policy icpc of each-test groups", "'idle' has no tests")
    assert problem.outcome(fails_on(1)) == ("wrong_answer", 5)


def test_a_checker_gives_points_or_percentages(problem):
    files = {**full_tests(2), "files/check.py": OBEDIENT}
    assert problem.store(polygon(['points="0.0"'] * 2, files), "only what it gives")["max_score"] is None
    assert problem.outcome("echo 7 points 2.5") == ("ok", 5)

    problem.store(polygon(['points="10"'] * 2, files))
    assert problem.outcome("echo 7 points 2.5") == ("partial", 5)
    assert problem.outcome("echo '1 partially correct (1)'") == ("partial", 0.2)
    assert problem.outcome("echo 3 FAIL") == ("checker_error", 0)

    tests = ['group="a" points="40"', 'group="a" points="0"']
    whole = group("a", "complete-group", "complete")
    problem.store(polygon(tests, files, groups=whole, judging=PERCENT), "the lowest percentage")
    assert problem.outcome("read n; echo 7 points $((75 - 25 * n))") == ("partial", 10)


def test_a_checker_that_only_speaks_of_points_gives_none(problem):
    problem.store(
        polygon(['points="0.0"'], {**full_tests(1), "files/check.py": f"# Reads the points back.\n{CHECKER}"})
    )
    assert problem.outcome() == ("ok", 100)


def test_named_files_hold_for_the_main_solution_too(problem):
    main = "open('b.txt', 'w').write(str(2 * int(open('a.txt').read())))"
    names = 'input-file="a.txt" output-file="b.txt"'
    problem.store(polygon(files={"tests/01": "4\r\n", "solutions/main.py": main}, judging=names))
    assert problem.outcome("read n <a.txt; echo $((2 * n)) >b.txt") == ("ok", 100)
    assert problem.outcome("echo 8")[0] == "wrong_answer"
    message = problem.refusal(polygon(files={"tests/01": "4\n", "solutions/main.py": ""}, judging=names))
    assert message == "the main solution main.py failed on test tests/01: it wrote no file b.txt"


def test_an_interactive_answer_is_what_the_interactor_writes(problem):
    files = {"tests/01": "4\n", "files/interactor.py": INTERACTOR}
    problem.store(polygon(files=files, assets=interactor(), judging='input-file="stdin" output-file="stdout"'))
    assert [problem.outcome(code)[0] for code in (DOUBLES, "echo 9")] == ["ok", "wrong_answer"]
    message = problem.refusal(polygon(files={**files, "solutions/main.py": "print('x')"}, assets=interactor()))
    assert message == "the main solution main.py failed on test tests/01 with wrong_answer: not a number"


@pytest.mark.parametrize("runs", ["", "<runs><run>1</run><run>2</run></runs>"])
def test_a_second_run_reads_what_the_interactor_wrote(problem, runs):
    files = {"tests/01": "4\n", "tests/01.a": "16\n", "files/interactor.py": INTERACTOR}
    problem.store(polygon(files=files, assets=interactor(runs), judging='run-count="2"'))
    assert problem.outcome() == ("ok", 100)
    result = problem.judge("read n; [[ $n == 4 ]] && echo 8 || echo word")
    assert result["verdict"] == "wrong_answer"
    assert ("not a number" in result["tests"][0]["checker_message"]) == bool(runs)


@pytest.mark.parametrize("runs", ["", "<runs><run>1</run><run>2</run></runs>"])
def test_after_a_second_run_the_checker_reads_the_tests_own_input(problem, runs):
    decoded = CHECKER.replace("sys.argv[2:4]", "sys.argv[1:3]")
    files = {**full_tests(1), "files/interactor.py": INTERACTOR, "files/check.py": decoded}
    problem.store(polygon(files=files, assets=interactor(runs), judging='run-count="2"'))
    assert problem.outcome("read n; echo $((9 - n))") == ("ok", 100)
    assert problem.outcome("echo 5") == ("wrong_answer", 0)


def test_a_tag_alone_makes_no_second_run(problem):
    files = polygon()
    files["problem.xml"] = files["problem.xml"].replace("<files>", '<tags><tag value="run-twice"/></tags><files>')
    problem.store(files, "the tag run-twice has no effect")


def test_points_that_are_all_zero_are_no_points(problem):
    assert problem.store(polygon(['points="0.0"'] * 2))["max_score"] == 100
    assert problem.outcome() == ("ok", 100) and problem.verdicts(fails_on(1)) == ["wrong_answer", "skipped"]
    whole = group("a", "complete-group", "complete", more='points="0.0"')
    problem.store(polygon(['group="a" points="0.0"'] * 2, groups=whole))
    assert problem.outcome() == ("ok", 100) and problem.outcome(fails_on(2)) == ("wrong_answer", 0)


def test_graders_and_the_judges_macro_go_with_each_solution(problem):
    def grader(name, types):
        return f'<file path="files/{name}" for-types="{types}"><assets><asset name="solution"/></assets></file>'

    twice = '#include "twice.h"\n#ifdef ONLINE_JUDGE\nint twice(int n) { return 2 * n; }\n#endif\n'
    files = {
        "tests/01": "4\n",
        "files/grader.c": '#include <stdio.h>\n#include "twice.h"\nint main(void) { int n; scanf("%d", &n); '
        'printf("%d", twice(n)); }',
        "files/twice.h": "int twice(int n);\n",
        "files/main.py": "import solution\nprint(solution.twice(int(input())))\n",
        "solutions/main.c": twice,
    }
    resources = grader("grader.c", "c.*") + grader("twice.h", "*") + grader("main.py", "python.*")
    problem.store(polygon(files=files, resources=resources, solutions=solution("solutions/main.c", "main")))
    assert problem.outcome(twice, "c") == problem.outcome("twice = lambda n: n + n", "python3") == ("ok", 100)
    assert problem.outcome("twice = lambda n: n", "python3") == ("wrong_answer", 0)


def test_a_checker_has_its_standard_and_the_resources_but_no_other_program(problem):
    check = """#include <stdio.h>
#include "testlib.h"
#include <signal.h>
int concept, link;
int main(int, char **paths) { return number(paths[2]) != number(paths[3]); }
"""
    old_header = 'uint64_t number(char *path) { long n = 0; fscanf(fopen(path, "r"), "%ld", &n); return n; }\n'
    files = {**full_tests(1), "files/c.cpp": check, "files/testlib.h": old_header, "files/other.cpp": "int main() {}"}
    resources = '<file path="files/testlib.h"/><file path="files/other.cpp"/>'
    problem.store(polygon(files=files, checker="files/c.cpp", resources=resources))
    assert [problem.outcome(code)[0] for code in (DOUBLES, "echo 3")] == ["ok", "wrong_answer"]


@pytest.mark.slow
def test_a_java_checker_with_no_main_method_is_started_by_its_framework(problem):
    framework = """package ru.ifmo.testlib;
public class CheckerFramework {
    public static void main(String[] args) {
        try {
            Object points = Class.forName(args[0]).getMethod("test", String.class).invoke(null, args[2]);
            System.out.println("points " + points);
            System.exit(7);
        } catch (Exception e) {
            System.exit(3);
        }
    }
}"""
    check = """import ru.ifmo.testlib.*;
public class Check {
    public static String test(String path) throws Exception {
        return java.nio.file.Files.readString(java.nio.file.Path.of(path));
    }
}"""
    files = {**full_tests(1), "files/Check.java": check, "files/CheckerFramework.java": framework}
    resources = '<file path="files/CheckerFramework.java"><assets><asset name="checker"/></assets></file>'
    problem.store(polygon(['points="10"'], files, checker="files/Check.java", resources=resources))
    assert problem.outcome("echo 4") == ("partial", 4)


def test_what_has_no_effect_is_named(problem):
    files = polygon(
        ['weight="2"'],
        {**full_tests(2), "pretests/01": "", "solutions/a.cob9": ""},
        testsets='<testset name="pretests"/>',
        assets="<arbiter/>",
        solutions=solution("solutions/main.py", "lucky") + solution("solutions/a.cob9", "accepted"),
    )
    problem.store(files, "weight of <test>", "'pretests'", "<arbiter>", "'lucky'", "a.cob9", "tests/02, tests/02.a")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("<judging >", '<judging run-count="2">', "run-count is supported only with an interactor"),
        ("<solutions>", "<scorer/><solutions>", "<scorer> is not supported"),
        ('type="testlib"', 'type="ejudge"', "the checker has the type ejudge"),
        ('check.py" type="python.3', 'check.py" type="python.2', "check.py is in python2, which is not installed"),
        ("files/check.py", "files/absent.py", "the checker: the package has no file files/absent.py"),
        ("tests/%02d<", "tests/%s<", "input-path-pattern must be a pattern"),
        ("tests/%02d<", "tests/%03d<", "line 8: the package has no file tests/001"),
        ("<test-count>1<", "<test-count>2<", "test-count is 2, and 1 tests are listed"),
        (">2000<", ">2 s<", "time-limit must be an integer"),
        ('name="tests"', 'name="final"', "no testset named 'tests'"),
        ("each-test", "best-test", "the points-policy best-test is not known"),
        ("<dependencies>", '<dependencies><dependency group="z"/>', "no group 'z' to depend on"),
        ("<dependencies>", '<dependencies><dependency group="a"/>', "the group 'a' depends on itself"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(problem, old, new, words):
    files = polygon(['group="a"'], groups=group("a", "each-test", "complete"))
    assert old in files["problem.xml"]
    assert words in problem.refusal({**files, "problem.xml": files["problem.xml"].replace(old, new)})


def test_a_contest_is_refused_with_its_problems_names(problem):
    files = {f"problems/{short}/{name}": text for short in ("apples", "pears") for name, text in polygon().items()}
    assert problem.refusal({"contest.xml": "<contest/>", **files}).endswith("at a time: apples, pears")
