"""The same job, sent to Squashbox or to a peer. Each client returns the program's output.

They speak HTTP over one kept socket with as little work as they can, as the bare baseline does no more than it must.
"""

import json
import socket
from urllib.parse import urlsplit


class Http:
    def __init__(self, url, key=None):
        parts = urlsplit(url)
        self.address, self.prefix, self.stream = (parts.hostname, parts.port or 80), parts.path.rstrip("/"), None
        self.headers = f"Host: {parts.netloc}\r\nContent-Type: application/json\r\n"
        self.headers += f"Authorization: Bearer {key}\r\n" if key else ""

    def call(self, path, body, method="POST"):
        if self.stream is None:
            self.socket = socket.create_connection(self.address)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.stream = self.socket.makefile("rb")
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        head = f"{method} {self.prefix}{path} HTTP/1.1\r\n{self.headers}Content-Length: {len(data)}\r\n\r\n"
        self.socket.sendall(head.encode() + data)
        status, headers = self.stream.readline(), {}
        while line := self.stream.readline().rstrip():
            name, _, value = line.lower().partition(b": ")
            headers[name] = value
        reply = self.stream.read(int(headers.get(b"content-length", 0)))
        while b"transfer-encoding" in headers and (chunk := self.stream.read(int(self.stream.readline(), 16) + 2)):
            reply += chunk[:-2]
            if len(chunk) == 2:
                break
        if headers.get(b"connection") == b"close":
            self.stream = None
        assert b" 20" in status, (status, reply)
        return json.loads(reply or "null")


class Squashbox(Http):
    def run(self, job, source, stdin):
        body = {"language": job.language, "files": [{"content": source}], "stdin": stdin}
        return self.call("/api/v1/execute", body)["run"]["stdout"]


class Piston(Http):
    def run(self, job, source, stdin):
        language = {"python3": "python", "cpp": "c++"}.get(job.language, job.language)
        body = {"language": language, "version": "*", "files": [{"content": source}], "stdin": stdin}
        return self.call("/api/v2/execute", body)["run"]["stdout"]


class SandboxFusion(Http):
    def run(self, job, source, stdin):
        body = {"language": {"python3": "python"}.get(job.language, job.language), "code": source, "stdin": stdin}
        return self.call("/run_code", body)["run_result"]["stdout"]


class GoJudge(Http):
    """It runs commands, so it gets the baseline's. As its clients do, this one keeps a compiled program's file id."""

    source = files = None

    def command(self, argv, files, stdin="", keep=()):
        streams = [{"content": stdin}, *({"name": name, "max": 65536} for name in ("stdout", "stderr"))]
        limits = {"cpuLimit": 20 * 10**9, "memoryLimit": 512 << 20, "procLimit": 128}
        env = ["PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "OPENBLAS_NUM_THREADS=1"]
        command = {"args": argv, "env": env, "files": streams, "copyIn": files, "copyOutCached": keep, **limits}
        (result,) = self.call("/run", {"cmd": [command]})
        assert result["status"] == "Accepted", result
        return result

    def run(self, job, source, stdin):
        if source != self.source:
            self.source, self.files = source, {job.file: {"content": source}}
            if job.compile:
                built = self.command(job.compile, self.files, keep=[job.product])["fileIds"]
                self.files = {name: {"fileId": file} for name, file in built.items()}
        return self.command(job.run, self.files, stdin)["files"]["stdout"]


PEERS = {"go-judge": GoJudge, "piston": Piston, "sandboxfusion": SandboxFusion}
