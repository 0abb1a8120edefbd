"""A listener on loopback that records the callbacks it is sent."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    method: str
    path: str
    headers: Message  # in which a name's case does not matter
    body: bytes

    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except OSError:
            pass  # The sender hung up, or was killed.

    def do_POST(self):
        size = int(self.headers.get("Content-Length", 0))
        call = Call(self.command, self.path, self.headers, self.rfile.read(size))
        if len(call.body) < size:
            raise ConnectionError("the body was cut short")
        receiver = self.server.receiver
        receiver.record(call)
        reply = receiver.answer(call)
        status, headers, body = reply if isinstance(reply, tuple) else (reply, {}, b"")
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_GET = do_POST

    def log_message(self, *_):
        pass


class Listener(ThreadingHTTPServer):
    request_queue_size = 256


class Receiver:
    """`answer` is given each call, and returns a status, or a status, headers and a body.

    `tls` is a server's SSLContext. With `listening=False`, the port refuses until `listen`.
    """

    def __init__(self, answer=lambda _: 200, *, host="127.0.0.1", tls=None, listening=True):
        self.answer = answer
        self.calls = []
        self._arrived = threading.Condition()
        self._server = Listener((host, 0), Handler, bind_and_activate=False)
        self._server.receiver = self
        self._server.socket.bind((host, 0))
        self._tls, self._listens_at_once, self._thread = tls, listening, None
        self.port = self._server.socket.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def __enter__(self):
        if self._listens_at_once:
            self.listen()
        return self

    def __exit__(self, *_):
        if self._thread:
            self._server.shutdown()
        self._server.server_close()

    def listen(self):
        if self._tls:
            self._server.socket = self._tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self._server.server_activate()
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True)
        self._thread.start()

    def record(self, call):
        with self._arrived:
            self.calls.append(call)
            self._arrived.notify_all()

    def wait(self, count=1, timeout=60):
        """Returns the calls, once there are at least `count`."""
        with self._arrived:
            arrived = self._arrived.wait_for(lambda: len(self.calls) >= count, timeout)
            assert arrived, f"{len(self.calls)} of {count} callbacks arrived"
            return list(self.calls)
