"""How Judge0's submissions run, and the statuses that they get."""

import random
import re
import stat
import subprocess
import uuid
from zipfile import ZipInfo

import bundles
import pytest
from harness import at_once, bundle_file
from judge0_api import MULTI_FILE, PYTHON, TEXT, C, b64, faults, finished, run, run_batch, submission, submit, zipped


def ending(reply):
    return tuple(reply[name] for name in ("status_id", "exit_code", "exit_signal", "message"))


def entry(name, mode):
    info = ZipInfo(name)
    info.external_attr = mode << 16
    return info


def compiles(server):
    found = re.search(r'compile_cache_total\{outcome="miss"} (\d+)', server.get("/metrics").body.decode())
    return int(found[1]) if found else 0


def test_only_white_space_at_the_end_of_a_line_or_of_all_is_ignored(one_server):
    cases = [
        ("a b\nc\n", "a b\nc", 3),
        ("a \t\r\nb\0\n\n \n", "a\nb\v\f", 3),
        ("a\n \nb", "a\n\nb", 3),
        ("\n", "", 3),
        ("", "", 3),
        ("anything", None, 3),
        ("a", "", 4),
        ("", "a", 4),
        (" a", "a", 4),
        ("\na", "a", 4),
        ("a  b", "a b", 4),
        ("a\n\nb", "a\nb", 4),
        ("a\rb", "a\nb", 4),
        ("a\nb", "a", 4),
        ("a", "a\nb", 4),
        ("A", "a", 4),
        ("a\0b", "a\0c", 4),
        ("a\u00a0", "a", 4),
    ]
    found = run_batch(one_server, [submission("cat", stdin=out, expected_output=want) for out, want, _ in cases])
    assert [(one["stdin"], one["expected_output"], one["status_id"]) for one in found] == cases


def test_how_a_program_ends(one_server):
    signals = {11: 7, 25: 8, 8: 9, 6: 10, 15: 12, 9: 12}
    sources = [*(f"kill -{signal} $$" for signal in signals), "echo 1; exit 7"]
    found = run_batch(one_server, [submission(source, expected_output="1") for source in sources])
    expected = [(status, 0, signal, f"Caught fatal signal {signal}") for signal, status in signals.items()]
    assert list(map(ending, found)) == [*expected, (11, 7, None, "Exited with error status 7")]


def test_time_limits(one_server):
    busy = "import time\nprint(1, flush=True)\nwhile time.process_time() < {}: pass\nprint(2)"
    stopped, late, asleep = run_batch(
        one_server,
        [
            submission(busy.format(9), PYTHON, cpu_time_limit=0.1, cpu_extra_time=0),
            submission(busy.format(0.3), PYTHON, cpu_time_limit=0.1, cpu_extra_time=5),
            submission("sleep 9", wall_time_limit=1),
        ],
    )
    assert ending(stopped) == ending(late) == (5, 0, None, "Time limit exceeded")
    assert (stopped["stdout"], late["stdout"]) == ("1\n", "1\n2\n") and float(late["time"]) > 0.2
    assert ending(asleep) == (5, 0, None, "Time limit exceeded (wall clock)")


def test_the_other_limits(one_server):
    fits, stdout, stderr, file, memory, stack, tasks = run_batch(
        one_server,
        [
            submission("printf %1024s; printf %1024s >file", max_file_size=1),
            submission("printf %1025s", max_file_size=1, expected_output=""),
            submission("printf %1025s >&2", max_file_size=1),
            submission("exec head -c 1025 /dev/zero >file", max_file_size=1),
            submission("kept = b'x' * 99_000_000", PYTHON, memory_limit=32000),
            submission("ulimit -s", stack_limit=3000),
            submission("import os; os.fork()", PYTHON, max_processes_and_or_threads=1),
        ],
    )
    assert fits["status_id"] == 3 and fits["stdout"] == stdout["stdout"] == " " * 1024
    assert {ending(one) for one in (stdout, stderr, file)} == {(8, 0, 25, "Caught fatal signal 25")}
    assert ending(memory) == (11, 137, None, "Exited with error status 137")
    assert stack["stdout"] == "3000\n" and "BlockingIOError" in tasks["stderr"]


def test_redirected_stderr_is_compared(one_server):
    reply = run(one_server, "echo a; echo b >&2; echo c", redirect_stderr_to_stdout=True, expected_output="a\nc")
    assert (reply["stdout"], reply["stderr"], reply["status_id"]) == ("a\nb\nc\n", None, 4)


def test_runs_repeat_until_one_is_not_accepted(one_server):
    def runs(source):
        before = one_server.log().count("event=job ")
        status = run(one_server, source, number_of_runs=4)["status_id"]
        return status, one_server.log().count("event=job ") - before

    assert [runs("! test -e seen && touch seen"), runs("exit 1")] == [(3, 4), (11, 1)]


@pytest.mark.parametrize(("body", "status"), [("return getchar() != '1';", 3), ("return missing;", 6)])
def test_a_batch_compiles_once(server, body, status):
    source = f"// {uuid.uuid4()}\n#include <stdio.h>\n#warning look\nint main(void) {{ {body} }}"
    before = compiles(server)
    found = run_batch(server, [submission(source, C, stdin=f"1{n}", memory_limit=9000 + n) for n in range(6)])
    assert compiles(server) == before + 1
    assert all(one["status_id"] == status and "main.c:3" in one["compile_output"] for one in found)
    assert all((one[name] is None) == (status == 6) for one in found for name in ("time", "memory", "exit_code"))


def test_a_compiler_that_is_stopped_says_why(one_server):
    times = dict.fromkeys(["judge0_max_cpu_ms", "default_compile_timeout_ms"], 100)
    client = one_server.with_key(one_server.add_key("judge0-hasty", **times))
    reply = run(client, "", MULTI_FILE, additional_files=zipped({"compile": "while :; do :; done", "run": ":"}))
    assert (reply["status_id"], reply["compile_output"]) == (6, "Compilation time limit exceeded.")


def test_words_are_split_as_bash_does(one_server):
    chance = random.Random(1)
    pieces = ["a", "é", " ", " ", "\t", "'", '"', "\\", "\\\n", "#", "''", "-x=1"]
    texts = ["".join(chance.choices(pieces, k=12)) + "z" for _ in range(70)]
    show = 'for word; do printf "[%s]" "$word"; done'
    bashes = {
        text: subprocess.run(["bash", "-c", f"f() {{ {show}; }}; f {text}"], capture_output=True) for text in texts
    }
    valid = [text for text in texts if bashes[text].returncode == 0][:20]
    found = run_batch(one_server, [submission(show, command_line_arguments=text) for text in valid])
    assert len(valid) == 20 and [one["stdout"] or "" for one in found] == [
        bashes[text].stdout.decode() for text in valid
    ]

    reply = run(one_server, show, command_line_arguments="$(id) `id`;a|b >c&\necho * ~ {a,b}")
    assert reply["stdout"] == "[(id)][idab][c][echo][*][~][{a,b}]"


def test_compiler_options_and_headers_from_the_zip(one_server):
    source = '#include <stdio.h>\n#include "n.h"\nint main(void) { printf("%s %d", WORD, N); }'
    files = zipped({"include/n.h": "#define N 7", "main.c": "replaced", "other.c": "not compiled"})
    reply = run(one_server, source, C, compiler_options="-Iinclude '-DWORD=\"a b\"'", additional_files=files)
    assert (reply["stdout"], reply["additional_files"].replace("\n", "")) == ("a b 7", files)


def test_a_multi_file_program(one_server):
    files = zipped({"compile": "echo built; echo 42 >made", "run": "bin/show", entry("bin/show", 0o100755): "cat made"})
    reply = run(one_server, None, MULTI_FILE, additional_files=files, command_line_arguments="ignored")
    assert (reply["compile_output"], reply["stdout"], reply["source_code"]) == ("built\n", "42\n", None)
    assert faults(one_server, "x", MULTI_FILE, compiler_options="-g") == {
        "source_code": ["must be blank"],
        "additional_files": ["can't be blank"],
        "compiler_options": ["setting compiler options is only allowed for compiled languages"],
    }
    assert run(one_server, "$a\n", TEXT, additional_files=zipped({}))["stdout"] == "$a\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("???", "not valid base64"),
        (b64("plain text"), "not a zip"),
        (zipped({"../up": ""}), "../up: Filename must not contain path traversal"),
        (zipped({"/tmp/absolute": ""}), "must be a relative path"),
        (zipped({entry("link", stat.S_IFLNK | 0o777): "target"}), "link"),
        (zipped({"script.sh/inside": ""}), "script.sh"),
        (zipped({"big": bytes(10240 * 1024 + 1)}), "big"),
        (zipped({str(number): "" for number in range(1025)}), "1024"),
    ],
    ids=["base64", "text", "parent", "absolute", "link", "source as a folder", "size", "count"],
)
def test_a_zip_that_cannot_be_unpacked_is_refused(one_server, files, cause):
    found = faults(one_server, additional_files=files)
    assert found.keys() == {"additional_files"} and cause in found["additional_files"][0]


def test_zips_that_outgrow_the_memory_for_requests_take_turns(start_server):
    server = start_server(bundles=["bash"], body_budget_mb=1, reply_budget_mb=1)
    files = zipped({"zeros": bytes(2_000_000)})
    replies = at_once(lambda _: run(server, "wc -c <zeros", additional_files=files), range(8), 8)
    assert [reply["stdout"] for reply in replies] == ["2000000\n"] * 8


def test_a_language_that_has_gone_by_its_turn_is_an_internal_error(start_server):
    server = start_server(bundles=["bash", "python"], max_running=1, drain_timeout_ms=100)
    token = submit(server, "import time; time.sleep(19)", PYTHON, wall_time_limit=20)
    server.stop()
    (server.bundles / bundle_file("python").name).unlink()
    (reply,) = finished(server.start(), [token])
    assert ending(reply) == (13, None, None, "language with id 71 doesn't exist")


def test_what_a_language_needs_raises_only_the_defaults(start_server):
    server = start_server(bundles=[])
    needs = {"run_memory_kb": 600000, "run_timeout_ms": 12000, "run_tasks": 70}
    bundles.bash_as(server.bundles, "needy", limits=needs, dialects={"judge0": [{"id": "500"}]})
    names = ["memory_limit", "cpu_time_limit", "wall_time_limit", "max_processes_and_or_threads", "status_id"]
    assert [*map(run(server, ":", 500).get, names)] == [600000, "12.0", "13.0", 70, 3]
    assert run(server, ":", 500, memory_limit=9000)["memory_limit"] == 9000
    assert faults(server, ":", 500, memory_limit=600001) == {"memory_limit": ["must be less than or equal to 600000"]}


def test_words_that_a_language_cannot_take_are_refused(start_server):
    server = start_server(bundles=[])
    entry = {"id": "500", "title": "Plain", "ignores_compiler_options": True, "run": ["bash", "{entry}"]}
    bundles.bash_as(server.bundles, "plain", dialects={"judge0": [entry]})
    assert run(server, ":", 500, compiler_options=" ", command_line_arguments="")["status_id"] == 3
    found = faults(server, ":", 500, compiler_options="-O2", command_line_arguments="a")
    assert "not allowed for Plain" in found["compiler_options"][0]
    assert found["command_line_arguments"] == ["setting command line arguments is not allowed"]
