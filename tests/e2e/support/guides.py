"""The guides of docs/guides as shell scripts, and the comparison of what they print with what they show."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, ROOT, bundle_file
from images import run_unchecked
from manual import BLOCK

NEXT_STEP = "\n<next step>\n"
# Each way through a guide: its page, and the heading of the section that this reader passes over.
WAYS = {
    "agent": ("agent.md", None),
    "classroom": ("classroom.md", None),
    "contest": ("contest.md", None),
    "site-caddy": ("site.md", "With nginx"),
    "site-nginx": ("site.md", "With Caddy"),
    "training": ("training.md", None),
}


@dataclass
class Step:
    commands: str
    shown: str


def steps_of(way: str, changes: dict[str, str] | None = None) -> list[Step]:
    page, passed_over = WAYS[way]
    text = (ROOT / "docs/guides" / page).read_text()
    for old, new in (changes or {}).items():
        text = text.replace(old, new)
    if passed_over:
        text, count = re.subn(rf"^### {passed_over}\n.*?(?=^##)", "", text, flags=re.MULTILINE | re.DOTALL)
        assert count == 1
    blocks = BLOCK.findall(text)
    assert [kind for kind, _ in blocks] == ["sh", "text"] * (len(blocks) // 2), "each step must show what it prints"
    return [Step(commands, shown) for (_, commands), (_, shown) in zip(blocks[::2], blocks[1::2], strict=True)]


def script_of(steps: list[Step]) -> str:
    return "set -eo pipefail\n" + "".join(f"{step.commands}\nprintf '{NEXT_STEP}'\n" for step in steps)


def is_as_shown(printed: str, shown: str) -> bool:
    """An ellipsis stands for any part of a line, or alone for any lines. The width of a gap does not count."""

    def lines(text: str) -> list[str]:
        return [" ".join(line.split()) for line in text.strip().splitlines()]

    pattern = "".join(
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n" for line in lines(shown)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in lines(printed))))


def assert_as_shown(steps: list[Step], output: str) -> None:
    *finished, rest = output.split(NEXT_STEP)
    for step, printed in zip(steps, finished, strict=False):
        assert is_as_shown(printed, step.shown), f"{step.commands}\nprinted:\n{printed}\nand not:\n{step.shown}"
    assert len(finished) == len(steps), f"{steps[len(finished)].commands}\nfailed:\n{rest}"


def run_on_this_build(steps: list[Step]) -> str:
    """What the steps print, with stand-ins for all that would install something."""
    with tempfile.TemporaryDirectory(prefix="squashbox-test-", dir="/var/tmp") as folder:
        script = Path(folder, "script")
        script.write_text(script_of(steps))
        machine = [ROOT / "tests/e2e/support/guide-machine", folder, BUILD, bundle_file("python"), script]
        return run_unchecked("unshare", "--mount", "--net", *machine).stdout
