"""squashbox judge"""

import time

import pytest
from harness import Server

DOUBLES = "read -r n; echo $((2 * n))"


@pytest.fixture
def judge(tmp_path):
    """Writes the files, runs the command on main.sh and the folder t, and returns how it ended."""

    def run(files, *options, solution="main.sh"):
        for name, content in {"main.sh": DOUBLES, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return home.cli("judge", *solution.split(), "t/", *options, check=False, cwd=tmp_path)

    home = run.home = Server()
    yield run
    home.close()


def table(done):
    return [tuple(line.split()[:2]) for line in done.stdout.split("\n\n")[0].splitlines()[1:]]


def test_the_layouts_of_contest_archives(judge):
    pairs = [
        ("01", "01.a"),
        ("2.in", "2.out"),
        ("10.in", "10.ans"),
        ("3.inp", "3.out"),
        ("BIG.IN", "BIG.OUT"),
        ("hr/input/input00.txt", "hr/output/output00.txt"),
        ("in/x.txt", "out/x.txt"),
        ("secret/group1/out-of-range.in", "secret/group1/out-of-range.ans"),
        ("sum.in.1a", "sum.out.1a"),
    ]
    files = {"t/10.out": "stale", "t/README.md": "", "t/__MACOSX/9.in": "", "t/._2.in": ""}
    for n, (test, answer) in enumerate(pairs):
        files |= {f"t/{test}": f"\ufeff{n}\r\n", f"t/{answer}": f"\ufeff{2 * n}\r\n"}
    done = judge(files, "--compare", "exact")
    assert sorted(table(done)) == sorted((test, "ok") for test, _ in pairs), done.stderr
    assert table(done).index(("2.in", "ok")) < table(done).index(("10.in", "ok"))
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "ok: 9 of 9 passed")
    assert done.stderr == "squashbox: left out, as its input has another answer: t/10.out\n"


def test_only_the_tests_of_a_polygon_package_are_run(judge):
    files = {"t/tests/01": "1", "t/tests/01.a": "2", "t/tests/statements/1.in": "2", "t/tests/statements/1.out": "4"}
    others = [
        *("problem.xml", "statement-sections/english/input.tex", "statement-sections/english/output.tex"),
        *("statements/english/example.01", "statements/english/example.01.a", "solutions/in.cpp"),
        *("files/tests/checker-tests/01", "files/tests/checker-tests/01.a", "doc/input.tex", "doc/output.tex"),
    ]
    done = judge({**files, **{f"t/{name}": "9" for name in others}}, "--format", "plain")
    assert table(done) == [("tests/01", "ok"), ("tests/statements/1.in", "ok")]
    assert done.stderr.count("\n") == 1 and "not used, though it looks like settings: problem.xml" in done.stderr
    assert "problem.xml" in judge({}).stderr


def test_a_checker_is_compiled_once_for_all_runs(judge):
    # The compiler's own clock tells one build from another.
    source = '#include <stdio.h>\nint main(void) { fputs(__TIME__ " %s", stderr); return 1; }'

    def note(version):
        done = judge({"t/1.in": "1", "check.c": source % version}, "--checker", "check.c")
        return done.stdout.splitlines()[1].split()[-2:]

    first = note("one")
    time.sleep(1)
    assert note("one") == first and note("two")[1] == "two"
    (judge.home.home / "builds").chmod(0o777)
    assert note("one") != first


def test_a_file_that_is_no_package_is_named(instance, tmp_path):
    source = tmp_path / "main.sh"
    source.write_text(DOUBLES)
    assert f"{source}: it is neither a zip nor a tar" in instance.cli("judge", source, source, check=False).stderr


def test_half_of_a_test_is_not_passed_over_in_silence(judge):
    done = judge({"t/1.in": "1", "t/1.out": "2", "t/2.ni": "2", "t/2.out": "5", "t/input3.txt": "3"})
    assert table(done) == [("1.in", "ok")]
    assert "no input: t/2.out" in done.stderr and "no answer: t/input3.txt" in done.stderr


def test_failures_are_shown_and_set_the_exit_status(judge):
    files = {"main.sh": 'eval "$(cat)"', "t/1.in": r"printf 'n\033[2Jo'", "t/2.in": "while :; do :; done"}
    done = judge({**files, "t/3.in": "exit 3", **{f"t/{n}.out": "yes" for n in (1, 2, 3)}}, "--timeout", "0.2")
    assert table(done) == [("1.in", "wrong_answer"), ("2.in", "time_limit"), ("3.in", "runtime_error")]
    assert done.returncode == 1 and "exit code 3" in done.stdout and "n?[2Jo" in done.stdout


def test_a_failed_compile_shows_the_compiler(judge):
    done = judge({"a.c": "nonsense", "t/1.in": "", "t/1.out": ""}, solution="a.c")
    assert done.returncode == 1 and "a.c:1" in done.stdout and "compile_error: 0 of 1" in done.stdout
    done = judge({"main.sh": "if"})
    assert "syntax error" in done.stdout and "compile_error: 0 of 1" in done.stdout


def test_a_checker_with_its_header_and_an_interactor(judge):
    files = {
        "t/1.in": "4",
        "p/testlib.h": "#define VERDICT 2",
        "p/check.c": '#include "testlib.h"\nint main(void) { return VERDICT; }',
        "talk.sh": 'cat "$1"; echo; read -r n; ((n == 8))',
    }
    assert table(judge(files, "--checker", "p/check.c")) == [("1.in", "wrong_answer")]
    assert table(judge(files, "--interactor", "talk.sh")) == [("1.in", "ok")]


def test_several_sources_and_arguments_for_the_compiler(judge):
    files = {"a.c": "int f(void);\nint main(void) { return f(); }", "b.c": "int f(void) { return A - B; }"}
    files |= {"t/1.in": "", "t/1.out": ""}
    done = judge(files, "--compile-arg=-DA=5", "--compile-arg", "-DB=2", solution="a.c b.c")
    assert "exit code 3" in done.stdout
    assert "main.sh is not compiled" in judge({}, "--compile-arg=-O3").stderr


def test_line_ends_become_lf_unless_raw(judge):
    assert judge({"main.sh": "wc -l", "t/1.in": "a\rb\r", "t/1.out": "2\r"}, "--compare", "exact").returncode == 0
    assert judge({"main.sh": "wc -c", "t/1.in": "a\r\n", "t/1.out": "3"}, "--raw").returncode == 0


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({}, [], "open t/: No such file"),
        ({"t/notes.txt": ""}, [], "holds no tests"),
        ({"t/1.in": "", "t/1.out": "", "t/2.in": ""}, [], "2.in has no .out or .ans"),
        ({"t/1.in": "1".encode("utf-16"), "t/1.out": ""}, [], "1.in is UTF-16"),
        ({}, ["--timeout", "2s"], "--timeout takes"),
        ({}, ["--tolerance", "nan"], "--tolerance takes"),
        ({}, ["--compare", "fuzzy"], "--compare takes"),
        ({}, ["--checker", "gone.sh"], "gone.sh"),
    ],
)
def test_a_mistake_is_named(judge, files, options, cause):
    done = judge(files, *options)
    assert done.returncode == 1 and cause in done.stderr and not done.stdout
