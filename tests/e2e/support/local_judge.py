"""Packages that tests write, and `squashbox judge` on them."""

import io
import json
import tarfile
import zipfile
from dataclasses import dataclass

from harness import Server

# The solution does what each test's input says, so a package decides its own verdicts.
OBEYS = {"main.sh": 'eval "$(cat)"'}


@dataclass
class Link:
    target: str
    kind: bytes = tarfile.SYMTYPE


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o120777 if isinstance(content, Link) else 0o100644) << 16
            archive.writestr(entry, content.target if isinstance(content, Link) else content, method)
    return out.getvalue()


def tar_of(files, compression=""):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, Link):
                entry.type, entry.linkname, content = content.kind, content.target, b""
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return out.getvalue()


class LocalJudge:
    def __init__(self, folder, **settings):
        self.folder, self.home, self.runs = folder, Server(**settings), 0

    def run(self, package, *options, sources=OBEYS):
        """`package` is an archive's bytes, or the files of a folder."""
        self.runs += 1
        place = self.folder / str(self.runs)
        files = {"p": package} if isinstance(package, bytes) else {f"p/{name}": each for name, each in package.items()}
        for name, content in {**files, **sources}.items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Link):
                (place / name).symlink_to(content.target)
            else:
                (place / name).write_bytes(as_bytes(content))
        return self.home.cli("judge", *sources, "p", *options, check=False, cwd=place)

    def report(self, package, *options, **more):
        done = self.run(package, "--json", *options, **more)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == (report["verdict"] != "ok")
        return report

    def refusal(self, package, *options, **more):
        done = self.run(package, *options, **more)
        assert done.returncode == 1 and not done.stdout, done.stdout
        return done.stderr


def verdicts(report):
    return [test["verdict"] for test in report["tests"]]


def scores(report):
    return [(group["name"], group["score"], group["max_score"]) for group in report["groups"]]
