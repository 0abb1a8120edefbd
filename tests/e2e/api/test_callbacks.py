"""Callbacks, sent to listeners of the test's own on loopback."""

import base64
import hmac
import json
import os
import re
import signal
import socket
import sqlite3
import ssl
import subprocess
import threading
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from callback_receiver import Receiver
from harness import BUILD, ROOT, WEBSERVERS, Server, is_sanitized, program, wait_until

JOBS = "/api/v1/jobs"
QUICK = {"callback_hosts": "127.0.0.1", "callback_retry_ms": 20, "callback_timeout_ms": 600000}


def submit(client, url=None, source="echo hi"):
    reply = client.post(JOBS, program("bash", source) | ({"callback_url": url} if url else {}))
    assert reply.status == 202, reply.body
    return reply.json["id"]


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def senders(server):
    """Each `squashbox callbacks` of a server, followed by its sending process."""
    try:
        commands = {pid: Path(f"/proc/{pid}/cmdline").read_bytes() for pid in children(server.process.pid)}
        return [
            pid for root, line in commands.items() if line.endswith(b"\0callbacks\0") for pid in [root, *children(root)]
        ]
    except OSError:
        return []


def await_sender(server):
    return wait_until(lambda: len(found := senders(server)) == 2 and found, "the sender")


@contextmanager
def store(server):
    with closing(sqlite3.connect(server.home / "store/store.sqlite", timeout=60)) as database, database:
        yield database


def waiting(server, job):
    with store(server) as database:
        return database.execute("SELECT count(*) FROM outbox WHERE job_id = ?", [job]).fetchone()[0]


def add_callbacks(server, urls, key="test", body=b"{}"):
    """Writes rows as a job's end does, for a key that has stored a job. Returns the first one's id."""
    name, now = uuid.uuid4().hex, int(time.time() * 1000)
    with store(server) as database:
        (owner,) = database.execute("SELECT owner FROM owners WHERE identity GLOB ?", [f"{key}:*"]).fetchone()
        database.executemany(
            "INSERT INTO outbox (owner, job_id, method, url, receiver, created_ms, due_ms, bytes) "
            f"VALUES ({owner}, ?, 'POST', ?, ?, {now}, {now}, 0)",
            [(f"{name}-{i}", url, urlsplit(url).netloc) for i, url in enumerate(urls)],
        )
        database.execute(
            "INSERT INTO callback_bodies SELECT number, ? FROM outbox WHERE job_id GLOB ?", [body, name + "*"]
        )
    return f"{name}-0"


def await_line(log, event, job):
    return wait_until(lambda: re.search(f"event={event} id={job} .*", log()), f"{event} in the log")[0]


def secret_of(token):
    """By the line that the manual gives."""
    (line,) = re.findall(r"^echo \"whsec_.*", (ROOT / "docs/reference/api/callbacks.md").read_text(), re.MULTILINE)
    printed = subprocess.check_output(["sh", "-c", line], env={**os.environ, "TOKEN": token}, text=True)
    return base64.b64decode(printed.removeprefix("whsec_"))


def is_signed(call, token):
    signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.".encode() + call.body
    digest = hmac.digest(secret_of(token), signed, "sha256")
    return call.headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


def certify(folder, name, address):
    """A server's context with a certificate that signs itself, which is left in NAME.pem."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN={name} -addext subjectAltName=IP:{address}"
    subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


@pytest.fixture(scope="module")
def served():
    with Server(WEBSERVERS[0], bundles=["bash"], **QUICK) as server:
        yield server


@pytest.fixture(scope="module")
def unserved():
    """An instance with a store and no callback_hosts, beside which a test runs the sender by hand."""
    with Server(WEBSERVERS[0], bundles=["bash"]) as server:
        submit(server)
        submit(server.with_key(server.add_key("other")))
        yield server


class HandRun:
    def __init__(self, server, folder, wrapper, settings):
        self.path = folder / f"{uuid.uuid4().hex}.log"
        env = server.env | {f"SQUASHBOX_{name.upper()}": str(value) for name, value in (QUICK | settings).items()}
        with self.path.open("w") as log:
            self.process = subprocess.Popen([*wrapper, BUILD / "squashbox", "callbacks"], env=env, stderr=log)

    def log(self):
        return self.path.read_text()


@pytest.fixture
def by_hand(unserved, tmp_path):
    """Starts `squashbox callbacks` with the given settings."""
    runs = []

    def start(wrapper=(), **settings):
        runs.append(HandRun(unserved, tmp_path, wrapper, settings))
        return runs[-1]

    yield start
    for run in runs:
        run.process.terminate()
        run.process.wait(60)
        assert "Sanitizer" not in run.log() and "runtime error:" not in run.log(), run.log()[-6000:]
    with store(unserved) as database:
        database.execute("DELETE FROM outbox")


@pytest.fixture
def listen(stack):
    return lambda *answer, **options: stack.enter_context(Receiver(*answer, **options))


@pytest.fixture
def gate():
    """`gate.answer` keeps each call waiting, until the gate is set."""
    event = threading.Event()
    event.answer = lambda _: event.wait() and 200
    yield event
    event.set()


def test_a_callback_is_the_job_signed(served, listen):
    receiver = listen()
    job = submit(served, receiver.url.replace("//", "//user:p%40ss@") + "/hook?a=b")
    (call,) = receiver.wait()
    assert (call.method, call.path, call.headers["Content-Type"]) == ("POST", "/hook?a=b", "application/json")
    assert call.headers["Authorization"] == "Basic " + base64.b64encode(b"user:p@ss").decode()
    assert call.json() == served.ok(f"{JOBS}/{job}") and call.json()["result"]["run"]["stdout"] == "hi\n"
    assert call.headers["webhook-id"] == job.replace(".", "_")
    assert abs(int(call.headers["webhook-timestamp"]) - time.time()) < 300
    assert is_signed(call, served.key) and not is_signed(call, served.key + "x")
    wait_until(lambda: not waiting(served, job))
    assert len(receiver.calls) == 1


def test_a_url_that_is_not_listed_is_refused(served, unserved, listen):
    def answer(server, url):
        reply = server.post(JOBS, program("bash", "true") | {"callback_url": url})
        return reply.status, b"callback_hosts" in reply.body

    assert answer(served, listen(host="127.0.0.2").url) == (400, True)
    assert answer(served, listen().url.replace("http", "ftp")) == (400, False)
    assert answer(unserved, listen().url) == (400, True)


def test_it_is_tried_again_until_the_answer_is_2xx(served, listen):
    answers = iter([500, 404, 204])
    receiver = listen(lambda _: next(answers))
    job = submit(served, receiver.url.replace("//", "//user:hidden@") + "/hidden?hidden")
    calls = receiver.wait(3)
    wait_until(lambda: not waiting(served, job))
    assert len(receiver.calls) == 3 and len({(call.headers["webhook-id"], call.body) for call in calls}) == 1
    assert all(is_signed(call, served.key) for call in calls)
    lines = re.findall(rf"callback_failed id={job} key=test \S+ tries=(\d) retry_ms=(\d+) .* was (\d+)", served.log())
    assert [(tries, int(wait) // 20, status) for tries, wait, status in lines] == [("1", 1, "500"), ("2", 2, "404")]
    assert "hidden" not in served.log()


def test_a_refused_connection_is_tried_again(served, listen):
    receiver = listen(listening=False)
    job = submit(served, receiver.url)
    assert "connect" in await_line(served.log, "callback_failed", job)
    receiver.listen()
    assert receiver.wait()[0].json()["id"] == job


def test_no_redirect_is_followed(unserved, by_hand, listen):
    target = listen()
    receiver = listen(lambda _: (307, {"Location": target.url}, b""))
    job, run = add_callbacks(unserved, [receiver.url]), by_hand()
    wait_until(lambda: target.calls or "callback_failed" in run.log())
    assert not target.calls and "307, and no redirect" in await_line(run.log, "callback_failed", job)


def test_a_reply_without_end_is_not_read(unserved, by_hand):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        job = add_callbacks(unserved, [f"http://127.0.0.1:{listener.getsockname()[1]}"])
        run = by_hand()
        with listener.accept()[0] as connection, pytest.raises(ConnectionError):
            connection.recv(1)
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n" + bytes(64 << 20))
    wait_until(lambda: not waiting(unserved, job))
    assert "callback_" not in run.log()


def test_it_gives_up_on_a_receiver_that_never_answers(unserved, by_hand, listen, gate):
    job = add_callbacks(unserved, [listen(gate.answer).url])
    run = by_hand(callback_timeout_ms=50, callback_give_up_ms=300)
    assert "timed out" in await_line(run.log, "callback_dropped", job)
    assert not waiting(unserved, job)


def test_a_large_body_arrives_whole(unserved, by_hand, listen):
    receiver, body = listen(), json.dumps(list(range(700_000))).encode()
    add_callbacks(unserved, [receiver.url], body=body)
    by_hand()
    (call,) = receiver.wait()
    assert call.body == body and is_signed(call, unserved.key)


@pytest.mark.parametrize("backlog", [2000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_slow_receiver_holds_up_no_other_receiver_or_key(unserved, by_hand, listen, gate, backlog):
    shared, healthy = listen(lambda call: gate.answer(call) if call.path == "/slow" else 200), listen()
    add_callbacks(unserved, [f"{shared.url}/slow"] * backlog + [listen(listening=False).url] * backlog)
    by_hand(callback_retry_ms=1000)
    shared.wait()
    add_callbacks(unserved, [healthy.url] * 100)
    add_callbacks(unserved, [f"{shared.url}/quick"] * 100, key="other")
    wait_until(lambda: len(healthy.calls) == sum(call.path == "/quick" for call in shared.calls) == 100)
    assert len(shared.calls) <= 116 and len({call.headers["webhook-id"] for call in healthy.calls}) == 100


def test_a_key_with_many_slow_receivers_holds_up_no_other_key(unserved, by_hand, listen, stack):
    silent = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(600)]
    add_callbacks(unserved, [f"http://127.0.0.1:{each.getsockname()[1]}" for each in silent] * 5)
    first, second = listen(), listen(host="127.0.0.3")  # The second sorts after all the rest.
    add_callbacks(unserved, [second.url], key="other")
    by_hand(callback_hosts="127.0.0.1 127.0.0.3")
    second.wait()
    add_callbacks(unserved, [first.url] * 20, key="other")
    assert len(first.wait(20)) == 20
    for each in silent:
        each.close()


def test_a_dead_receivers_queue_is_not_raced_through(unserved, by_hand, listen):
    add_callbacks(unserved, [listen(listening=False).url] * 1000)
    run, healthy = by_hand(callback_retry_ms=600000), listen()
    wait_until(lambda: run.log().count("callback_failed") >= 8)
    for count in range(1, 4):
        add_callbacks(unserved, [healthy.url])
        healthy.wait(count)
    assert run.log().count("callback_failed") <= 12


def test_the_list_is_read_again_before_each_try(unserved, by_hand, listen):
    receiver = listen()
    job = add_callbacks(unserved, [receiver.url.replace("127.0.0.1", "localhost")])
    run = by_hand()
    wait_until(lambda: receiver.calls or "callback_failed" in run.log())
    assert not receiver.calls and "callback_hosts does not list" in await_line(run.log, "callback_failed", job)


def with_hosts(hosts):
    """A wrapper under which names are looked up in this file, and nowhere else."""
    switch = hosts.with_name("nsswitch.conf")
    switch.write_text("hosts: files\n")
    mounts = f"mount --bind {hosts} /etc/hosts && mount --bind {switch} /etc/nsswitch.conf"
    return ["unshare", "--mount", "--propagation", "private", "sh", "-c", mounts + ' && exec "$@"', "sh"]


def test_the_address_behind_a_name_is_checked(unserved, by_hand, listen, tmp_path):
    (tmp_path / "hosts").write_text("127.0.0.2 exact.test a.wild.test\n127.0.0.3 listed.wild.test\n")
    barred, listed, local = listen(host="127.0.0.2"), listen(host="127.0.0.3"), listen()
    jobs = [add_callbacks(unserved, [f"http://{name}:{barred.port}"]) for name in ("exact.test", "a.wild.test")]
    add_callbacks(unserved, [f"http://listed.wild.test:{listed.port}", f"http://localhost:{local.port}"])
    run = by_hand(with_hosts(tmp_path / "hosts"), callback_hosts="exact.test *.wild.test localhost 127.0.0.3")
    wait_until(lambda: barred.calls or all(job in run.log() for job in jobs))
    assert not barred.calls and listed.wait() and local.wait()
    assert all("the name leads to 127.0.0.2" in await_line(run.log, "callback_failed", job) for job in jobs)


def test_a_name_that_does_not_resolve_holds_up_nobody(unserved, by_hand, listen, tmp_path):
    os.mkfifo(tmp_path / "hosts")  # Opening it takes for ever.
    receiver, job = listen(), add_callbacks(unserved, ["http://stuck.test"])
    run = by_hand(with_hosts(tmp_path / "hosts"), callback_hosts="stuck.test 127.0.0.1", callback_timeout_ms=200)
    assert "Resolving timed out" in await_line(run.log, "callback_failed", job)
    add_callbacks(unserved, [receiver.url])
    assert receiver.wait()


def test_no_proxy_is_taken_from_the_environment(unserved, by_hand, listen):
    proxy, receiver = listen(), listen()
    add_callbacks(unserved, [receiver.url])
    by_hand(["env", "no_proxy=", "NO_PROXY=", f"http_proxy={proxy.url}", f"ALL_PROXY={proxy.url}"])
    wait_until(lambda: proxy.calls or receiver.calls)
    assert not proxy.calls


def test_certificates_are_verified(unserved, by_hand, listen, tmp_path):
    addresses = {"trusted": "127.0.0.1", "misnamed": "127.0.0.2", "unknown": "127.0.0.1"}
    trusted, *others = (listen(tls=certify(tmp_path, *each)) for each in addresses.items())
    authorities = tmp_path / "authorities.pem"
    authorities.write_text((tmp_path / "trusted.pem").read_text() + (tmp_path / "misnamed.pem").read_text())
    authorities.chmod(0o600)
    _, *jobs = (add_callbacks(unserved, [receiver.url]) for receiver in (trusted, *others))
    run = by_hand(callback_ca_file=authorities, callback_retry_ms=600000)
    assert is_signed(trusted.wait()[0], unserved.key)
    for receiver, job in zip(others, jobs, strict=True):
        wait_until(lambda: receiver.calls or job in run.log())  # noqa: B023
        assert not receiver.calls and "certificate" in await_line(run.log, "callback_failed", job)


def test_a_new_key_works_at_once_and_a_revoked_ones_callbacks_are_dropped(served, listen):
    await_sender(served)
    receiver, token = listen(lambda _: 500), served.add_key("passing")
    job = submit(served.with_key(token), receiver.url)
    assert is_signed(receiver.wait()[0], token)
    served.cli("key", "revoke", "passing")
    served.add_key("passing")
    assert "revoked" in await_line(served.log, "callback_dropped", job)
    assert not waiting(served, job) and all(is_signed(call, token) for call in receiver.calls)


def test_unreadable_keys_drop_nothing_and_a_key_without_a_token_signs_nothing(unserved, by_hand, listen):
    submit(unserved.with_key(unserved.add_key("bare")))
    tokens, keys = unserved.home / "keys/tokens.ini", unserved.home / "keys/keys.ini"
    tokens.write_text(tokens.read_text().partition("[bare]")[0])
    receiver = listen()
    add_callbacks(unserved, [receiver.url], key="bare")
    away = keys.rename(keys.with_suffix(".away"))
    try:
        run = by_hand()
        wait_until(lambda: "keys.ini" in run.log())
    finally:
        away.rename(keys)
    (call,) = receiver.wait()
    assert "webhook-signature" not in call.headers and call.headers["webhook-id"]


@pytest.mark.parametrize("victim", [0, 1], ids=["parent", "sender"])
def test_a_sender_that_is_killed_is_replaced_and_sends_again(served, listen, gate, victim):
    receiver = listen(gate.answer)
    job = submit(served, receiver.url)
    receiver.wait()
    old = await_sender(served)
    os.kill(old[victim], signal.SIGKILL)
    assert [call.json()["id"] for call in receiver.wait(2)] == [job, job]
    wait_until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in old))
    gate.set()
    wait_until(lambda: not waiting(served, job))


def test_callbacks_outlast_a_restart(served, listen):
    receiver = listen(listening=False)
    job = submit(served, receiver.url)
    await_line(served.log, "callback_failed", job)
    old = await_sender(served)
    assert served.stop() == 0 and not any(Path(f"/proc/{pid}").exists() for pid in old)
    receiver.listen()
    served.start()
    assert is_signed(receiver.wait()[0], served.key)


def test_a_job_that_ends_while_the_server_stops_gets_its_callback(served, listen):
    receiver = listen()
    await_sender(served)
    job = submit(served, receiver.url, "sleep 0.3")
    wait_until(lambda: served.ok(f"{JOBS}/{job}")["state"] != "queued")
    served.stop()
    calls = list(receiver.calls)
    served.start()
    assert [call.json()["id"] for call in calls] == [job]


def test_a_sender_that_cannot_start_does_not_stop_the_service(start_server):
    server = start_server(bundles=["bash"], callback_ca_file="/dev/null", **QUICK)
    wait_until(lambda: server.log().count("callback_ca_file has no certificate") >= 2)
    assert server.execute("bash", "true")["verdict"] == "ok"


def test_a_store_that_cannot_be_written_loses_and_repeats_nothing(unserved, by_hand, listen):
    receiver = listen()
    add_callbacks(unserved, [receiver.url] * 50)
    with store(unserved) as database:
        database.execute("CREATE TRIGGER unwell BEFORE DELETE ON outbox BEGIN SELECT raise(FAIL, 'unwell'); END")
    try:
        run = by_hand()
        wait_until(lambda: "unwell" in run.log())
    finally:
        with store(unserved) as database:
            database.execute("DROP TRIGGER unwell")
    assert len({call.headers["webhook-id"] for call in receiver.wait(50)}) == 50
    assert run.log().count("unwell") == 1


def memory_holds(pid, text):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for start, end in re.findall(r"^(\w+)-(\w+) rw.p", Path(f"/proc/{pid}/maps").read_text(), re.MULTILINE):
            if text.encode() in os.pread(memory.fileno(), int(end, 16) - int(start, 16), int(start, 16)):
                return True
    return False


def test_the_sender_has_no_privilege_and_no_token(unserved, by_hand, listen):
    receiver = listen()
    add_callbacks(unserved, [receiver.url])
    parent = by_hand(["env", f"SQUASHBOX_KEY={unserved.key}"]).process.pid
    receiver.wait()
    (sender,) = children(parent)
    status = dict(re.findall(r"(\w+):[\t ]*(.*)", Path(f"/proc/{sender}/status").read_text()))
    owner = (unserved.home / "store").stat().st_uid
    assert owner != 0 and status["Uid"].split() == status["Gid"].split() == [str(owner)] * 4
    assert {int(status[f"Cap{name}"], 16) for name in ("Inh", "Prm", "Eff", "Bnd", "Amb")} == {0}
    assert (status["NoNewPrivs"], status["Groups"]) == ("1", "")
    assert not any("sqlite" in os.readlink(link) for link in Path(f"/proc/{parent}/fd").iterdir())
    if not is_sanitized():  # Its shadow memory is too large to read.
        assert memory_holds(parent, unserved.key) and not memory_holds(sender, unserved.key)


def test_it_waits_while_the_stores_folder_is_roots(by_hand, tmp_path):
    (tmp_path / "store").mkdir()
    run = by_hand(store_dir=tmp_path / "store")
    wait_until(lambda: "waiting for the pool" in run.log() or children(run.process.pid))
    assert not children(run.process.pid) and not any((tmp_path / "store").iterdir())
    run.process.terminate()
    assert run.process.wait(60) == 0


def test_it_ends_when_the_stores_folder_changes_hands(unserved, by_hand, tmp_path):
    folder, owner = tmp_path / "store", (unserved.home / "store").stat().st_uid
    folder.mkdir()
    os.chown(folder, owner, owner)
    run = by_hand(store_dir=folder)
    wait_until(lambda: any(folder.iterdir()))
    os.chown(folder, 0, 0)
    assert run.process.wait(60) == 1 and "has a new owner" in run.log()


def test_there_is_no_sender_without_callback_hosts(unserved):
    assert senders(unserved) == [] and "event=callbacks" not in unserved.log()
    refused = unserved.cli("callbacks", check=False)
    assert refused.returncode == 1 and "set callback_hosts" in refused.stderr


def test_there_is_one_sender_at_a_time(served):
    await_sender(served)
    assert "already running" in served.cli("callbacks", check=False).stderr


def test_health_says_whether_callbacks_are_sent(served, unserved):
    def finding(server, **variables):
        findings = json.loads(server.cli("health", "--json", check=False, env=server.env | variables).stdout)
        return [each["status"] for each in findings if each["check"] == "callbacks"]

    await_sender(served)
    listed = {"SQUASHBOX_CALLBACK_HOSTS": "127.0.0.1"}
    assert (finding(served), finding(unserved, **listed)) == (["ok"], ["warning"])
    assert finding(unserved, **listed, SQUASHBOX_CALLBACK_CA_FILE="/dev/null") == ["failed"]
