"""Packages as folders and archives, and the choice of a format."""

import gzip
import random
import tarfile
import zipfile

import pytest
from local_judge import Link, LocalJudge, tar_of, verdicts, zip_of

PAIR = {"1.in": "echo 1", "1.out": "1\n"}
MIB = 1 << 20


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    local = LocalJudge(
        tmp_path_factory.mktemp("packages"),
        max_package_files=40,
        max_package_file_bytes=2 * MIB,
        max_package_bytes=3 * MIB,
    )
    yield local
    local.home.close()


@pytest.mark.parametrize("pack", [zip_of, *(lambda files, c=c: tar_of(files, c) for c in ("", "gz", "xz", "bz2"))])
def test_an_archive_is_unwrapped_and_its_links_are_followed(judge, pack):
    files = {"w/a/1.in": "echo 1", "w/a/1.out": "1", "w/b": Link("a"), "w/é.in": Link("b/1.in"), "w/é.out": "2"}
    report = judge.report(pack({**files, "__MACOSX/w/9.in": "", "w/.git/9.in": ""}))
    assert {test["name"]: test["verdict"] for test in report["tests"]} == {
        "a/1.in": "ok",
        "b/1.in": "ok",
        "é.in": "wrong_answer",
    }


def test_hard_links_and_the_backslashes_of_windows(judge):
    hard = {"t/2.in": Link("./1.in", tarfile.LNKTYPE), "t/2.out": Link("1.out", tarfile.LNKTYPE)}
    assert verdicts(judge.report(tar_of(PAIR | hard))) == ["ok", "ok"]
    assert verdicts(judge.report(zip_of({"in\\1.txt": "echo 1", "out\\1.txt": "1"}))) == ["ok"]


def with_wrong_checksum(packed):
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


REFUSED = {
    "up": (zip_of({"a/../../x": ""}), "'a/../../x' leaves the package"),
    "absolute": (tar_of({"/x": ""}), "'/x' leaves the package"),
    "link": (zip_of({"1.in": Link("../main.sh")}), "1.in -> ../main.sh leaves the package"),
    "hard link": (tar_of({"1.in": Link("../main.sh", tarfile.LNKTYPE)}), "leaves the package"),
    "link in a folder": ({"init.yml": "test_cases: [{in: a}]", "a": Link("../main.sh")}, "a -> ../main.sh leaves"),
    "pipe": (tar_of({"1.in": Link("", tarfile.FIFOTYPE)}), "1.in is a device or a pipe"),
    "method": (zip_of(PAIR, zipfile.ZIP_BZIP2), "neither stored nor deflated"),
    "cut zip": (zip_of(PAIR)[:-30], "its end is missing"),
    "cut tar": (tar_of({"1.in": random.Random(1).randbytes(9999)}, "gz")[:5000], "its end is missing"),
    "checksum": (with_wrong_checksum(tar_of(PAIR, "gz")), "incorrect data check"),
    "layers": (gzip.compress(tar_of(PAIR, "gz")), "neither a zip nor a tar"),
    "empty": (b"", "is empty"),
    "count": (tar_of({f"{n}.in": "" for n in range(41)}), "max_package_files"),
    "file": (zip_of({"1.in": bytes(2 * MIB + 1)}), "max_package_file_bytes"),
    "total": (tar_of({"1.in": bytes(2 * MIB), ".git/x": bytes(2 * MIB)}, "gz"), "max_package_bytes"),
    "nested": (
        zip_of({"init.yml": "archive: a.zip", "x": bytes(2 * MIB), "a.zip": zip_of({"1.in": bytes(2 * MIB)})}),
        "a.zip: the package's files are larger",
    ),
    "two formats": ({**PAIR, "init.yml": "", "config.yaml": ""}, "both config.yaml and init.yml"),
    "contest": (zip_of({"c/a/init.yml": "", "c/b/problem.yaml": ""}), "several problems (c/a, c/b)"),
    "nothing": (zip_of({"notes.txt": ""}), "holds no tests"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_its_cause(judge, case):
    package, cause = REFUSED[case]
    assert cause in judge.refusal(package)


def test_a_zip_that_understates_its_size_is_stopped(judge):
    size = (3 * MIB).to_bytes(4, "little")
    assert "max_package_file_bytes" in judge.refusal(
        zip_of({"1.in": bytes(3 * MIB)}).replace(size, bytes([9, 0, 0, 0]))
    )


def test_the_ratio_is_bounded(tmp_path):
    judge = LocalJudge(tmp_path, max_package_ratio=100)
    try:
        assert "max_package_ratio" in judge.refusal(zip_of({"1.in": bytes(65 * MIB)}))
    finally:
        judge.home.close()


def test_plain_tests_in_a_folder_may_be_links_to_anywhere(judge):
    sources = {"main.sh": "cat"}
    report = judge.report({"1.in": Link("../main.sh"), "1.out": "cat", "loop": Link(".")}, sources=sources)
    assert verdicts(report) == ["ok"]


def test_no_description_is_ignored_in_silence(judge):
    files = {"deep/er/config.yaml": "time: 700ms", "deep/er/1.in": "echo 1", "deep/er/1.out": "1", "9.in": ""}
    report = judge.report(files)
    assert (report["format"], report["run_timeout"]) == ("hydro", 700) and "9.in" in report["warnings"][0]
    report = judge.report({**PAIR, "problem.yaml": "", "checker.cpp": ""}, "--format", "plain")
    assert [warning.split()[-1] for warning in report["warnings"]] == ["problem.yaml", "checker.cpp"]
