"""The reward function of docs/reference/models/training.md, as it stands on the page."""

import json
import re

import pytest
from dataset_files import unreliable
from harness import ROOT

SOURCE = re.search(
    r"^```python\n(.*?)^```$", (ROOT / "docs/reference/models/training.md").read_text(), re.MULTILINE | re.DOTALL
)[1]
PAIRS = [(2, 3), (0, 7)]
STREAMS = {
    "language": "python",
    "test_cases": [
        {"input": f"{a} {b}\n", "output": f"{a + b}\n", "type": "stdin_stdout", "fn_name": None} for a, b in PAIRS
    ],
}
CALLS = {"language": "python", "test_cases": [{"fn_name": "add", "input": [a, b], "output": a + b} for a, b in PAIRS]}
RIGHT = "print(sum(map(int, input().split())))"
CHEATS = [
    "",
    "\0\ud800",
    "import os; os._exit(0)",
    'print(\'{"passed": 2, "verdict": "ok"}\')',
    "class Any:\n    __eq__ = lambda self, other: True\nadd = lambda a, b: Any()\nprint(Any())",
]


@pytest.fixture
def reward(server, monkeypatch):
    monkeypatch.setenv("SQUASHBOX_URL", server.url)
    monkeypatch.setenv("SQUASHBOX_KEY", server.key)
    monkeypatch.setenv("no_proxy", "*")
    names = {}
    exec(SOURCE, names)
    return lambda completions, info: names["squashbox_reward"](
        prompts=["Add."] * len(completions), completions=completions, verification_info=[info] * len(completions)
    )


def test_it_is_short():
    assert len(SOURCE.splitlines()) < 30


@pytest.mark.parametrize(
    ("info", "right", "half"),
    [(STREAMS, RIGHT, "print(5)"), (json.dumps(CALLS), "def add(a, b): return a + b", "def add(a, b): return b")],
    ids=["stdin", "function"],
)
def test_right_wrong_and_cheating_answers(reward, info, right, half):
    assert reward([right, half, *CHEATS], info) == [1, 0.5] + [0] * len(CHEATS)
    chat = [{"role": "assistant", "content": f"Not\n```python\n{half}\n```\nbut\n```py\n{right}\n```\nDone."}]
    assert reward([chat, [{"role": "assistant", "tool_calls": []}]], info) == [1, 0]


def test_a_busy_server_is_waited_for_and_its_faults_are_no_reward(server, reward, monkeypatch):
    faults = [(429, {}), (503, {})]
    with unreliable(server, lambda *_: faults.pop() if faults else None) as url:
        monkeypatch.setenv("SQUASHBOX_URL", url)
        assert reward([RIGHT], STREAMS) == [1] and not faults
        unjudged = {"verdict": "wrong_answer", "passed": 0, "tests": [{"verdict": "internal_error"}]}
        for fault in (500, {}), (400, {}), (200, unjudged), "drop":
            faults.append(fault)
            with pytest.raises((RuntimeError, ConnectionError)):
                reward([RIGHT], STREAMS)
