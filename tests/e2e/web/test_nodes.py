"""Three nodes behind the shipped balancers."""

import os
import shutil
import signal
from contextlib import ExitStack, suppress

import pytest
from harness import EXECUTE, SLOWDOWN, Server, at_once, stdout, wait_until
from host import descendants, launchers, worker_of
from jobs_api import JOBS, output, post, submit
from mcp_api import ERAS, Mcp, error_of
from piston_api import Session
from sites import Site, assert_streams, listens, open_post, read_reply
from steady_load import CLIENTS, assert_stored_once, await_more, jobs_done, load, stored_ids, submissions
from workspaces_api import WORKSPACES, Workspace

NAMES = ("one", "two", "three")


@pytest.fixture(scope="module")
def balanced(webserver):
    """The balancer and its nodes, which got their keys as docs/reference/operate/nodes.md says."""
    # nginx sends a refused job to the next node, so it needs no notice.
    notice_ms = int(4000 * SLOWDOWN) if webserver == "caddy" else 0
    with ExitStack() as stack:
        nodes = [Server(webserver, node_name=name, processes=1, spare_boxes=0) for name in NAMES]
        nodes[1].env["SQUASHBOX_DRAIN_NOTICE_MS"] = str(notice_ms)
        for node in nodes:
            stack.enter_context(node)
        for node in nodes[1:]:
            for name in ("keys.ini", "tokens.ini"):
                shutil.copy(nodes[0].home / "keys" / name, node.home / "keys")
            node.cli("key", "sync")
            node.key = nodes[0].key
        balancer = Site(webserver)
        balancer.write_balancer(nodes)
        balancer.key = nodes[0].key
        yield stack.enter_context(balancer), nodes


@pytest.fixture
def cluster(balanced):
    """The same, once every node runs and gets requests, whatever an earlier test did to them."""
    balancer, nodes = balanced
    for node in nodes:
        if node.process.poll() is not None:
            node.start()
    before = {node: jobs_done(node) for node in nodes}
    with load(balancer) as outcomes:
        wait_until(lambda: all(jobs_done(node) > before[node] for node in nodes), "every node to get jobs")
    assert set(outcomes) == {"ok"}
    return balanced


def power_off(node):
    """Stops every process before it kills any, so that none reacts to another's end."""
    pids = [node.process.pid, *descendants(node.process.pid)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    node.process.wait()
    wait_until(lambda: not listens(node.port), "the node's port to close")


def test_events_are_not_held_back(cluster):
    balancer, nodes = cluster
    assert_streams(balancer, *nodes)


def test_a_callers_fault_is_not_blamed_on_the_nodes(cluster):
    balancer, _ = cluster
    assert "deprecated" not in balancer.log()
    with open_post(balancer, "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"1\r\n{\r\nnonsense\r\n")
        assert read_reply(connection).status == 400


def test_a_session_is_routed_to_its_node(cluster):
    balancer, nodes = cluster
    for node, name in zip(nodes, NAMES, strict=True):
        with Session(node, "bash", "read line; echo got $line") as session:
            assert session.started["token"].startswith(name + ".")
            session.client = balancer
            session.send(name + "\n")
            assert session.end()["code"] == 0
            assert session.text["stdout"] == f"got {name}\n"


def test_a_workspace_is_routed_to_its_node(cluster):
    balancer, nodes = cluster
    for node, name in zip(nodes, NAMES, strict=True):
        with Workspace(node) as space:
            space.client = balancer
            assert space.put("name", name.encode()).status == 200 and space.get("name").body == name.encode()
            assert space.value("open('name').read()") == repr(name)
            listed = balancer.ok(WORKSPACES, headers={"X-Squashbox-Node": name})["workspaces"]
            assert [each["id"] for each in listed] == [space.id]
            newest, older = Mcp(balancer), Mcp(balancer, ERAS[0])
            older.initialize(**{"X-Squashbox-Node": name})
            for mcp in newest, older, newest, older:
                assert mcp.fields("read_file", path="name", workspace=space.id)["content"] == name
        assert node.get(space.path).status == 404


@pytest.mark.slow
def test_mcp_clients_leave_a_node_that_drains(cluster):
    balancer, nodes = cluster
    older = Mcp(balancer, ERAS[0])
    older.initialize(**{"X-Squashbox-Node": "two"})
    with Session(nodes[1], "bash", "read line"):
        nodes[1].process.terminate()
        wait_until(lambda: nodes[1].post(EXECUTE, {}).status == 503, "the drain")
        assert "shutting down" in older.refusal("run_code", language="bash", code=":")
        assert error_of(Mcp(nodes[1], ERAS[0]).post("initialize")) == (503, -32603)
        if balancer.webserver == "nginx":
            assert {Mcp(balancer).fields("run_code", language="bash", code=":")["exit_code"] for _ in range(6)} == {0}
    assert nodes[1].process.wait() == 0
    assert error_of(older.post("ping"))[0] == 404
    older.session = None
    wait_until(lambda: older.initialize().status == 200, "a new session")
    assert not older.session.startswith("two.")


def test_jobs_go_round_a_node_that_has_just_died(cluster):
    balancer, nodes = cluster
    power_off(nodes[0])
    texts = [str(number) * 30000 for number in range(12)]
    assert at_once(lambda text: stdout(balancer.execute("bash", "cat", stdin=text)), texts, 12) == texts
    assert balancer.post(EXECUTE, b" " * (33 << 20)).json["statusCode"] == 413
    assert balancer.post(EXECUTE, b"\xff").json["statusCode"] == 400


def test_draining_a_node_loses_nothing(cluster):
    balancer, nodes = cluster
    earlier = stored_ids(balancer, NAMES)
    with load(balancer) as outcomes, submissions(balancer) as accepted:
        await_more(outcomes, CLIENTS)
        assert nodes[1].stop() == 0
        await_more(outcomes)
    assert set(outcomes) == {"ok"}
    nodes[1].start()
    assert accepted and stored_ids(balancer, NAMES) == sorted(earlier + accepted, key=str)


def test_killing_a_node_loses_only_the_jobs_that_it_had(cluster):
    balancer, nodes = cluster
    with load(balancer) as outcomes:
        await_more(outcomes, CLIENTS)
        power_off(nodes[2])
        await_more(outcomes)
    lost = [outcome for outcome in outcomes if outcome != "ok"]
    assert set(lost) <= {"internal_error", 500, 503}
    assert len(lost) <= CLIENTS


def test_stored_jobs_and_judge0s_tokens_lead_to_their_node(cluster):
    balancer, nodes = cluster
    tokens = []
    for node, name in zip(nodes, NAMES, strict=True):
        assert output(balancer, submit(node, f"echo {name}")) == name + "\n"
        tokens.append(node.post("/submissions", {"language_id": 46, "source_code": ":"}).json["token"])
        assert balancer.ok(f"/submissions/{tokens[-1]}")["token"] == tokens[-1]
        assert balancer.ok(f"/submissions/batch?tokens={tokens[-1]}")["submissions"][0]["token"] == tokens[-1]
    reply = balancer.get("/submissions/batch?tokens=" + ",".join(tokens))
    assert reply.status == 400 and "node" in reply.json["error"]


@pytest.mark.slow
def test_a_job_waits_for_its_node_and_is_stored_once(cluster):
    balancer, nodes = cluster
    retry = {"Idempotency-Key": "first"}
    job = submit(balancer, "sleep 0.3; echo done", retry)
    node = nodes[NAMES.index(job.partition(".")[0])]
    power_off(node)
    assert balancer.get(f"{JOBS}/{job}").status == post(balancer, "sleep 0.3; echo done", retry).status == 503
    node.start()
    assert submit(balancer, "sleep 0.3; echo done", retry) == job
    assert output(balancer, job) == "done\n"


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["node", "worker"])
def test_a_submission_whose_node_dies_is_not_stored_on_another(cluster, victim):
    balancer, nodes = cluster

    def fail(name):
        node = nodes[NAMES.index(name)]
        if victim == "node":
            power_off(node)
            node.start()
        else:
            os.kill(worker_of(*launchers(node)), signal.SIGKILL)
            wait_until(node.answers, "a new worker")

    assert_stored_once(balancer, NAMES, fail)
