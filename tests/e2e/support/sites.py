"""Web servers as an operator runs them: the distribution's own files, or a shipped balancer."""

import http.client
import json
import os
import pwd
import re
import select
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BUILD, EXECUTE, ROOT, Client, Reply, free_port, program, stdout, wait_until

NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
PAGE_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
PAGE_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def replace(text, old, new):
    assert old in text, f"{old!r} is missing from:\n{text}"
    return text.replace(old, new)


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, *names, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def has_begun(server, connection):
    """Whether the only job sent is running, or has its reply."""
    return server.ok("/health")["pool"]["activeJobs"] or select.select([connection.sock], [], [], 0)[0]


def assert_streams(client, *pools):
    """A program's first line must arrive before one of `pools` has logged the end of the job."""

    def jobs_ended():
        return sum(pool.log().count("event=job ") for pool in pools)

    before = jobs_ended()
    request = {**program("bash", "echo first; sleep 600"), "run_timeout": 10000}
    with client.stream("POST", EXECUTE, request, {"Accept": "text/event-stream"}) as response:
        assert any(b"first" in line for line in response)
        assert jobs_ended() == before


def assert_serves_page(client, start="/"):
    """All of web/ and its libraries must be at `start` + "ui/" without a key, and nothing else."""
    client, page = client.with_key(None), start + "ui/"
    originals = [*(ROOT / "web").iterdir(), *(BUILD / "page-libraries").iterdir()]
    files = {page + path.name: path for path in originals if path.suffix in PAGE_TYPES}
    files[page] = files[page + "index.html"]
    if page + "openapi.json" in files:
        files[start + "openapi.json"] = files[page + "openapi.json"]
    for path, file in files.items():
        reply = client.get(path + "?v=1", headers={"Range": "bytes=9999999-"})
        assert (reply.status, reply.body) == (200, file.read_bytes()), path
        assert reply.headers.get_all("Content-Type") == [PAGE_TYPES[file.suffix]], path
        assert {name: reply.headers[name] for name in PAGE_HEADERS} == PAGE_HEADERS
    reply = client.get(start + "ui")
    assert (reply.status, reply.headers["Location"]) == (301, client.prefix + page)
    assert client.get(page, headers={"If-None-Match": client.get(page).headers["ETag"]}).status == 304
    for name in ("missing.js", "missing.php", "folder/", "index.html/", "*.html", "%0a", "x" * 300 + ".js"):
        assert client.get(page + name).json["statusCode"] == 404, name
    for method in ("POST", "DELETE"):
        assert client.request(method, page).json["statusCode"] == 405
    for name in ("../serve.lock", "..%2fserve.lock", "%2e%2e/health"):
        assert client.get(page + name).status in (401, 404), name


def open_post(client, *headers):
    """A socket on which the head of a job has been sent."""
    connection = socket.create_connection(("127.0.0.1", client.port), timeout=180)
    lines = [f"POST {client.prefix}{EXECUTE} HTTP/1.1", "Host: a", f"X-API-Key: {client.key}", *headers, "", ""]
    connection.sendall("\r\n".join(lines).encode())
    return connection


def read_reply(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply(response.status, response.headers, response.read())


def send_large_echo(client, size):
    """Returns the connection of a job whose body and reply both have about `size` bytes."""
    return client.send("POST", EXECUTE, {**program("bash", "cat"), "stdin": "x" * size, "output_limit": size})


def assert_echoed(response, size, pause_s=0.0):
    """Reads that job's reply, with a pause after each 256 KiB."""
    pieces = []
    while piece := response.read(1 << 18):
        pieces.append(piece)
        time.sleep(pause_s)
    assert response.status == 200, pieces[0][:500]
    assert stdout(json.loads(b"".join(pieces))) == "x" * size


class Site(Client):
    """A web server of the test's own. Write its configuration, then enter it."""

    def __init__(self, webserver):
        super().__init__(free_port(), None)
        self.webserver, self.process = webserver, None
        self.wrapper = []  # A command that the server runs under.
        self.folder = Path(tempfile.mkdtemp(prefix="squashbox-site-", dir="/var/tmp"))
        self.folder.chmod(0o755)
        self.file = self.folder / ("nginx.conf" if webserver == "nginx" else "Caddyfile")

    def write_nginx(self, http):
        """The distribution's nginx.conf, with its paths moved here and `http` in place of its sites."""
        stock = Path("/etc/nginx/nginx.conf").read_text()
        stock = replace(stock, "/run/nginx.pid", f"{self.folder}/nginx.pid").replace("/var/log/nginx", str(self.folder))
        stock = re.sub(r"include /etc/nginx/(conf\.d|modules-enabled)/.*", "", stock)
        kinds = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"]
        (self.folder / "tmp").mkdir()
        scratch = "".join(f"{kind}_temp_path {self.folder}/tmp/{kind};\n" for kind in kinds)
        self.file.write_text(replace(stock, "include /etc/nginx/sites-enabled/*;", scratch + http))

    def write_includes(self, pool):
        """A site that has nothing but that instance."""
        keys = pool.home / "keys"
        if self.webserver == "nginx":
            server = f"listen 127.0.0.1:{self.port}; include {keys}/nginx-server.conf; location / {{ return 404; }}"
            self.write_nginx(f"include {keys}/nginx-http.conf; server {{ {server} }}")
        else:
            site = f"bind 127.0.0.1\nimport {keys}/caddy-site.conf\nrespond 404"
            self.file.write_text(f"{{\nadmin off\nauto_https off\n}}\n:{self.port} {{\n{site}\n}}\n")

    def write_balancer(self, nodes, judge0_by_key=False, debug=False):
        shipped = (
            ROOT / ("nginx/balancer.conf" if self.webserver == "nginx" else "caddy/balancer.Caddyfile")
        ).read_text()
        shipped = replace(shipped, ":8080", f":{self.port}")
        if judge0_by_key:
            shipped, count = re.subn(r"(# Uncomment this .*\n\s*)#", r"\1", shipped)
            assert count == 1
        for number, node in enumerate(nodes, 1):
            shipped = replace(shipped, f"192.0.2.{number}:3000", f"127.0.0.1:{node.port}")
        if self.webserver == "nginx":
            self.write_nginx(shipped)
        else:
            shipped = replace(shipped, "log {", "log {\nlevel DEBUG") if debug else shipped
            self.file.write_text(replace(shipped, "admin off", "admin off\n\tauto_https off"))

    def __enter__(self):
        options = {}
        if self.webserver == "nginx":
            command = [*self.wrapper, NGINX, "-e", "stderr", "-c", self.file, "-g", "daemon off;"]
        else:
            command = ["caddy", "run", "--adapter", "caddyfile", "--config", self.file]
            user = pwd.getpwnam("caddy")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            groups = os.getgrouplist("caddy", user.pw_gid)
            environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
            options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": groups, "env": environment}
        with open(self.folder / "output.log", "wb") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        try:
            wait_until(lambda: self.process.poll() is not None or listens(self.port), "the web server to start")
            assert self.process.poll() is None, self.log()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(90)
        shutil.rmtree(self.folder)

    def log(self):
        return "".join(path.read_text(errors="replace") for path in self.folder.glob("*.log"))
