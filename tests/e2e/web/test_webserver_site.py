"""The includes inside the distribution's stock configuration, beside a site with its own pages."""

import http.client
import json
import re
import ssl
import subprocess
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import EXECUTE, ROOT, Client, Server, free_port, program, stdout, wait_until
from host import descendants
from jobs_api import JOBS, USAGE, submit
from mcp_api import ERAS, MCP, Mcp, error_of
from routes import ROUTES
from sites import Site, assert_serves_page, assert_streams, listens, make_certificate, replace
from workspaces_api import Workspace

HSTS = "Strict-Transport-Security"
MAX_BODY_BYTES = 3_000_000


@dataclass
class Host:
    site: Site
    tls_port: int
    certificate: Path
    pools: dict[str, Server]

    def client(self, prefix):
        return Client(self.site.port, self.pools[prefix].key, prefix)


def write_nginx(host, key):
    site, folders = host.site, [pool.home / "keys" for pool in host.pools.values()]
    server = Path("/etc/nginx/sites-available/default").read_text()
    server = replace(server, "listen [::]:80 default_server;", "").replace("/var/www/html", str(site.folder / "www"))
    own = f"""
        listen 127.0.0.1:{site.port};
        listen 127.0.0.1:{host.tls_port} ssl http2;
        ssl_certificate {host.certificate};
        ssl_certificate_key {key};
        error_page 400 401 404 413 502 503 /sorry.html;
        fastcgi_intercept_errors on;
        client_max_body_size 1k;
        include squashbox-headers.conf;
        fastcgi_buffer_size 128k;
        fastcgi_buffers 4 256k;
        fastcgi_busy_buffers_size 256k;
        location ^~ /api/ {{ return 404; }}
        location /api/v1/ {{ return 404; }}
        location ~ \\.php$ {{ return 200 "the site's PHP"; }}
    """
    own += "".join(f"include {folder}/nginx-server.conf;\n" for folder in folders)
    includes = "".join(f"include {folder}/nginx-http.conf;\n" for folder in folders)
    (site.folder / "squashbox-headers.conf").write_text(f"add_header {HSTS} max-age=60 always;")
    # The order that docs/reference/operate/nginx.md gives for a site that sets the size.
    site.write_nginx(replace(server, "listen 80 default_server;", own) + "map_hash_bucket_size 128;\n" + includes)


def write_caddy(host, key):
    site = host.site
    key.chmod(0o644)
    imports = "".join(f"import {pool.home}/keys/caddy-site.conf\n" for pool in host.pools.values())
    errors = imports.replace("caddy-site.conf", "caddy-errors.conf")
    # Caddy refuses a matcher that has the name of one of the site's.
    matchers = "".join(f"@{name} path /{name}\n" for name in "page folder missing writes large denied stranger".split())
    own = f"""
        bind 127.0.0.1
        {imports}
        log
        header {HSTS} max-age=60
        {matchers}
        @php path *.php
        respond @php "the site's PHP"
        handle_errors {{
            {errors}
            rewrite * /sorry.html
            file_server
        }}
    """
    stock = replace(Path("/etc/caddy/Caddyfile").read_text(), "/usr/share/caddy", str(site.folder / "www"))
    plain = replace(stock, ":80 {", f":{site.port} {{{own}")
    secure = replace(stock, ":80 {", f":{host.tls_port} {{\ntls {host.certificate} {key}{own}")
    site.file.write_text("{\nadmin off\nauto_https off\nservers {\nprotocols h1 h2\n}\n}\n" + plain + secure)


@pytest.fixture(scope="module")
def host(webserver):
    """One web server with three instances: one under /one, one that shares the site's root, and one that is down."""
    with ExitStack() as stack:
        pools = {
            prefix: stack.enter_context(Server("none", path_prefix=prefix, max_body_bytes=MAX_BODY_BYTES))
            for prefix in ("/one", "")
        }
        pools["/down"] = stack.enter_context(closing(Server("none", path_prefix="/down")))
        site = Site(webserver)
        (site.folder / "www").mkdir()
        (site.folder / "www/index.html").write_text("the site's page")
        (site.folder / "www/sorry.html").write_text("the site's apology")
        (site.folder / "www/mcp").write_text("the site's own tools")
        (site.folder / "www/.well-known").mkdir()
        (site.folder / "www/.well-known/oauth-authorization-server").write_text("the site's OAuth")
        (site.folder / "www/ui").mkdir()
        (site.folder / "www/ui/index.html").write_text("the site's interface")
        (site.folder / "www/openapi.json").write_text('"the site\'s API"')
        certificate, key = make_certificate(site.folder)
        made = Host(site, free_port(), certificate, pools)
        (write_nginx if webserver == "nginx" else write_caddy)(made, key)
        stack.enter_context(site)
        wait_until(lambda: listens(made.tls_port), "the TLS port")
        yield made


@pytest.mark.parametrize("prefix", ["/one", ""])
def test_each_instance_runs_jobs_for_its_own_keys(host, prefix):
    client = host.client(prefix)
    result = client.execute("bash", "wc -c", stdin="x" * 100_000)
    assert stdout(result) == "100000\n"
    assert [name for name, pool in host.pools.items() if result["id"] in pool.log()] == [prefix]
    assert client.answers() and client.get("/metrics").status == 200
    reply = client.get("/health", key=host.pools["/down"].key)
    assert (reply.status, reply.json["error"]) == (401, "Unauthorized")


def test_the_site_keeps_its_routes_and_error_pages(host):
    assert host.site.get("/").body == b"the site's page"
    assert host.site.get("/index.php").body == b"the site's PHP"
    for path in ("/missing", "/onerous", "/api/v3/own", "/healthzone"):
        reply = host.site.get(path)
        assert (reply.status, reply.body) == (404, b"the site's apology"), path


def test_the_site_keeps_its_own_mcp_and_oauth(host):
    assert host.client("").get(MCP).body == b"the site's own tools"
    assert host.site.get("/.well-known/oauth-authorization-server").body == b"the site's OAuth"


@pytest.mark.parametrize("prefix", ["/one", ""])
def test_a_workspace_streams_and_takes_more_than_the_site_would(host, prefix):
    with Workspace(host.client(prefix)) as space:
        content = bytes(2 * MAX_BODY_BYTES)
        assert space.put("a.php", content).status == 200 and space.get("a.php").body == content
        with space.events(command="echo first; sleep 600") as events:
            assert next(data["text"] for name, data in events if name == "stdout") == "first\n"


@pytest.mark.slow_behind_caddy
@pytest.mark.parametrize("version", ERAS)
def test_mcp_streams_under_a_prefix(host, version):
    mcp = Mcp(host.client("/one"), version)
    assert mcp.fields("run_code", language="bash", code="wc -c", stdin="x" * 100_000)["stdout"] == "100000\n"
    before = host.pools["/one"].log().count("event=job ")
    with mcp.begin("run_code", language="bash", code="sleep 600") as response:
        assert response.readline() == b":\n" and host.pools["/one"].log().count("event=job ") == before
    wait_until(lambda: not host.client("/one").ok("/health")["pool"]["activeJobs"], "the program to end")
    assert error_of(Mcp(host.client("/down"), version).post("tools/list")) == (503, -32603)


def test_the_page_takes_no_path_from_the_site(host):
    assert_serves_page(host.client("/one"))
    assert_serves_page(host.client(""), "/squashbox-")
    assert host.site.get("/ui/").body == b"the site's interface"
    assert host.site.get("/openapi.json").json == "the site's API"


def test_every_route_is_handed_over_at_a_shared_root(host):
    """But for Judge0's, which take a flag. The site's nginx has a location of its own for /api/."""
    routes = [route for route in ROUTES if route.method and route.path != "/"]
    assert len(routes) > 20
    for route in routes:
        expected = 200 if route.access == "OPEN" else 401
        assert host.client("/one").request(route.method, route.example, key=None).status == expected, route
        reply = host.client("").request(route.method, route.example, key=None)
        assert reply.status in ((404, 405) if route.dialect == "judge0" else (expected,)), route


def test_a_root_of_our_own_outranks_the_sites_api_location_as_a_shared_one_does():
    def api_locations(prefix):
        with closing(Server("none", path_prefix=prefix)) as pool:
            return re.findall(r"location \^~ (/api/\S+)", (pool.home / "keys/nginx-server.conf").read_text())

    assert "/api/v2/execute" in api_locations("/") == api_locations("")


def test_the_shipped_health_checks_name_routes_that_need_no_key():
    files = {
        "caddy/balancer.Caddyfile": r"health_uri (\S+)",
        "packaging/kubernetes/base/pool.yaml": r"path: (\S+), port",
    }
    open_paths = {route.path for route in ROUTES if route.access == "OPEN"}
    for name, pattern in files.items():
        paths = set(re.findall(pattern, (ROOT / name).read_text()))
        assert paths and paths <= open_paths, name


def test_the_bare_prefix_leads_to_its_folder(host):
    reply = host.site.get("/one")
    assert reply.status == 301 and reply.headers["Location"].endswith("/one/")


def test_the_sites_headers_are_on_all_our_replies(host):
    statuses = {"/one/healthz": 200, "/one/ui/": 200, "/one/ui/no.js": 404, "/one/health": 401, "/down/healthz": 503}
    for path, status in statuses.items():
        reply = host.site.get(path)
        assert (reply.status, reply.headers.get_all(HSTS)) == (status, ["max-age=60"]), path


def test_nothing_of_ours_is_deprecated(host):
    # The test's own `listen` is in the one form that every nginx takes.
    assert not [line for line in host.site.log().splitlines() if "deprecated" in line and "listen" not in line]


def test_our_errors_stay_json(host):
    client = host.client("/one")
    assert client.get("/a%20b.php").json["message"] == "Route GET:/a b.php not found"
    assert client.post(EXECUTE, b"{").json["statusCode"] == 400


def test_a_pool_that_is_down_gives_503_and_logs_no_key(host):
    client = host.client("/down")
    for name in ("Authorization", "X-API-Key", "X-Auth-Token", "X-RapidAPI-Key"):
        # It has stored nothing, so a balancer too gets 503.
        headers = {name: client.key, "X-Auth-User": client.key, "X-Squashbox-Once": "1"}
        reply = client.post(EXECUTE, program("bash", "true"), key=None, headers=headers)
        assert (reply.status, reply.json["statusCode"], reply.headers["Retry-After"]) == (503, 503, "1")
    host.site.get("/afterwards")
    wait_until(lambda: "/afterwards" in host.site.log(), "the access log")
    assert client.key not in host.site.log()


def test_events_are_not_held_back(host):
    assert_streams(host.client("/one"), host.pools["/one"])


def test_a_poll_is_held_until_its_job_ends_at_a_shared_root(host):
    client = host.client("")
    job = submit(client, "sleep 0.3; echo done")
    assert stdout(client.ok(f"{JOBS}/{job}?wait=30")["result"]) == "done\n"
    assert job in [each["id"] for each in client.ok(JOBS)["jobs"]] and client.get(USAGE).status == 200


def test_tls(host):
    context = ssl.create_default_context(cafile=host.certificate)
    with closing(http.client.HTTPSConnection("127.0.0.1", host.tls_port, context=context)) as connection:
        body = json.dumps(program("bash", "echo 42"))
        connection.request("POST", "/one" + EXECUTE, body, {"Authorization": host.pools["/one"].key})
        assert stdout(json.load(connection.getresponse())) == "42\n"


@pytest.mark.parametrize("size", [0, 5000, 2_000_000])
def test_an_http2_body_needs_no_length(host, size):
    # curl gives no length for what it reads from a pipe.
    command = ["curl", "-q", "--silent", "--noproxy", "*", "--cacert", host.certificate, "--http2", "-XPOST", "-T-"]
    command += ["-H", f"X-API-Key: {host.pools['/one'].key}", "--write-out", "%{stderr}%{http_version} %{http_code}"]
    body = json.dumps({**program("bash", "wc -c"), "stdin": "x" * size})
    url = f"https://127.0.0.1:{host.tls_port}/one{EXECUTE}"
    done = subprocess.run([*command, url], input=body, capture_output=True, text=True)
    assert (done.stderr, stdout(json.loads(done.stdout))) == ("2 200", f"{size}\n")


@pytest.mark.parametrize("size", [MAX_BODY_BYTES, 3 * MAX_BODY_BYTES])
def test_an_http2_body_with_no_length_is_bounded(host, size):
    # Not curl: 7.88 at times drops the body of a reply that comes while it is still sending.
    url = f"https://127.0.0.1:{host.tls_port}/one{EXECUTE}"
    command = ["node", Path(__file__).with_name("http2_post.js"), url, host.certificate, host.pools["/one"].key]
    body = json.dumps({**program("bash", "wc -c"), "stdin": "x" * size})
    done = subprocess.run(command, input=body, capture_output=True, text=True)
    assert (done.stderr, json.loads(done.stdout)["code"]) == ("413", "FST_ERR_CTP_BODY_TOO_LARGE")


def test_instances_share_no_uid_or_mount(host):
    def holdings(prefix):
        assert stdout(host.client(prefix).execute("bash", "true")) == ""
        launchers = descendants(host.pools[prefix].process.pid)[1:2]
        uid = stdout(host.client(prefix).execute("bash", "id -u"))
        return {uid, Path(f"/proc/{launchers[0]}/ns/mnt").readlink()}

    assert not holdings("/one") & holdings("")
    mounted = host.client("").ok("/health")["mounts"]["active"]
    assert host.client("/one").request("DELETE", "/api/v1/system/cache/bash").status == 200
    assert host.client("").ok("/health")["mounts"]["active"] == mounted >= 1


def test_reload_command_brings_a_new_key(host):
    if host.site.webserver != "nginx":
        pytest.skip("reloading Caddy needs its admin endpoint, which the tests leave off")
    pool = host.pools["/one"]
    pool.env["SQUASHBOX_RELOAD_COMMAND"] = f"kill -HUP {host.site.process.pid}"
    client = host.client("/one").with_key(pool.add_key("later"))
    wait_until(lambda: client.get("/health").status == 200, "nginx to reload")
