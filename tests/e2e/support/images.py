"""The container image, built and run with podman in a store of the tests' own."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest
from harness import ROOT

KEYRINGS = Path("/usr/share/keyrings")
CERTIFICATES = os.environ.get("SSL_CERT_FILE") or "/etc/ssl/certs/ca-certificates.crt"
# Podman's own defaults are so high that root itself may not set them on every host.
ULIMITS = ["--ulimit=nofile=4096", "--ulimit=nproc=4096"]


def run_unchecked(*command, **options):
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run([*map(str, command)], text=True, timeout=3600, **merged, **options)


def run(*command, **options):
    done = run_unchecked(*command, **options)
    assert done.returncode == 0, (command, done.stdout[-6000:])
    return done.stdout


def bootstrap_debian(archive, suite="bookworm"):
    keyring = f"--keyring={KEYRINGS}/debian-archive-keyring.gpg"
    run("mmdebstrap", "--variant=minbase", keyring, "--dpkgopt=force-unsafe-io", suite, archive)
    return archive


def podman_with_image(store):
    """The command, with a store that holds the image "squashbox". It is built unless it is there."""
    if not shutil.which("podman"):
        pytest.skip("podman is not installed; `tests/run --slow` installs it")
    places = [f"--{option}={store / option}" for option in ("root", "runroot", "tmpdir")]
    command = ["podman", *places, "--cgroup-manager=cgroupfs", "--events-backend=none", "--storage-driver=vfs"]
    command.append("--runtime=runc")  # crun does not support hybrid cgroups.
    if run_unchecked(*command, "image", "exists", "squashbox").returncode != 0:
        run(*command, "import", bootstrap_debian(store / "debian.tar"), "localhost/base")
        build = ["build", "--isolation=chroot", "--network=host", "--layers=false", "--build-arg=BASE=localhost/base"]
        build.append("--format=docker")  # The other has no HEALTHCHECK.
        build += [f"--volume={CERTIFICATES}:/host.pem:ro", "--build-arg=NODE_EXTRA_CA_CERTS=/host.pem"]
        run(*command, *build, *ULIMITS, "--tag=squashbox", "--file", ROOT / "packaging/container/Dockerfile", ROOT)
    return command


def own_cgroup_options():
    """With these a container is beneath our own cgroup, so that the engine changes nothing on the host."""
    options = ["--cgroups=no-conmon", "--cgroup-parent=.", *ULIMITS]
    if not os.path.exists("/sys/fs/cgroup/cgroup.controllers"):
        options.append("--volume=/sys/fs/cgroup:/sys/fs/cgroup")  # so that nothing is remounted
    return options


class Containers:
    """For a Cluster: runs a pod's container in the image."""

    def __init__(self, podman):
        self.podman = podman

    def command(self, pod, container, env, mounts):
        security = container["securityContext"]
        options = [f"--name={pod.name}-{uuid.uuid4()}", "--rm", "--no-healthcheck"]
        # Podman's "host" is the namespace that it is started in.
        is_ours = os.path.samefile(pod.network, "/proc/thread-self/ns/net")
        options.append("--network=host" if is_ours else f"--network=ns:{pod.network}")
        options += [f"--user={security.get('runAsUser', 0)}:{security.get('runAsGroup', 0)}", "--image-volume=ignore"]
        if security.get("privileged"):
            options.append("--privileged")
        else:
            options += ["--cap-drop=ALL", "--security-opt=no-new-privileges"]
            options += [f"--cap-add={name}" for name in security["capabilities"].get("add", [])]
        if security.get("readOnlyRootFilesystem"):
            options += ["--read-only", "--read-only-tmpfs=false"]
        for source, target, access in [*mounts, (pod.cluster.resolv_conf, "/etc/resolv.conf", "ro")]:
            options.append(f"--volume={source}:{target}:{access}")
        options += [f"--env={each}" for each in env]
        return [*self.podman, "run", *own_cgroup_options(), *options, container["image"], *container["args"]]
