"""`squashbox serve` and its private web server."""

import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from harness import EXECUTE, Server, at_once, program, stdout, wait_until
from host import children, descendants, is_alive, named
from sites import assert_echoed, assert_streams, has_begun, listens, make_certificate, send_large_echo

ORIGIN = "https://app.example"


def child_named(server, name):
    """The newest, as a Caddy that was replaced may still be finishing."""
    return named(name, children(server.process.pid))[-1]


def start_job(server, source):
    """Returns the connection of a job that has been seen to run."""
    connection = server.send("POST", EXECUTE, {**program("bash", source), "run_timeout": 10000})
    wait_until(lambda: has_begun(server, connection), "the job to start")
    return closing(connection)


@pytest.mark.slow
def test_256_clients_at_once(server):
    client = server.with_key(server.add_key("crowd", "--rate", "none", queue_depth=256))
    outputs = at_once(lambda number: stdout(client.execute("bash", f"echo {number}")), range(256), 256)
    assert outputs == [f"{number}\n" for number in range(256)]


def test_events_are_not_held_back(webserver, start_server):
    server = start_server(webserver)
    assert_streams(server, server)


def test_the_body_limit_follows_the_largest_key(webserver, start_server):
    server = start_server(webserver, max_body_bytes=1000, cors_origins=f"{ORIGIN}, http://[::1]:8000")
    for size in (2000, 3_000_000):
        reply = server.post(EXECUTE, b" " * size, headers={"Origin": ORIGIN})
        assert (reply.status, reply.json["code"]) == (413, "FST_ERR_CTP_BODY_TOO_LARGE")
        assert reply.headers.get_all("Access-Control-Allow-Origin") == [ORIGIN]
    large = server.with_key(server.add_key("large", max_body_bytes=4_000_000))
    assert stdout(large.execute("bash", "wc -c", stdin="x" * 3_000_000)) == "3000000\n"
    assert server.post(EXECUTE, b" " * 2000).status == 413


@pytest.mark.parametrize(("allowed", "sent", "other"), [(ORIGIN, ORIGIN, None), ("*", "*", "*")])
def test_cors_covers_the_web_servers_refusals(webserver, start_server, allowed, sent, other):
    server = start_server(webserver, cors_origins=allowed)
    for method, expected in (("OPTIONS", 204), ("POST", 401)):
        reply = server.request(method, EXECUTE, key=None, headers={"Origin": ORIGIN})
        assert (reply.status, reply.headers.get_all("Access-Control-Allow-Origin")) == (expected, [sent])
    asked = {"Access-Control-Request-Method": "DELETE", "Access-Control-Request-Headers": "x-auth-token, x-auth-user"}
    for path in ("/api/v1/jobs/one.0f", "/submissions/0f"):
        reply = server.request("OPTIONS", path, key=None, headers={"Origin": ORIGIN, **asked})
        assert reply.status == 204 and "DELETE" in reply.headers["Access-Control-Allow-Methods"]
        assert reply.headers["Access-Control-Allow-Headers"] == asked["Access-Control-Request-Headers"]
    reply = server.get("/health", key=None, headers={"Origin": "https://appxexample"})
    assert reply.headers["Access-Control-Allow-Origin"] == other


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("GET /../x HTTP/1.1\r\nHost: a\r\n\r\n", 400),
        ("GET / HTTP/1.1\r\n\r\n", 400),
        ("GET / HTTP/1.1\r\nHost: a\r\nX: " + "x" * 9000 + "\r\n\r\n", 400),
        ("TRACE / HTTP/1.1\r\nHost: a\r\n\r\n", 405),
        ("GET /" + "x" * 9000 + " HTTP/1.1\r\nHost: a\r\n\r\n", 414),
        ("POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: zip\r\n\r\n", 501),
    ],
    ids=["dots", "no-host", "header", "trace", "path", "encoding"],
)
def test_nginx_refuses_bad_http_in_json(server, request_text, expected):
    if server.webserver != "nginx":
        pytest.skip("Go's HTTP server answers these in plain text, before Caddy sees them")
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(request_text.encode())
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            assert response.status == json.load(response)["statusCode"] == expected


def test_the_web_server_has_no_privileges(server):
    lines = Path(f"/proc/{child_named(server, server.webserver)}/status").read_text().splitlines()
    fields = {name: value.split() for name, value in (line.split(":", 1) for line in lines)}
    assert "0" not in fields["Uid"] + fields["Gid"] + fields["Groups"]
    assert int(fields["CapPrm"][0], 16) == 0 and fields["NoNewPrivs"] == ["1"]
    assert (server.home / "run/pool.sock").stat().st_mode & 0o777 == 0o660


def test_tls_under_a_prefix_in_a_long_private_home(webserver, tmp_path):
    certificate, key = make_certificate(tmp_path)
    server = Server(webserver, tls_certificate_file=certificate, tls_key_file=key, path_prefix="/a.b/c/")
    home = server.home / ("long and 'odd' $path " * 6)
    home.mkdir()
    for name in ("keys", "squashbox.ini"):
        (server.home / name).rename(home / name)
    server.home.chmod(0o700)
    server.env["SQUASHBOX_HOME"] = str(home)
    server.is_up = lambda: "event=ready" in server.log()
    with server:
        headers = {"X-API-Key": server.add_key("later")}
        # Large enough that nginx needs its temporary folders.
        request = {**program("bash", "cat"), "stdin": "x" * 1_000_000, "output_limit": 1_000_000}
        context = ssl.create_default_context(cafile=certificate)
        with closing(http.client.HTTPSConnection("127.0.0.1", server.port, context=context)) as connection:
            connection.request("POST", "/a.b/c" + EXECUTE, json.dumps(request), headers)
            assert stdout(json.load(connection.getresponse())) == request["stdin"]
            connection.request("GET", "/healthz")
            assert json.load(connection.getresponse())["statusCode"] == 404


def test_sigterm_drains_and_then_stops(webserver, start_server):
    server = start_server(webserver)
    with start_job(server, "sleep 1.5; echo done") as connection:
        started = descendants(server.process.pid)
        server.process.terminate()
        assert stdout(json.load(connection.getresponse())) == "done\n"
    assert server.process.wait(90) == 0
    wait_until(lambda: not any(map(is_alive, started)), "its children to end")
    assert not list((server.home / "run").glob("*.sock"))


def test_a_stop_waits_for_replies_but_not_for_idle_connections(webserver, start_server):
    """A browser keeps a connection in reserve. If that were waited for, it would be for an hour."""
    server = start_server(webserver, io_timeout_ms=3_600_000)
    size = 3_000_000
    with (
        socket.create_connection(("127.0.0.1", server.port)),
        socket.create_connection(("127.0.0.1", server.port)) as hesitant,
        closing(send_large_echo(server, size)) as connection,
    ):
        hesitant.sendall(b"GET /healthz HTTP/1.1\r\n")
        response = connection.getresponse()
        server.process.terminate()
        time.sleep(2)  # The reply is left unread for longer than a quiet web server is kept.
        assert_echoed(response, size)
        # Both web servers would drop the idle connections themselves after 60 seconds.
        assert server.process.wait(45) == 0


def test_notice_of_a_drain_comes_before_refusals(start_server):
    server = start_server(drain_notice_ms=600000, processes=1)
    server.process.send_signal(signal.SIGINT)
    wait_until(lambda: server.get("/readyz").status == 503, "the notice")
    assert stdout(server.execute("bash", "echo 42")) == "42\n"
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(90) == 0


def test_its_children_end_when_it_is_killed(webserver, start_server):
    server = start_server(webserver)
    with start_job(server, "sleep 10"):
        started = descendants(server.process.pid)
        server.process.kill()
        server.process.wait()
        wait_until(lambda: not listens(server.port), "the web server to end")
    server.start()
    assert stdout(server.execute("bash", "echo 42")) == "42\n"
    wait_until(lambda: not any(map(is_alive, started)), "the old children to end")


@pytest.mark.parametrize("victim", ["multiwatch", "web"])
def test_it_stops_when_a_child_is_lost(webserver, start_server, victim):
    server = start_server(webserver)
    started = descendants(server.process.pid)
    os.kill(child_named(server, webserver if victim == "web" else victim), signal.SIGKILL)
    assert server.process.wait(90) == 1
    assert f"squashbox: {webserver if victim == 'web' else 'the pool'} stopped" in server.log()
    wait_until(lambda: not any(map(is_alive, started)), "the other children to end")


def test_a_home_or_a_port_is_served_once(server):
    done = server.cli("serve", "--front", "none", check=False)
    assert done.returncode == 1 and "already running" in done.stderr
    with closing(Server(server.webserver)) as other:
        done = other.cli("serve", "--front", server.webserver, "--listen", f"127.0.0.1:{server.port}", check=False)
    assert done.returncode == 1 and "Address already in use" in done.stderr
    assert server.answers()


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["--front", "apache"], {}, "nginx, caddy or none"),
        (["--listen", "127.0.0.1"], {}, "listen must be"),
        (["--listen", "127.0.0.1:70000"], {}, "listen must be"),
        (["--listen", "::1:3000"], {}, "listen must be"),
        (["now"], {}, "only options"),
        ([], {"web_group": "no-such-group"}, "web_group"),
        ([], {"tls_key_file": "/dev/null"}, "both"),
        ([], {"tls_key_file": "/dev/null", "tls_certificate_file": "/dev/null"}, "nginx stopped"),
    ],
)
def test_a_bad_start_names_its_cause(arguments, settings, cause):
    with closing(Server(**settings)) as server:
        done = server.cli("serve", *arguments, check=False, stdin=subprocess.DEVNULL)
        assert done.returncode == 1 and cause in done.stderr
        assert not list(server.home.glob("run/*.sock"))
