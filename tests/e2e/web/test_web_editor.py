"""The page's editor: its keys, its histories, its colours and its marks."""

import pytest
from harness import bundle_file, wait_until
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browser"]


@pytest.fixture
def playground(page, one_server):
    return page.open(one_server)


def undo(page):
    page.click("#source")
    page.press(Keys.CONTROL, "z")
    return page.value("#source")


def test_each_file_has_its_own_undo_history(playground):
    page = playground
    starter = page.value("#source")
    page.answer("#file-add", "b.py")
    page.click("#files [title='main.py']")
    page.fill("#source", "")
    page.click("#files [title='b.py']")
    assert undo(page) == ""
    page.choose("Bash")
    script = page.value("#source")
    assert undo(page) == script
    page.choose("Python")
    page.click("#files [title='main.py']")
    page.answer("#file-rename", "a.py")
    assert undo(page) == starter

    page.fill("#source", "")
    page.click("#file-remove")
    page.click("#dialog-accept")
    page.answer("#file-add", "a.py")
    assert undo(page) == ""
    page.reload()
    assert page.module("workspace", "m.workspace.project.files.map((file) => file.content)") == ["", ""]


def test_undo_takes_back_a_reset(playground):
    page = playground
    page.fill("#source", "print('an hour of work')")
    page.click("#file-reset")
    page.click("#dialog-accept")
    assert undo(page) == "print('an hour of work')"


def test_the_keyboard_edits_and_is_never_trapped(playground):
    page = playground

    def focused():
        return page.script("return document.activeElement.id || document.activeElement.title")

    page.answer("#file-add", "b.py")
    page.press("if 1:", Keys.ENTER, "a", Keys.ENTER, "b", Keys.TAB, Keys.ENTER)
    page.press(Keys.SHIFT, Keys.TAB)
    page.press("c(1)")
    typed = "if 1:\n    a\n    b    \nc(1)"
    wait_until(lambda: page.value("#source") == typed, "the typed text")
    page.press(Keys.CONTROL, "a")
    page.press(Keys.TAB)
    assert page.value("#source") == "    if 1:\n        a\n        b    \n    c(1)"
    page.press(Keys.CONTROL, "z")
    assert page.value("#source") == typed
    page.press(Keys.ESCAPE, Keys.TAB)
    assert focused() == "stdin"
    for expected in ("source", "b.py"):
        page.press(Keys.SHIFT, Keys.TAB)
        assert focused() == expected
    page.press(Keys.ARROW_LEFT)
    assert focused() == "main.py" and "Hello" in page.value("#source")


def test_every_starter_has_a_grammar(playground):
    page = playground
    page.await_text("#source .code-string", '"What is your name?"')
    page.answer("#file-rename", "main.sh")
    page.fill("#source", "# remark")
    page.await_text("#source .code-comment", "# remark")
    starters = page.module("starters", "Object.entries(m.STARTERS).map(([id, {file}]) => [file, id])")
    plain = page.module("highlighting", "arguments[0].filter((each) => Array.isArray(m.grammarOf(...each)))", starters)
    assert len(starters) > 50 and plain == []


def test_the_first_of_many_errors_is_in_view_and_marked(playground):
    page = playground
    page.choose("C++")
    body = "void show() {\n" + "\n" * 80 + "std::vector<int> v; std::cout << v;\n}\n"
    page.add_file("show.cpp", "#include <iostream>\n#include <vector>\n" + body)
    page.click("#files [title='main.cpp']")
    verdict, output = page.run("int main() {}")
    assert verdict == "Compile error" and output.count("\n") > 100 and list(page.pairs("#figures")) == ["Compile"]
    assert page.text("#error-place").startswith("show.cpp, line 84 no match for")
    assert "error: no match" in page.text("#output > :nth-child(2)") and page.is_in_view("#output > :nth-child(2)")
    page.await_text(".cm-lintRange-error", "<< v;")
    assert page.is_in_view(".cm-lintRange-error")
    page.click("#error-place")
    page.press("; //")
    assert (
        page.run()[0] == "OK"
        and not page.texts(".cm-lintRange-error")
        and page.text("#error-place:not([hidden])") == ""
    )


def test_warnings_are_marked_and_kept_apart_from_the_output(playground):
    page = playground
    page.choose("C")
    assert page.run("int main(void) {\n  int unused;\n}") == ("OK", "")
    assert page.text(".cm-lintRange-warning") == "unused;" and "unused variable" in page.text("#warnings")


def rare(*case):
    return pytest.param(*case, marks=pytest.mark.all_languages)


# Each has its mistake on line 2.
MISTAKES = [
    ("python", "Python", "def f():\n    raise ValueError('bad: x')\ntry: 1 / 0\nexcept: f()", "ValueError: bad: x"),
    ("python", "Python", "x = 1\nprint(x", "SyntaxError: '(' was never closed"),
    ("bash", "Bash", "true\nnothing", "nothing: command not found"),
    rare("nodejs", "Node.js", "let a;\na.b;", "TypeError: Cannot read properties of undefined"),
    rare("java", "Java", "public class Main {\n int a = b;\n}", "cannot find symbol"),
    rare("java", "Java", "class Main { static void f() {\n throw new Error(); }\n"
         "public static void main(String[] a) { f(); } }", "java.lang.Error"),
    rare("gcc", "C++", "#include <algorithm>\nstruct A {} a[2]; int main() { std::sort(a, a + 2); }", "no match for"),
    rare("go", "Go", "package main\nfunc main() { x := 1 }", "declared and not used"),
    rare("go", "Go", "package main\nfunc f() { panic(7) }\nfunc main() { f() }", "panic: 7"),
    rare("rust", "Rust", 'fn main() {\n let x: i32 = "a";\n}', "mismatched types"),
    rare("dotnet", "C#", "int a = 1;\nint b = c;", "does not exist"),
    rare("kotlin", "Kotlin", "fun main() {\n nothing()\n}", "nresolved reference"),
    rare("ruby", "Ruby", "def f\n raise 'bad'\nend\nf", "bad (RuntimeError)"),
]  # fmt: skip


@pytest.mark.parametrize(("bundle", "title", "source", "message"), MISTAKES, ids=lambda text: text[:12])
def test_a_mistake_is_found_on_its_line(playground, bundle, title, source, message):
    bundle_file(bundle)
    page = playground
    page.choose(title)
    _, output = page.run(source)
    assert page.text("#error-where").endswith(", line 2") and message in page.text("#error-what"), output
    assert page.texts(".cm-line:has(.cm-lintRange-error)") == [source.split("\n")[1]], output
