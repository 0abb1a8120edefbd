"""What the guest's own tests share. They rearrange cgroups and install files, so they run nowhere else."""

from pathlib import Path

import pytest
from harness import stdout

CGROUPS = Path("/sys/fs/cgroup")

only_in_guest = pytest.mark.skipif(not Path("/run/guest/main").exists(), reason="`tests/run guest` runs this")


def cgroup_of(pid):
    return Path(f"/proc/{pid}/cgroup").read_text().strip().removeprefix("0::")


def members(cgroup):
    return [int(pid) for pid in (cgroup / "cgroup.procs").read_text().split()]


def children(cgroup):
    return sorted(path.name for path in cgroup.iterdir() if path.is_dir())


def assert_runs_limited_jobs(client):
    assert stdout(client.execute("bash", "echo 42")) == "42\n"
    hog = client.execute("bash", "exec dd if=/dev/zero of=/dev/null bs=64M count=1", run_memory_limit=16000)
    assert hog["verdict"] == "memory_limit", hog


def assert_pool_is_beneath(cgroup):
    """The processes have moved to the leaf, and the boxes' cgroup is beside it."""
    assert members(cgroup) == []
    assert members(cgroup / "pool")
    assert [name.partition("-")[0] for name in children(cgroup)] == ["pool", "squashbox"]
