"""Stored jobs, as a client calls them."""

from harness import program, wait_until

JOBS = "/api/v1/jobs"
USAGE = "/api/v1/usage"
BUSY = "while :; do :; done"


def post(client, source, headers=None, language="bash", **fields):
    return client.post(JOBS, {**program(language, source), **fields}, headers=headers)


def submit(client, source, headers=None, **fields):
    """The new job's id."""
    reply = post(client, source, headers, **fields)
    assert reply.status == 202, (reply.status, reply.body)
    return reply.json["id"]


def look(client, job):
    return client.ok(f"{JOBS}/{job}")


def ended(client, job):
    def if_ended():
        found = client.ok(f"{JOBS}/{job}?wait=5")
        return found["state"] in ("done", "cancelled") and found

    return wait_until(if_ended, f"the end of {job}", 120)


def output(client, job):
    result = ended(client, job)["result"]
    assert result["verdict"] == "ok", result
    return result["run"]["stdout"]


def await_running(client, job):
    wait_until(lambda: look(client, job)["state"] == "running", f"the start of {job}")


def delete(client, job):
    reply = client.request("DELETE", f"{JOBS}/{job}")
    assert reply.status == 200, (reply.status, reply.body)
    return reply.json


def listed(client, query=""):
    """Every job, through all pages."""
    jobs, after = [], ""
    while after is not None:
        page = client.ok(f"{JOBS}?{query}&after={after}")
        jobs, after = jobs + page["jobs"], page["next"]
    return jobs
