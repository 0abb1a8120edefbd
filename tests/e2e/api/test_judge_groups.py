"""Groups, scores and the checkers' conventions, beside a request's own tests."""

import pytest
from harness import EXECUTE, at_once, program
from jobs_api import ended, submit
from streams import all_events

RUN_STDIN = 'eval "$(cat)"'
RUN_INPUT = program("bash", '. "$1"')
GROUPS = [
    {"name": "small", "score": 20},
    {"name": "middle", "score": 30, "scoring": "sum"},
    {"name": "large", "score": 50, "depends_on": ["small"]},
]


def cases(**groups):
    """Each test's input is its script."""
    return [{"group": name, "stdin": script} for name, scripts in groups.items() for script in scripts]


def scores(reply):
    return [tuple(group.values()) for group in reply["groups"]]


def verdicts(reply):
    return [test["verdict"] for test in reply["tests"]]


def points(text):
    return f"echo 'points {text}' >&2; exit 7"


def test_each_group_gets_its_score(one_server):
    tests = cases(small=["true"] * 2, middle=["true", "false", "true"], large=["true", "kill -9 $$"])
    reply = one_server.execute("bash", RUN_STDIN, tests=tests, groups=GROUPS)
    assert scores(reply) == [("small", "ok", 20, 20), ("middle", "runtime_error", 20, 30), ("large", "signal", 0, 50)]
    assert (reply["verdict"], reply["score"], reply["max_score"], reply["passed"]) == ("runtime_error", 40, 100, 5)
    assert [(test["group"], test["score"]) for test in reply["tests"][2:4]] == [("middle", 10), ("middle", 0)]


def test_a_syntax_error_is_found_whichever_test_runs_first(one_server):
    tests = cases(large=[""], middle=[""], small=[""] * 20)
    reply = one_server.execute("python3", "print(1", tests=tests, groups=GROUPS)
    assert (reply["verdict"], verdicts(reply)) == ("compile_error", ["skipped"] * 22)


def test_without_groups_there_are_no_scores(one_server):
    reply = one_server.execute("bash", "true", tests=[{"group": 7, "stdin": points(1)}], checker=RUN_INPUT)
    assert reply["verdict"] == "checker_error"
    assert not {"score", "max_score", "groups", "group"} & {*reply, *reply["tests"][0]}


def test_points_without_groups_never_pass(one_server):
    checker = {**RUN_INPUT, "convention": "testlib"}
    reply = one_server.execute("bash", "true", tests=[{"stdin": points(n)} for n in (0, 1)], checker=checker)
    assert verdicts(reply) == ["wrong_answer", "checker_error"] and "without groups" in reply["tests"][1]["message"]


def test_shares_that_a_checker_prints_short_add_up_to_the_whole(one_server):
    groups, tests = [{"name": "all", "score": 100, "scoring": "sum"}], cases(all=[points("33.3333333333")] * 3)
    reply = one_server.execute("bash", "true", tests=tests, groups=groups, checker=RUN_INPUT)
    assert (reply["verdict"], reply["score"]) == ("ok", 100)


def test_a_program_that_does_not_compile_scores_nothing(one_server):
    tests = cases(small=[""], middle=[""], large=[""])
    for language in "c", "python3":
        reply = one_server.execute(language, "(", tests=tests, groups=GROUPS)
        assert (reply["verdict"], reply["score"], reply["max_score"]) == ("compile_error", 0, 100)
        assert {group["verdict"] for group in reply["groups"]} == {"skipped"}


def test_a_stop_or_a_dependency_skips_tests_that_had_finished_or_begun(start_server):
    server = start_server(max_running=4)
    groups = [{**GROUPS[0], "stop_on_failure": True}, *GROUPS[1:]]
    tests = cases(large=["echo early", "sleep 60"], small=["sleep 0.3; false", "echo early"], middle=["true"])
    fields = {"tests": tests, "groups": groups, "run_timeout": 10000}
    *events, (_, reply) = all_events(server, "bash", RUN_STDIN, **fields)
    assert verdicts(reply) == ["skipped", "skipped", "runtime_error", "skipped", "ok"]
    assert scores(reply) == [("small", "runtime_error", 0, 20), ("middle", "ok", 30, 30), ("large", "skipped", 0, 50)]
    assert (reply["verdict"], reply["score"], "early" in str(events)) == ("runtime_error", 30, False)
    assert [data["verdict"] for name, data in events if name == "test"] == verdicts(reply)


def test_tests_that_run_out_of_time_earn_nothing(one_server):
    tests = cases(small=["true", "sleep 60"])
    reply = one_server.execute("bash", RUN_STDIN, tests=tests, groups=GROUPS[:1], total_timeout=200)
    assert (reply["verdict"], scores(reply)) == ("wall_time_limit", [("small", "skipped", 0, 20)])


def test_partial_credit_also_in_a_stored_job(one_server):
    tests = cases(small=[points(15), points(5), "true"], middle=[points(15), points(7.5)], large=["true"])
    fields = {"tests": tests, "groups": GROUPS, "checker": RUN_INPUT}
    stored = ended(one_server, submit(one_server, "true", **fields))["result"]
    for reply in stored, one_server.execute("bash", "true", **fields):
        assert (reply["verdict"], reply["status"], reply["score"]) == ("partial", "WA", 27.5)
        assert verdicts(reply) == ["partial", "partial", "ok", "ok", "partial", "skipped"]


def test_a_checkers_error_is_told_after_an_earlier_failure_too(one_server):
    tests = cases(small=["exit 1", points(21)])
    reply = one_server.execute("bash", "true", tests=tests, groups=GROUPS[:1], checker=RUN_INPUT)
    assert (reply["verdict"], reply["message"]) == ("wrong_answer", "the checker gave more points than the test has")


@pytest.mark.parametrize(
    ("groups", "group", "said"),
    [
        ([], "a", "tests[0].group"),
        ([{"name": "a", "score": 1}], None, "tests[0].group"),
        ([{"name": "a"}], "a", "groups[0].score"),
        ([{"name": "a", "score": -1}], "a", "groups[0].score"),
        ([{"name": "a", "score": 1, "scoring": "max"}], "a", "groups[0].scoring"),
        ([{"name": "a", "score": 1}] * 2, "a", "groups[1].name"),
        ([{"name": "a", "score": 1}, {"name": "b", "score": 1}], "a", "at least one test"),
        ([{"name": "a", "score": 1, "depends_on": ["b"]}], "a", "groups[0].depends_on[0]"),
        ([{"name": "a", "score": 1, "depends_on": ["a"]}], "a", "depends on itself"),
    ],
)
def test_faulty_groups_are_refused(one_server, groups, group, said):
    reply = one_server.post(EXECUTE, {**program("bash", "true"), "groups": groups, "tests": [{"group": group}]})
    assert reply.status == 400 and said in reply.json["message"], reply.body


# The convention, what its checker does with the output "out" and the answer "ans", the verdict and the score.
CHECKERS = [
    ("testlib", "[[ $(cat $2 $3) == outans ]] && echo 'partially correct (40)' >&2; exit 40", "partial", 8),
    ("testlib", "echo 'partially correct (0)' >&2", "wrong_answer", 0),
    ("kattis", "[[ $(cat - $2) == outans && $3 == */ && -w $3 ]] && exit 42", "ok", 20),
    ("kattis", "echo 0.25 > $3score_multiplier.txt; exit 42", "partial", 5),
    ("kattis", "exit 43", "wrong_answer", 0),
    ("kattis", "touch $3nextpass.in; exit 42", "checker_error", 0),
    ("cms", "[[ $(cat $2 $3) == ansout ]] && echo 0.5", "partial", 10),
    ("cms", "echo 0", "wrong_answer", 0),
    ("cms", "echo -1", "checker_error", 0),
    ("qduoj", "[[ $(cat $2) == out && $# == 2 ]]", "ok", 20),
    ("dmoj", "[[ $(cat $2 $3) != outans ]]", "wrong_answer", 0),
    ("coci", "echo partial 3/4 >&2; exit 7", "partial", 15),
    ("hustoj", "[[ $(cat $2 $3) == ansout ]] || exit 9", "ok", 20),
    ("peg", "[[ $(cat $1 $2) == ansout ]] && printf '1\\n2\\n'", "partial", 10),
]


def test_each_convention_of_checkers(one_server):
    def outcome(row):
        checker = {**program("bash", row[1]), "convention": row[0]}
        tests = [{"group": "small", "expected_stdout": "ans"}]
        reply = one_server.execute("bash", "printf out", tests=tests, groups=GROUPS[:1], checker=checker)
        return *row[:2], reply["verdict"], reply["score"]

    assert at_once(outcome, CHECKERS, 4) == CHECKERS


def test_a_validators_messages(one_server):
    script = "echo noise >&2; echo jury > $3judgemessage.txt; echo team > $3teammessage.txt; exit 43"
    reply = one_server.execute("bash", "true", tests=[{}], checker={**program("bash", script), "convention": "kattis"})
    assert (reply["tests"][0]["checker_message"], reply["tests"][0]["team_message"]) == ("jury\n", "team\n")


ASKS = "echo 5; read -r answer; [[ $answer == 10 ]]"
DOUBLES = "read -r n; echo $((2 * n))"
MANAGES = "exec 4>$2 3<$1; cat >&4; read -r answer <&3; echo $((answer == 10))"
# The convention, the interactor, the program, the verdict and the score.
INTERACTORS = [
    ("kattis", f"{ASKS} && exit 42; exit 43", DOUBLES, "ok", 20),
    ("kattis", f"{ASKS} && exit 42; exit 43", "read -r n; echo 1; cat; exit 1", "wrong_answer", 0),
    ("kattis", f"{ASKS} && exit 42; exit 43", f"{DOUBLES}; cat; sleep 0.4; exit 1", "runtime_error", 0),
    ("kattis", f"{ASKS} && exit 42; exit 43", "exit 1", "runtime_error", 0),
    ("kattis", ASKS, DOUBLES, "checker_error", 0),
    ("testlib", f"{ASKS} && {points(4)}", f"{DOUBLES}; cat; sleep 0.4", "partial", 4),
    ("testlib", f"{ASKS} && {points(4)}", f"{DOUBLES}; cat; exit 1", "runtime_error", 0),
    ("testlib", points(0), "cat; exit 1", "wrong_answer", 0),
    ("testlib", points(0), "while :; do :; done", "wrong_answer", 0),
    ("cms", MANAGES, DOUBLES, "ok", 20),
    ("cms", MANAGES, "true", "wrong_answer", 0),
    ("cms", MANAGES, "read -r n; exit 1", "runtime_error", 0),
    ("cms", "exec 4>$2; seq 200000 >&4; echo 1", "true", "ok", 20),
    ("cms", "echo 1", "cat; seq 200000", "ok", 20),
    ("cms", "seq 200000 >$2 & [[ $(wc -l <$1) == 200000 ]] && echo 1", "cat", "ok", 20),
    ("cms", "exit 3", "read -r n", "checker_error", 0),
]


def test_each_convention_of_interactors(one_server):
    def outcome(row):
        interactor = {**program("bash", row[1]), "convention": row[0]}
        tests = [{"group": "small", "stdin": "5\n"}]
        reply = one_server.execute("bash", row[2], tests=tests, groups=GROUPS[:1], interactor=interactor)
        return *row[:3], reply["verdict"], reply["score"]

    assert at_once(outcome, INTERACTORS, 6) == INTERACTORS
