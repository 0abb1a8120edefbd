"""Jobs that keep coming while a test drains or kills the nodes that serve them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from harness import EXECUTE, program, wait_until
from jobs_api import JOBS, post

CLIENTS = 6


def jobs_done(node):
    return node.log().count("event=job ")


@contextmanager
def load(balancer):
    """Keeps CLIENTS jobs going. Gives a list that gains the verdict of each, or else its HTTP status."""
    outcomes, stopping = [], threading.Event()

    def send_jobs(client):
        count = 0
        while not stopping.is_set():
            count += 1
            text = f"{client}-{count}"
            request = {**program("bash", "sleep 0.05; tr -d ."), "stdin": text + "." * 20000}
            reply = balancer.post(EXECUTE, request)
            outcome = reply.json.get("verdict", reply.status)
            assert outcome != "ok" or reply.json["run"]["stdout"] == text
            outcomes.append(outcome)

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(send_jobs, number) for number in range(CLIENTS)]
        try:
            yield outcomes
        finally:
            stopping.set()
        for client in clients:
            client.result()


@contextmanager
def submissions(balancer):
    """Keeps storing jobs. Gives a list that gains the id of each, or else its HTTP status."""
    outcomes, stopping = [], threading.Event()

    def send_jobs():
        while not stopping.wait(0.05):
            reply = post(balancer, ":", stdin="." * 20000)
            outcomes.append(reply.json.get("id", reply.status))

    with ThreadPoolExecutor(1) as pool:
        client = pool.submit(send_jobs)
        try:
            yield outcomes
        finally:
            stopping.set()
        client.result()


def stored_ids(balancer, names):
    """Those of all the nodes with these names, sorted."""
    pages = (balancer.ok(JOBS + "?limit=1000", headers={"X-Squashbox-Node": name}) for name in names)
    return sorted(job["id"] for page in pages for job in page["jobs"])


def assert_stored_once(balancer, names, fail):
    """Calls `fail` with the name of a node that has stored a submission and not yet answered. It brings that back."""

    def counts():
        replies = [
            balancer.get("/statistics?invalidate_cache=true", headers={"X-Squashbox-Node": name}) for name in names
        ]
        return all(reply.status == 200 for reply in replies) and [
            reply.json["submissions"]["total"] for reply in replies
        ]

    before = wait_until(counts)
    request = {"language_id": 46, "source_code": "sleep 8"}
    with closing(balancer.send("POST", "/submissions?wait=true", request)) as connection:
        after = wait_until(lambda: (now := counts()) != before and now, "a node to store it")
        fail(*(name for name, old, new in zip(names, before, after, strict=True) if old != new))
        assert connection.getresponse().status == 502
    assert wait_until(counts) == after


def await_more(outcomes, count=2 * CLIENTS):
    goal = len(outcomes) + count
    wait_until(lambda: len(outcomes) >= goal, "more replies")
