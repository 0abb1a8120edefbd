"""Stored jobs: /api/v1/jobs."""

import os
import re
import uuid

import host
import pytest
from harness import EXECUTE, at_once, program, wait_until
from jobs_api import BUSY, JOBS, USAGE, await_running, delete, ended, listed, look, output, post, submit

VARYING = {"id", "queue_time", "time", "wall_time", "memory", "cached"}


@pytest.fixture
def new_key(one_server):
    def add(*options, **settings):
        return one_server.with_key(one_server.add_key(f"k{uuid.uuid4().hex}", *options, **settings))

    return add


def steady(value):
    if isinstance(value, dict):
        return {name: steady(each) for name, each in value.items() if name not in VARYING}
    return [steady(each) for each in value] if isinstance(value, list) else value


def test_a_job_is_submitted_and_collected(server):
    reply = post(server, "sleep 0.2; echo é")
    assert reply.status == 202 and reply.json == {"id": reply.json["id"], "state": "queued"}
    assert re.fullmatch(r"node\.[0-9a-f]{32}", job := reply.json["id"])
    found = server.ok(f"{JOBS}/{job}?wait=60")
    assert (found["id"], found["state"], found["verdict"], found["language"]) == (job, "done", "ok", "bash")
    assert found["result"]["run"]["stdout"] == "é\n" and found["created_at"] < found["finished_at"]
    assert look(server, job) == found and f"id={job} " in server.log()


@pytest.mark.parametrize(
    "body",
    [
        {**program("bash", "cat; echo $1 $A >&2; exit 3"), "stdin": "a\0b", "args": ["x y"], "env": {"A": "€"}},
        {**program("bash", "cat"), "stdin": "/wD+", "stdin_encoding": "base64", "output_encoding": "hex"},
        {**program("bash", "echo hi >out; seq 999"), "fetch_files": ["out"], "output_limit": 10},
        {**program("bash", BUSY), "run_timeout": 50},
        program("c", "int main(void) { return missing; }"),
        {
            **program("python", "print(int(input()) / 3)"),
            "tests": [{"name": "a", "stdin": "1", "expected_stdout": "0.333"}, {"stdin": "2", "expected_stdout": "1"}],
            "compare": {"tolerance": 1e-3},
        },
        {**program("bash", "echo 4"), "tests": [{"stdin": "2"}], "checker": program("bash", "echo no >&2; exit 1")},
    ],
)
def test_the_result_is_that_of_execute(one_server, body):
    job = one_server.post(JOBS, body).json["id"]
    assert steady(ended(one_server, job)["result"]) == steady(one_server.ok(EXECUTE, body))


def test_a_large_request_and_result_come_back_whole(server):
    text = "".join(f'{n} é"\n' for n in range(400_000))
    assert output(server, submit(server, "cat", stdin=text, output_limit=16 << 20)) == text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"language": "nonesuch"}, "not installed"),
        ({"run_timeout": 10**9}, "run_timeout must be"),
        ({"priority": "high"}, 'priority must be one of "normal"|"low"'),
        ({"callback_url": 5}, "callback_url must be a string"),
        ({"callback_url": "http://127.0.0.1:9/"}, "callback_hosts"),
        ({"headers": {"Idempotency-Key": "k" * 256}}, "255 bytes"),
    ],
)
def test_a_bad_body_is_refused_at_once(one_server, fields, message):
    before = one_server.ok(USAGE)["stored"]["jobs"]
    reply = post(one_server, ":", **fields)
    assert reply.status == 400 and message in reply.json["message"]
    assert one_server.ok(USAGE)["stored"]["jobs"] == before


@pytest.mark.parametrize("query", ["/x?wait=soon", "/x?wait=-1", "?state=gone", "?limit=0", "?limit=1.5", "?after=x"])
def test_a_bad_query_is_refused_by_name(one_server, query):
    reply = one_server.get(JOBS + query)
    assert reply.status == 400 and reply.json["message"].startswith(re.search(r"(\w+)=", query)[1])


def test_a_wait_that_runs_out_gives_the_job_as_it_is(server):
    await_running(server, job := submit(server, "sleep 9", run_timeout=10000))
    found = server.ok(f"{JOBS}/{job}?wait=0.05")
    assert (found["state"], found["result"], found["finished_at"]) == ("running", None, None)
    delete(server, job)


def test_deleting_cancels_and_then_forgets(start_server):
    server = start_server(bundles=["bash"])
    await_running(server, job := submit(server, "exec sleep 600", run_timeout=10000))
    waiter = server.send("GET", f"{JOBS}/{job}?wait=600")
    assert (delete(server, job)["state"], look(server, job)["result"]) == ("cancelled", None)
    assert b'"cancelled"' in waiter.getresponse().read()
    wait_until(lambda: "verdict=cancelled" in server.log(), "the job to stop")
    wait_until(lambda: not any(host.programs(launcher) for launcher in host.launchers(server)), "its box to go")
    assert look(server, job)["state"] == "cancelled" and delete(server, job)["forgotten"]
    assert [server.request(method, f"{JOBS}/{job}").status for method in ("GET", "DELETE")] == [404, 404]
    assert server.ok(USAGE)["stored"] == {"jobs": 0, "queued": 0, "running": 0, "bytes": 0}


def test_the_list_is_newest_first_in_pages(new_key):
    client = new_key(concurrency=1)
    done = [submit(client, ":") for _ in range(4)]
    for job in done:
        ended(client, job)
    await_running(client, running := submit(client, "sleep 9", run_timeout=10000))
    queued, cancelled = submit(client, ":"), submit(client, ":")
    delete(client, cancelled)

    def ids(query):
        return [job["id"] for job in listed(client, query)]

    assert ids("limit=2") == ids("state=&limit=") == [cancelled, queued, running, *reversed(done)]
    states = {state: ids(f"state={state}&limit=3") for state in ("queued", "running", "done", "cancelled")}
    assert states == {"queued": [queued], "running": [running], "done": done[::-1], "cancelled": [cancelled]}
    page = client.ok(f"{JOBS}?limit=2&after={running}")
    assert [job["id"] for job in page["jobs"]] == [done[3], done[2]] and "result" not in page["jobs"][0]
    delete(client, done[2])
    assert [job["id"] for job in client.ok(f"{JOBS}?after={page['next']}")["jobs"]] == [done[1], done[0]]
    delete(client, running)
    assert ended(client, queued)["verdict"] == "ok"


def test_no_other_key_reaches_a_job(one_server):
    owner = one_server.with_key(one_server.add_key("reused"))
    ended(owner, job := submit(owner, "echo secret", {"Idempotency-Key": "1"}))
    one_server.cli("key", "revoke", "reused")
    namesake = one_server.with_key(one_server.add_key("reused"))
    for other in one_server, namesake:
        assert [other.request(method, f"{JOBS}/{job}").status for method in ("GET", "DELETE")] == [404, 404]
        assert job not in [each["id"] for each in listed(other)]
        assert submit(other, "echo secret", {"Idempotency-Key": "1"}) != job


def test_a_page_does_not_tell_how_many_jobs_others_have(new_key):
    client = new_key()
    first, _ = submit(client, ":"), submit(client, ":")
    cursors = {client.ok(f"{JOBS}?limit=1")["next"] for _ in range(2)}
    assert [[job["id"] for job in client.ok(f"{JOBS}?after={each}")["jobs"]] for each in cursors] == [[first]] * 2
    assert {client.get(f"{JOBS}?after={guess}").status for guess in ("1", "0" * len(cursors.pop()))} == {400}


def test_strangers_cannot_list_each_others_jobs(start_server):
    server = start_server(bundles=["bash"], anonymous_key="test")
    stranger = server.with_key(None)
    assert output(stranger, submit(stranger, "echo 1")) == "1\n"
    assert stranger.get(JOBS).status == 403


def test_a_retry_gives_the_first_job(server):
    header = {"Idempotency-Key": str(uuid.uuid4())}
    (job,) = set(at_once(lambda _: submit(server, "echo 1", header, stdin="a"), range(16), 8))
    ended(server, job)
    reordered = server.post(JOBS, {"stdin": "a", **program("bash", "echo 1")}, headers=header)
    assert (reordered.status, reordered.json) == (202, {"id": job, "state": "done"})
    other = post(server, "echo 2", header, stdin="a")
    assert other.status == 409 and "Idempotency-Key" in other.json["message"]
    assert server.log().count(f"id={job} ") == 1


def test_low_priority_waits_for_the_keys_other_jobs(new_key):
    client = new_key(concurrency=1)
    await_running(client, blocker := submit(client, "sleep 9", run_timeout=10000))
    low = [submit(client, "date +%s%N", priority="low") for _ in range(20)]
    normal = [submit(client, "date +%s%N") for _ in range(3)]
    wait_until(lambda: client.ok("/health")["pool"]["queueDepth"] >= 4 + len(normal), "all to be in the queue")
    delete(client, blocker)
    assert max(output(client, job) for job in normal) < min(output(client, job) for job in low)


@pytest.mark.slow
def test_one_keys_backlog_does_not_hold_up_another(start_server):
    server = start_server(bundles=["bash"], max_running=1)
    other = server.with_key(server.add_key("other"))
    for _ in range(100):
        submit(server, BUSY, run_timeout=1000)
    assert output(other, submit(other, "echo 1")) == "1\n" and server.execute("bash", ":")["verdict"] == "ok"
    assert server.ok(USAGE)["stored"]["queued"] > 50 and server.ok("/health")["pool"]["queueDepth"] < 20


def test_large_waiting_jobs_leave_room_for_requests_and_keep_their_order(start_server):
    server = start_server(bundles=["bash"], body_budget_mb=4, io_timeout_ms=1000, max_running=4, concurrency=1)
    await_running(server, blocker := submit(server, "sleep 9", run_timeout=10000))
    text = "x" * 200_000
    low = [submit(server, "date +%s%N", stdin=text, priority="low") for _ in range(16)]
    normal = [submit(server, "date +%s%N", stdin=text) for _ in range(16)]
    assert server.post(EXECUTE, program("nonesuch", text)).status == 400
    delete(server, blocker)
    assert max(output(server, job) for job in normal[:8]) < output(server, normal[-1]) < output(server, low[-1])


@pytest.mark.slow
def test_backlogs_leave_room_for_requests(start_server):
    settings = {"max_running": 250, "processes": 8, "concurrency": 1, "judge0_max_batch": 1000, "drain_timeout_ms": 1}
    server = start_server(bundles=["bash"], **settings)
    clients = [server.with_key(server.add_key(f"k{n}")) for n in range(4)]
    batch = {"submissions": [{"language_id": 46, "source_code": "sleep 9"}] * 1000}
    for client in clients:
        assert client.post("/submissions/batch", batch).status == 201
    wait_until(lambda: server.ok("/health")["pool"]["queueDepth"] > 500, "a long queue")
    assert clients[0].ok(f"{JOBS}/{submit(clients[0], ':')}?wait=3")["state"] == "queued"
    assert clients[0].get(USAGE).status == 200 and server.ok("/health")["pool"]["queueDepth"] <= 1024


def test_sleeping_jobs_run_side_by_side(new_key):
    client = new_key()
    jobs = [submit(client, "exec sleep 9", run_timeout=10000) for _ in range(30)]
    wait_until(lambda: client.ok(USAGE)["stored"]["running"] == len(jobs), "all to run")
    assert {delete(client, job)["state"] for job in jobs} == {"cancelled"}


@pytest.mark.slow
def test_a_burst_of_a_thousand_is_taken_whole(new_key):
    client = new_key()
    jobs = at_once(lambda n: submit(client, f"echo {n}"), range(1000), 200)
    assert [output(client, job) for job in jobs] == [f"{n}\n" for n in range(1000)]


def test_polls_do_not_use_up_the_rate(server):
    client = server.with_key(server.add_key(f"k{uuid.uuid4().hex}", "--rate", "2/min"))
    job = submit(client, ":")
    assert {client.get(f"{JOBS}/{job}").status for _ in range(20)} == {200}
    assert [post(client, ":").status for _ in range(2)] == [202, 429]


def test_a_key_is_bounded_by_count(new_key):
    client = new_key(max_stored_jobs=2)
    first, _ = submit(client, ":", {"Idempotency-Key": "a"}), submit(client, ":")
    refused = post(client, ":")
    assert refused.status == 429 and "2 stored jobs (max_stored_jobs)" in refused.json["message"]
    assert submit(client, ":", {"Idempotency-Key": "a"}) == first
    ended(client, first)
    delete(client, first)
    assert post(client, ":").status == 202


def test_a_key_is_bounded_by_bytes_and_results_count(new_key):
    client = new_key(max_stored_mb=1, concurrency=1)
    refused = post(client, ":", stdin="x" * (1 << 20))
    assert refused.status == 429 and "1 MiB (max_stored_mb)" in refused.json["message"]
    await_running(client, blocker := submit(client, "sleep 9", run_timeout=10000))
    count = 4 + 8 * os.cpu_count()
    jobs = [submit(client, "seq 200000", output_limit=2 << 20) for _ in range(count)]
    delete(client, blocker)
    ended(client, jobs[0])
    assert post(client, ":").status == 429
    wait_until(lambda: not any(client.ok("/health")["pool"][name] for name in ("activeJobs", "queueDepth")), "a halt")
    assert client.ok(f"{JOBS}/{jobs[-1]}?wait=2")["state"] == "queued"
    for job in jobs:
        assert output(client, job).endswith("\n200000\n")
        delete(client, job)


def test_jobs_expire_and_do_not_wait_for_ever(new_key):
    brief, impatient = new_key(stored_life_ms=1), new_key(stored_wait_ms=1, concurrency=1)
    job = submit(brief, ":")
    sleepers = [submit(impatient, "sleep 9", run_timeout=10000) for _ in range(8 * os.cpu_count() + 2)]
    result = ended(impatient, sleepers[-1])["result"]
    assert result["verdict"] == "internal_error" and "stored_wait_ms" in result["message"]
    for sleeper in sleepers:
        delete(impatient, sleeper)
    wait_until(lambda: brief.get(f"{JOBS}/{job}").status == 404, "the job to expire")
    assert brief.ok(USAGE)["stored"] == {"jobs": 0, "queued": 0, "running": 0, "bytes": 0}


def test_a_job_does_not_wait_for_ever_in_the_queue_either(new_key):
    client = new_key(stored_wait_ms=1000, concurrency=1)
    await_running(client, blocker := submit(client, "sleep 9", run_timeout=10000))
    assert "stored_wait_ms" in ended(client, submit(client, ":", priority="low"))["result"].get("message", "")
    assert delete(client, blocker)["state"] == "cancelled"
