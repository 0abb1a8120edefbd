"""A Python package index on loopback, wheels to put on it, and an instance whose proxy may reach it."""

import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import WEBSERVERS, Server, free_port, wait_until
from sites import listens


def wheel(name, version, files, requires=()):
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    contents = {
        **files,
        f"{info}/METADATA": metadata + "".join(f"Requires-Dist: {each}\n" for each in requires),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for path, content in contents.items():
            packed.writestr(path, content)
    return f"{name}-{version}-py3-none-any.whl", archive.getvalue()


class Pages(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        with self.server.gate:
            self.server.requests.append(self.path)
        body = self.server.pages.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Index(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Pages)
        self.pages, self.requests, self.connections = {}, [], 0
        self.gate = threading.Lock()  # Whoever holds it keeps all requests waiting.
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def publish(self, file_name, content, on=None):
        """Lists a package here. Its file is here too, or `on` another index."""
        (on or self).pages[f"/{file_name}"] = content
        page = f"/simple/{file_name.split('-')[0]}/"
        link = f'<a href="{(on or self).url}/{file_name}">{file_name}</a>'
        self.pages[page] = self.pages.get(page, b"<!DOCTYPE html>") + link.encode()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@contextmanager
def proxied_server(**options):
    port = free_port()
    server = Server(WEBSERVERS[0], pip_proxy=f"127.0.0.1:{port}", **options)
    server.prefix = options.get("path_prefix", "")
    server.allowed = server.with_key(server.add_key("allowed", profile="scripticx"))
    with server:
        wait_until(lambda: listens(port), "the proxy")
        server.proxy_port = port
        yield server
