"""Inputs and answers that a package lacks, and that its own programs make."""

import pytest
from polygon_packages import Problem, polygon, solution

ECHOES = "import sys\nprint(*sys.argv[1:])\n"


@pytest.fixture
def problem(one_server):
    yield (problem := Problem(one_server, "generated"))
    problem.remove()


def generated(generator, *commands, name="gen.py", files=None, **parts):
    tests = [f'points="1" cmd="{command}"' for command in commands]
    return polygon(tests, {f"files/{name}": generator, **(files or {})}, **parts)


def test_only_what_is_missing_is_made(problem):
    files = {"tests/02": "20\n", "tests/03": "30\n", "tests/03.a": "0\n", "files/gen_unused.c": "no program"}
    problem.store(generated(ECHOES, "gen  1", "gen 2", "gen 3", "gen 4", files=files))
    assert problem.inputs() == ["1\n", "20\n", "30\n", "4\n"]
    assert problem.verdicts("read n; echo $((2 * n))") == ["ok", "ok", "wrong_answer", "ok"]


def test_an_answer_is_not_kept_for_an_input_that_is_made_anew(problem):
    problem.store(generated(ECHOES, "gen 1", files={"tests/01.a": "5\n"}), "made anew")
    assert problem.outcome() == ("ok", 1)


def test_one_run_writes_all_of_a_commands_files(problem):
    writes = "import time\nnow = str(time.time_ns())\nfor name in '1', '02':\n    open(name, 'w').write(now)\n"
    tests = [f'points="1" cmd="gen" from-file="{name}"' for name in (1, 2, 3)]
    problem.store(polygon(tests[:2], {"files/gen.py": writes}))
    first, second = problem.inputs()
    assert first == second and first.isdigit()
    message = problem.refusal(polygon(tests, {"files/gen.py": writes}))
    assert message == "the generator gen failed on test tests/03: it wrote no file 3"


def test_a_failure_names_the_program_the_test_and_the_complaint(problem):
    picky = "import sys\nprint(1)\nsys.exit(0 if sys.argv[1] == 'good' else 'no such mode')"
    message = problem.refusal(generated(picky, "gen good", "gen bad", "gen worse"))
    assert message == "the generator gen failed on test tests/02 with exit code 1: no such mode"
    message = problem.refusal(generated("int main(void) { return x; }", "gen", name="gen.c"))
    assert message.startswith("the generator gen did not compile: ") and "undeclared" in message
    assert "the generator other is not among the executables" in problem.refusal(generated(ECHOES, "other"))

    message = problem.refusal(generated(ECHOES, "gen 1", "gen word"))
    assert message.startswith("the main solution main.py failed on test tests/02 with exit code 1: ")
    assert message.endswith("'word'")
    broken = {"files": {"solutions/a.c": "?"}, "solutions": solution("solutions/a.c", "main")}
    assert "the main solution a.c did not compile: " in problem.refusal(generated(ECHOES, "gen 1", **broken))
    message = problem.refusal(generated(ECHOES, "gen 1", solutions=""))
    assert message == "test tests/01 has no answer, and there is no main solution"


def test_what_is_made_stays_within_the_keys_limits(one_server):
    limits = {"max_package_file_bytes": 100_000, "max_package_bytes": 250_000}
    problem = Problem(one_server.with_key(one_server.add_key("generating", **limits)), "generated")
    floods = "import sys\nprint(sys.argv[1] * int(sys.argv[2]), file=open('1', 'w') if sys.argv[3:] else sys.stdout)"
    message = problem.refusal(generated(floods, "gen 1 200000"), 413)
    assert message == "the generator gen failed on test tests/01: it wrote more than 100000 bytes"
    to_file = polygon(['cmd="gen 1 200000 file" from-file="1"'], {"files/gen.py": floods})
    assert "test tests/01 exceeds max_package_file_bytes" in problem.refusal(to_file, 413)
    message = problem.refusal(generated(floods, "gen 1 90000", "gen 2 90000", "gen 3 90000"), 413)
    assert "the package exceeds max_package_bytes, which is 250000" in message
    message = problem.refusal(generated(ECHOES, "gen 1", files={"solutions/main.py": "print('x' * 200000)"}), 413)
    assert message == "the main solution main.py failed on test tests/01: it wrote more than 100000 bytes"


@pytest.mark.slow
def test_programs_that_never_end_are_stopped_and_a_slow_solution_is_warned_of(one_server):
    problem = Problem(one_server.with_key(one_server.add_key("hasty", max_problem_timeout_ms=3000)), "generated")
    assert "the generator gen failed on test tests/01 with time_limit" in problem.refusal(
        generated("while 1: 0", "gen")
    )
    slow = "import time\nwhile time.process_time() < 2.2: pass\nprint(2)"
    problem.store(generated(ECHOES, "gen 1", files={"solutions/main.py": slow}), "the main solution main.py takes up")
    problem.remove()


@pytest.mark.slow
def test_large_tests_and_hungry_programs_get_more_room(problem):
    writes = "import sys\nkept = b'1' * (600 << 20)\nopen(sys.argv[1], 'wb').write(kept[:70 << 20])"
    copies = {"solutions/main.py": "import sys\nsys.stdout.write(sys.stdin.read())"}
    tests = ['points="1" cmd="gen /dev/stdout"', 'points="1" cmd="gen 2" from-file="2"']
    files = polygon(tests, {"files/gen.py": writes, **copies})
    problem.store({**files, "problem.xml": files["problem.xml"].replace(">2000<", ">20000<")})
    assert [test["stderr"] for test in problem.judge("wc -c >&2")["tests"]] == [f"{70 << 20}\n"] * 2
    assert problem.outcome("cat") == ("ok", 2)
