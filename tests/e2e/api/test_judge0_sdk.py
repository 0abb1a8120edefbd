"""The judge0 package from PyPI, unmodified, as a client."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, bundle_file

SDK_PYTHON = Path(os.environ.get("SQUASHBOX_TEST_SDK") or BUILD / "sdk") / "bin" / "python"


def with_sdk(server, script):
    """The lines that a script prints. Unless all four variables are set, the SDK calls a public service."""
    if not SDK_PYTHON.exists():
        pytest.skip("the judge0 package is not installed; tests/run installs it")
    env = {}
    for edition, url in ("CE", server.url), ("EXTRA_CE", f"{server.url}/extra"):
        env[f"JUDGE0_{edition}_ENDPOINT"] = url
        env[f"JUDGE0_{edition}_AUTH_HEADERS"] = json.dumps({"X-Auth-Token": server.key})
    command = [SDK_PYTHON, "-c", "import judge0\n" + script]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_submission_test_cases_and_files(one_server):
    script = """
one = judge0.run(source_code="print('é', input())", stdin="42", language=judge0.PYTHON, memory_limit=64000)
print(one.status, one.stdout.strip(), one.finished_at >= one.created_at)
source = '#include <stdio.h>\\nint main(void) { int n; scanf("%d", &n); printf("%d", 2 * n); }'
cases = [(str(n), str(2 * n)) for n in range(21)] + [("1", "3")]
print(*[each.status.value for each in judge0.run(source_code=source, language=judge0.C, test_cases=cases)])
files = judge0.Filesystem(content=[judge0.File(name="data/n.txt", content="7")])
print(judge0.run(source_code="cat data/n.txt", language=judge0.BASH, additional_files=files).stdout)
"""
    assert with_sdk(one_server, script) == ["Accepted é 42 True", "3 " * 21 + "4", "7"]


@pytest.mark.all_languages
def test_the_default_language(one_server):
    bundle_file("python-data")
    script = "print(judge0.run(source_code='import numpy; print(numpy.arange(4).sum())').stdout.strip())"
    assert with_sdk(one_server, script) == ["6"]
