"""CMS's tasks, stored and judged through the API."""

import subprocess

import pytest
from harness import EXECUTE
from polygon_packages import DOUBLES, MAIN, Problem, cms, fails_on
from problems_api import attempt, refusal

# The program's output is its outcome, unless it is the answer.
OUTCOME = """#!/usr/bin/env python3
import sys
answer, given = (open(path).read().strip() for path in sys.argv[2:4])
print(1.0 if given == answer else given)
"""
CHECKER_C = """#include <stdio.h>
int main(int count, char **paths) {
    int answer, given = 0;
    fscanf(fopen(paths[2], "r"), "%d", &answer);
    fscanf(fopen(paths[3], "r"), "%d", &given);
    puts(answer == given ? "1.0" : "0.0");
}
"""
# It hands each process what the one before has made of the number.
MANAGER = """import sys
number = first = int(input())
paths = sys.argv[1:]
for heard, told in zip(paths[::2], paths[1::2]):
    with open(told, "w") as pipe:
        print(number, file=pipe)
    number = int(open(heard).readline())
print(float(number == first << len(paths) // 2))
"""
STUB = """import sys, twice
number = int(open(sys.argv[1]).readline())
print(twice.twice(number, *sys.argv[3:]), file=open(sys.argv[2], "w"), flush=True)
"""


@pytest.fixture
def problem(one_server):
    yield (problem := Problem(one_server, "cms"))
    problem.remove()


def scored(kind, parameters):
    return f"score_type: {kind}\nscore_type_parameters: {parameters}\n"


def test_tests_share_the_total_and_are_compared_by_tokens_on_lines(problem):
    stored = problem.store(cms(4, "total_value: 200\ntoken_mode: disabled\ncolour: red\n"), "token_mode", "'colour'")
    assert (stored["title"], stored["limits"]) == ("Twice", {"time_ms": 1500, "memory_kb": 131072})
    assert problem.outcome('read n; printf " $((2 * n))\\t\\n\\n"') == ("ok", 200)
    assert problem.outcome(fails_on(1)) == ("wrong_answer", 150)
    assert problem.outcome(f"echo; {DOUBLES}") == ("wrong_answer", 0)


def test_the_input_and_the_output_are_files_unless_the_task_says_otherwise(problem):
    problem.store(cms(1, streams=""))
    assert problem.outcome("read n <input.txt; echo $((2 * n)) >output.txt") == ("ok", 100)
    assert problem.outcome("echo 2") == ("wrong_answer", 0)


def test_a_public_test_stays_secret(problem, one_server):
    problem.store(cms(1, "public_testcases: all\n"), "public_testcases")
    other = one_server.with_key(one_server.add_key("cms-contestant"))
    one_server.request("PATCH", "/api/v1/problems/cms", {"shared_with": ["cms-contestant"]})
    assert other.execute("bash", "cat", problem="cms")["tests"][0]["stdout"] == ""


def test_gen_gives_the_subtasks_and_the_lowest_outcome_counts(problem):
    gen = "# a remark\r\n#ST: 30\r\n1 # small\r\n\r\n#COPY: a.txt\r\n# ST: 70\r\n3\r\n"
    problem.store(cms(3, files={"gen/GEN": gen, "check/checker": OUTCOME}))
    assert problem.outcome() == ("ok", 100)
    assert problem.outcome(fails_on(2)) == ("wrong_answer", 70)
    assert problem.outcome("read n; echo 0.$n") == ("partial", 24)
    assert problem.outcome("echo -1") == ("checker_error", 0)


@pytest.mark.parametrize(
    ("more", "score"),
    [
        (scored("Sum", 10), 6),
        (scored("GroupMin", "[[40, 1], [60, 2]]"), 16),
        (scored("GroupMul", "[[40, 1], [60, 2]]"), 7.6),
        (scored("GroupMin", r"[[40, '00[12]'], [60, '\d']]"), 14),
        (scored("GroupMin", "[{max_score: 40, testcases: ['002']}, {max_score: 60, testcases: ['000', '001']}]"), 18),
    ],
)
def test_a_score_type_takes_the_place_of_gen(problem, more, score):
    problem.store(cms(3, more, {"gen/GEN": "# ST: 100\n1\n2\n3\n", "cor/correttore": OUTCOME}))
    assert problem.outcome("read n; echo 0.$n") == ("partial", score)


def test_a_checker_is_built_from_its_source_or_else_run_as_it_is(problem, tmp_path):
    subprocess.run(["cc", "-static", "-w", "-xc", "-", "-o", tmp_path / "a"], input=CHECKER_C.encode(), check=True)
    for files in {"checker": (tmp_path / "a").read_bytes()}, {"checker": b"MZ\0", "checker.c": CHECKER_C}:
        problem.store(cms(files={f"check/{name}": content for name, content in files.items()}))
        assert problem.outcome(fails_on(1)) == ("wrong_answer", 50)


def test_a_grader_holds_the_entry_point_and_decides_the_languages(problem):
    grader = '#include <stdio.h>\n#include "twice.h"\nint main(void) { int n; scanf("%d", &n); printf("%d", f(n)); }'
    files = {
        "sol/grader.c": grader,
        "sol/twice.h": "int f(int n);\n",
        "sol/grader.py": "import twice\nprint(twice.f(int(input())))\n",
    }
    problem.store(cms(1, files=files))
    assert problem.outcome("#ifdef EVAL\nint f(int n) { return 2 * n; }\n#endif\n", "c") == ("ok", 100)
    assert problem.outcome("f = lambda n: 2 * n", "python3") == ("ok", 100)
    assert "it allows .c, .py" in refusal(attempt(problem.client, "cms"), 400)


@pytest.mark.parametrize("language", ["bash", "cpp", "java"])
def test_any_of_the_outputs_may_be_submitted(problem, language):
    problem.store(cms(4, "output_only: true\n"))
    files = [{"name": "output_001.txt", "content": "4"}, {"name": "output_003.txt", "content": "7"}]
    result = problem.client.ok(EXECUTE, {"language": language, "files": files, "problem": "cms"})
    assert [test["score"] for test in result["tests"]] == [0, 25, 0, 0]
    unnamed = problem.client.post(EXECUTE, {"language": language, "files": [{"content": "2"}], "problem": "cms"})
    assert unnamed.status == 400 and b"takes outputs" in unnamed.body


def test_a_manager_talks_to_the_standard_streams_where_there_is_no_stub(problem):
    problem.store(cms(files={"check/manager.py": MANAGER}, streams=""))
    assert problem.outcome(fails_on(2)) == ("wrong_answer", 50)


def test_each_process_has_its_own_fifos_and_index(problem):
    problem.store(cms(6, "num_processes: 4\n", {"check/manager.py": MANAGER, "sol/stub.py": STUB}))
    assert problem.outcome("twice = lambda n, index: n * [1, 16, 1, 1][int(index)]", "python3") == ("ok", 100)
    assert problem.outcome("twice = lambda n, index: n", "python3") == ("wrong_answer", 0)


def test_missing_tests_are_made_as_gen_says(problem):
    files = {
        **cms(0),
        "task.yaml": cms(2)["task.yaml"],
        "gen/GEN": "#COPY: testo/a.txt\n20 3\n",
        "testo/a.txt": "5\n",
        "gen/generatore.py": "import sys\nprint(sum(map(int, sys.argv[1:])))\n",
    }
    assert "there is no sol/solution.*" in problem.refusal(files)
    problem.store({**files, "sol/soluzione.py": MAIN})
    assert problem.inputs() == ["5\n", "23\n"] and problem.outcome() == ("ok", 100)


@pytest.mark.parametrize(
    ("more", "files", "words"),
    [
        (scored("GroupThreshold", "[[100, 2, 0.5]]"), {}, "the score_type GroupThreshold is not supported"),
        (scored("GroupMin", "[[100, 3]]"), {}, "subtask 0: there are not 3 tests left"),
        (scored("GroupMin", "[[100, '9']]"), {}, "subtask 0: it has no tests"),
        (scored("GroupMin", "[[100, '(']]"), {}, "'(' is not a regular expression"),
        (scored("GroupMin", "[[100, '(|){99}(?!)']]"), {}, "too costly"),
        ("output_only_testcases: 1\n", {}, "output_only_testcases is not supported"),
        ("num_processes: 5\n", {"check/manager.py": ""}, "num_processes must be an integer from 1 to 4"),
        ("", {"gen/GEN": "1\n"}, "n_input is 2, and gen/GEN has 1 tests"),
        ("", {"gen/GEN": "1\n# ST: 100\n2\n"}, "gen/GEN: line 2: there are tests before the first subtask"),
        ("", {"check/checker": b"MZ\0"}, "check/checker is no program for Linux"),
        ("", {"check/checker": "#!/usr/bin/python2\n"}, "python2, which is not installed"),
        ("", {"check/checker.b": ""}, "check/checker is in no language that is installed"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(problem, more, files, words):
    assert words in problem.refusal(cms(2, more, files))
