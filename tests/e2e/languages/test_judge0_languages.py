"""Each of Judge0's language ids runs its users' programs, under Judge0's default limits."""

import base64
import io
import zipfile

import pytest
from harness import EXECUTE, bundle_file, program
from judge0_programs import CPP, LANGUAGES
from recipes import MANIFESTS

CORE = {"bash": [], "gcc": [], "python": [], "java": [pytest.mark.slow], "nodejs": [pytest.mark.slow]}
ACCEPTED, COMPILE_ERROR, RUNTIME_ERROR = 3, 6, 11
CE, EXTRA = "", "/extra"
PREFIXES = {"judge0": CE, "judge0-extra": EXTRA}
# They read no input or take no argument, so each has a test of its own.
UNUSUAL = {(CE, 43), (CE, 44), (CE, 82), (CE, 89), (EXTRA, 5), (EXTRA, 89)}


def ids_of(programs):
    return [(CE, number) for number in programs.ids] + [(EXTRA, number) for number in programs.extra_ids]


def entries(manifest):
    """For each of a manifest's entries for Judge0, the ids that it serves."""
    return [
        [(prefix, int(number)) for number in [entry["id"], *entry.get("aliases", [])]]
        for language in manifest["languages"]
        for dialect, prefix in PREFIXES.items()
        for entry in language.get("dialects", {}).get(dialect, [])
    ]


def marks_for(bundle):
    return CORE.get(bundle, [pytest.mark.all_languages])


def each_id(languages, with_aliases):
    """An alias has the commands of its entry, so one test of it is enough."""
    cases = [
        pytest.param(
            programs, prefix, number, id=f"{programs.bundle}{prefix}-{number}", marks=marks_for(programs.bundle)
        )
        for programs in languages
        for prefix, number in ids_of(programs)
        if with_aliases or (prefix, number) in [ids[0] for ids in entries(MANIFESTS[programs.bundle])]
    ]
    return pytest.mark.parametrize(("programs", "prefix", "number"), cases)


def submit(server, bundle, number, source, prefix=CE, query="", **fields):
    bundle_file(bundle)
    body = {"language_id": number, "source_code": source, **fields}
    reply = server.post(f"{prefix}/submissions?wait=true&fields=*{query}", body)
    assert reply.status == 201, reply.body
    return reply.json


def doubled(server, programs, prefix, number, **fields):
    task = {"stdin": "21\n", "command_line_arguments": "'a b'", "expected_output": "42 a b"}
    return submit(server, programs.bundle, number, programs.source, prefix, **task, **fields)


def printed(result):
    assert result["status_id"] == ACCEPTED, result
    return result["stdout"]


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return base64.b64encode(data.getvalue()).decode()


def test_every_id_of_the_manifests_is_tested():
    served = {each for manifest in MANIFESTS.values() for ids in entries(manifest) for each in ids}
    assert served == UNUSUAL | {each for programs in LANGUAGES for each in ids_of(programs)}


@each_id(LANGUAGES, with_aliases=True)
def test_a_program_gets_its_input_and_arguments(one_server, programs, prefix, number):
    result = doubled(one_server, programs, prefix, number)
    assert result["status_id"] == ACCEPTED and result["stderr"] is None, result
    assert "warning" not in (result["compile_output"] or "").lower()


@each_id(LANGUAGES, with_aliases=False)
def test_a_faulty_program_fails_in_the_stage_that_it_does_in_judge0(one_server, programs, prefix, number):
    result = submit(one_server, programs.bundle, number, programs.faulty, prefix)
    status, stream = (COMPILE_ERROR, "compile_output") if programs.options else (RUNTIME_ERROR, "stderr")
    assert result["status_id"] == status and result[stream], result


@each_id([programs for programs in LANGUAGES if programs.options], with_aliases=False)
def test_options_reach_the_compiler(one_server, programs, prefix, number):
    printed(doubled(one_server, programs, prefix, number, compiler_options=programs.options))
    result = doubled(one_server, programs, prefix, number, compiler_options="--unheard-of")
    assert "unheard-of" in result["compile_output"], result


def test_plain_text_is_printed(one_server):
    assert printed(submit(one_server, "bash", 43, "ż $HOME\r\n")) == "ż $HOME\r\n"


def test_an_executable_is_run(one_server):
    project = zipped({"main.cpp": CPP, "compile": "g++ -s main.cpp", "run": "base64 a.out"})
    binary = printed(submit(one_server, "gcc", 89, None, additional_files=project))
    fields = {"query": "&base64_encoded=true", "stdin": base64.b64encode(b"21").decode(), "command_line_arguments": "a"}
    assert base64.b64decode(printed(submit(one_server, "gcc", 44, binary, **fields))) == b"42 a\n"


@pytest.mark.parametrize("prefix", [CE, EXTRA])
@pytest.mark.parametrize("suffix", ["", ".sh"])
def test_a_project_is_built_and_run_by_its_scripts(one_server, prefix, suffix):
    files = {
        f"compile{suffix}": "gcc -o bin src/*.c",
        f"run{suffix}": "./bin",
        "src/main.c": '#include <stdio.h>\nint twice(int);\nint main() { printf("%c", twice(getchar())); }',
        "src/twice.c": "int twice(int n) { return 2 * n; }",
    }
    assert printed(submit(one_server, "gcc", 89, None, prefix, additional_files=zipped(files), stdin="!")) == "B"


def test_a_project_says_which_script_failed_or_is_missing(one_server):
    result = submit(one_server, "gcc", 89, None, additional_files=zipped({"compile": "echo no; false", "run": ":"}))
    assert (result["status_id"], result["compile_output"]) == (COMPILE_ERROR, "no\n")
    result = submit(one_server, "gcc", 89, None, additional_files=zipped({"project/run": "echo 42"}))
    assert result["status_id"] == RUNTIME_ERROR and "no script named run" in result["stderr"]


@pytest.mark.all_languages
def test_sql_takes_options_and_goes_on_after_an_error(one_server):
    script = 'CREATE TABLE t (word, n);\nINSERT INTO t VALUES ("a", 42);\nSELECT * FROM t;\n'
    assert printed(submit(one_server, "sqlite", 82, script)) == "a|42\n"
    assert printed(submit(one_server, "sqlite", 82, script, command_line_arguments="-csv -header")) == "word,n\na,42\n"
    result = submit(one_server, "sqlite", 82, "SELECT missing;\n" + script)
    assert (result["status_id"], result["stdout"]) == (RUNTIME_ERROR, "a|42\n") and "missing" in result["stderr"]


@pytest.mark.slow
@pytest.mark.parametrize(("value", "status"), [(42, ACCEPTED), (41, RUNTIME_ERROR)])
def test_junit_decides_the_status(one_server, value, status):
    source = f"""import org.junit.jupiter.api.*;
        class MainTest {{ @Test void doubles() {{ Assertions.assertEquals({value}, 2 * 21); }} }}"""
    result = submit(one_server, "java", 5, source, EXTRA)
    assert result["status_id"] == status and "doubles" in result["stdout"], result


@pytest.mark.all_languages
def test_haskell_out_of_memory_is_known_under_its_other_name(one_server):
    array = "newArray (0, 2 ^ 44) 1 :: IO (IOUArray Int Int)"
    result = submit(one_server, "haskell", 61, f"import Data.Array.IO\nmain = ({array}) >>= (`readArray` 5) >>= print")
    assert (result["status_id"], result["exit_code"]) == (RUNTIME_ERROR, 137), result


def test_c_links_the_maths_library_when_asked(one_server):
    source = '#include <math.h>\n#include <stdio.h>\nint main(int n, char **v) { printf("%.0f", cbrt(8 * n)); }'
    assert submit(one_server, "gcc", 50, source)["status_id"] == COMPILE_ERROR
    assert printed(submit(one_server, "gcc", 50, source, compiler_options="-lm")) == "2"


@pytest.mark.parametrize(
    ("number", "options", "standard"), [(54, "", "201402"), (54, "-std=c++17", "201703"), (105, "", "201703")]
)
def test_cpp_has_its_standard_and_a_precompiled_header(one_server, number, options, standard):
    source = "#include <bits/stdc++.h>\nint main() { std::cout << __cplusplus; }"
    result = submit(one_server, "gcc", number, source, compiler_options=f"-H {options}")
    # -H marks the precompiled header that it takes with "!".
    assert printed(result) == standard and "! /usr/include/" in result["compile_output"]


def test_gcc_stands_in_for_clang_under_its_own_name(start_server):
    server = start_server(bundles=["gcc"])
    assert server.ok("/languages/75")["name"].startswith("C (GCC ")
    assert server.ok("/languages/76")["name"].startswith("C++ (GCC ")


@pytest.mark.all_languages
def test_clang_serves_its_ids_where_it_is_installed(one_server):
    bundle_file("clang")
    assert all("(Clang " in one_server.ok(f"/languages/{number}")["name"] for number in [75, 76, 104, 110])


def test_a_key_for_c_gets_no_other_language_of_its_bundle(one_server):
    client = one_server.with_key(one_server.add_key("judge0-c", allowed_languages="c"))
    assert {language["id"] for language in client.ok("/languages")} == {48, 49, 50, 75, 103, 104, 110}


@pytest.mark.parametrize("name", ["71", "plain-text", "executable", "multi-file"])
def test_the_other_apis_do_not_know_these_names(one_server, name):
    reply = one_server.post(EXECUTE, program(name, "42"))
    assert reply.status == 400 and b"not installed" in reply.body
