"""The manual against the product: its requests run, its links lead somewhere, and its defaults are the real ones."""

import json
import os
import re
import shlex
import subprocess

import pytest
from harness import EXECUTE, ROOT, SLOWDOWN
from jobs_api import ended
from manual import BLOCK, broken_links, links_of, pages_in

PAGES = pages_in(ROOT)
# One command of a shell: its line goes on inside quotes, and after a backslash.
COMMAND = re.compile(r"""((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^'"\\#\n])+)(?:#([^\n]*))?""", re.DOTALL)
# The other commands of an example would change the host.
CALLS_THE_API = re.compile(r"(\w+=\$\()?(curl|call)\b|URL=")
# Whatever address an example names, it reaches the test's server.
PRELUDE = """
set -eo pipefail
curl() { command curl --disable --silent --fail-with-body --noproxy '*' --connect-to "::127.0.0.1:$PORT" "$@"; }
"""
VARYING = {"id", "version", "queue_time", "time", "wall_time", "memory", "created_at", "finished_at"}


def examples(language, mark):
    """Each such block of code that has `mark`, with the language and text of the block after it."""
    for name, text in sorted(PAGES.items()):
        if name.startswith("docs/guides/"):
            continue  # Their steps depend on each other, so test_guides.py runs each guide whole.
        blocks = BLOCK.findall(text)
        for (kind, code), following in zip(blocks, [*blocks[1:], ("", "")], strict=False):
            if kind == language and re.search(mark, code, re.DOTALL):
                yield pytest.param(code, following, id=name)


CURL_EXAMPLES = list(examples("sh", r"^(?=.*\bcurl [-h]).*http://127\.0\.0\.1:3000/"))
JSON_EXAMPLES = list(examples("json", r'"language".*"files": \['))


def as_shown(real, shown):
    """`real`, without the fields that the page leaves out, and with the page's values for those that vary."""
    if isinstance(shown, dict):
        return {
            name: value if name in VARYING and name in real else as_shown(real[name], value)
            for name, value in shown.items()
        }
    if isinstance(shown, list):
        return [as_shown(*pair) for pair in zip(real, shown, strict=True)]
    return real


def script_of(example):
    """A command whose comment shows its reply is repeated until it gets that, as a person would wait."""
    for command, comment in COMMAND.findall(example):
        shown = comment.strip()
        if CALLS_THE_API.match(command) and shown.startswith("{"):
            yield f"until reply=$({command}); [[ $reply == {shlex.quote(shown)} ]]"
            yield 'do echo "$reply" >&2; sleep 0.05; done; echo "$reply"'
        elif CALLS_THE_API.match(command):
            yield command


def events_of(stream):
    """The kinds of event in order, and all of the program's output, however that was cut into events."""
    events = re.findall(r"^event: (\w+)\ndata: (.*)", stream, re.MULTILINE)
    output = "".join(json.loads(data)["text"] for kind, data in events if kind == "stdout")
    return list(dict.fromkeys(kind for kind, _ in events)), output


def test_the_examples_are_found():
    assert {
        "README.md",
        "docs/reference/migrate/piston.md",
        "docs/reference/migrate/sessions.md",
        "docs/reference/api/streaming.md",
    } <= {e.id for e in CURL_EXAMPLES}
    assert {"docs/reference/api/api.md", "docs/reference/api/judging.md"} <= {example.id for example in JSON_EXAMPLES}


@pytest.mark.parametrize(("example", "following"), CURL_EXAMPLES)
def test_a_curl_example_works(one_server, tmp_path, example, following):
    (tmp_path / "sales.csv").write_text("region,units\nnorth,3\n")
    env = {"PATH": os.environ["PATH"], "KEY": one_server.key, "PORT": str(one_server.port)}
    command = ["bash", "-c", "\n".join([PRELUDE, *script_of(example)])]
    done = subprocess.run(
        command, env=env, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60 * SLOWDOWN
    )
    assert done.returncode == 0 and done.stdout, (done.stdout, done.stderr)
    if "/api/v1/jobs" in example:
        real, shown = ended(one_server, json.loads(done.stdout)["id"]), json.loads(following[1])
        assert as_shown(real, shown) == shown
    elif "/mcp " in example:
        assert json.loads(done.stdout)["result"]["structuredContent"]["result"] == "42"
    elif "copy.csv" in example:
        assert (tmp_path / "copy.csv").read_text() == (tmp_path / "sales.csv").read_text()
    elif '"files"' in example:
        assert '"code":0,' in done.stdout
    if "quickstart.key" in example:
        shown = json.loads(following[1])
        assert as_shown(json.loads(done.stdout), shown) == shown
    if "text/event-stream" in example:
        assert events_of(done.stdout) == events_of(following[1])


@pytest.mark.parametrize(("example", "following"), JSON_EXAMPLES)
def test_a_request_gets_the_reply_that_is_shown(one_server, example, following):
    assert following[0] == "json", "the page shows no reply"
    shown = json.loads(following[1])
    assert as_shown(one_server.ok(EXECUTE, example.encode()), shown) == shown


def test_every_link_leads_somewhere():
    assert broken_links(ROOT) == []


def test_the_index_has_every_page():
    listed = {os.path.normpath(f"docs/{link}") for link in links_of(PAGES["docs/README.md"])}
    assert set(PAGES) - listed == {"docs/README.md"}


def default_of(kind, value, least):
    """As the page writes it. None for one that it describes, since it is empty or depends on the host."""
    if kind == "TEXT":
        return f"`{value[1:-1]}`" if value != '""' else None
    if kind == "FLAG":
        return value
    number = 1
    for factor in value.split(" * "):
        number *= {"KIB": 2**10, "MIB": 2**20, "GIB": 2**30, "MS_PER_DAY": 86_400_000}.get(factor) or int(factor)
    if kind == "RATE":
        return f"{number}/min" if number else "none"
    return str(number) if number or least == "0" else None


def test_the_settings_page_has_each_setting_with_its_default_and_scope():
    rows = re.findall(
        r"^\| `([a-z0-9_]+)` \| ([^|]*?) \| *(key)? *\|", PAGES["docs/reference/operate/settings.md"], re.MULTILINE
    )
    documented = {name: (default, "KEY" if scope else "POOL") for name, default, scope in rows}
    source = "".join(path.read_text() for path in ROOT.glob("lib/config/settings*.def"))
    defined = re.findall(r"^([A-Z]+)\((\w+), (\w+), ([^,)]+)(?:, ([^,)]+))?", source, re.MULTILINE)
    assert defined and documented == {
        name: (default_of(kind, value, least) or documented.get(name, "?")[0], scope)
        for kind, name, scope, value, least in defined
    }
