"""Each way to install Squashbox. The slow ones are tried in a newly bootstrapped Debian 12."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import BUILD, ROOT, Client, Server, bundle_file, free_port, stdout, wait_until
from host import children

CERTIFICATES = os.environ.get("SSL_CERT_FILE") or "/etc/ssl/certs/ca-certificates.crt"
KEYRINGS = Path("/usr/share/keyrings")
PROXIES = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
# Podman's own defaults are so high that root itself may not set them on every host.
ULIMITS = ["--ulimit=nofile=4096", "--ulimit=nproc=4096"]


def attempt(*command, **options):
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run([*map(str, command)], text=True, timeout=3600, **merged, **options)


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, (command, done.stdout[-6000:])
    return done.stdout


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
    done = attempt(ROOT / "quickstart", env={**os.environ, "SQUASHBOX_HOME": str(home), "SQUASHBOX_LISTEN": address})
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
def debian(scratch):
    """A minimal Debian 12, as an archive."""
    archive = scratch / "debian.tar"
    keyring = f"--keyring={KEYRINGS}/debian-archive-keyring.gpg"
    run("mmdebstrap", "--variant=minbase", keyring, "--dpkgopt=force-unsafe-io", "bookworm", archive)
    return archive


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
    command = ["unshare", "--mount", "--pid", "--kill-child", Path(__file__).with_name("enter-root"), root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n"
        machine = Machine(root, children(holder.pid)[0])
        yield machine
        # Were the service killed with the machine, it would leave empty cgroups behind.
        machine.shell("for file in /run/*.pid /srv/*/*.pid; do kill $(cat $file) && sleep 3; done", how=attempt)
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
    clash = machine.shell("/source/quickstart", how=attempt, **home)
    assert clash.returncode == 1 and "is in use" in clash.stdout
    machine.shell("squashbox key revoke quickstart", **home)
    second = machine.shell("/source/quickstart", SQUASHBOX_LISTEN=f"127.0.0.1:{free_port()}", **home)
    assert '"42\\n"' in machine.shell(pasted_line(second))

    shutil.rmtree(machine.root / "source")
    client = Client(machine.port, re.search(r"Bearer ([^']+)", first)[1])
    assert_runs_python(client)
    machine.shell("squashbox install bash")
    assert stdout(client.execute("bash", "echo 42")) == "42\n"
    machine.shell(re.search(r"Stop it: +sudo (.*)", first)[1])
    wait_until(lambda: not client.answers(), "the service to stop")


@pytest.mark.slow
def test_the_deb_brings_all_that_it_needs_and_purges_cleanly(machine):
    if 'VERSION_ID="12"' not in Path("/etc/os-release").read_text():
        pytest.skip("a package that is built here would not fit Debian 12")
    run(ROOT / "packaging/build-deb", machine.root / "tmp")
    machine.shell("apt-get update && apt-get install --yes --no-install-recommends /tmp/squashbox_*.deb")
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
    import yaml  # Only the slow tests have it.

    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["squashbox"]
    options = {
        "cap_drop": "cap-drop",
        "cap_add": "cap-add",
        "devices": "device",
        "device_cgroup_rules": "device-cgroup-rule",
        "security_opt": "security-opt",
    }
    return [f"--{option}={value}" for name, option in options.items() for value in service[name]]


@pytest.fixture(scope="module")
def podman(debian, scratch):
    """The command, with a store of its own that holds the image "squashbox"."""
    places = [f"--{option}={scratch / 'podman' / option}" for option in ("root", "runroot", "tmpdir")]
    command = ["podman", *places, "--cgroup-manager=cgroupfs", "--events-backend=none", "--storage-driver=vfs"]
    command.append("--runtime=runc")  # crun does not support hybrid cgroups.
    run(*command, "import", debian, "localhost/base")
    build = ["build", "--isolation=chroot", "--network=host", "--layers=false", "--build-arg=BASE=localhost/base"]
    run(*command, *build, *ULIMITS, "--tag=squashbox", "--file", ROOT / "packaging/container/Dockerfile", ROOT)
    return command


@contextmanager
def container(podman, port, volume):
    """Runs the image beneath our own cgroup and on our network, so that the engine changes nothing on the host."""
    options = ["--cgroups=no-conmon", "--cgroup-parent=.", "--network=host", "--no-healthcheck", *ULIMITS]
    if not Path("/sys/fs/cgroup/cgroup.controllers").exists():
        options.append("--volume=/sys/fs/cgroup:/sys/fs/cgroup")  # so that nothing is remounted
    options += [f"--volume={volume}:/var/lib/squashbox", f"--volume={CERTIFICATES}:/etc/host.pem:ro"]
    options += [f"--env=SQUASHBOX_LISTEN=127.0.0.1:{port}", "--env=SSL_CERT_FILE=/etc/host.pem"]
    run(*podman, "run", "--detach", "--name=test", *compose_options(), *options, "squashbox")
    try:
        state = [*podman, "inspect", "--format={{.State.Status}}", "test"]
        wait_until(lambda: Client(port, None).answers() or "running" not in run(*state), "the container", seconds=1800)
        log = run(*podman, "logs", "test")
        assert Client(port, None).answers(), log
        yield log
        assert "level=error" not in run(*podman, "logs", "test")
        run(*podman, "stop", "--time=90", "test")
        assert run(*podman, "inspect", "--format={{.State.ExitCode}}", "test").split()[-1] == "0"
    finally:
        run(*podman, "rm", "--force", "test")


@pytest.mark.slow
def test_the_container_makes_python_and_prints_a_key_once(podman, scratch):
    port, volume = free_port(), scratch / "volume"
    volume.mkdir()
    with container(podman, port, volume) as log:
        client = Client(port, re.search(r"Your API key.*: (\S+)", log)[1])
        assert_runs_python(client)
    with container(podman, port, volume) as log:
        assert client.key not in log and "Installed" not in log
        assert_runs_python(client)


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
