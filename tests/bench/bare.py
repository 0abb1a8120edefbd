"""Commands started from a bundle with no sandbox, as the baseline of a benchmark. Needs root."""

import ctypes
import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

import bundles  # noqa: E402
from harness import bundle_file  # noqa: E402

CLONE_NEWNS = 0x20000
BASE_ENV = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/box", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}


def use_private_mounts():
    """Call it first, so that the host never sees a benchmark's mounts."""
    if ctypes.CDLL(None).unshare(CLONE_NEWNS) != 0:
        sys.exit("the benchmarks need root")
    subprocess.run(["mount", "--make-rslave", "/"], check=True)


@contextmanager
def mounted(name):
    """The root of a test bundle, with what a box would mount in it, and the bundle's variables."""
    image = bundle_file(name)
    with tempfile.TemporaryDirectory() as root:
        subprocess.run(["mount", "-o", "loop,ro", image, root], check=True)
        try:
            script = "mount -t tmpfs none box; mount -t tmpfs none tmp; mount -t proc none proc; mount --bind /dev dev"
            subprocess.run(["sh", "-ec", script], cwd=root, check=True)
            yield root, {**BASE_ENV, **bundles.split(image)[1].get("env", {})}
        finally:
            subprocess.run(["umount", "--lazy", root], check=True)


def enter(root, env):
    """Move this process into a folder of its own under the root's /box."""
    os.chroot(root)
    os.chdir(tempfile.mkdtemp(dir="/box"))
    os.environ.clear()
    os.environ.update(env)


def spawn(argv, stdin=b""):
    """Run a command with a short input, and return its output. This is all that a caller must do."""
    (input_read, input_write), (output_read, output_write) = os.pipe(), os.pipe()
    os.write(input_write, stdin)
    os.close(input_write)
    streams = [(os.POSIX_SPAWN_DUP2, input_read, 0), (os.POSIX_SPAWN_DUP2, output_write, 1)]
    child = os.posix_spawnp(argv[0], argv, os.environb, file_actions=streams)
    os.close(input_read)
    os.close(output_write)
    output = b""
    while chunk := os.read(output_read, 65536):
        output += chunk
    os.close(output_read)
    assert os.waitpid(child, 0)[1] == 0, argv
    return output


def in_processes(function, count=1):
    """The results of `function(index)` in forked processes, which may call `enter`."""
    context = multiprocessing.get_context("fork")
    pipes = [context.Pipe(duplex=False) for _ in range(count)]
    workers = [context.Process(target=lambda i=i: pipes[i][1].send(function(i))) for i in range(count)]
    for worker in workers:
        worker.start()
    for _, sending in pipes:
        sending.close()
    try:
        return [receiving.recv() for receiving, _ in pipes]
    finally:
        for worker in workers:
            worker.join()
