"""What the end-to-end tests and the guest's have in common."""

import os

import pytest
from harness import Server

# tests/run names the markers whose option it was not given.
SKIPPED_MARKERS = os.environ.get("SQUASHBOX_TEST_SKIP", "").split()


def pytest_itemcollected(item):
    if item.get_closest_marker("slow_behind_caddy") and item.callspec.params["webserver"] == "caddy":
        item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """All are skipped from this one place, so pytest's summary has a line for each option, not for each test."""
    options = [f"--{name.replace('_', '-')}" for name in SKIPPED_MARKERS if item.get_closest_marker(name)]
    if options:
        pytest.skip(f"needs tests/run {' '.join(options)}")


@pytest.fixture
def instance():
    """A home with the key "test", and nothing running."""
    server = Server()
    yield server
    server.close()
