"""Problems' packages through the web servers: the one route whose body may be huge."""

import json
import random
import subprocess
import tarfile
from contextlib import closing

import pytest
from harness import EXECUTE, Server, program
from host import kib, launchers, worker_of
from problems_api import PROBLEMS, SUM, judge, put, refusal, store, tarred

MIB = 1 << 20


@pytest.fixture(scope="module")
def tight(webserver):
    server = Server(webserver, bundles=["bash"], max_body_bytes=MIB, max_upload_bytes=8 * MIB, path_prefix="/box")
    server.prefix = "/box"
    with server:
        yield server


def package(mib):
    return tarred({**SUM, "2.in": "20 22\n" + "x" * mib * MIB})


def test_only_an_archive_may_pass_the_usual_limit(tight):
    store(tight, "sum", package(6))
    assert judge(tight, "sum")["verdict"] == "ok"
    large = "x" * 3 * MIB
    for reply in (
        tight.post(EXECUTE, program("bash", large)),
        put(tight, "sum", {"tests": [{"stdin": large}]}),
        tight.request("PATCH", f"{PROBLEMS}/sum", {"shared_with": [large]}),
    ):
        assert f"exceed {MIB} bytes" in refusal(reply, 413)


def test_a_body_past_the_limit_is_refused_before_it_is_sent(tight):
    with closing(tight.send("PUT", f"{PROBLEMS}/huge", None, {"Content-Length": str(8 * MIB + 1)})) as connection:
        response = connection.getresponse()
        assert response.status == 413 and f"exceed {8 * MIB} bytes" in json.load(response)["message"]


def test_a_body_needs_no_length(tight):
    assert store(tight, "small", iter([package(0)]))["tests"] == 2
    # From 2.9, Caddy would have to hold it in memory.
    statuses = {put(tight, "large", iter([package(4)])).status, put(tight, "larger", iter([package(10)])).status}
    assert statuses == {201, 413} or (tight.webserver == "caddy" and statuses == {411})
    assert tight.get(f"{PROBLEMS}/larger").status == 404


@pytest.fixture(scope="module")
def gibibyte(tmp_path_factory):
    """Four tests of 256 MiB that all differ. Each answer is its input's size."""
    folder = tmp_path_factory.mktemp("package")
    block = random.Random(1).randbytes(MIB // 2).hex().encode()
    with tarfile.open(folder / "large.tar", "w") as archive:
        for number in range(4):
            with open(folder / "in", "wb") as file:
                file.writelines(block[number:] + block[:number] for _ in range(256))
            (folder / "out").write_text(f"{256 * MIB}\n")
            for kind in "in", "out":
                archive.add(folder / kind, f"{number}.{kind}")
    (folder / "in").unlink()
    yield folder / "large.tar"
    (folder / "large.tar").unlink()


@pytest.mark.slow
def test_a_package_of_1_gib_works_with_default_settings(start_server, webserver, gibibyte):
    server = start_server(webserver, bundles=["bash"])
    curl = ["curl", "-sS", "--noproxy", "*", "-H", f"X-API-Key: {server.key}", "-T", gibibyte]
    stored = json.loads(subprocess.run([*curl, f"{server.url}{PROBLEMS}/large"], capture_output=True).stdout)
    assert stored.get("tests") == 4 and stored["bytes"] > 1024 * MIB, stored
    assert judge(server, "large", "cat | wc -c").items() >= {"verdict": "ok", "passed": 4}.items()
    assert max(kib(worker_of(launcher), "VmHWM") for launcher in launchers(server)) < 64 * 1024
