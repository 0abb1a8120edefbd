"""Takes each guard out of a copy of the source, and sees that its test fails."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from guards import GUARDS
from harness import BUNDLES, ROOT

each_guard = pytest.mark.parametrize(
    "guard", [guard for rule in GUARDS.values() for guard in rule], ids=lambda guard: guard.name
)
ORDINARY_JOB = "test_execute.py::test_the_reply_has_every_field"
TESTS_FAILED = 1


def without(guard, tree):
    """The text of each file that changes."""
    texts = {}
    for name, old, new in zip(*[iter(guard.edits)] * 3, strict=True):
        pattern = r"\s+".join(map(re.escape, old.split(" ")))
        text = texts.get(name) or (tree / name).read_text()
        texts[name], count = re.subn(pattern, lambda _, new=new: new, text)
        assert count == 1, f"{name} has '{old}' {count} times; bring guards.py up to date"
    return texts


def locate(test):
    """The file that holds a test, and the test's name in it."""
    file, _, name = test.partition("::")
    (path,) = (ROOT / "tests").rglob(file)
    return path, name


@each_guard
def test_the_table_matches_the_source(guard):
    assert without(guard, ROOT)
    path, name = locate(guard.test)
    assert not name or f"def {name.partition('[')[0]}(" in path.read_text()


class Copy:
    def __init__(self, folder):
        self.tree, self.build = folder / "tree", folder / "tree/build"
        subprocess.run([ROOT / "packaging/copy-source", self.tree], check=True)
        self.build.mkdir()
        self.check("autoreconf", "--install", "..")
        self.check("../configure", "--disable-page", "CFLAGS=-O0 -w -include sys/prctl.h")
        self.make()

    def check(self, *command):
        done = subprocess.run(command, cwd=self.build, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def make(self, *targets):
        self.check("make", f"-j{os.cpu_count()}", *targets)

    @contextmanager
    def lacking(self, guard):
        texts = without(guard, self.tree)
        originals = {name: (self.tree / name).read_text() for name in texts}
        try:
            for name, text in texts.items():
                (self.tree / name).write_text(text)
            self.make()
            yield
        finally:
            for name, text in originals.items():
                (self.tree / name).write_text(text)

    def run(self, test):
        if test.endswith(".c"):
            program = f"tests/unit/{Path(test).stem}"
            self.make(program)
            done = subprocess.run([self.build / program], capture_output=True, text=True)
            return min(abs(done.returncode), TESTS_FAILED), done.stdout + done.stderr
        env = {"SQUASHBOX_BUILD": self.build, "SQUASHBOX_TEST_BUNDLES": BUNDLES, "SQUASHBOX_TEST_WEBSERVERS": "nginx"}
        command = [sys.executable, "-m", "pytest", "-qx", "--tb=short", "{}::{}".format(*locate(test))]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
        # An error is in a fixture, and so shows nothing about the test.
        failed_itself = done.returncode != TESTS_FAILED or "\nFAILED " in done.stdout
        return done.returncode if failed_itself else None, done.stdout


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    yield Copy(folder)
    shutil.rmtree(folder)


@pytest.mark.slow
@each_guard
def test_its_test_fails_without_it(copy, guard):
    with copy.lacking(guard):
        status, output = copy.run(guard.test)
        print(output)
        assert status == TESTS_FAILED or (guard.vital and status is None)
        status, output = copy.run(ORDINARY_JOB)
        assert (status == 0) != guard.vital, output
