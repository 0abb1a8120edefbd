"""Small packages in Kattis's format, as dicts of files. A Path stands for a symbolic link to it."""

import io
import stat
import zipfile
from pathlib import Path

CURRENT = "problem_format_version: 2025-09\nname: Double\n"
TIMED = "limits: {time_limit: 1}\n"
DOUBLES = "read -r n; echo $((2 * n))\n"
WRONG = "echo -1\n"
SPINS = "while :; do :; done\n"
CRASHES = "exit 3\n"
# It reads n from the input, and the submission's number as `got`.
VALIDATOR = 'read -r n <"$1"; read -r got; feedback=$3; shift 3\n'
CHECKS = VALIDATOR + "((got == 2 * n)) && exit 42; exit 43\n"


def cases(**folders):
    """cases(secret_a=[1, 2]) has the tests secret/a/1 and secret/a/2, whose answers are twice their inputs."""
    return {
        f"data/{folder.replace('_', '/')}/{n}.{ending}": f"{factor * n}\n"
        for folder, numbers in folders.items()
        for n in numbers
        for ending, factor in (("in", 1), ("ans", 2))
    }


def fails_on(*numbers, how=WRONG):
    return f"read -r n; case $n in {'|'.join(map(str, numbers))}) {how.strip()};; *) echo $((2 * n));; esac\n"


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_text(content)
    return folder


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as out:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = ((stat.S_IFLNK if isinstance(content, Path) else stat.S_IFREG) | 0o644) << 16
            out.writestr(entry, str(content))
    return archive.getvalue()
