"""Stored problems, as a client calls them."""

import io
import tarfile
import zipfile

from harness import EXECUTE, program

PROBLEMS = "/api/v1/problems"
ADD = "read a b; echo $((a + b))"
SUM = {"1.in": "1 2\n", "1.out": "3\n", "2.in": "20 22\n", "2.out": "42\n"}
SUM_JSON = {
    "tests": [
        {"name": "sample", "stdin": "1 2\n", "expected_stdout": "3\n", "sample": True},
        {"name": "large", "stdin": "20 22\n", "expected_stdout": "42\n"},
    ],
    "run_timeout": 2000,
}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", compression) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def tarred(files, mode="w"):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=mode) as writer:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            writer.addfile(entry, io.BytesIO(data))
    return archive.getvalue()


def put(client, name, body, **options):
    """`name` may have a query."""
    return client.request("PUT", f"{PROBLEMS}/{name}", body, **options)


def store(client, name, body=SUM_JSON, **options):
    reply = put(client, name, body, **options)
    assert reply.status in (200, 201), (reply.status, reply.body)
    return reply.json


def share(client, name, *keys):
    reply = client.request("PATCH", f"{PROBLEMS}/{name}", {"shared_with": keys})
    assert reply.status == 200, (reply.status, reply.body)
    return reply.json


def attempt(client, name, source=ADD, language="bash", **fields):
    return client.post(EXECUTE, {**program(language, source), "problem": name, **fields})


def judge(client, name, source=ADD, language="bash", **fields):
    return client.execute(language, source, problem=name, **fields)


def refusal(reply, status):
    assert reply.status == status, (reply.status, reply.body[:2000])
    return reply.json["message"]


def files_of(folder):
    """All that the folder of problems holds, but its lock."""
    return sorted(path for path in folder.iterdir() if path.name != "problem.lock")


def begin_upload(client, name, size):
    """A PUT that has sent one MiB of its `size` bytes. The caller closes it."""
    connection = client.send("PUT", f"{PROBLEMS}/{name}", None, {"Content-Length": str(size)})
    connection.send(bytes(1 << 20))
    return connection
