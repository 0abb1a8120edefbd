"""Bad requests get a 4xx that names the cause, in Chadbox's bodies."""

import json
import random

import pytest
from harness import EXECUTE, program, stdout


def file(name, content="", **fields):
    return {"name": name, "content": content, **fields}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"language": None}, "language is required"),
        ({"language": ""}, "language must not be empty"),
        ({"language": "a b"}, "language must be"),
        ({"language": "nonesuch"}, "squashbox install nonesuch"),
        ({"version": "1.0"}, "installed versions are 5."),
        ({"files": None}, "files is required"),
        ({"files": []}, "at least one file"),
        ({"files": [1]}, "files[0] must be an object"),
        ({"files": [{}]}, "files[0].content is required"),
        ({"files": [file(str(i)) for i in range(1025)]}, "at most 1024"),
        ({"files": [file("a/../b")]}, "traversal"),
        ({"files": [file("/etc/passwd")]}, "relative path"),
        ({"files": [file("a\0b")]}, "null bytes"),
        ({"files": [file("a" * 256)]}, "255"),
        ({"files": [file("a/")]}, "not a folder"),
        ({"files": [file("a"), file("./a")]}, "files[1].name: Duplicate filename 'a'"),
        ({"files": [file("a/b"), file("a-"), file("a")]}, "'a/b' needs the folder 'a'"),
        ({"files": [{"content": ""}, file("main.sh")]}, "Duplicate filename 'main.sh'"),
        ({"files": [file("a", "%%", encoding="base64")]}, "files[0].content is not valid base64"),
        ({"files": [file("a", "abc", encoding="hex")]}, "not valid hex"),
        ({"files": [file("a", encoding="rot13")]}, "files[0].encoding must be one of"),
        ({"stdin": 1}, "stdin must be a string"),
        ({"args": ["a", 2]}, "args[1] must be a string"),
        ({"args": ["a\0"]}, "args[0] must not contain null bytes"),
        ({"args": ["a"] * 257}, "args must have at most 256"),
        ({"args": ["a" * 200_000]}, "args must have no item"),
        ({"env": {"A=B": "c"}}, "env has the name 'A=B'"),
        ({"env": {"A": 1}}, "env.A must be a string"),
        ({"fetch_files": ["../x"]}, "fetch_files[0]"),
        ({"run_timeout": -1}, "run_timeout must be above 0"),
        ({"run_timeout": "100"}, "run_timeout must be a number"),
        ({"compile_memory_limit": 1e300}, "at most 1048576"),
        ({"output_limit": 2**64}, "output_limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(server, change, named):
    reply = server.post(EXECUTE, {**program("bash", ""), **change})
    assert reply.status == 400 and reply.json["error"] and named in reply.json["message"]


def test_the_details_tree_lists_every_fault(server):
    reply = server.post(EXECUTE, {"files": [file("a"), file("..")], "run_timeout": 10001}).json
    assert reply["error"] == "Invalid payload"
    assert reply["details"] == {
        "_errors": [],
        "language": {"_errors": ["Invalid input: expected string, received undefined"]},
        "files": {
            "_errors": [],
            "1": {"_errors": [], "name": {"_errors": ["Filename must not contain path traversal segments (..)"]}},
        },
        "run_timeout": {"_errors": ["Too big: expected number to be <=10000"]},
    }


def test_a_missing_version_has_chadboxs_body(server):
    reply = server.post(EXECUTE, {**program("bash", ""), "version": "1"}).json
    assert reply["error"] == "VERSION_NOT_INSTALLED" and reply["details"]["installed_version"].startswith("5.")


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"", "empty"),
        (b"{", "not valid JSON"),
        (b"[]", "object"),
        (b'{"a":"\xc0\x80"}', "UTF-8"),
        (b'{"a":NaN}', "byte 5"),
        (b"[" * 100_000, "nested"),
        (b"[" + b"{}," * 1_000_000 + b"{}]", "200000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_or_absurd_json(server, body, named):
    reply = server.post(EXECUTE, body)
    assert reply.status == 400 and named in reply.json["message"]


def test_an_unknown_route_or_method_is_404(server):
    assert server.get(EXECUTE).json["message"] == f"Route GET:{EXECUTE} not found"
    assert server.get("/api/v1/%0d%0a%ff").status in (400, 404)


def test_a_body_over_the_limit_is_413_with_or_without_a_length(start_server, webserver):
    server = start_server(webserver, max_body_bytes=10000)
    body = json.dumps(program("bash", "echo 1")).encode().ljust(10000)
    assert stdout(server.ok(EXECUTE, body)) == stdout(server.ok(EXECUTE, iter([body]))) == "1\n"
    for sent in (body + b" ", iter([body, b" "])):
        reply = server.post(EXECUTE, sent)
        assert reply.status == 413 and reply.json["message"]


def test_mangled_requests_never_crash_a_worker(one_server):
    chance = random.Random(7)
    values = [None, True, -1, 0.5, 1e308, "", "\0", "a" * 300, [], [None], [[]], {}, {"": None}, [{"content": 1}]]
    fields = "version files stdin stdin_encoding args env compile_args fetch_files output_limit run_timeout".split()
    for _ in range(150):
        body = {**program("bash", ":"), **{chance.choice(fields): chance.choice(values) for _ in range(2)}}
        text = bytearray(json.dumps(body).encode())
        if chance.random() < 0.3:
            text[chance.randrange(len(text))] = chance.randrange(256)
        assert one_server.post(EXECUTE, bytes(text)).status in (200, 400), text
    assert "event=worker" not in one_server.log()
