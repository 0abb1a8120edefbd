"""Judge0's routes: what is sent, and what comes back. test_judge0_runs.py has the verdicts."""

import base64
import hashlib
import re
import uuid
from urllib.parse import urlencode

import pytest
from callback_receiver import Receiver
from harness import WEBSERVERS, Server, wait_until
from judge0_api import (
    BASH,
    CPP,
    MULTI_FILE,
    PYTHON,
    USUAL_FIELDS,
    C,
    answer,
    b64,
    faults,
    finished,
    run,
    run_batch,
    submission,
    submit,
    zipped,
)

NOT_FOUND = {"status": 404, "error": "Not Found"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
PER_PROCESS = ["enable_per_process_and_thread_time_limit", "enable_per_process_and_thread_memory_limit"]


@pytest.fixture(scope="module", params=WEBSERVERS)
def node(request):
    settings = {"callback_hosts": "127.0.0.1", "node_name": "squashbox-12", "drain_timeout_ms": 100}
    with Server(request.param, bundles=["bash", "python"], **settings) as running:
        yield running


def new_client(server, *options, **settings):
    return server.with_key(server.add_key(f"key-{uuid.uuid4().hex}", *options, **settings))


def test_a_submission_is_stored_and_polled(server):
    token = submit(server, "read word; echo $word; echo oh >&2", stdin="hi", expected_output="hi")
    (whole,) = finished(server, [token])
    usual = server.ok(f"/submissions/{token}/")
    assert list(usual) == USUAL_FIELDS and usual.items() <= whole.items()
    assert uuid.UUID(whole.pop("token")).version == 4 and whole.pop("memory") > 0
    assert all(re.fullmatch(r"\d+\.\d{1,3}", whole.pop(name)) for name in ("time", "wall_time"))
    dates = [whole.pop("created_at"), whole.pop("finished_at")]
    assert dates == sorted(dates) and all(re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", date) for date in dates)
    assert whole == {
        **submission("read word; echo $word; echo oh >&2", stdin="hi", expected_output="hi"),
        **dict.fromkeys(["compile_output", "message", "exit_signal", "additional_files", "callback_url"]),
        **dict.fromkeys(["compiler_options", "command_line_arguments"]),
        **dict.fromkeys([*PER_PROCESS, "redirect_stderr_to_stdout", "enable_network"], False),
        **{"stdout": "hi\n", "stderr": "oh\n", "exit_code": 0, "status_id": 3},
        **{"cpu_time_limit": "5.0", "cpu_extra_time": "1.0", "wall_time_limit": "10.0", "number_of_runs": 1},
        **{"memory_limit": 128000, "stack_limit": 64000, "max_processes_and_or_threads": 60, "max_file_size": 1024},
        "status": {"id": 3, "description": "Accepted"},
        "language": {"id": BASH, "name": server.ok(f"/languages/{BASH}")["name"]},
    }


def test_base64_is_chosen_by_each_request(server):
    data = bytes(range(256))
    lenient = base64.encodebytes(data).decode().rstrip("=\n")
    reply = run(server, b64("cat; exit 3"), stdin=lenient, query="base64_encoded=true&fields=*")
    assert reply["stdout"] == reply["stdin"] == re.sub("(.{1,60})", "\\1\n", b64(data))
    assert reply["message"] == b64("Exited with error status 3") + "\n"
    plain = server.ok(f"/submissions/{reply['token']}?base64_encoded=1")
    assert (plain["stdout"], plain["message"]) == (data.decode(errors="replace"), "Exited with error status 3")
    assert faults(server, "print(1)", query="base64_encoded=true") == {"source_code": ["is not valid base64"]}


def test_forms_and_the_query(server):
    fields = submission("echo 'a&b é'", memory_limit="", cpu_time_limit="0.25", redirect_stderr_to_stdout="")
    parts = [f'--x\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{fields[name]}\r\n' for name in fields]
    path = "/submissions?wait=true&fields=stdout,cpu_time_limit,memory_limit"
    replies = [
        server.post(path, urlencode(fields).encode(), headers=FORM),
        server.post(
            path, "".join([*parts, "--x--"]).encode(), headers={"Content-Type": "multipart/form-data; boundary=x"}
        ),
        server.post(f"{path}&{urlencode(fields)}", None),
        server.post("/submissions", {**fields, "wait": "true", "fields": "stdout,cpu_time_limit,memory_limit"}),
    ]
    expected = {"stdout": "a&b é\n", "cpu_time_limit": "0.25", "memory_limit": 128000}
    assert [answer(reply, 201) for reply in replies] == [expected] * 4


def test_a_form_loses_nothing_in_silence(one_server):
    def send(more):
        return one_server.post("/submissions", f"{urlencode(submission())}&{more}".encode(), headers=FORM)

    assert list(answer(send("expected_output[]=1&expected_output[]=2"), 422)) == ["expected_output"]
    assert "'stdin' is not UTF-8" in answer(send("stdin=%E9"), 400)["error"]


def test_coercions(one_server):
    sent = {"language_id": "46", "stdin": 12, "expected_output": 1.5, "memory_limit": 50000.9, "stack_limit": 0}
    reply = run(one_server, "echo 1.5", cpu_time_limit=0, max_file_size="0", cpu_extra_time=0, unknown=[], **sent)
    expected = {"language_id": 46, "stdin": "12", "expected_output": "1.5", "memory_limit": 50000, "status_id": 3}
    ceilings = {"stack_limit": 128000, "cpu_time_limit": "15.0", "max_file_size": 4096, "cpu_extra_time": "0.0"}
    assert reply.items() >= {**expected, **ceilings}.items()
    offs, ons = [False, 0, "0", "f", "F", "false", "FALSE", "off", "OFF", "", None], [True, 1, "no", "False"]
    found = run_batch(one_server, [submission(redirect_stderr_to_stdout=value) for value in offs + ons])
    assert [one["redirect_stderr_to_stdout"] for one in found] == [False] * len(offs) + [True] * len(ons)


@pytest.mark.parametrize(
    ("field", "value", "texts"),
    [
        ("source_code", " \n", ["can't be blank"]),
        ("language_id", None, ["can't be blank", "language with id  doesn't exist"]),
        ("language_id", 1e300, ["language with id 1000000000000000000 doesn't exist"]),
        ("language_id", 4, ["language with id 4 is archived and cannot be used anymore"]),
        ("language_id", "python", ["is not a number"]),
        ("expected_output", [1, 2], ["must be a string"]),
        ("cpu_time_limit", 15.0001, ["must be less than or equal to 15.0"]),
        ("cpu_time_limit", -0.0001, ["must be greater than or equal to 0"]),
        ("cpu_extra_time", "0x1", ["is not a number"]),
        ("cpu_extra_time", True, ["is not a number"]),
        ("wall_time_limit", 0.5, ["must be greater than or equal to 1"]),
        ("memory_limit", "1e999", ["must be less than or equal to 512000"]),
        ("stack_limit", 128001, ["must be less than or equal to 128000"]),
        ("max_processes_and_or_threads", 0, ["must be greater than 0"]),
        ("max_file_size", 4097, ["must be less than or equal to 4096"]),
        ("number_of_runs", 0.5, ["must be greater than 0"]),
        ("enable_network", "yes", ["enabling network is not allowed"]),
        *[(name, True, ["this option cannot be enabled"]) for name in PER_PROCESS],
        ("compiler_options", "-O2", ["setting compiler options is only allowed for compiled languages"]),
        ("command_line_arguments", "é" * 513, ["is too long (maximum is 512 characters)"]),
        ("command_line_arguments", "it's", ["has a quote that is not closed"]),
        ("command_line_arguments", "a\0b", ["must not contain null bytes"]),
        ("callback_url", "http://127.0.0.1:1/", ["setting callback is not allowed"]),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_faulty_field(one_server, field, value, texts):
    assert answer(one_server.post("/submissions", {**submission(), field: value}), 422) == {field: texts}


def test_every_fault_comes_at_once(server):
    found = faults(server, "", 999, memory_limit=1, enable_network=True)
    assert found.keys() == {"source_code", "language_id", "memory_limit", "enable_network"}


def test_other_refusals(server):
    too_many = "number of submissions in a batch should be less than or equal to 20"
    for reply, text in [
        (server.post("/submissions?fields=a,stdout,b", submission()), "invalid fields: [a, b]"),
        (server.post("/submissions/batch", {"submissions": [submission()] * 21}), too_many),
        (server.get("/submissions/batch?tokens=" + "a," * 21), too_many),
        (server.post("/submissions/batch", {}), "there should be at least one submission in a batch"),
        (server.get("/submissions/batch"), "there should be at least one submission in a batch"),
        (server.get("/submissions?page=0"), "invalid page: 0"),
        (server.get("/submissions?per_page=-2"), "invalid per_page: -2"),
        (server.get("/submissions?per_page=1001"), "invalid per_page: 1001 (maximum is 1000)"),
        (server.request("DELETE", "/submissions/x"), "delete not allowed"),
    ]:
        assert answer(reply, 400) == {"error": text}
    assert answer(server.post("/submissions", b"{"), 400) == {"status": 400, "error": "Bad Request"}
    for method, path in ("GET", "/submissions/x"), ("GET", "/languages/999"), ("PUT", "/submissions"):
        assert answer(server.request(method, path), 404) == NOT_FOUND


def test_a_batch_keeps_its_order(server):
    entries = [submission("echo 1"), submission(""), 7, submission("echo 2")]
    first, blank, number, second = answer(server.post("/submissions/batch?wait=true", {"submissions": entries}), 201)
    assert blank == {"source_code": ["can't be blank"]} and number.keys() == {"source_code", "language_id"}
    finished(server, [first["token"], second["token"]])
    tokens = f"{second['token']},{uuid.uuid4()},,{first['token']},{first['token']},"
    expected = {"submissions": [{"stdout": "2\n"}, None, None, {"stdout": "1\n"}, {"stdout": "1\n"}]}
    assert server.ok("/submissions/batch?fields=stdout", headers={"tokens": tokens}) == expected
    assert answer(server.post("/submissions/batch", {"submissions": entries[1:2]}), 422) == [blank]


def test_other_keys_see_nothing(node):
    token = run(node, "echo secret")["token"]
    other = new_client(node, "--admin", judge0_allow_delete="true")
    assert answer(other.get(f"/submissions/{token}"), 404) == NOT_FOUND
    assert answer(other.request("DELETE", f"/submissions/{token}"), 404) == NOT_FOUND
    assert other.ok(f"/submissions/batch?tokens={token}") == {"submissions": [None]}
    assert other.ok("/submissions")["submissions"] == [] and other.ok("/statistics")["submissions"]["total"] == 0
    assert node.get(f"/api/v1/jobs/{token}").status == node.get(f"/extra/submissions/{token}").status == 404
    assert node.ok(f"/submissions/{token}")["stdout"] == "secret\n"


def test_admin_routes_need_an_admin(node):
    plain = new_client(node)
    for client, user, status in [
        (node, None, 200),
        (plain, node.key, 200),
        (plain, None, 403),
        (node, plain.key, 403),
        (node, "x", 403),
    ]:
        headers = {"X-Auth-User": user} if user else {}
        assert client.get("/submissions", headers=headers).status == status
        assert client.request("DELETE", "/submissions/x", headers=headers).status == {200: 400, 403: 403}[status]
        reply = client.post("/authorize", None, headers=headers)
        assert (reply.status, reply.body) == (status, b"")
    assert plain.post("/authenticate", None).status == 200


def test_strangers_poll_by_token_but_cannot_list(start_server):
    server = start_server(bundles=["bash"], anonymous_key="open")
    server.add_key("open", "--admin")
    stranger = server.with_key(None)
    wait_until(lambda: stranger.get("/about").status == 200, "the web server to know the key")
    token = run(stranger)["token"]
    assert [stranger.get(path).status for path in (f"/submissions/{token}", "/submissions")] == [200, 403]
    assert stranger.ok("/submissions?fields=token", headers={"X-Auth-User": server.key})["submissions"] == [
        {"token": token}
    ]


def test_statistics_count_more_than_a_page(start_server):
    server = start_server(bundles=["bash"], judge0_max_batch=1000, concurrency=1, drain_timeout_ms=1)
    for more, total in (1000, 1000), (1, 1001):
        answer(server.post("/submissions/batch", {"submissions": [submission("sleep 9")] * more}), 201)
        assert server.ok("/statistics")["submissions"]["total"] == total


def test_listing_statistics_and_deleting(node):
    client = new_client(node, "--admin", judge0_allow_delete="true")
    done = run_batch(client, [submission("echo 1"), submission("exit 1"), submission("print(3)", PYTHON)])
    tokens = [{"token": one["token"]} for one in reversed(done)]
    for page, shown, following, before in (1, tokens[:2], 2, None), (2, tokens[2:], None, 1), (3, [], None, 2):
        meta = {"current_page": page, "next_page": following, "prev_page": before, "total_pages": 2, "total_count": 3}
        assert client.ok(f"/submissions?page={page}&per_page=2&fields=token") == {"submissions": shown, "meta": meta}

    counts = client.ok("/statistics")
    days = counts["submissions"].pop("last_30_days")
    assert counts["submissions"] == {"total": 3, "today": 3 - sum(days.values())} and len(days) == 30
    assert counts["languages"] == [
        {"language": done[0]["language"], "count": 2},
        {"language": done[2]["language"], "count": 1},
    ]
    assert [(one["status"]["name"], one["count"]) for one in counts["statuses"]] == [
        ("Accepted", 2),
        ("Runtime Error (NZEC)", 1),
    ]
    assert counts["database"]["size_pretty"] == f"{counts['database']['size_in_bytes']} bytes"

    path = f"/submissions/{done[0]['token']}?fields=stdout"
    assert answer(client.request("DELETE", path), 200) == {"stdout": b64("1\n") + "\n"}
    assert answer(client.get(path), 404) == NOT_FOUND


def test_an_unfinished_submission_has_no_results_and_cannot_be_deleted(node):
    client = new_client(node, "--admin", judge0_allow_delete="true")
    path = "/submissions/" + submit(client, "echo early; sleep 20", wall_time_limit=20)
    wait_until(lambda: client.ok(f"{path}?fields=status_id") == {"status_id": 2}, "it to start")
    assert set(client.ok(f"{path}?fields=stdout,time,memory,exit_code,finished_at").values()) == {None}
    refusal = answer(client.request("DELETE", path), 400)
    assert refusal == {"error": "submission cannot be deleted because its status is 2 (Processing)"}


def test_polls_do_not_use_up_the_rate(node):
    client = new_client(node, "--rate", "2/min")
    token = submit(client)
    for path in [f"/submissions/{token}", f"/submissions/batch?tokens={token}"] * 10:
        assert client.get(path).status == 200
    assert 429 in [client.post("/submissions", submission()).status for _ in range(4)]


def test_a_full_store_takes_none_of_a_batch(node):
    client = new_client(node, "--admin", max_stored_jobs=2)
    refusal = answer(client.post("/submissions/batch", {"submissions": [submission()] * 3}), 503)
    assert refusal["error"] == "queue is full" and "max_stored_jobs" in refusal["message"]
    assert client.ok("/submissions")["meta"]["total_count"] == 0 and client.ok("/config_info")["max_queue_size"] == 2


@pytest.mark.slow
def test_a_used_up_quota_says_when_it_renews(node):
    client = new_client(node, daily_cpu_seconds=1)
    assert run(client, "while :; do :; done", cpu_time_limit=1)["status_id"] == 5
    reply = client.post("/submissions", submission())
    assert "CPU" in answer(reply, 429)["error"] and 0 < int(reply.headers["Retry-After"]) <= 86400


@pytest.mark.slow
def test_a_wait_ends_with_its_token_when_the_quota_holds_the_submission(start_server):
    server = start_server(bundles=["bash"], max_running=1)
    client = server.with_key(server.add_key("user", daily_cpu_seconds=1))
    entries = [submission("while :; do :; done", cpu_time_limit=0.6)] * 20
    answer(client.post("/submissions/batch", {"submissions": entries}), 201)
    error = answer(client.post("/submissions?wait=true", submission()), 429)["error"]
    token = re.search(r"stored as ([-0-9a-f]+)", error)[1]
    assert "CPU" in error and client.ok(f"/submissions/{token}")["status"]["id"] == 1


def test_a_keys_settings_hold(node):
    settings = {"judge0_max_cpu_ms": 2500, "judge0_default_memory_kb": 64000, "judge0_accept_per_process": "true"}
    client = new_client(node, disabled_languages="python", **settings)
    config = client.ok("/config_info")
    assert [config[name] for name in ("cpu_time_limit", "max_cpu_time_limit", "memory_limit")] == [2.5, 2.5, 64000]
    assert len(config) == 39 and all(config[f"allow_{name}"] for name in PER_PROCESS)
    reply = run(client, **dict.fromkeys(PER_PROCESS, True))
    assert (reply["cpu_time_limit"], reply["memory_limit"], reply[PER_PROCESS[0]]) == ("2.5", 64000, True)
    assert faults(client, "1", PYTHON) == {"language_id": ["language with id 71 is not allowed for this key"]}
    assert faults(client, "1", C) == {"language_id": ["language with id 50 doesn't exist"]}
    assert PYTHON not in [language["id"] for language in client.ok("/languages")]


def test_a_callback_is_a_put_of_the_usual_fields_in_base64(node):
    with Receiver() as receiver:
        token = submit(node, "echo é; exit 2", callback_url=f"{receiver.url}/done?n=1")
        (call,) = receiver.wait()
    assert (call.method, call.path, call.headers.get_content_type()) == ("PUT", "/done?n=1", "application/json")
    assert call.json() == node.ok(f"/submissions/{token}?base64_encoded=true")
    assert (call.json()["stdout"], call.json()["status"]["id"]) == (b64("é\n") + "\n", 11)
    assert "callback_hosts" in faults(node, callback_url=f"http://127.0.0.2:{receiver.port}/")["callback_url"][0]
    assert "http" in faults(node, callback_url="done")["callback_url"][0]
    assert run(node, callback_url="")["status_id"] == 3


def test_a_token_names_its_node(node, start_server):
    other = start_server(bundles=["bash"], node_name="east")
    ours, theirs = submit(node), submit(other)
    assert [token.split("-")[1] for token in (ours, theirs)] == ["0012", hashlib.sha256(b"east").hexdigest()[:4]]
    for path, status in (f"/submissions/{theirs}", 404), (f"/submissions/batch?tokens={ours},{theirs}", 400):
        assert f"{theirs} belongs to another node" in answer(node.get(path), status)["error"]

    other.stop()
    other.env["SQUASHBOX_NODE_NAME"] = "west"
    assert finished(other.start(), [theirs])[0]["status_id"] == 3


def test_languages(server):
    listed, everything = server.ok("/languages"), server.ok("/languages/all")
    ids = [language["id"] for language in listed]
    assert listed == sorted(listed, key=lambda language: (language["name"], language["id"]))
    assert len(set(ids)) == len(ids) and {BASH, C, CPP, PYTHON, MULTI_FILE, 105, 113} <= set(ids)
    assert sorted(language["id"] for language in everything if language["is_archived"]) == list(range(1, 43))
    assert [language["id"] for language in everything if not language["is_archived"]] == ids
    cpp, project = server.ok(f"/languages/{CPP}"), server.ok(f"/languages/{MULTI_FILE}")
    assert re.fullmatch(r"C\+\+ \(GCC [\d.]+\)", cpp["name"]) and cpp["compile_cmd"].endswith(" %s main.cpp")
    assert (cpp["source_file"], cpp["run_cmd"]) == ("main.cpp", "./a.out")
    assert [project[name] for name in ("source_file", "compile_cmd", "run_cmd")] == [None] * 3
    assert server.ok("/languages/4")["is_archived"] is True


def test_the_routes_that_describe_the_server(server):
    assert server.get("/version").body == b"1.13.1" and server.ok("/about")["version"] == "1.13.1"
    assert b"MIT" in server.get("/license").body and b"Squashbox" in server.get("/isolate").body
    assert [status["id"] for status in server.ok("/statuses")] == list(range(1, 15))
    system, (queue,) = server.ok("/system_info"), server.ok("/workers")
    assert int(system["CPU(s)"]) > 0 and system["Architecture"] and re.fullmatch(r"\d+\.\dG", system["Mem"])
    assert queue["queue"] == "1.13.1" and queue["idle"] + queue["working"] == queue["available"] > 0


def test_the_extra_edition_has_ids_of_its_own(server):
    assert server.ok("/extra/about")["version"] == "1.13.1-extra"
    assert answer(server.post("/extra/submissions", submission()), 422) == {
        "language_id": ["language with id 46 doesn't exist"]
    }
    project = submission("", MULTI_FILE, additional_files=zipped({"run": "echo 42"}))
    token = answer(server.post("/extra/submissions?wait=true", project), 201)["token"]
    assert server.ok(f"/extra/submissions/{token}")["stdout"] == "42\n"
