"""Calling Judge0's routes in tests."""

import base64
import io
import zipfile

from harness import wait_until

TEXT, BASH, C, CPP, PYTHON, MULTI_FILE = 43, 46, 50, 54, 71, 89
USUAL_FIELDS = ["stdout", "time", "memory", "stderr", "token", "compile_output", "message", "status"]


def b64(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def zipped(files):
    """`files` gives the content of each name, or of each ZipInfo."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return b64(archive.getvalue())


def submission(source=":", language_id=BASH, **fields):
    return {"language_id": language_id, "source_code": source, **fields}


def answer(reply, status):
    assert reply.status == status, (reply.status, reply.body[:2000])
    return reply.json


def run(client, *arguments, query="fields=*", **fields):
    return answer(client.post(f"/submissions?wait=true&{query}", submission(*arguments, **fields)), 201)


def faults(client, *arguments, query="", **fields):
    return answer(client.post(f"/submissions?{query}", submission(*arguments, **fields)), 422)


def submit(client, *arguments, **fields):
    return answer(client.post("/submissions", submission(*arguments, **fields)), 201)["token"]


def finished(client, tokens):
    def poll():
        found = client.ok(f"/submissions/batch?fields=*&tokens={','.join(tokens)}")["submissions"]
        return all(one["status_id"] > 2 for one in found) and found

    return wait_until(poll, "the submissions to finish")


def run_batch(client, entries):
    made = answer(client.post("/submissions/batch", {"submissions": list(entries)}), 201)
    return finished(client, [one["token"] for one in made])
