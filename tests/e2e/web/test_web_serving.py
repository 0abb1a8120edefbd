"""The private web server's copy of web/. test_webserver_site.py has the same for an operator's own server."""

import os
import re
import shutil
import subprocess
from contextlib import closing

from harness import BUILD, ROOT, Server, wait_until
from sites import NGINX, Site, assert_serves_page


def test_the_page_needs_no_key_and_the_api_still_does(server):
    assert_serves_page(server)
    wait_until(lambda: f" page={server.url}/ui/\n" in server.log(), "the page's address in the log")
    for path in ("/", "/uix", "/ui.js", "/openapi.jsonx", "/api/v1/languages"):
        assert server.get(path, key=None).status == 401, path
    assert "Piston" in server.ok("/")["message"]


def test_a_private_tree_is_served_under_a_prefix_and_follows_an_upgrade(webserver, tmp_path):
    """Only root can read the installed files or search the home."""
    share = tmp_path / "share/squashbox"
    for name in ("web", "nginx", "caddy"):
        shutil.copytree(ROOT / name, share / name)
    shutil.copytree(BUILD / "page-libraries", share / "page-libraries")
    (tmp_path / "bin").mkdir()
    for name in ("squashbox", "squashbox-fcgi", "squashbox-init"):
        shutil.copy(BUILD / name, tmp_path / "bin")
    (share / "web/index.html").write_text("the old page")
    (share / "web/old.js").write_text("// old")
    subprocess.run(["chmod", "-R", "go=", tmp_path], check=True)
    server = Server(webserver, path_prefix="/a.b/c/", processes=1)
    server.prefix = "/a.b/c"
    server.home.chmod(0o700)
    server.wrapper = ["sh", "-c", 'umask 077; shift; exec "$0" "$@"', tmp_path / "bin/squashbox"]
    with server:
        assert server.get("/ui/", key=None).body == b"the old page"
        wait_until(lambda: f" page={server.url}/ui/\n" in server.log(), "the page's address in the log")
        server.stop()
        shutil.copy(ROOT / "web/index.html", share / "web")
        (share / "web/old.js").unlink()
        assert_serves_page(server.start())
        assert server.get("/ui/old.js").status == 404
        server.stop()
        shutil.rmtree(share / "page-libraries")  # As after `configure --disable-page`.
        assert [server.start().get("/ui/xterm.js").status, server.get("/openapi.json").status] == [404, 200]


def test_every_bundled_library_has_its_licence_and_no_registry_is_named():
    lock = (ROOT / "web/libraries/package-lock.json").read_text()
    names = {name for name in re.findall(r'"node_modules/(.*)": \{', lock) if "esbuild" not in name}
    licences = (BUILD / "page-libraries/licences.js").read_text()
    assert len(names) > 10 and '"resolved"' not in lock
    assert [name for name in names if f"// {name}\n" not in licences] == []
    assert licences.count("Permission is hereby granted") >= len(names)


def test_a_build_that_cannot_fetch_the_libraries_names_the_fix(tmp_path):
    offline = {**os.environ, "npm_config_offline": "true", "npm_config_cache": str(tmp_path / "cache")}
    done = subprocess.run(
        [ROOT / "web/libraries/bundle", tmp_path / "out"], env=offline, capture_output=True, text=True
    )
    assert done.returncode == 1 and "--disable-page" in done.stderr and not list(tmp_path.glob("out*"))


def test_nginx_takes_an_include_with_odd_signs_in_its_paths():
    with closing(Server("none")) as server:
        home = server.home / 'a $dollar and a "quote'
        server.env["SQUASHBOX_HOME"] = str(home)
        server.add_key("odd")
        site, keys = Site("nginx"), server.home / "link"
        keys.symlink_to(home / "keys")
        own = f"listen 127.0.0.1:{site.port}; include {keys}/nginx-server.conf;"
        site.write_nginx(f"include {keys}/nginx-http.conf; server {{ {own} }}")
        done = subprocess.run([NGINX, "-t", "-e", "stderr", "-c", site.file], capture_output=True, text=True)
        shutil.rmtree(site.folder)
        assert done.returncode == 0, done.stderr
