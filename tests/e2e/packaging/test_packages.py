"""Each way to install Squashbox. The slow ones are tried in a newly bootstrapped Debian."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import yaml
from cluster import new_network
from command_line import write_recipe
from guides import assert_as_shown, script_of, steps_of
from harness import BUILD, ROOT, Client, Server, bundle_file, free_port, stdout, wait_until
from host import children
from images import CERTIFICATES, KEYRINGS, bootstrap_debian, own_cgroup_options, run, run_unchecked
from jobs_api import output, submit
from manual import broken_links
from package_index import Index, wheel
from piston_api import execute
from sites import make_certificate

PROXIES = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}


def assert_runs_python(client):
    assert stdout(client.execute("python", "import numpy; print(numpy.arange(4).sum())")) == "6\n"


@pytest.fixture(scope="module")
def scratch():
    with tempfile.TemporaryDirectory(prefix="squashbox-test-", dir="/var/tmp") as folder:
        yield Path(folder)


def test_the_installed_units_are_valid(scratch):
    staged = scratch / "staged"
    run("make", "-C", BUILD, "install", f"DESTDIR={staged}")
    units = sorted(staged.rglob("*.service"))
    assert {"squashbox.service", "squashbox@.service"} <= {unit.name for unit in units}
    for unit in units:
        unit.write_text(unit.read_text().replace("ExecStart=", f"ExecStart={staged}"))
    complaints = run("systemd-analyze", "verify", "--man=no", *units)
    # It also reads the host's own units, and a misspelt line of ours is only a warning.
    assert "squashbox" not in complaints


@pytest.mark.parametrize("address", ["3000", "localhost", "127.0.0.1:0", "127.0.0.1:65536", "a b:80", "a:1\nx = y"])
def test_quickstart_refuses_a_bad_address_before_it_does_anything(tmp_path, address):
    home = tmp_path / "home"
    done = run_unchecked(
        ROOT / "quickstart", env={**os.environ, "SQUASHBOX_HOME": str(home), "SQUASHBOX_LISTEN": address}
    )
    assert done.returncode == 1 and "must look like 127.0.0.1:3000" in done.stdout
    assert not home.exists()


@pytest.mark.slow
def test_a_bundle_is_made_with_a_keyring_that_predates_debian_13(scratch):
    """Ubuntu 24.04 has such a keyring."""
    keyring = scratch / "debian-12.gpg"
    keyring.write_bytes(b"".join(path.read_bytes() for path in KEYRINGS.glob("debian-archive-bookworm-*.gpg")))
    swap = f'mount --bind "$0" {KEYRINGS}/debian-archive-keyring.gpg && mount -t tmpfs - /etc/apt/trusted.gpg.d && "$@"'
    with Server(bundles=[]) as server:
        run("unshare", "--mount", "sh", "-c", swap, keyring, BUILD / "squashbox", "install", "bash", env=server.env)
        assert stdout(server.execute("bash", "echo 42")) == "42\n"


@pytest.fixture(scope="module")
def debian(request, scratch):
    """A minimal Debian, as an archive. It is Debian 12, unless a test names another suite."""
    suite = getattr(request, "param", "bookworm")
    return bootstrap_debian(scratch / f"{suite}.tar", suite)


class Machine:
    """Its own files and processes, on the host's kernel and network."""

    def __init__(self, root, init):
        self.root, self.port = root, free_port()
        self.enter = ["nsenter", "--target", init, "--mount", "--pid", "--"]
        self.env = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive", **PROXIES}
        self.env |= {"HOME": "/root", "SSL_CERT_FILE": "/etc/host.pem", "SQUASHBOX_LISTEN": f"127.0.0.1:{self.port}"}

    def shell(self, script, how=run, **variables):
        return how(*self.enter, "sh", "-ec", script, env={**self.env, **variables})


@pytest.fixture
def machine(debian, scratch):
    root = scratch / "root"
    root.mkdir()
    run("tar", "--extract", "--file", debian, "--directory", root)
    shutil.copy(CERTIFICATES, root / "etc/host.pem")
    shutil.copy("/etc/hosts", root / "etc")
    command = ["unshare", "--mount", "--pid", "--kill-child", ROOT / "tests/e2e/support/enter-root", root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n"
        machine = Machine(root, children(holder.pid)[0])
        yield machine
        # Were the service killed with the machine, it would leave empty cgroups behind.
        machine.shell("for file in /run/*.pid /srv/*/*.pid; do kill $(cat $file) && sleep 3; done", how=run_unchecked)
    shutil.rmtree(root)


def clone_into(folder, scratch):
    """Clones a repository of the tree as it is now, which may have changes, or be no repository itself."""
    origin = scratch / "origin"
    run(ROOT / "packaging/copy-source", origin)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "--all"], [*identity, "commit", "--message", "Test"]):
        run("git", "-C", origin, *arguments)
    run("git", "clone", origin.as_uri(), folder)
    shutil.rmtree(origin)


def pasted_line(output):
    return re.search(r"^  curl .*?\n\n", output, re.DOTALL | re.MULTILINE)[0]


@pytest.mark.slow
@pytest.mark.parametrize("debian", ["bookworm", "trixie"], indirect=True)
def test_quickstart_from_a_clone_can_run_again_and_outlives_the_source(machine, scratch):
    clone_into(machine.root / "source", scratch)
    first = machine.shell("/source/quickstart")
    assert '"42\\n"' in machine.shell(pasted_line(first))
    assert not (machine.root / "run/nginx.pid").exists()
    assert machine.shell("dpkg --verify nginx-common") == ""
    assert run("git", "-C", machine.root / "source", "status", "--short", "--ignored") == ""

    machine.env["CFLAGS"] = "-O0"  # Each run compiles again.
    # The address is remembered, and the key and the bundle are kept.
    bundle = next(machine.root.glob("var/lib/squashbox/bundles/python-*"))
    made = bundle.stat().st_mtime_ns
    assert pasted_line(machine.shell("/source/quickstart", SQUASHBOX_LISTEN="")) == pasted_line(first)
    assert bundle.stat().st_mtime_ns == made

    # A second instance cannot have the same port, but can have another.
    home = {"SQUASHBOX_HOME": "/srv/second", "SQUASHBOX_BUNDLES_DIR": "/var/lib/squashbox/bundles"}
    clash = machine.shell("/source/quickstart", how=run_unchecked, **home)
    assert clash.returncode == 1 and "is in use" in clash.stdout
    machine.shell("squashbox key revoke quickstart", **home)
    second = machine.shell("/source/quickstart", SQUASHBOX_LISTEN=f"127.0.0.1:{free_port()}", **home)
    assert '"42\\n"' in machine.shell(pasted_line(second))

    shutil.rmtree(machine.root / "source")
    client = Client(machine.port, re.search(r"Bearer ([^']+)", first)[1])
    assert_runs_python(client)
    text = "é \N{SNAKE}"
    assert stdout(client.execute("python", f"print('{text}', input())", stdin=text)) == f"{text} {text}\n"
    machine.shell("squashbox install bash")
    assert stdout(client.execute("bash", "echo 42")) == "42\n"
    machine.shell("squashbox install nodejs")
    assert stdout(client.execute("javascript", f"console.log('{text}', 6 * 7)")) == f"{text} 42\n"
    machine.shell(re.search(r"Stop it: +sudo (.*)", first)[1])
    wait_until(lambda: not client.answers(), "the service to stop")


@pytest.mark.slow
def test_the_guides_work_one_after_another_in_a_new_debian(machine, scratch):
    """Nothing is stood in for. The ports differ, as the machine is on our network."""
    clone_into(machine.root / "source", scratch)
    machine.shell("apt-get update && apt-get install --yes sudo")
    (machine.root / "etc/sudoers.d/test").write_text("Defaults !env_reset\n")  # for the address and the proxies
    machine.env["CFLAGS"] = "-O0"  # Each guide compiles again.
    ports = {":3000": f":{machine.port}", ":8080": f":{free_port()}"}
    # Debian's own site would listen on the host's network. So would the classroom, which is therefore left out.
    machine.shell("/source/packaging/packages install web && rm /etc/nginx/sites-enabled/default")
    for way in ["agent", "contest", "training", "site-nginx"]:
        steps = steps_of(way, ports)
        (machine.root / "guide").write_text(script_of(steps))
        assert_as_shown(steps, machine.shell("cd /source && bash /guide", how=run_unchecked).stdout)


def test_the_links_work_among_the_files_that_the_deb_lists(tmp_path):
    """The slow test below looks at the package itself."""
    manual = tmp_path / "usr/share/doc/squashbox"
    manual.mkdir(parents=True)
    run("cp", "--recursive", *(ROOT / "packaging/debian/docs").read_text().split(), manual, cwd=ROOT)
    run("make", "-C", BUILD, "install-data-local", f"DESTDIR={tmp_path}", "prefix=/usr")
    for line in (ROOT / "packaging/debian/links").read_text().splitlines():
        target, link = (tmp_path / name for name in line.split())
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(target)
    assert broken_links(manual) == []


@pytest.mark.slow
def test_the_deb_brings_all_that_it_needs_and_purges_cleanly(machine):
    if 'VERSION_ID="12"' not in Path("/etc/os-release").read_text():
        pytest.skip("a package that is built here would not fit Debian 12")
    run(ROOT / "packaging/build-deb", machine.root / "tmp")
    machine.shell("apt-get update && apt-get install --yes --no-install-recommends /tmp/squashbox_*.deb")
    assert broken_links(machine.root / "usr/share/doc/squashbox") == []
    machine.shell("test -f /lib/systemd/system/squashbox.service && squashbox install python")
    client = Client(machine.port, machine.shell("squashbox key add me 2>/dev/null").strip())
    machine.shell("squashbox serve >/var/log/serve.log 2>&1 & echo $! >/run/serve.pid")
    wait_until(client.answers, "the service")
    assert_runs_python(client)
    machine.shell("pid=$(cat /run/serve.pid); kill $pid; tail --pid $pid --follow /dev/null")
    machine.shell("apt-get purge --yes squashbox")
    # That lock is the host's: an instance that was installed another way may be holding it.
    assert machine.shell("find /etc /usr /var/lib /run -name 'squashbox*'") == "/run/squashbox-uids.lock\n"


def compose_options():
    """The privileges in compose.yaml, as options of `podman run`."""
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["squashbox"]
    options = {
        "cap_drop": "cap-drop",
        "cap_add": "cap-add",
        "devices": "device",
        "device_cgroup_rules": "device-cgroup-rule",
        "security_opt": "security-opt",
    }
    return [f"--{option}={value}" for name, option in options.items() for value in service[name]]


class Container:
    """The image with the privileges of compose.yaml, on our network. `settings` are given as variables."""

    def __init__(self, podman, volume, *options, command=(), **settings):
        self.podman, self.volume, self.command = podman, volume, command
        self.options = [*options, *compose_options(), *own_cgroup_options(), "--network=host"]
        self.options += [f"--volume={volume}:/var/lib/squashbox", f"--volume={CERTIFICATES}:/etc/host.pem:ro"]
        self.options += [f"--env=SQUASHBOX_{name.upper()}={value}" for name, value in settings.items()]
        # The tests run the check themselves. Podman would make a timer in the host's systemd.
        self.options += ["--env=SSL_CERT_FILE=/etc/host.pem", "--health-interval=disable"]

    def __enter__(self):
        run(*self.podman, "run", "--detach", "--name=test", *self.options, "squashbox", *self.command)
        return self

    def __exit__(self, *_):
        run_unchecked(*self.podman, "stop", "--time=90", "test")
        run(*self.podman, "rm", "--force", "test")

    def inspect(self, template):
        return run(*self.podman, "inspect", f"--format={template}", "test").strip()

    def log(self):
        return run(*self.podman, "logs", "test")

    def await_log(self, words, count=1):
        def has_come():
            time.sleep(0.5)
            running, log = self.inspect("{{.State.Running}}").endswith("true"), self.log()
            assert running or log.count(words) >= count, log
            return log.count(words) >= count and log

        return wait_until(has_come, repr(words), seconds=1800)

    def is_healthy(self):
        return run_unchecked(*self.podman, "healthcheck", "run", "test").returncode == 0

    def stop(self):
        assert "level=error" not in self.log()
        run(*self.podman, "stop", "--time=90", "test")
        return int(self.inspect("{{.State.ExitCode}}").split()[-1])

    def start(self):
        run(*self.podman, "start", "test")


@pytest.fixture
def volume(scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def first_key(log):
    return re.search(r"Your API key.*: (\S+)", log)[1]


@pytest.mark.slow
def test_the_container_makes_python_and_prints_a_key_once(podman, volume):
    port = free_port()
    with Container(podman, volume, listen=f"127.0.0.1:{port}") as container:
        client = Client(port, first_key(container.await_log("event=ready")))
        assert_runs_python(client)
        job = submit(client, "print(42)", language="python3")
        assert container.is_healthy() and container.stop() == 0
    with Container(podman, volume, listen=f"127.0.0.1:{port}") as container:
        log = container.await_log("event=ready")
        assert client.key not in log and "Installed" not in log
        assert output(client, job) == "42\n"
        assert_runs_python(client)
        assert container.stop() == 0


@pytest.mark.slow
@pytest.mark.parametrize("given_by", ["file", "variables", "option", "nothing"])
def test_the_health_check_finds_the_server_wherever_it_is(podman, volume, given_by):
    (volume / "bundles").mkdir()
    shutil.copy(bundle_file("bash"), volume / "bundles")
    make_certificate(volume)
    settings = {
        "listen": "127.0.0.2:3443",
        "path_prefix": "/sandbox/",
        "tls_certificate_file": "/var/lib/squashbox/certificate.pem",
        "tls_key_file": "/var/lib/squashbox/key.pem",
    }
    if given_by == "file":
        (volume / "squashbox.ini").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
    options, url = {
        "file": ({}, "https://127.0.0.2:3443/sandbox"),
        "variables": (settings, "https://127.0.0.2:3443/sandbox"),
        "option": ({"command": ["squashbox", "serve", "--listen", "3001"]}, "http://127.0.0.1:3001"),
        "nothing": ({}, "http://0.0.0.0:3000"),
    }[given_by]
    with new_network(), Container(podman, volume, languages="bash", drain_notice_ms=600000, **options) as container:
        assert f"url={url}" in container.await_log("event=ready")
        assert container.is_healthy()
        run(*podman, "kill", "--signal=INT", "test")
        wait_until(lambda: not container.is_healthy(), "the check to see the drain")
        assert "answered 503" in container.inspect("{{json .State}}")
        run(*podman, "kill", "--signal=INT", "test")


@pytest.mark.slow
def test_a_job_in_the_container_gets_its_requirements(podman, volume):
    (volume / "bundles").mkdir()
    shutil.copy(bundle_file("python"), volume / "bundles")
    port, proxy = free_port(), f"127.0.0.1:{free_port()}"
    with Index() as index:
        index.publish(*wheel("greeting", "1.0", {"greeting.py": "print('hello')"}))
        # The index is known to the image's pip alone.
        pip = f"--env=PIP_INDEX_URL={index.url}/simple"
        with Container(podman, volume, pip, listen=port, pip_proxy=proxy, allow_requirements="true") as container:
            client = Client(port, first_key(container.await_log("event=ready")))
            container.await_log("event=proxy")
            result = execute(client, "python", "import greeting", ("requirements.txt", "greeting"))
            assert result["run"]["stdout"] == "hello\n", result
            assert container.stop() == 0


def recipe_option(folder, name, script):
    return f"--volume={write_recipe(folder, name, script)}:/usr/share/squashbox/languages/{name}:ro"


@pytest.mark.slow
def test_a_failed_build_is_explained_and_not_repeated_until_asked(podman, volume, tmp_path):
    port, log = free_port(), volume / "failed-builds/broken.log"
    recipes = recipe_option(tmp_path, "broken", "echo no such mirror >&2; false"), recipe_option(tmp_path, "tiny", "")
    with Container(podman, volume, *recipes, listen=port, languages="broken tiny") as container:
        first = container.await_log("event=ready")
        assert "no such mirror" in first and "To try again, delete that file" in first
        assert stdout(Client(port, first_key(first)).execute("tiny-sh", "echo 42")) == "42\n"
        assert not container.is_healthy() and "broken is missing" in container.inspect("{{json .State}}")

        write_recipe(tmp_path, "broken")
        assert container.stop() == 0
        container.start()
        second = container.await_log("event=ready", 2)
        assert second.count("no such mirror") == 2 * first.count("no such mirror")
        assert not container.is_healthy() and not list(volume.glob("bundles/broken-*"))

        log.unlink()
        assert container.stop() == 0
        container.start()
        container.await_log("event=ready", 3)
        assert container.is_healthy() and list(volume.glob("bundles/broken-*")) and not log.exists()


@pytest.mark.slow
def test_a_build_that_is_stopped_starts_again_but_not_one_that_is_killed(podman, volume, tmp_path):
    recipe = recipe_option(tmp_path, "endless", "step Waiting; sleep 600")
    with Container(podman, volume, recipe, listen=free_port(), languages="endless") as container:
        container.await_log("Waiting")
        assert container.stop() == 143
        container.start()
        container.await_log("Waiting", 2)
        run(*podman, "kill", "test")
        run(*podman, "wait", "test")
        container.start()
        assert "failed or was killed" in container.await_log("event=ready")


@pytest.mark.slow
def test_the_container_runs_on_cgroup_v2_with_its_own_cgroup_and_device_rules(podman, scratch):
    run(*podman, "save", "--output", scratch / "image.tar", "squashbox")
    output = run(
        ROOT / "tests/guest/boot",
        ROOT / "tests/guest/run-container",
        scratch / "image.tar",
        bundle_file("python"),
        *compose_options(),
    )
    assert '"42\\n"' in output and '"memory_limit"' in output
