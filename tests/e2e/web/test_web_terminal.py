"""The page's terminal: its screen, its line and its programs' endings. test_web_commands.py has the commands."""

import re

import pytest
from harness import SLOWDOWN, wait_until
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browser"]

WAITS = "import time\nprint('ready')\ntime.sleep(600)"


@pytest.fixture
def terminal(page, one_server):
    return page.open(one_server, "terminal")


def start(page, source, prompt):
    page.set_files({"main.py": source})
    page.enter("python main.py")
    page.await_transcript(prompt)


def xterm(page, expression):
    """In `expression`, `t` is xterm.js's terminal and `b` its buffer."""
    return page.module("terminal", f"((t, b = t.buffer.active) => {expression})(m.transcript.xterm)")


def test_typed_and_pasted_lines_reach_the_program_until_ctrl_d(terminal):
    page = terminal
    rest = "print(ascii(sys.stdin.read().replace('😀' * 9999, '.')))"
    start(page, f"import sys\nprint(2 * int(input('n? ')))\n{rest}", "n? ")
    page.press("1x", Keys.BACKSPACE, Keys.HOME, "2", Keys.ENTER)
    page.await_transcript("n? 21\n42")
    page.press("ls", Keys.ENTER, Keys.ENTER)
    page.insert("😀" * 2 * 9999 + "\r\nb\x1b[2J\nrest")
    page.press(Keys.CONTROL, "d")
    page.await_transcript("b^[[2J\nrest^D\n'ls\\n\\n..\\nb\\x1b[2J\\nrest'\n$ ")
    page.await_prompt()
    page.press(Keys.ARROW_UP)
    assert page.value("#line") == "python main.py"


def test_pasted_commands_run_in_turn_until_one_is_refused(terminal):
    page = terminal
    page.set_files({"main.py": "print('ran')"})
    page.insert("$ pwd\r\npython main.py\nnonsense\necho never\necho unfinished")
    page.await_transcript("The lines after that one were not run.\n$ ")
    assert "/box\n$ python main.py\nran\n$ nonsense\n" in page.transcript() and "never" not in page.transcript()
    assert page.value("#line") == "echo unfinished"


def test_ctrl_c_and_leaving_the_page_stop_the_program(terminal, one_server):
    page = terminal
    for stop in (lambda: page.press(Keys.CONTROL, "c"), lambda: page.click("#interrupt"), page.reload):
        start(page, WAITS, "ready")
        cancelled = one_server.log().count("verdict=cancelled")
        stop()
        wait_until(lambda count=cancelled: one_server.log().count("verdict=cancelled") > count, "the stop", 30)
        page.await_prompt()
    # Before the server has even named the session.
    page.script(
        """line.value = 'run; echo never\\n';
        line.dispatchEvent(new Event('input'));
        return new Promise(setTimeout).then(() => interrupt.click())"""
    )
    page.await_prompt()
    assert page.transcript().endswith("You stopped the program.\n$ ") and page.text("#phase") == "Stopped"


def test_history_completion_and_control_keys(terminal):
    page = terminal
    page.set_files({"main.py": "", "a b1.txt": "", "a b2.txt": ""})
    page.insert("pwd\nls\nls\n \n")
    page.await_prompt()
    page.reload()
    page.fill("#line", "draft")
    seen = []
    for key in (*[Keys.ARROW_UP] * 3, *[Keys.ARROW_DOWN] * 3):
        page.press(key)
        seen.append(page.value("#line"))
    assert seen == ["ls", "pwd", "pwd", "ls", "draft", "draft"]
    page.press(Keys.CONTROL, "c")
    page.await_transcript("$ draft^C\n$ ")
    page.press("pyth", Keys.TAB, "m", Keys.TAB, "< a", Keys.TAB)
    assert page.value("#line") == "python main.py < a\\ b"
    page.press(Keys.CONTROL, "ul")
    assert (page.value("#line"), page.transcript()) == ("", "$ ")
    page.press(Keys.TAB)
    assert page.script("return !transcript.contains(document.activeElement)"), "the keyboard must be able to leave"


def test_colours_carriage_returns_and_wide_characters(terminal):
    page = terminal
    start(page, r"input('\x1b[32mgreen\x1b[0m\n 10%\r100%\n日本😀> ')", "$ python main.py\ngreen\n100%\n日本😀> ")
    assert xterm(page, "[b.getLine(b.cursorY - 2).getCell(0).getFgColor(), b.cursorX]") == [2, 8]
    place = """const [field, screen] = ['#line', '.xterm-screen'].map((name) => document.querySelector(name));
        const [indent, top] = [parseFloat(getComputedStyle(field).textIndent), field.offsetTop];
        return [indent / screen.clientWidth * arguments[0], top / screen.clientHeight * arguments[1]].map(Math.round)"""
    columns, rows, row = xterm(page, "[t.cols, t.rows, b.cursorY]")
    wait_until(lambda: page.script(place, columns, rows) == [8, row], "the line to lie at the cursor")
    page.press(Keys.ENTER)
    page.await_prompt()


QUERIES = r"\x1b[6n\x1b[c\x1b[>c\x1b[5n\x1bP$q\"p\x1b\\\x1b]0;ls\x07\x1b[21t\x1b]11;?\x07\x1b[?1004h\x1b[?1000h"
ABUSES = r"\x1b]52;c;bHMK\x07\x1b]8;;http://127.0.0.1/\x07link\x1b]11;#f00\x07x\x1b[2000000000b\x1b[2000000000S"
LEFT_BEHIND = r"\x1b[H\x1b[?1049h\x1b[8;41m\x1b(0\x1b[2;3r\x1b[20l\x1b[?7l\x1b]0;unfinished"


def test_escape_sequences_cannot_type_copy_or_spoil_the_terminal(terminal):
    page = terminal
    page.script("window.copies = 0; navigator.clipboard.writeText = document.execCommand = () => copies++")
    title, ground = page.driver.title, "return getComputedStyle(document.querySelector('.xterm-scrollable-element'))"
    colour = page.script(ground + ".backgroundColor")
    source = f"print('{QUERIES}{ABUSES}?')\nprint(ascii(input()), end='{LEFT_BEHIND}')"
    start(page, source, "linkx?")
    assert xterm(page, "b.getLine(b.cursorY - 1).getCell(0).isAttributeDefault()"), "a link was made"
    page.click("#transcript")
    page.press("mine", Keys.ENTER)
    page.await_prompt()
    assert page.transcript().endswith("linkx?\nmine\n'mine'\n$ ") and page.value("#line") == ""
    assert page.command("echo a; pwd") == "a\n/box\n"
    assert xterm(page, "[b.getLine(b.cursorY - 1).getCell(0).isAttributeDefault(), t.modes.mouseTrackingMode]") == [
        True,
        "none",
    ]
    assert (page.script("return copies"), page.driver.title) == (0, title)
    assert page.script(ground + ".backgroundColor") == colour


def test_a_selection_can_be_copied_and_typing_goes_on(terminal):
    page = terminal
    start(page, "print('word')\nwhile True: print(input().upper())", "word")
    screen, rows = page.find(".xterm-screen"), xterm(page, "t.rows")
    x, y = 10 - screen.size["width"] // 2, round(screen.size["height"] * (2.5 / rows - 0.5))

    def select():
        ActionChains(page.driver, 0).move_to_element_with_offset(screen, x, y).double_click().perform()
        assert xterm(page, "t.getSelection()") == "word"

    select()
    page.press(Keys.CONTROL, "c")
    page.press(Keys.CONTROL, "v")
    page.press(Keys.ENTER)
    page.await_transcript("word\nword\nWORD")
    select()
    ActionChains(page.driver, 0).send_keys("typed", Keys.ENTER).perform()
    page.await_transcript("WORD\ntyped\nTYPED")
    page.press(Keys.CONTROL, "c")
    page.await_prompt()


def test_a_phone_shows_the_language_recalls_commands_and_scrolls(terminal):
    page = terminal
    page.resize(390, 700)
    page.choose("Bash")
    assert page.find("#language").is_displayed() and page.script("return document.documentElement.scrollWidth") == 390
    page.set_files({"main.sh": "seq 99"}, "bash")
    page.click("#transcript")
    # A phone's keyboard composes each word, and names no key.
    page.driver.execute_cdp_cmd("Input.imeSetComposition", {"text": "ru", "selectionStart": 2, "selectionEnd": 2})
    page.insert("run")
    page.insert("\n")
    page.await_transcript("98\n99\n$ ")
    page.await_prompt()
    page.click("#earlier")
    assert page.value("#line") == "run" and page.driver.switch_to.active_element == page.find("#line")
    page.click("#later")
    page.insert("a long line " * 9)
    bottoms = page.script("return [line, transcript].map((part) => part.getBoundingClientRect().bottom)")
    assert bottoms[0] <= bottoms[1] <= 700 and page.script("return line.scrollHeight - line.clientHeight") <= 1
    for kind, y in (("touchStart", 300), ("touchMove", 400), ("touchMove", 500), ("touchEnd", 500)):
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 99, "y": y}]})
    wait_until(lambda: xterm(page, "b.baseY - b.viewportY") >= 9, "the swipe to scroll")


def test_the_time_limit_is_shown_and_a_warning_comes_first(terminal):
    page = terminal
    start(page, "input('name? ')", "name? ")
    page.await_text("#time-left", "3:00 left", "2:")
    assert not page.find("#time-warning").is_displayed()
    page.script("const now = performance.now.bind(performance); performance.now = () => now() + 150_000")
    page.await_text("#time-warning", "will soon be stopped. It may run for 3 minutes in all")
    assert re.fullmatch(r"0:[0-3]\d left", page.text("#time-left"))
    page.press(Keys.ENTER)
    page.await_prompt()
    assert page.text("#time-left, #time-warning") == ""


def test_each_bad_ending_gets_a_plain_sentence(page, one_server):
    limits = {"session_cpu_ms": int(300 * SLOWDOWN), "piston_run_memory_bytes": 20480 * 1000}
    page.open(one_server.with_key(one_server.add_key("web-endings", **limits)), "terminal")
    crash = '#include <stdio.h>\nint main() { printf("before"); *(volatile int *)0 = 1; }'
    page.set_files({"crash.c": crash, "loop.sh": "while :; do :; done", "hog.py": "x = b'x' * 10**8"}, "c")
    for line, badge, start_of_sentence in [
        ("run", "Crashed", "before The program crashed (SIGSEGV): it used memory that is not its own. Look for a null"),
        ("run loop.sh", "Time limit", f"The program was stopped at its limit of {0.3 * SLOWDOWN:g} seconds of comput"),
        ("run hog.py", "Memory limit", "The program needed more memory than its limit of 20 MiB. Look for"),
        ("bash -c 'exit 3'", "Runtime error", "The program failed, with exit code 3."),
    ]:
        assert start_of_sentence in page.answer_to(line) and page.text("#phase") == badge
    page.connect(one_server.add_key("web-brief", session_wall_ms=200))
    wait_until(lambda: page.driver.switch_to.active_element == page.find("#line"), "the focus to come back")
    assert "stopped at its limit of 0.2 seconds on the clock" in page.answer_to("bash -c read")


def test_long_output_keeps_its_last_lines(terminal):
    page = terminal
    page.set_files({"main.sh": "seq -f %050g 30000; echo the answer"}, "bash")
    page.enter("run")
    page.await_prompt()
    lines = page.transcript().splitlines()
    assert lines[-3:] == [f"{30000:050}", "the answer", "$ "] and len(lines) < 5100
    assert sum("bytes are left out here" in line for line in lines) == 1
    assert xterm(page, "b.viewportY === b.baseY")
    page.press(Keys.PAGE_UP)
    wait_until(lambda: xterm(page, "b.viewportY < b.baseY"), "the screen to scroll")
    page.press("x")
    wait_until(lambda: xterm(page, "b.viewportY === b.baseY"), "typing to bring the prompt back")


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["\n", "a\u05d0"])
def test_a_flood_leaves_a_bounded_screen_and_a_working_terminal(terminal, piece):
    page = terminal
    flood = f"import os\nwhile True:\n    os.write(1, {piece!r}.encode() * 99)\n    os.write(2, b'e')"
    page.set_files({"main.py": flood})
    assert "The program was stopped" in page.answer_to("run")[-300:]
    assert xterm(page, "b.length - t.rows") <= 5000 and page.command("pwd") == "/box\n"


def test_polls_and_input_outlast_a_lost_connection(terminal):
    page = terminal
    page.failures.add(0)
    start(page, "print(input('say: '), input())", "say: ")
    page.driver.set_network_conditions(offline=True, latency=0, throughput=-1)
    try:
        page.press("one", Keys.ENTER, "two", Keys.ENTER)
    finally:
        page.driver.delete_network_conditions()
    page.await_transcript("one two\n$ ")
