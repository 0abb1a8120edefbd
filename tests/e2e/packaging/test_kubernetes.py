"""What packaging/kubernetes says, run as processes, and with --slow in the image. cluster.py is the stand-in."""

import copy
import os
import re
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from cluster import MANIFESTS, Cluster, Processes, read_objects
from command_line import Home
from harness import EXECUTE, ROOT, Client, bundle_file, program, stdout, wait_until
from host import descendants, named
from images import Containers
from jobs_api import JOBS, look, output, post, submit
from mcp_api import ERAS, Mcp, error_of
from piston_api import SESSION, Session
from problems_api import ADD, SUM, store, tarred
from sites import assert_streams
from steady_load import assert_stored_once, await_more, jobs_done, load, stored_ids, submissions
from workspaces_api import WORKSPACES

ECHO = "read line; echo got $line"
NAMES = ("squashbox-0", "squashbox-1")


def key_files(home):
    return {name: (home.path / "keys" / name).read_text() for name in ("keys.ini", "tokens.ini")}


def publish(cluster, bundle):
    """Runs the install job, with a finished bundle in place of its build."""
    template = copy.deepcopy(cluster.objects["CronJob", "squashbox-install"]["spec"]["jobTemplate"]["spec"]["template"])
    (build,) = template["spec"]["initContainers"]
    assert build["args"][:2] == ["squashbox", "install"]
    build["args"][2:] = ["--file", f"/mnt/given/{bundle.name}"]
    build["volumeMounts"].append({"name": "given", "mountPath": "/mnt/given", "readOnly": True})
    template["spec"]["volumes"].append({"name": "given", "persistentVolumeClaim": {"claimName": "given"}})
    cluster.claims["given"] = bundle.parent
    job = cluster.start_pod("install", template)
    assert job.wait() == [0], job.log()


@pytest.fixture(scope="module")
def admin():
    """The home in which the operator manages keys."""
    with Home() as home:
        home.key = home.run("key", "add", "caller", "--rate", "none").stdout.strip()
        home.metrics_key = home.run("key", "add", "metrics", "--admin").stdout.strip()
        yield home


@pytest.fixture(scope="module", params=["processes", pytest.param("containers", marks=pytest.mark.slow)])
def running(request, admin):
    with tempfile.TemporaryDirectory(prefix="squashbox-test-", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        runtime = Processes(folder) if request.param == "processes" else Containers(request.getfixturevalue("podman"))
        # No notice is the harder case for a drain, as well as the quicker.
        env = {"SQUASHBOX_DRAIN_NOTICE_MS": 0, "NOTICE_SECONDS": 0, "SQUASHBOX_PROCESSES": 1}
        with Cluster(folder, runtime, {"squashbox-keys": key_files(admin)}, **env) as cluster:
            publish(cluster, bundle_file("bash").resolve())
            yield cluster


@pytest.fixture
def cluster(running, admin):
    """With a router, and two replicas that get jobs, whatever an earlier test did to them."""
    names = {pod.name for pod in running.pods}
    started = [running.start_replica(number) for number in (0, 1) if f"squashbox-{number}" not in names]
    for pod in started + ([] if "router" in names else [running.start_router()]):
        pod.await_ready()
    running.stale_pods = None
    running.client = Client(8080, admin.key)
    wait_until(running.client.answers, "the router to find a pod")
    await_jobs_on(running, started)
    return running


def pod_named(cluster, name):
    return next(pod for pod in cluster.pods if pod.name == name)


def replicas(cluster):
    return [pod for pod in cluster.pods if pod.name != "router"]


def await_jobs_on(cluster, pods):
    wait_until(lambda: stdout(cluster.client.execute("bash", "echo 1")) and all(map(jobs_done, pods)), "jobs on each")


def session_on(cluster, pod):
    def session_if_there():
        session = Session(cluster.client, "bash", ECHO)
        if session.started["token"].startswith(pod.name + "."):
            return session
        assert session.act(action="stop").status == 200

    return wait_until(session_if_there, f"a session on {pod.name}")


def assert_echoes(session):
    for _ in range(10):
        assert session.poll()["code"] is None
    session.send("it\n")
    assert session.end()["code"] == 0 and session.text["stdout"] == "got it\n"


def test_a_job_runs_through_the_router_and_needs_a_key(cluster):
    assert all(pod.probe("livenessProbe") for pod in cluster.pods)
    assert stdout(cluster.client.execute("bash", "echo é")) == "é\n"
    assert cluster.client.post(EXECUTE, program("bash", ""), key=None).status == 401
    assert cluster.client.post(EXECUTE, b" " * (33 << 20)).json["statusCode"] == 413
    assert not any("Your API key" in pod.log() or "level=error" in pod.log() for pod in cluster.pods)
    assert_streams(cluster.client, *replicas(cluster))


def test_a_problem_that_one_pod_stored_is_there_for_all(cluster):
    store(cluster.client, "sum", tarred({**SUM, "2.in": "20 22\n" + "x" * (33 << 20)}))
    for pod in replicas(cluster):
        body = {**program("bash", ADD), "problem": "sum"}
        assert cluster.client.ok(EXECUTE, body, headers={"X-Squashbox-Node": pod.name})["passed"] == 2


def test_a_workspace_and_an_mcp_session_reach_their_pod(cluster):
    """The pods have no Python, so each is known by how it says that it lacks the workspace."""
    client = cluster.client
    for name in NAMES:
        made, older = f"{name}.{'0f' * 16}", Mcp(client, ERAS[0])
        older.initialize(**{"X-Squashbox-Node": name})
        for mcp in [Mcp(client), older] * 4:
            assert "does not exist" in mcp.refusal("run_python", code="1", workspace=made)
        reply = client.request("PUT", f"{WORKSPACES}/{made}/files/large", bytes(33 << 20))
        assert reply.status == 404 and "workspace" in reply.json["message"]
    gone = f"squashbox-7.{'0f' * 16}"
    for method, end in ("GET", ""), ("POST", "/run"), ("PUT", "/files/a"):
        assert client.request(method, f"{WORKSPACES}/{gone}{end}", b"{}").status == 503
    older.session = gone
    assert error_of(older.post("ping"))[0] == 404


def polls_of_new_jobs(client, name):
    """The paths and headers that ask for a job and a Judge0 submission, which it stores on that pod."""
    headers = {"X-Squashbox-Node": name}
    job = submit(client, ":", headers)
    token = client.post("/submissions", {"language_id": 46, "source_code": ":"}, headers=headers).json["token"]
    assert job.startswith(name + ".")
    paths = [f"{JOBS}/{job}", f"/submissions/{token}", f"/submissions/{token}/"]
    paths.append(f"/submissions/batch?tokens={token}%2C{token}")
    return [*((path, {}) for path in paths), ("/submissions/batch", {"tokens": token})]


def test_sessions_and_stored_jobs_reach_their_pod_even_one_that_is_added_later(cluster):
    client = cluster.client
    jobs = [submit(client, ":", {"Idempotency-Key": key}) for key in "abcdefgh"]
    assert {job.partition(".")[0] for job in jobs} == set(NAMES)
    added = cluster.start_replica(12).await_ready()
    polls = {}
    for pod in replicas(cluster):
        with session_on(cluster, pod) as session:
            assert_echoes(session)
        polls[pod] = polls_of_new_jobs(client, pod.name)
        assert {client.get(path, headers=headers).status for path, headers in polls[pod] * 3} == {200}
    assert [submit(client, ":", {"Idempotency-Key": key}) for key in "abcdefgh"] == jobs
    added.terminate()
    assert added.wait() == [0, 0]
    wait_until(lambda: client.get(polls[added][0][0]).status == 503, "the pod to be missed")
    assert {client.get(path, headers=headers).status for path, headers in polls[added]} == {503}
    assert post(client, ":", {"X-Squashbox-Node": added.name}).status == 503
    assert client.get(JOBS, headers={"X-Squashbox-Node": "squashbox-0.other"}).status == 400


@pytest.mark.slow
def test_a_keys_judge0_submissions_can_be_kept_on_one_pod(cluster):
    def restart_router(by_key):
        router = pod_named(cluster, "router")
        router.terminate()
        router.wait()
        cluster.env["JUDGE0_BY_KEY"] = by_key
        cluster.start_router().await_ready()

    def poll_together():
        replies = [cluster.client.post("/submissions", {"language_id": 46, "source_code": ":"}) for _ in range(20)]
        return cluster.client.get(
            "/submissions/batch?tokens=" + ",".join(each.json["token"] for each in replies)
        ).status

    wait_until(lambda: poll_together() == 400, "submissions on both pods")
    restart_router("true")
    try:
        assert poll_together() == 200
    finally:
        restart_router("false")


@pytest.mark.slow
def test_a_submission_whose_pod_fails_is_not_stored_on_another(cluster):
    if not isinstance(cluster.runtime, Processes):
        pytest.skip("a container's processes are not among the test's own")

    def fail(name):
        pod = pod_named(cluster, name)
        for pid in named("nginx", descendants(pod.processes[0].pid)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        pod.terminate()
        pod.wait()
        cluster.start_replica(NAMES.index(name)).await_ready()

    assert_stored_once(cluster.client, NAMES, fail)


@pytest.mark.parametrize(
    "token", ["squashbox-7.abc", "squashbox-0.abc", "a.b.c", "squashbox-0:1/.x", "x" * 99 + "-0.a"]
)
def test_a_session_that_no_pod_has_is_not_found(cluster, token):
    assert cluster.client.get(SESSION + "?after=0", headers={"x-scripticx-session": token}).status == 404


def test_a_drain_under_load_loses_no_job_and_no_session_though_dns_lags(cluster):
    leaving = pod_named(cluster, "squashbox-1")
    cluster.stale_pods = replicas(cluster)
    job = submit(cluster.client, "echo kept", {"X-Squashbox-Node": leaving.name})
    earlier = stored_ids(cluster.client, NAMES)
    with (
        session_on(cluster, leaving) as session,
        load(cluster.client) as outcomes,
        submissions(cluster.client) as accepted,
    ):
        before = jobs_done(leaving)
        wait_until(lambda: jobs_done(leaving) > before, "the pod to get jobs")
        leaving.terminate()
        wait_until(lambda: not leaving.probe("readinessProbe"), "the pod to be unready")
        await_more(outcomes)
        assert leaving.probe("livenessProbe")
        assert look(cluster.client, job)["id"] == job
        assert_echoes(session)
        assert leaving.wait() == [0, 0]
        await_more(outcomes)
    assert set(outcomes) == {"ok"}
    assert session.get().status == 404
    assert cluster.client.get(f"{JOBS}/{job}").status == 503

    cluster.start_replica(1).await_ready()
    wait_until(lambda: cluster.client.get(f"{JOBS}/{job}").status != 503, "the router to find the new pod")
    assert output(cluster.client, job) == "kept\n"
    assert accepted and stored_ids(cluster.client, NAMES) == sorted(earlier + accepted, key=str)


def test_a_router_that_leaves_delivers_the_replies_that_it_owes(cluster):
    router = pod_named(cluster, "router")
    request = {**program("bash", "echo first; sleep 1; echo last"), "run_timeout": 10000}
    with cluster.client.stream("POST", EXECUTE, request, {"Accept": "text/event-stream"}) as response:
        assert any(b"first" in line for line in response)
        router.terminate()
        assert b'"verdict":"ok"' in response.read()
    assert router.wait() == [0]


def test_with_no_ready_pod_the_router_says_so(cluster):
    pods = replicas(cluster)
    for pod in pods:
        pod.ready = False
    try:
        reply = wait_until(lambda: (got := cluster.client.get("/readyz")).status != 200 and got, "the router to notice")
        assert (reply.status, reply.json["message"]) == (503, "no pod is answering; try again")
    finally:
        for pod in pods:
            pod.ready = True


def statuses(cluster, key):
    return {pod.get("http", "/api/v1/languages", {"X-API-Key": key})[0] for pod in replicas(cluster)}


def await_status(cluster, key, status):
    def is_everywhere():
        with suppress(ConnectionError):  # A reload may close a connection that has sent nothing yet.
            return statuses(cluster, key) == {status}

    wait_until(is_everywhere, f"every pod to answer {status}")


def test_a_changed_secret_takes_effect_under_load(cluster, admin):
    key = admin.run("key", "add", "later").stdout.strip()
    await_status(cluster, key, 401)
    with load(cluster.client) as outcomes:
        cluster.update_secret("squashbox-keys", key_files(admin))
        await_status(cluster, key, 200)
        await_more(outcomes)
    assert set(outcomes) == {"ok"}
    admin.run("key", "revoke", "later")
    cluster.update_secret("squashbox-keys", key_files(admin))
    await_status(cluster, key, 401)
    for pod in replicas(cluster):
        assert (pod.volumes["home"] / "keys/tokens.ini").stat().st_mode & 0o777 == 0o600
        assert admin.key not in pod.log()


@pytest.mark.parametrize(
    ("fault", "words"), [({"keys.ini": "[caller]\nrate = often\n"}, "keys.ini, line 2"), ({}, "cannot stat")]
)
def test_a_faulty_secret_leaves_the_earlier_keys(cluster, admin, fault, words):
    before = {pod: pod.log().count("earlier ones still hold") for pod in replicas(cluster)}
    cluster.update_secret("squashbox-keys", {"tokens.ini": key_files(admin)["tokens.ini"], **fault})
    try:
        wait_until(lambda: all(pod.log().count("earlier ones still hold") > before[pod] for pod in before), "a refusal")
        assert all(words in pod.log() for pod in before)
        await_status(cluster, admin.key, 200)
    finally:
        cluster.update_secret("squashbox-keys", key_files(admin))


def test_the_monitor_reads_the_metric_that_the_autoscaler_uses(cluster, admin):
    objects = read_objects(MANIFESTS / "autoscaling")
    monitor = objects["PodMonitor", "squashbox"]["spec"]
    (endpoint,) = monitor["podMetricsEndpoints"]
    metric = objects["HorizontalPodAutoscaler", "squashbox"]["spec"]["metrics"][0]["pods"]["metric"]["name"]
    pods = [pod for pod in cluster.pods if monitor["selector"]["matchLabels"].items() <= pod.labels.items()]
    assert pods == replicas(cluster)
    assert pods[0].get(endpoint["port"], endpoint["path"])[0] == 401
    headers = {"Authorization": f"{endpoint['authorization']['type']} {admin.metrics_key}"}

    def depth():
        pages = [pod.get(endpoint["port"], endpoint["path"], headers)[1] for pod in pods]
        return sum(int(re.search(rf"^{metric} (\d+)$", page, re.MULTILINE)[1]) for page in pages)

    assert depth() == 0
    busy = {**program("bash", "while :; do :; done"), "run_timeout": 10000}
    connections = []
    try:
        wait_until(lambda: connections.append(cluster.client.send("POST", EXECUTE, busy)) or depth(), "a queue")
    finally:
        for connection in connections:
            connection.close()
    wait_until(lambda: depth() == 0, "the queue to empty")


def test_the_grace_periods_outlast_the_drain_and_that_the_longest_job():
    objects = read_objects(MANIFESTS / "base")
    defaults = re.findall(
        r"^\| `(\w+_ms)` \| (\d+) ", (ROOT / "docs/reference/operate/settings.md").read_text(), re.MULTILINE
    )
    given = objects["ConfigMap", "squashbox-settings"]["data"]
    ms = {name: int(given.get(f"SQUASHBOX_{name.upper()}", value)) for name, value in defaults}
    assert ms["drain_timeout_ms"] > max(ms["max_total_timeout_ms"], ms["session_lifetime_ms"])
    for workload in ("StatefulSet", "squashbox"), ("Deployment", "squashbox-router"):
        grace_ms = objects[workload]["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] * 1000
        assert grace_ms > ms["drain_notice_ms"] + ms["drain_timeout_ms"] + ms["io_timeout_ms"]
