"""A small disk for a store, mounted where only the server under test sees it."""

import fcntl
import os
import struct
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import Server

EXT4_IOC_SHUTDOWN, WITHOUT_FLUSHING = 0x8004587D, 2


class Disk:
    """`server` keeps its store and its problems on it. `seen` is the same folder, for the test."""

    def __init__(self, stack, mib, **settings):
        holder = subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        stack.enter_context(holder).stdout.readline()
        self.server = Server(bundles=["bash"], **settings)
        stack.callback(self.server.close)
        self.server.wrapper = ["nsenter", "--mount", "--target", str(holder.pid)]
        self.image, self.folder = self.server.home / "disk.img", self.server.home / "disk"
        self.seen = Path(f"/proc/{holder.pid}/root{self.folder}")
        self.server.env["SQUASHBOX_STORE_DIR"] = str(self.folder / "store")
        self.server.env["SQUASHBOX_PROBLEMS_DIR"] = str(self.folder / "problems")
        self.folder.mkdir()
        subprocess.run(["mkfs.ext4", "-q", "-m0", self.image, f"{mib}M"], check=True, capture_output=True)
        self.mount()

    def run(self, *command):
        subprocess.run([*self.server.wrapper, *command], check=True)

    def mount(self):
        self.run("mount", "-o", "loop", self.image, self.folder)

    def fill(self):
        """Takes every free block, as another program might. Returns the file."""
        with open(filler := self.seen / "filler", "ab", buffering=0) as file:
            for size in 1 << 20, 1024:
                with suppress(OSError):
                    while True:
                        os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, size)
        assert os.statvfs(self.seen).f_bavail <= 1
        return filler

    def cut_power(self):
        """Drops all that has not reached the device, and fails every later write."""
        folder = os.open(self.seen, os.O_RDONLY)
        fcntl.ioctl(folder, EXT4_IOC_SHUTDOWN, struct.pack("I", WITHOUT_FLUSHING))
        os.close(folder)

    def boot(self):
        """Mounts what the device holds. The old mount may linger while a dead pool's namespace does."""
        self.run("umount", "--lazy", self.folder)
        copy = self.image.with_name(f"{self.image.name}.new")
        subprocess.run(["cp", "--sparse=always", self.image, copy], check=True)
        copy.replace(self.image)
        self.mount()
