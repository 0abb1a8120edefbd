"""C#'s compiler gives the same result when it is forked from a template as when it starts anew."""

import base64

import host
import judge0_api
import piston_api
import pytest
from fusion_api import printed, run_code
from harness import Server, stdout, wait_until

pytestmark = pytest.mark.all_languages
HELLO = 'class Program { static void Main() { System.Console.Write("hello"); } }'


@pytest.fixture(scope="module")
def pool():
    with Server(bundles=["dotnet"], processes=1, spare_boxes=1, compile_cache=False) as server:
        yield server


@pytest.fixture(scope="module")
def forked(pool):
    """A client whose compiles succeed only if they are forked: .NET cannot start without more threads."""
    client = pool.with_key(pool.add_key("forked", "--rate", "none", compile_tasks=1))
    wait_until(lambda: client.execute("csharp", HELLO)["verdict"] == "ok", "the template")
    return client


@pytest.fixture(scope="module")
def cold(pool):
    return pool.with_key(pool.add_key("cold", "--rate", "none", warm_start=False))


def outcome(client, *files, **fields):
    result = client.execute("csharp", *files, **fields)
    stages = [result[name] for name in ("compile", "run") if result.get(name)]
    return result["verdict"], [(stage["code"], stage["stdout"], stage["stderr"]) for stage in stages]


def test_one_thread_is_too_few_for_a_cold_compiler(pool):
    client = pool.with_key(pool.add_key("starved", compile_tasks=1, warm_start=False))
    assert client.execute("csharp", HELLO)["compile"]["verdict"] != "ok"


MANY_METHODS = "".join(f"int F{n}(int[] a) => a.Select(x => x + {n}).Sum();\n" for n in range(1000))
CASES = {
    "a warning": (['int żółw; Console.Write(string.Join(" ", Directory.GetFiles(".")));'], "'żółw' is declared"),
    "a name of the rehearsal": (["Console.Write(new Rehearsal.Edge(1, 2));"], "'Rehearsal' could not be found"),
    "a stack trace": (["\n\nthrow new Exception();"], "Program.cs:line 3"),
    "two files": (["Console.Write(A.B);", ("ż.cs", "class A { public const int B = 42; }")], "42"),
    "a large source": ([f"{MANY_METHODS}Console.Write(F7([1]));"], "F700"),
    "deep nesting": ([f"Console.Write({'-(' * 500}42{')' * 500});"], "42"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_forked_compiler_changes_nothing(forked, cold, name):
    files, text = CASES[name]
    options = {"compile_timeout": 13000, "compile_args": ["-checked"]}
    expected = outcome(cold, *files, **options)
    assert text in str(expected)
    assert outcome(forked, *files, **options) == expected


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"compile_args": ["-parallel+", "-analyzer:missing.dll"]}, "'missing.dll' could not be found"),
        ({"env": {"LIB": "/missing"}}, "LIB environment variable"),
        ({"compile_memory_limit": 126000}, "hello"),
    ],
    ids=["an option", "a variable", "a small heap"],
)
def test_what_a_template_cannot_honour_starts_cold(pool, forked, cold, fields, text):
    assert text not in str(outcome(forked, HELLO, **fields))
    expected = outcome(cold, HELLO, **fields)
    assert text in str(expected)
    assert outcome(pool, HELLO, **fields) == expected


def test_the_other_apis_fork_it_too(forked):
    assert piston_api.execute(forked, "csharp.net", HELLO)["run"]["stdout"] == "hello"
    assert printed(run_code(forked, "csharp", HELLO)) == "hello"
    assert judge0_api.run(forked, HELLO, 51)["stdout"] == "hello"


def test_each_program_has_an_identity_of_its_own(forked):
    source = "Console.Write(typeof(Program).Module.ModuleVersionId);"
    assert len({stdout(forked.execute("csharp", source)) for _ in range(3)}) == 3


def test_the_assembly_is_the_same(forked, cold):
    def assembly(client):
        result = client.execute("csharp", HELLO, compile_args=["-deterministic"], fetch_files=[".program.dll"])
        return base64.b64decode(result["files"][0]["content"])

    assert assembly(forked) == assembly(cold)


def test_the_template_shares_no_writable_memory_and_has_no_unknown_thread(pool, forked):
    (template,) = host.named("dotnet", host.inits(host.launchers(pool)[0]))
    assert not [line for line in host.read(f"/proc/{template}/maps").splitlines() if line.split()[1][1::2] == "ws"]
    # The library that stops them counts on there being just the finalizer and the one that waits on a pipe.
    assert host.status(template)["Threads"] == "3"
