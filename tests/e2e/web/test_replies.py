"""What large replies, deaf clients and unfinished uploads may cost the worker and the web server."""

import base64
import json
import re
import select
import time
from contextlib import ExitStack, closing, suppress

import fastcgi
import fusion_api
import host
import piston_api
import pytest
from harness import EXECUTE, at_once, is_sanitized, program, stdout, wait_until
from noisy_replies import MIB, hold_uploads, print_nuls, printing_nuls, start_upload
from sites import read_reply
from streams import STREAM, all_events, open_stream

SIZE = 8 * MIB
NULS = "\0" * SIZE
PRINT = printing_nuls(SIZE)
SOURCE = PRINT["files"][0]["content"]
FILL = f"head -c {SIZE} /dev/zero | tee one >two"
NEVER_MS = 3_600_000


def worker(server):
    return host.worker_of(host.launchers(server)[0])


def native(server):
    run = server.ok(EXECUTE, PRINT)["run"]
    return run["stdout"], run["stderr"]


def native_tests(server):
    tests = server.ok(EXECUTE, {**PRINT, "tests": [{}]})["tests"]
    return tests[0]["stdout"], tests[0]["stderr"]


def native_files(server):
    files = server.execute("bash", FILL, fetch_files=["one", "two"])["files"]
    return tuple(base64.b64decode(file["content"]).decode() for file in files)


def stream(server):
    run = all_events(server, "bash", SOURCE, output_limit=SIZE)[-1][1]["run"]
    return run["stdout"], run["stderr"]


def piston(server):
    run = piston_api.execute(server, "bash", SOURCE)["run"]
    assert run["output"] == 2 * NULS
    return run["stdout"], run["stderr"]


def session(server):
    with piston_api.Session(server, "bash", SOURCE) as started:
        wait_until(lambda: "event=job" in server.log().partition("event=job")[2], "the program to end")
        started.end()
        return started.text["stdout"], started.text["stderr"]


def run_code(server):
    run = fusion_api.run_code(server, "bash", SOURCE)["run_result"]
    return run["stdout"], run["stderr"]


def run_code_files(server):
    files = fusion_api.run_code(server, "bash", FILL, fetch_files=["one", "two"])["files"]
    return tuple(base64.b64decode(content).decode() for content in files.values())


def submit(server):
    row = {"id": 1, "content": "Print.", "test": [{"input": {"stdin": ""}, "output": {"stdout": ""}}]}
    reply = fusion_api.submit(server, "code_contests", row, fusion_api.fenced(SOURCE, "bash"), language="bash")
    run = reply["tests"][0]["exec_info"]["run_result"]
    return run["stdout"], run["stderr"]


@pytest.mark.parametrize(
    ("ask", "copies"),
    [(ask, 1) for ask in (native, native_tests, native_files, session, run_code, run_code_files, submit)]
    # Piston's `output` is both streams again, and a stream's events wait for the client beside its result.
    + [(piston, 2), (stream, 2)],
)
@pytest.mark.slow_behind_caddy
def test_a_reply_takes_no_more_memory_than_the_output(start_server, webserver, ask, copies):
    limits = {"piston_output_bytes": SIZE, "session_output_bytes": SIZE, "run_disk_kb": 20000}
    server = start_server(webserver, processes=1, **limits)
    server.execute("bash", "true")
    before = host.kib(worker(server), "VmHWM")
    is_whole = ask(server) == (NULS, NULS)
    assert is_whole
    assert is_sanitized() or (host.kib(worker(server), "VmHWM") - before) << 10 < copies * 2 * SIZE + 6 * MIB


def key_cpu_seconds(server):
    return float(re.search(r'key_cpu_seconds_total{key="test"} (\S+)', server.get("/metrics").body.decode())[1])


def test_writing_a_large_reply_is_charged_to_the_key(start_server, webserver):
    server = start_server(webserver)
    print_nuls(server)
    job_seconds = float(re.search(r"cpu_ms=(\S+)", server.log())[1]) / 1000
    wait_until(lambda: key_cpu_seconds(server) > job_seconds + 0.001, "the charge", 10)


def jobs_ended(server):
    return server.log().count("event=job ")


def has_answer(connection, seconds):
    return bool(select.select([connection.sock], [], [], seconds)[0])


def test_a_key_that_does_not_read_waits_and_others_do_not(start_server, webserver):
    server = start_server(webserver, reply_budget_mb=20, io_timeout_ms=NEVER_MS)
    other = server.with_key(server.add_key("other"))
    with ExitStack() as stack:
        deaf = [stack.enter_context(server.stream("POST", EXECUTE, PRINT)) for _ in range(2)]
        third = stack.enter_context(closing(server.send("POST", EXECUTE, PRINT)))
        print_nuls(other, size=SIZE)
        assert stdout(server.execute("bash", "echo little")) == "little\n"
        assert not has_answer(third, 1) and jobs_ended(server) == 4
        for result in json.load(deaf[0]), json.load(third.getresponse()):
            assert result["verdict"] == "ok" and len(result["run"]["stdout"]) == len(result["run"]["stderr"]) == SIZE


def test_jobs_that_were_queued_before_the_room_ran_out_wait_too(start_server):
    server = start_server(reply_budget_mb=1, concurrency=1, io_timeout_ms=NEVER_MS)
    with ExitStack() as stack:
        sent = [stack.enter_context(closing(server.send("POST", EXECUTE, PRINT))) for _ in range(8)]
        wait_until(lambda: jobs_ended(server) == 2, "two jobs to end")
        time.sleep(1)
        assert sum(has_answer(each, 0) for each in sent) == 2


def test_jobs_that_fill_the_budget_half_way_through_all_finish(start_server):
    server = start_server(reply_budget_mb=1)
    job = {**printing_nuls(MIB // 4), "tests": [{}] * 6}
    for result in at_once(lambda _: server.ok(EXECUTE, job), range(6), 6):
        assert [(test["verdict"], len(test["stdout"])) for test in result["tests"]] == [("ok", MIB // 4)] * 6


def test_256_clients_of_one_key_are_all_served_under_the_least_budget(start_server, webserver):
    server = start_server(webserver, reply_budget_mb=1)
    replies = at_once(lambda number: fusion_api.run_code(server, "bash", f"echo {number}"), range(256), 256)
    assert list(map(fusion_api.printed, replies)) == [f"{number}\n" for number in range(256)]


HOLDERS = {
    "upload": lambda client: start_upload(client, 1000),
    "session upload": lambda client: start_upload(client, 1000, piston_api.SESSION),
    "deaf reader": lambda client: client.stream("POST", EXECUTE, PRINT),
    "idle stream": lambda client: open_stream(client, "bash", "sleep 99", run_timeout=99000),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_keys_connections_are_bounded(start_server, webserver, holder):
    server = start_server(webserver, io_timeout_ms=NEVER_MS, max_run_timeout_ms=99000)
    greedy = server.with_key(server.add_key("greedy", "--rate", "none", max_connections=3))
    wait_until(lambda: greedy.get("/v1/ping").status == 200, "the key to work")
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(HOLDERS[holder](greedy))
            time.sleep(0.1)  # Or the requests below could take an upload's place.
        wait_until(lambda: greedy.get("/api/v1/languages").status == 429, "the key to be full")
        for path, status, field in (EXECUTE, 429, "message"), (fusion_api.RUN, 504, "detail"):
            reply = greedy.post(path, program("bash", "true"), headers=STREAM)
            assert (reply.status, reply.headers["Retry-After"]) == (status, "1")
            assert "requests open at once" in reply.json[field]
        assert stdout(server.execute("bash", "echo served")) == "served\n"
        # nginx refuses these without the pool.
        assert (b'refusals_total{status="429"}' in server.get("/metrics").body) == (webserver == "caddy")
    wait_until(lambda: greedy.get("/api/v1/languages").status == 200, "the key to be served again")


def test_the_pool_counts_a_keys_connections_itself(start_server):
    server = start_server("none", max_connections=1, io_timeout_ms=NEVER_MS)

    def is_full():
        with fastcgi.connect(server) as held:
            held.sendall(fastcgi.head(server, "POST", EXECUTE, CONTENT_LENGTH=10))
            time.sleep(0.1)
            return fastcgi.call(server, "GET", "/api/v1/languages")[0] == 429

    wait_until(is_full, "a refusal", 10)


def test_a_refused_upload_that_trickles_on_holds_no_thread(start_server):
    server = start_server("none", io_timeout_ms=500)
    with fastcgi.connect(server) as connection:
        connection.sendall(fastcgi.head(server, "POST", EXECUTE, CONTENT_LENGTH=1 << 30))
        assert fastcgi.read_reply(connection)[0] == 413

        def is_dropped():
            with suppress(ConnectionError):
                connection.sendall(fastcgi.record(fastcgi.STDIN, b" "))
                return False
            return True

        wait_until(is_dropped, "the pool to hang up", 20)


def test_an_upload_past_the_keys_connections_gets_its_refusal(start_server, webserver):
    server = start_server(webserver, max_connections=1, io_timeout_ms=NEVER_MS, max_run_timeout_ms=99000)
    with HOLDERS["idle stream"](server), start_upload(server, MIB) as connection:
        connection.sendall(b" " * (MIB - 1))
        assert read_reply(connection).status == 429


def test_the_web_server_stores_neither_uploads_nor_replies(start_server, webserver):
    server = start_server(webserver)
    processes = host.named(webserver, host.descendants(server.process.pid))

    def watch():
        for _ in range(20):
            assert not [file for pid in processes for file in host.descriptors(pid) if file.endswith("(deleted)")]
            time.sleep(0.1)

    at_once(lambda act: act(), [watch, lambda: hold_uploads(server), lambda: print_nuls(server, reads=False)], 3)
