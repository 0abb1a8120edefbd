"""The commands of the page's terminal."""

import os
import random

import pytest
from harness import SLOWDOWN, bundle_file
from package_index import Index, proxied_server, wheel
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browser"]


@pytest.fixture
def terminal(page, one_server):
    return page.open(one_server, "terminal")


def test_commands_run_the_playgrounds_files(terminal):
    page = terminal
    source = "import os, sys\nprint(os.getcwd(), sys.argv[1:], repr(sys.stdin.readline()))"
    page.set_files({"main.py": source, "src/a b.txt": "\x1b[2Jfrom a file\n", "tool.sh": 'echo "bash $1"; exit $2'})
    listing = "main.py\nsrc/a b.txt\ntool.sh\n/box\nsrc/a b.txt\n^[[2Jfrom a file\n"
    assert page.command("ls -la; pwd && ls src; cat src/*.txt # a remark") == listing
    assert page.command('stdin 1  2 "\\nmore"').endswith(":\n1 2 \nmore\n")
    for command in ("run main.py --", "python3 -u ./main.py"):
        assert page.command(f"""{command} a\\ b "" '$(x)|' --""") == "/box ['a b', '', '$(x)|', '--'] '1 2 \\n'\n"
    assert "only what you type" in page.command("stdin --clear")
    assert page.command("run < 'src/a b.txt'; echo -n 5 | ./main.py") == (
        "/box [] '\\x1b[2Jfrom a file\\n'\n/box [] '5'\n"
    )
    assert page.command("echo '[ 1 ]' | python -m json.tool --compact") == "[1]\n"
    output = page.command("bash tool.sh * 0 && ./tool.sh two 1 && echo never; sh -c 'wc -l < main.py'")
    assert output.startswith("bash *\nbash two\nThe program failed") and output.endswith(".\n1\n")
    assert page.command("python --version").startswith("python 3.")
    assert page.answer_to("python -c 'import nope'").endswith("try: pip install nope")
    page.enter("python")
    page.await_transcript(">>> ")
    page.press("6 * 7", Keys.ENTER)
    page.await_transcript(">>> 6 * 7\n42\n>>> ")
    page.press(Keys.CONTROL, "d")
    page.await_prompt()
    assert all(name in page.command("help") for name in ("./NAME", "pip install"))
    page.enter("clear")
    page.await_prompt()
    assert page.transcript() == "$ "


GAME = """int printf(const char *, ...), scanf(const char *, ...), twice(int);
#ifndef N
#define N 1
#endif
int main(int count, char **v) { int unused, n = 0; if (count < 2) scanf("%d", &n); printf("game %d", twice(n + N)); }
"""


def test_c_is_compiled_and_run_as_on_any_machine(terminal):
    page = terminal
    starter = 'int puts(const char *);\nint main(void) { puts("starter"); }'
    files = {
        "main.c": starter,
        "game.c": GAME,
        "lib.c": "int twice(int n) { return 2 * n; }",
    }
    page.set_files(files, "c")
    assert page.command("gcc game.c -- x").endswith("\ngame 2\n")
    assert page.command("./game x").endswith("\ngame 2\n") and page.command("run") == "starter\n"
    assert "undefined reference to `twice'" in page.command("gcc game.c -o game && echo never")
    assert "game" not in page.command("ls").split()
    built = page.answer_to("gcc -Wall -D N=5 -o play game.c lib.c -lm")
    assert "unused variable" in built and built.endswith("Compiled. To run it, type: ./play")
    assert page.command("echo 1 | ./play") == "game 12\n", "the warnings are not repeated"
    assert "type: ./play" in page.answer_to("play") and "play" in page.command("ls")
    # The answer is typed before the program that reads it has started.
    page.insert("gcc -w game.c lib.c && ./a.out\n")
    page.insert("20\n")
    page.await_transcript("20\ngame 42\n$ ")
    page.await_prompt()
    assert page.command("make && ./main") == "starter\n"


def test_cpp_is_the_playgrounds_and_its_first_error_comes_last(terminal):
    page = terminal
    source = (
        'extern "C" int printf(const char *, ...);\nint main(int, char **v) { printf("%ld %s", __cplusplus, v[1]); }'
    )
    page.set_files({"main.cpp": source}, "cpp")
    assert page.command("g++ main.cpp -- ż").endswith("\n202002 ż\n")
    assert page.command("g++ -std=c++11 -o x *.cpp && ./x y") == "201103 y\n"
    page.set_files({"main.cpp": "\nfirst a;\n" + "other b;\n" * 40}, "cpp")
    told = page.answer_to("./x")
    assert "did not compile" in told and "The first is at main.cpp, line 2: ‘first’ does not name a type" in told[-200:]
    assert page.texts(".cm-lintRange-error")[0].startswith("first")


def test_java_runs_the_class_that_is_named(terminal):
    page = terminal
    source = 'public class %s { public static void main(String[] a) { System.out.println("%s " + a.length); } }'
    page.set_files({f"{name}.java": source % (name, name) for name in ("Main", "Game")}, "java")
    assert page.answer_to("javac Game.java") == "Compiled. To run it, type: java Game"
    assert page.command("java -cp . Game 1 2; java Main.java") == "Game 2\nMain 0\n"


REFUSALS = {
    "rm -rf /": "rm is not a command here. To delete a file, open it in the Playground and use Remove.",
    "cd src": "Commands always run in the top folder.",
    "nano main.py": "Files are edited in the Playground",
    "wc -l main.py": "bash -c",
    "main.py": "To run that file, type: run main.py",
    "constructor": "constructor is not a command here. Type help",
    "./game": "No program named game has been compiled.",
    "python main.py | cat": "Only echo and cat can come before |",
    "python main.py > out": "Output cannot be sent to a file here",
    "python $(ls)": "not a full shell, so $",
    "ls &": "not a full shell, so &",
    "| ls": "each side of |",
    "./": "Usage: ./PROGRAM",
    "ls &&": "each side of &&",
    "pip install a>=1": "Put it in quotes",
    "pip install a<2": "Put it in quotes",
    "python 'main.py": "A ' quote is not closed",
    "ls \\": "backslash",
    "python -i main.py": "Usage: python",
    "node": "Usage: node FILE",
    "g++ main.py -o x": "main.py is not a C++ file. To run it, type: run main.py",
    "gcc -c a.c": "leave out -c",
    "gcc a.c -o a.c": "a.c is one of your files",
    "gcc a.c -o": "Usage: gcc FILE",
    "gcc a.c main.py": "main.py is in another language than a.c",
    "make": "A Makefile is not read here.",
    "java Main": "no file named Main.java",
    "python Main": "no file named Main. Did you mean main.py?",
    "run < nothing": "no file named nothing",
    "run data.txt": "does not tell its language",
    "pip uninstall a": "a is not in requirements.txt",
    "pip install --user a": "Usage: pip install",
    'pip install "a\\nb"': "Usage: pip install",
}


def test_anything_else_names_what_to_do_without_a_call(terminal):
    page = terminal
    page.set_files(dict.fromkeys(["main.py", "a.c", "data.txt", "Makefile"], ""))
    page.script("performance.clearResourceTimings()")
    # Each is typed by itself, as a paste ends at the first refusal.
    type_each = """(async () => {
        for (const text of arguments[0]) {
            document.execCommand('insertText', false, text + '\\n');
            while (!document.querySelector('[data-state=prompt]')) await new Promise((go) => setTimeout(go));
        }
    })()"""
    page.script(f"return {type_each}", list(REFUSALS))
    answers = page.transcript().split("\n$ ")[1:-1]
    for (line, cause), answer in zip(REFUSALS.items(), answers, strict=True):
        assert answer.startswith(line + "\n") and cause in " ".join(answer.split()), answer
    assert page.script("return performance.getEntriesByType('resource').filter((e) => /api/.test(e.name))") == []


def test_quoting_gives_back_any_words(terminal):
    chance = random.Random(1)
    quotings = (
        lambda word: "'" + word.replace("'", "'\\''") + "'",
        lambda word: '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"',
        lambda word: "".join("\\" + letter for letter in word) or "''",
    )
    lists = [
        ["".join(chance.choices("an \t\n'\"\\$|&;<#ż😀", k=chance.randrange(6))) for _ in range(4)] for _ in range(300)
    ]
    lines = ["  ".join(chance.choice(quotings)(word) for word in words) for words in lists]
    pieces = terminal.module("words", "m.splitPieces(arguments[0].join('&&'))", lines)
    assert [piece["words"] for piece in pieces] == lists


@pytest.fixture
def installing():
    settings = {"env": {"PIP_CONFIG_FILE": os.devnull}, "io_timeout_ms": int(5000 * SLOWDOWN)}
    settings |= {"path_prefix": "/a.b/c", "anonymous_key": "allowed"}
    with Index() as index, proxied_server(pip_index_url=index.url + "/simple", **settings) as server:
        for version in ("1.0", "2.0"):
            index.publish(*wheel("greeting", version, {"greeting.py": f"VERSION = {version}"}))
        yield server


def test_pip_install_saves_only_what_installs_under_a_prefix_and_without_a_key(installing, page):
    page.failures.add(403)
    assert "may not install packages" in page.open(installing, "terminal").answer_to("pip install greeting")
    page.close()
    page.open(installing.with_key(None), "terminal")
    assert "Installing the requirements failed" in page.answer_to("pip install absent")
    assert page.command("ls") == "main.py\n"
    source = "import greeting; print('version', greeting.VERSION)"
    page.set_files({"main.py": source, "requirements.txt": "# mine\nGreeting==2.0\n"})
    assert "Successfully installed greeting-1.0 Saved in requirements.txt" in page.answer_to("pip install 'greeting<2'")
    assert page.command("cat requirements.txt") == "# mine\ngreeting<2\n"
    assert page.command("python main.py").endswith("version 1.0\n")
    assert page.command("python -m pip uninstall -y Greeting; pip list").endswith(".\n# mine\n")


def test_a_language_that_the_key_lacks_is_named(page, one_server):
    page.open(one_server.with_key(one_server.add_key("web-bash", allowed_languages="bash")), "terminal")
    assert [text.split()[0] for text in page.texts("#language option")] == ["Bash"]
    assert page.answer_to("node -e 1") == "Node.js is not installed, or this key may not use it."


GO = 'package main\n\nimport "os"\n\nfunc main() { println("%s", len(os.Args)) }\n'
RUST = 'fn main() { println!("%s {}", std::env::args().count()); }'


@pytest.mark.all_languages
@pytest.mark.parametrize(
    ("language", "extension", "source", "line"),
    [
        ("nodejs", "js", "console.log('%s', process.argv.length - 1)", "node main.js; node b.js 'x y'"),
        ("ruby", "rb", "puts '%s ' + (ARGV.size + 1).to_s", "ruby main.rb; ruby b.rb x"),
        ("go", "go", GO, "go run .; go build b.go && ./b x"),
        ("rust", "rs", RUST, "cargo run; rustc -O b.rs && ./b x"),
    ],
    ids=["node", "ruby", "go", "rust"],
)
def test_other_languages_have_their_usual_commands(terminal, language, extension, source, line):
    bundle_file(language)
    terminal.set_files({f"{name}.{extension}": source % name for name in ("main", "b")}, language)
    assert terminal.command(line) == "main 1\nb 2\n"
