"""GCC's precompiled headers serve the options that people use, and change no program."""

import base64
import re

import judge0_api
import piston_api
import pytest
from fusion_api import printed, run_code
from harness import stdout

ALL = "#include <bits/stdc++.h>\n"
# Only the precompiled header has this namespace.
PROBE = f"{ALL}namespace probe = std::__rehearsal;\nint main() {{ std::cout << __cplusplus; }}"
# Any -I turns the precompiled headers off.
WITHOUT = ["-I/nowhere"]


def precompiled(result):
    """The headers that -H shows as precompiled."""
    return re.findall(r"^! .*/(.*)\.gch/", result["compile"]["stderr"], re.MULTILINE)


@pytest.mark.parametrize(
    ("options", "standard"),
    [
        ("", "202002"),
        ("-std=c++17 -DONLINE_JUDGE -Wextra -static -lm", "201703"),
        ("-std=c++23 -O0", "202302"),
        *[
            pytest.param(options, standard, marks=pytest.mark.slow)
            for standard, spellings in {
                "201703": ["-std=gnu++17", "-std=c++17 -O0", "-std=gnu++17 -O0"],
                "202002": ["-std=gnu++20", "-O0", "-O3"],
                "202302": ["-std=c++23", "-std=gnu++23", "-std=c++2b"],
            }.items()
            for options in spellings
        ],
    ],
)
def test_the_usual_options_have_a_header_of_their_own_standard(one_server, options, standard):
    assert stdout(one_server.execute("cpp", PROBE, compile_args=options.split())) == standard


def test_an_older_standard_keeps_nothing_of_the_default_one(one_server):
    source = "int co_yield; int main() {}"
    assert one_server.execute("cpp", source, compile_args=["-std=c++17", "-w"])["verdict"] == "ok"


def test_the_other_apis_use_them(one_server):
    assert piston_api.execute(one_server, "c++", PROBE)["run"]["stdout"] == "201703"
    assert printed(run_code(one_server, "cpp", PROBE)) == "201703"
    assert judge0_api.run(one_server, PROBE, 54, compiler_options="-O2 -std=c++20")["stdout"] == "202002"


@pytest.mark.parametrize("option", ["-fwrapv", "-fsanitize=undefined", "-funsigned-char", "-I."])
def test_an_option_that_could_change_the_library_takes_none(one_server, option):
    source = "#include <iostream>\n#error stop"
    assert precompiled(one_server.execute("cpp", source, compile_args=["-H", "-Wfatal-errors", option])) == []


SORTS = """std::vector<std::pair<int, int>> v{{1, 0}, {2, 0}};
int main() { std::sort(v.begin(), v.end()); return v[0].first; }"""
REVERSES = (
    "namespace std { bool operator<(const pair<int, int> &a, const pair<int, int> &b) { return a.first > b.first; } }"
)
GREATER = "template <> struct std::less<int> { bool operator()(int a, int b) const { return a > b; } };"


@pytest.mark.parametrize(
    "files",
    [
        [f'{ALL}#include "order.h"\n{SORTS}', ("order.h", REVERSES)],
        [f"{ALL}{GREATER}\nint main() {{ return *std::set<int>{{1, 2}}.begin(); }}"],
    ],
    ids=["overload", "specialization"],
)
def test_what_a_program_adds_to_the_library_is_used(one_server, files):
    assert one_server.execute("cpp", *files, compile_args=["-std=c++17", "-O0"])["run"]["code"] == 2


def test_errors_and_warnings_are_the_same(one_server):
    source = f"""{ALL}using namespace std;
struct Point {{ int x; }};
int main() {{
    vector<int> numbers; vector<Point> points; map<string, int> counts;
    for (int i = 0; i < numbers.size(); i++) numbers.push_back("text");
    sort(points.begin(), points.end());
    counts.insert(1);
}}"""

    def messages(*options):
        text = one_server.execute("cpp", source, compile_args=["-std=c++17", *options])["compile"]["stderr"]
        # With a precompiled header, GCC ends a chain of includes one file sooner.
        return text.replace(",\n                 from main.cpp:1:", ":")

    assert messages() == messages(*WITHOUT) and messages().count("error:") >= 3


def test_iostream_brings_in_no_more_than_it_would(one_server):
    result = one_server.execute("cpp", "#include <iostream>\nstd::map<int, int> m;", compile_args=["-H"])
    assert precompiled(result) == ["iostream"] and result["verdict"] == "compile_error"


@pytest.mark.parametrize("options", ["", "-std=c++17"])
def test_iostream_brings_in_no_less_under_the_older_ids_of_judge0(one_server, options):
    source = "#include <iostream>\n#include <iostream>\nint main() { uint64_t n = 7; std::cout << n; }"
    assert judge0_api.run(one_server, source, 54, compiler_options=options)["stdout"] == "7"


def test_the_unused_functions_of_testlib_are_left_out(one_server):
    header = "int unused_part() { return 1; }"
    source = '#include "testlib.h"\nint main() {}'
    built = one_server.execute("cpp", source, ("testlib.h", header), fetch_files=[".program"])
    assert b"unused_part" not in base64.b64decode(built["files"][0]["content"])
    second = ("other.cpp", "int unused_part(); int value = unused_part();")
    assert one_server.execute("cpp", source, ("testlib.h", header), second)["verdict"] == "ok"


def test_the_ranges_in_the_library_are_underlined_the_same(one_server):
    source = f"{ALL}std::vector<std::unique_ptr<int>> a, b = a;"
    # GCC defines this again while the header's own ranges are hidden, and a long token takes a range.
    macro = f"-DLONG={'a_name_of_more_than_thirty_two_letters+' * 500}"

    def underlines(*options):
        result = one_server.execute("cpp", source, compile_args=["-std=c++17", macro, *options])
        return re.findall(r".*\n +\| [ ~]*\^.*", result["compile"]["stderr"])

    found = underlines()
    assert found == underlines(*WITHOUT) and "~^~" in "".join(found)


def test_a_template_of_the_program_can_still_become_consteval(one_server):
    source = f"""{ALL}consteval int twice(int n) {{ return 2 * n; }}
template <class T> constexpr T call(T n) {{ return twice(n); }}
int main() {{ auto pointer = &call<int>; return pointer(1); }}"""
    assert "taking address of an immediate function" in one_server.execute("cpp", source)["compile"]["stderr"]


@pytest.mark.slow
def test_a_build_of_several_steps_is_not_disturbed(one_server):
    script = """set -e
echo 'int seven() { return 7; }' >a.cpp; g++ -flto -c a.cpp
echo '.section .note.GNU-stack,"",@progbits' >b.S
printf '#include <cstdio>\\nint seven();' >own.h; g++ own.h
echo 'int main() { std::printf("%d", seven()); }' | cat <(echo '#include "own.h"') - >c.cpp
g++ -H a.o b.S c.cpp 2>&1 | grep '^!'; ./a.out"""
    source = f'#include <cstdlib>\nint main() {{ return std::system(R"sh(bash <<"END"\n{script}\nEND)sh") != 0; }}'
    assert stdout(one_server.execute("cpp", source, run_timeout=10000)) == "! own.h.gch\n7"
