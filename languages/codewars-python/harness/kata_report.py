"""Tells the supervisor how the suite is doing. A file carries that, so child processes count too."""

import os
from typing import Literal

_PATH = os.environ["KATA_REPORT"]
_noted: set[str] = set()


def note(event: Literal["passed", "failed", "finished"]) -> None:
    if event not in _noted:
        # A suite may have replaced open() with a mock.
        descriptor = os.open(_PATH, os.O_WRONLY | os.O_APPEND)
        os.write(descriptor, f"{event}\n".encode())
        os.close(descriptor)
        _noted.add(event)
