"""The limits on a program's stack and files, joined streams and shared compile errors, which only Judge0 asks for."""

import signal
import uuid

import pytest
from harness import bundle_file, wait_until
from judge0_api import BASH, MULTI_FILE, PYTHON, C, run, run_batch, submission, zipped
from starts import WARM_PID

CSHARP = 51
WRITES = """
import os, resource
print(os.getpid(), resource.getrlimit(resource.RLIMIT_STACK)[0], *resource.getrlimit(resource.RLIMIT_FSIZE))
try:
    with open("file", "wb") as file:
        file.write(bytes(100_000))
except OSError as error:
    print(error.strerror, os.path.getsize("file"))
"""
RECURSES = """
int depth(int n) { volatile char frame[1000] = {1}; return n ? depth(n - 1) + frame[0] : 0; }
int main(void) { return depth(4000) != 4000; }
"""


def run_warm(client, source, **fields):
    """The program prints its process id first."""

    def result_if_warm():
        result = run(client, source, PYTHON, **fields)
        return result["stdout"].split()[0] == str(WARM_PID) and result

    return wait_until(result_if_warm, "a warm start")


def test_a_file_may_reach_its_limit_and_no_more(one_server):
    source = "ulimit -f unlimited 2>&-; head -c {} /dev/zero >file; echo $? $(wc -c <file)"
    assert run(one_server, source.format(8192), max_file_size=8)["stdout"] == "0 8192\n"
    assert run(one_server, source.format(8193), max_file_size=8)["stdout"] == f"{128 + signal.SIGXFSZ} 8192\n"


def test_the_limit_on_files_is_not_for_those_that_a_program_is_given(one_server):
    result = run(one_server, "wc -c <big", additional_files=zipped({"big": bytes(100_000)}), max_file_size=1)
    assert result["stdout"] == "100000\n"


def test_a_warm_start_has_both_limits(one_server):
    result = run_warm(one_server, WRITES, stack_limit=2048, max_file_size=8)
    assert result["stdout"] == f"{WARM_PID} {2048 << 10} 8192 8192\nFile too large 8192\n"


def test_a_small_stack_starts_cold_since_a_template_has_outgrown_it(one_server):
    run_warm(one_server, WRITES)
    for _ in range(3):
        assert run(one_server, WRITES, PYTHON, stack_limit=512)["stdout"].startswith(f"2 {512 << 10} ")


def test_the_stack_holds_what_its_limit_allows(one_server):
    assert run(one_server, RECURSES, C, stack_limit=5000)["status_id"] == 3
    assert run(one_server, RECURSES, C, stack_limit=3000)["exit_signal"] == signal.SIGSEGV
    assert run(one_server, "ulimit -s", stack_limit=64000, memory_limit=20000)["stdout"] == "20000\n"


@pytest.mark.parametrize("kib", [1, 4, 16])
def test_a_tiny_stack_is_the_programs_failure(one_server, kib):
    for source, language in (RECURSES, C), ("f() { f; }; f", BASH), ("eval('(' * 190 + ')' * 190)", PYTHON):
        assert 7 <= run(one_server, source, language, stack_limit=kib)["status_id"] <= 12


def test_joined_streams_keep_their_exact_order(one_server):
    source = "for n in {1..500}; do echo $n; echo -$n >&2; done; echo end >/dev/stderr"
    result = run(one_server, source, redirect_stderr_to_stdout=True)
    assert (result["stdout"], result["stderr"]) == ("".join(f"{n}\n-{n}\n" for n in range(1, 501)) + "end\n", None)


def test_a_runtime_that_runs_out_of_memory_is_heard_in_joined_streams(one_server):
    assert run(one_server, "bytearray(1 << 60)", PYTHON, redirect_stderr_to_stdout=True)["exit_code"] == 137


def compiler_outputs(client, script):
    """Of three equal submissions. Each time that it compiles, it prints another number."""
    files = zipped({"compile": f"echo $SRANDOM; {script}; exit 1 # {uuid.uuid4()}", "run": ":"})
    results = run_batch(client, [submission("", MULTI_FILE, additional_files=files)] * 3)
    assert {result["status_id"] for result in results} == {6}
    return {result["compile_output"] for result in results}


def test_only_an_error_that_the_source_alone_caused_is_shared(one_server):
    assert len(compiler_outputs(one_server, ":")) == 1
    assert len(compiler_outputs(one_server, "echo No space left on device >&2")) == 3


def test_a_compiler_is_not_held_to_the_programs_limit_on_files(one_server):
    files = zipped({"compile": "head -c 100000 /dev/zero | tr '\\0' x | tee big", "run": "wc -c <big"})
    result = run(one_server, "", MULTI_FILE, additional_files=files, max_file_size=1)
    assert (result["stdout"], len(result["compile_output"])) == ("100000\n", 100_000)


@pytest.mark.all_languages
def test_dotnet_needs_no_large_file_of_its_own(one_server):
    bundle_file("dotnet")
    source = "class Program { static void Main() { System.Console.Write(1); } }"
    assert run(one_server, source, CSHARP, max_file_size=1)["stdout"] == "1"
