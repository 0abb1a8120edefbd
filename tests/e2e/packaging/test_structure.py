"""The source's includes, against the folder table of docs/internals/architecture.md."""

import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from harness import ROOT

DIALECTS = {f"fcgi/{path.parent.name}" for path in ROOT.glob("fcgi/*/*.c")} - {"fcgi/http"}
MOST_FILES = 16


def read_table():
    """Each top folder of C, and the folders and headers in its "May use" cell."""
    page = (ROOT / "docs/internals/architecture.md").read_text()
    rows = re.findall(r"^\| `(\w+)/` \|.*\|([^|]*)\|$", page, re.MULTILINE)
    return {folder: re.findall(r"`([\w/.]+)`", uses) for folder, uses in rows}


MAY_USE = read_table()
SOURCES = [
    path.relative_to(ROOT)
    for top in MAY_USE
    for path in (ROOT / ("languages/catalog" if top == "languages" else top)).rglob("*.[ch]")
]
INCLUDES = [
    (source, Path(header))
    for source in SOURCES
    for header in re.findall(r'^#include "(.*/.*)"', (ROOT / source).read_text(), re.MULTILINE)
]


def test_the_table_has_every_folder_of_c():
    tops = {path.relative_to(ROOT).parts[0] for path in ROOT.glob("*/local.mk")} - {"tests", "packaging"}
    assert tops <= set(MAY_USE) and len(INCLUDES) > len(SOURCES) > 100


def test_the_makefiles_name_every_source():
    """A header that they leave out is found in a checkout, but is missing from the tarball."""
    makefiles = [path for top in MAY_USE for path in (ROOT / top).rglob("local.mk")]
    named = {word for path in makefiles for word in path.read_text().split()}
    assert [source for source in SOURCES if str(source) not in named] == []


def test_a_folder_uses_only_what_it_may():
    def is_allowed(source, header):
        top = source.parts[0]
        return str(header).startswith((f"{top}/", *MAY_USE[top]))

    assert [(source, header) for source, header in INCLUDES if not is_allowed(source, header)] == []


def test_no_dialect_is_used_from_outside_it():
    def crosses(source, header):
        dialect = Path(*header.parts[:2])
        return str(dialect) in DIALECTS and dialect not in source.parents and source.parent != Path("fcgi")

    assert [(source, header) for source, header in INCLUDES if crosses(source, header)] == []


def module(path):
    return path.with_suffix("")


def subfolder(path):
    """A file at the top of a folder may join its subfolders, or serve them all, so it stands alone."""
    return Path(*path.parts[:2]).with_suffix("")


@pytest.mark.parametrize("unit", [module, subfolder])
def test_includes_form_no_circle(unit):
    graph = TopologicalSorter()
    for source, header in INCLUDES:
        if unit(source) != unit(header):
            graph.add(unit(source), unit(header))
    assert len(list(graph.static_order())) > 20


def test_no_test_file_imports_another():
    files = (ROOT / "tests").rglob("*.py")
    assert [path for path in files if re.search(r"^\s*(from|import) test_", path.read_text(), re.MULTILINE)] == []


def test_no_folder_is_crowded():
    counts = Counter(source.parent for source in SOURCES if source.suffix == ".c")
    del counts[Path("cli/commands")]  # It has a file for each command.
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}
