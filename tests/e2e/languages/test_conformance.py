"""Installing a bundle runs its conformance samples in boxes. Here they are counted, and run bare."""

import os
import re
import resource
import subprocess
import tempfile
from pathlib import Path

import bundles
import pytest
from bare_root import bare_root
from harness import EXECUTE, bundle_file
from recipes import BUILDS, MANIFESTS, TABLE, language_of, samples, source_of, text_of

CORE = ["bash-5.2", "gcc-14", "java-21", "nodejs-20.19", "python-3.13"]
EACH_BUILD = [pytest.param(build, marks=[] if build in CORE else [pytest.mark.all_languages]) for build in BUILDS]
MEMORY_MB = 1024


@pytest.mark.parametrize("recipe", MANIFESTS)
def test_every_language_covers_or_waives_each_row(recipe):
    missing = {(language["id"], row) for language in MANIFESTS[recipe]["languages"] for row in TABLE}
    for sample in samples(recipe):
        rows = [sample["row"]] if "row" in sample else TABLE if sample.get("waived") else []
        missing -= {(language_of(MANIFESTS[recipe], sample)[0], row) for row in rows}
    assert not missing


def programs(build):
    """Without limits, a program that exhausts its heap would exhaust the host."""
    found = samples(build.rpartition("-")[0])
    return [each for each in found if "files" in each and "stdout" in TABLE.get(each.get("row"), {})]


def expand(words, language, names):
    sources = [names[0], *(name for name in names[1:] if name.endswith(tuple(language["extensions"])))]
    values = {
        "entry": names[0],
        "entry_stem": Path(names[0]).stem,
        "memory_mb": MEMORY_MB,
        "heap_mb": MEMORY_MB * 3 // 4,
        "heap_hex": f"{MEMORY_MB * 3 // 4 << 20:x}",
    }
    for word in words:
        lists = {"{sources}": sources, "{args}": [], "{compile_args}": []}
        yield from lists.get(word, [re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), word)])


def run_bare(root, env, language, sample):
    row = TABLE[sample["row"]]
    names = [file.get("name", language["default_file"]) for file in sample["files"]]
    subprocess.run(["find", root / "box", root / "tmp", "-mindepth", "1", "-delete"], check=True)
    for name, file in zip(names, sample["files"], strict=True):
        (root / "box" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "box" / name).write_text(source_of(file))
    env = env | language.get("env", {}) | row.get("env", {})
    env = dict(zip(env, expand(env.values(), language, names), strict=True))

    def enter():
        os.chroot(root)
        os.chdir("/box")
        stack = language.get("limits", {}).get("stack_kb", MEMORY_MB << 10) << 10
        resource.setrlimit(resource.RLIMIT_STACK, (stack, resource.getrlimit(resource.RLIMIT_STACK)[1]))

    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(text_of(row.get("stdin", "")).encode())
        for command in filter(None, [language.get("compile"), language["run"]]):
            for stream in (stdin, stdout):
                stream.seek(0)
            stdout.truncate()
            streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            done = subprocess.run(
                [*expand(command, language, names)], env=env, preexec_fn=enter, timeout=300, **streams
            )
            for stream in (stdout, stderr):
                stream.seek(0)
            assert done.returncode == 0, (sample["row"], language["id"], stdout.read(2000), stderr.read(2000))
        return stdout.read().decode()


@pytest.mark.parametrize("build", EACH_BUILD)
@pytest.mark.slow
def test_the_table_is_what_the_programs_print_bare(build):
    if MANIFESTS[build.rpartition("-")[0]].get("gpu"):
        pytest.skip("it runs only with a GPU")
    with bare_root(bundle_file(build)) as (root, manifest, env):
        for sample in programs(build):
            printed = run_bare(root, env, language_of(manifest, sample)[1], sample)
            expected = text_of(TABLE[sample["row"]]["stdout"])
            is_right = expected in printed if sample.get("in_report") else expected == printed
            assert is_right, (sample["row"], sample["language"], printed[:200])


@pytest.mark.parametrize("build", EACH_BUILD)
def test_a_source_runs_as_windows_saves_it(one_server, build):
    recipe = build.rpartition("-")[0]
    row = TABLE["non-ASCII text"]
    chosen = [each for each in programs(build) if each["row"] == "non-ASCII text" and "dialect" not in each]
    if not chosen or MANIFESTS[recipe].get("gpu"):
        pytest.skip("it has no such program for this API and this host")
    manifest = bundles.split(bundle_file(build))[1]
    for sample in chosen:
        version = language_of(manifest, sample)[1]["version"]
        for encoding in ("utf-8-sig", "utf-16"):
            saved = [source_of(file).replace("\n", "\r\n").encode(encoding) for file in sample["files"]]
            files = [
                {"name": file.get("name"), "content": data.hex(), "encoding": "hex"}
                for file, data in zip(sample["files"], saved, strict=True)
            ]
            job = {"language": sample["language"], "version": version, "files": files}
            reply = one_server.ok(EXECUTE, {**job, "stdin": row["stdin"], "env": row["env"]})
            assert reply["verdict"] == "ok" and row["stdout"] in reply["run"]["stdout"], (encoding, reply)
            assert sample.get("in_report") or not reply["run"]["stderr"], "the runtime has words of its own"
