"""What the playground shows of a run: its outcome, its output, its plots, its score and its curl command."""

import json
import os
import subprocess

import pytest
from harness import WEBSERVERS, Server, bundle_file, wait_until
from problems_api import share, store
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browser"]


@pytest.fixture
def playground(page, one_server):
    return page.open(one_server)


def test_a_crash_or_a_limit_is_told_in_a_sentence(playground):
    page = playground
    page.choose("C")
    crash = '#include <stdio.h>\nint main(void) { printf("before"); volatile int *volatile p = NULL; *p = 1; }'
    assert page.run(crash) == ("Crashed", "before") and "null pointer" in page.outcome()
    assert page.pairs("#figures")["Signal"] == "SIGSEGV"
    page.choose("Python")
    page.fill("#mebibytes", "40")
    assert page.run("a = []\nwhile True: a.append('x' * 99999 + str(len(a)))")[0] == "Memory limit"
    assert "its limit of 40 MiB. Look for a list that grows" in page.outcome() and "Options" in page.outcome()
    page.fill("#seconds", "0.2")
    assert page.run("while True: pass")[0] == "Time limit"
    assert "0.2 seconds of computing. Look for a loop" in page.outcome() and "under Options" in page.outcome()
    assert page.run("import time; time.sleep(600)")[0] == "Time limit"
    assert "1.2 seconds on the clock" in page.outcome() and page.text("#limits") == "Limits: 200 ms, 40 MiB"
    page.fill("#seconds", "")
    assert page.run("input(); input()")[0] == "Runtime error" and "more input than it was given" in page.outcome()
    assert page.run("int(input())")[0] == "Runtime error" and "under Input" in page.outcome()
    assert page.run("pass") == ("OK", "") and "printed nothing" in page.outcome()


def test_a_countdown_gets_the_longest_limit_and_it_is_shown(start_server, page):
    page.open(start_server(default_run_timeout_ms=100, max_run_timeout_ms=60000))
    assert page.text("#limits") == "Limits: 60 s, 125 MiB" and page.is_in_view("#limits")
    assert page.run("import time\nfor n in 3, 2, 1:\n    print(n)\n    time.sleep(0.5)") == ("OK", "3\n2\n1\n")


def test_the_open_file_runs_if_it_has_a_main_of_its_own(playground):
    page = playground
    page.choose("C")
    page.add_file("game.c", '#include <stdio.h>\nint score(void);\nint main() { printf("%d", score()); }')
    assert page.text("#run") == "Run game.c"
    page.run()
    page.add_file("score.c", "int score(void) { return 7; }\n#ifdef TEST\nint main() {}\n#endif\n/*\nint main() {}\n*/")
    assert page.run() == ("OK", "7") and "main.c has a main too, so it was left out" in page.outcome()
    page.click("#files [title='main.c']")
    assert page.run() == ("OK", "What is your name?\nHello, world!\n")


def test_colours_and_carriage_returns_are_drawn_and_other_text_is_kept(playground):
    page = playground
    text = "a\tb " * 150 + "日本 שלום e\u0301 😀\n\n  end  \n\n"
    endless = r"\033[2000000000b\033[2000000000S"
    source = rf"print('10%\r99%{endless}\nlong line\r\033[K\033[1;32mgreen\033[0m'); print({text!r}, end='')"
    assert page.run(source) == ("OK", "99%\ngreen\n" + text)
    colours = [page.find(each).value_of_css_property("color") for each in ("#output", "#output .bold")]
    assert page.text("#output .bold") == "green" and colours[0] != colours[1]
    selected = page.script("getSelection().selectAllChildren(output); return getSelection().toString()")
    assert selected.rstrip("\n") == ("99%\ngreen\n" + text).rstrip("\n")


def test_long_output_keeps_its_last_lines(playground):
    page = playground
    page.choose("Bash")
    verdict, output = page.run("seq 1000000; echo the answer")
    assert verdict == "OK" and output.endswith("999999\n1000000\nthe answer\n") and page.texts("#output.trimmed")
    assert page.is_in_view("#output > :last-child")
    _, output = page.run("echo first; seq -f %099g 2000")
    assert output.startswith("first\n") and output.endswith("02000\n")
    assert "…\n68,934 bytes of output are left out here.\n…" in output


PICTURES = "return [...document.querySelectorAll('#plots img')].map((img) => [img.alt, img.naturalWidth])"


def await_pictures(page, expected):
    wait_until(lambda: all(width for _, width in page.script(PICTURES)), "the pictures")
    assert page.script(PICTURES) == expected, page.text("#output")


def test_pictures_that_a_program_writes_are_shown(playground):
    page = playground
    svg = "<svg xmlns='http://www.w3.org/2000/svg' width='30' height='9'><script>alert(1)</script></svg>"
    page.add_file("given.svg", svg)
    page.click("#files [title='main.py']")
    page.run(f"import os, shutil\nos.mkdir('a')\nfor n in 'a/b', {page.MARKUP!r}: shutil.copy('given.svg', n + '.svg')")
    await_pictures(page, [[page.MARKUP + ".svg", 30], ["a/b.svg", 30]])
    assert not page.has_markup() and page.run("pass")[0] == "OK" and not page.texts("#plots *")


@pytest.mark.all_languages
def test_matplotlib_plots_are_shown_once_each(playground):
    bundle_file("python-data")
    page = playground
    source = """import matplotlib.pyplot as plt
plt.plot([1, 2]); plt.show()
plt.figure(figsize=(2, 2)); plt.plot([3]); plt.savefig("both.png"); plt.show()
plt.figure(figsize=(3, 2)); plt.plot([4]); plt.savefig("saved.png"); plt.savefig("paper.pdf")
plt.figure(figsize=(4, 2)); plt.plot([5])"""
    assert page.run(source)[0] == "Runtime error" and "but Python (data) has" in page.outcome()
    page.click("#advice")
    page.click("#dialog-accept")
    assert page.texts("#language option:checked")[0].startswith("Python (data)")
    assert page.run() == ("OK", "") and page.texts("#files span") == ["main.py"]
    await_pictures(page, [["Figure 1", 640], ["Figure 3", 400], ["both.png", 200], ["saved.png", 300]])
    assert page.texts("#plots a[download='paper.pdf']")


@pytest.fixture
def classroom():
    """A server under a prefix, whose anonymous users are not the owner of its problems."""
    server = Server(WEBSERVERS[0], path_prefix="/class", anonymous_key="student")
    server.prefix = "/class"
    server.add_key("student", "--rate", "none")
    with server:
        yield server


def test_a_program_is_judged_by_groups(classroom, page):
    cases = ("small", 1), ("small", 2), ("large", 500), ("large", 600), ("large", 7), ("last", 9)
    tests = [{"group": g, "stdin": f"{n}\n", "expected_stdout": f"{2 * n}\n", "sample": n == 500} for g, n in cases]
    large, last = {"score": 50, "scoring": "sum"}, {"score": 20, "depends_on": ["large"]}
    groups = [{"name": "small", "score": 30}, {"name": "large", **large}, {"name": "last", **last}]
    store(classroom, "double", {"title": page.MARKUP, "groups": groups, "tests": tests})
    store(classroom, "private")
    share(classroom, "double", "student")
    page.open(classroom.with_key(None)).await_text("#problem-facts", "6 tests")
    assert page.texts("#problem option") == [page.MARKUP]

    assert page.run("print(min(2 * int(input()), 100))", "#judge")[0] == "Wrong answer"
    assert page.text("#score strong") == "46.66 / 100" and page.outcome().startswith("3 of 6 tests passed.")
    rows = ["small✓✓OK30 / 30", "large✗✗✓Wrong answer16.66 / 50", "last–Skipped0 / 20"]
    assert page.texts("#scoreboard tr") == rows
    assert page.pairs("#failure") == {"Input": "500\n", "Expected": "1000\n", "Your answer": "100\n"}
    assert page.run("n = int(input()); print(2 * n // (n != 600))", "#judge")[0] == "Runtime error"
    assert "test 4, which is secret" in page.outcome() and not page.texts("#failure")
    assert page.run("print(", "#judge")[0] == "Compile error" and page.text("#error-where") == "main.py, line 1"
    assert page.run("print(2 * int(input()))", "#judge")[0] == "Accepted" and page.text("#score strong") == "100 / 100"

    page.click("#problem-sample")
    wait_until(lambda: page.value("#stdin") == "500\n", "the sample")
    assert page.run() == ("OK", "1000\n") and not page.texts("#scoreboard *") and not page.has_markup()
    assert "KEY" not in curl_command(page) and run_in_shell(curl_command(page))["run"]["stdout"] == "1000\n"


def curl_command(page):
    page.click("#curl")
    command = page.text("#curl-text")
    page.click("#curl-copy")
    assert page.text("#curl-copy") == "Copied"
    page.press(Keys.ESCAPE)
    return command


def run_in_shell(command, **variables):
    env = {"PATH": os.environ["PATH"], **variables}
    return json.loads(subprocess.run(["sh"], input=command.encode(), env=env, capture_output=True, check=True).stdout)


def test_the_curl_command_repeats_the_run_and_has_no_key(playground, one_server):
    page = playground
    odd = 'it\'s "$HOME" `echo x` $(echo x) !! \\n \\\nEND\n\tż\u2028\x7f'
    page.add_file("it's.txt", odd + "x" * 140_000)
    page.fill("#stdin", odd)
    page.fill("#args", "'$1' \"it's\"")
    page.click("#files [title='main.py']")
    _, output = page.run("import sys\nprint(ascii([sys.stdin.read(), sys.argv, open(\"it's.txt\").read().strip('x')]))")
    command = curl_command(page)
    assert one_server.key not in command and output.count(ascii(odd)) == 2
    assert run_in_shell(command, KEY=one_server.key)["run"]["stdout"] == output
