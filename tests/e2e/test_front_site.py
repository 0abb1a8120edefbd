"""The includes inside the distribution's stock configuration, beside a site with its own pages."""

import http.client
import json
import re
import ssl
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import EXECUTE, ROOT, Client, Server, free_port, program, stdout, wait_until
from host import descendants
from sites import Site, assert_serves_page, assert_streams, listens, make_certificate, replace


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
        listen 127.0.0.1:{host.tls_port} ssl;
        ssl_certificate {host.certificate};
        ssl_certificate_key {key};
        error_page 400 401 404 413 502 503 /sorry.html;
        fastcgi_intercept_errors on;
        client_max_body_size 1k;
        location ~ \\.php$ {{ return 200 "the site's PHP"; }}
    """
    own += "".join(f"include {folder}/nginx-server.conf;\n" for folder in folders)
    includes = "".join(f"include {folder}/nginx-http.conf;\n" for folder in folders)
    site.write_nginx(includes + replace(server, "listen 80 default_server;", own))


def write_caddy(host, key):
    site = host.site
    key.chmod(0o644)
    imports = "".join(f"import {pool.home}/keys/caddy-site.conf\n" for pool in host.pools.values())
    # Caddy refuses a matcher that has the name of one of the site's.
    matchers = "".join(f"@{name} path /{name}\n" for name in "page folder missing writes large denied stranger".split())
    own = f"""
        bind 127.0.0.1
        {imports}
        log
        {matchers}
        @php path *.php
        respond @php "the site's PHP"
        handle_errors {{
            rewrite * /sorry.html
            file_server
        }}
    """
    stock = replace(Path("/etc/caddy/Caddyfile").read_text(), "/usr/share/caddy", str(site.folder / "www"))
    plain = replace(stock, ":80 {", f":{site.port} {{{own}")
    secure = replace(stock, ":80 {", f":{host.tls_port} {{\ntls {host.certificate} {key}{own}")
    site.file.write_text("{\nadmin off\nauto_https off\nservers {\nprotocols h1 h2\n}\n}\n" + plain + secure)


@pytest.fixture(scope="module")
def host(front):
    """One web server with three instances: one under /one, one that shares the site's root, and one that is down."""
    with ExitStack() as stack:
        pools = {prefix: stack.enter_context(Server("none", path_prefix=prefix)) for prefix in ("/one", "")}
        pools["/down"] = stack.enter_context(closing(Server("none", path_prefix="/down")))
        site = Site(front)
        (site.folder / "www").mkdir()
        (site.folder / "www/index.html").write_text("the site's page")
        (site.folder / "www/sorry.html").write_text("the site's apology")
        (site.folder / "www/ui").mkdir()
        (site.folder / "www/ui/index.html").write_text("the site's interface")
        (site.folder / "www/openapi.json").write_text('"the site\'s API"')
        certificate, key = make_certificate(site.folder)
        made = Host(site, free_port(), certificate, pools)
        (write_nginx if front == "nginx" else write_caddy)(made, key)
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


def test_the_page_takes_no_path_from_the_site(host):
    assert_serves_page(host.client("/one"))
    assert_serves_page(host.client(""), "/squashbox-")
    assert host.site.get("/ui/").body == b"the site's interface"
    assert host.site.get("/openapi.json").json == "the site's API"


def test_every_route_is_handed_over_at_a_shared_root(host):
    tables = "".join(path.read_text() for path in ROOT.glob("fcgi/*/routes.c"))
    routes = set(re.findall(r'ROUTE\("(\w+)", "(/[^"]+)"', tables))
    assert len(routes) > 20
    for method, path in routes:
        assert host.client("").request(method, path, key=None).status == (200 if path.endswith("z") else 401), path


def test_our_errors_stay_json(host):
    client = host.client("/one")
    assert client.get("/a%20b.php").json["message"] == "Route GET:/a b.php not found"
    assert client.post(EXECUTE, b"{").json["statusCode"] == 400


def test_a_pool_that_is_down_gives_503_and_logs_no_key(host):
    client = host.client("/down")
    for name in ("Authorization", "X-API-Key"):
        reply = client.post(EXECUTE, program("bash", "true"), key=None, headers={name: client.key})
        assert (reply.status, reply.json["statusCode"], reply.headers["Retry-After"]) == (503, 503, "1")
    host.site.get("/afterwards")
    wait_until(lambda: "/afterwards" in host.site.log(), "the access log")
    assert client.key not in host.site.log()


def test_events_are_not_held_back(host):
    assert_streams(host.client("/one"), host.pools["/one"])


def test_tls(host):
    context = ssl.create_default_context(cafile=host.certificate)
    with closing(http.client.HTTPSConnection("127.0.0.1", host.tls_port, context=context)) as connection:
        body = json.dumps(program("bash", "echo 42"))
        connection.request("POST", "/one" + EXECUTE, body, {"Authorization": host.pools["/one"].key})
        assert stdout(json.load(connection.getresponse())) == "42\n"


def test_instances_share_no_uid_or_mount(host):
    def holdings(prefix):
        assert stdout(host.client(prefix).execute("bash", "true")) == ""
        launchers = descendants(host.pools[prefix].process.pid)[1:2]
        uid = stdout(host.client(prefix).execute("bash", "id -u"))
        return {uid, Path(f"/proc/{launchers[0]}/ns/mnt").readlink()}

    assert not holdings("/one") & holdings("")
    assert host.client("/one").request("DELETE", "/api/v1/system/cache/bash").status == 200
    assert host.client("").ok("/health")["mounts"]["active"] == 1


def test_reload_command_brings_a_new_key(host):
    if host.site.front != "nginx":
        pytest.skip("reloading Caddy needs its admin endpoint, which the tests leave off")
    pool = host.pools["/one"]
    pool.env["SQUASHBOX_RELOAD_COMMAND"] = f"kill -HUP {host.site.process.pid}"
    client = host.client("/one").with_key(pool.add_key("later"))
    wait_until(lambda: client.get("/health").status == 200, "nginx to reload")
