"""The pages of the manual and their links, in the source or in an installed copy."""

import re
from pathlib import Path
from urllib.parse import unquote

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r'(?:\]\(|<img src=")(?!\w+:)([^)"\s]+)')


def pages_in(top: Path) -> dict[str, str]:
    return {str(path.relative_to(top)): path.read_text() for path in [*top.glob("*.md"), *top.glob("docs/**/*.md")]}


def links_of(text: str) -> list[str]:
    """Those to files, pictures included."""
    return LINK.findall(re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text)))


def anchors(text: str) -> set[str]:
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page: Path, link: str) -> bool:
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target.read_text()))


def broken_links(top: Path) -> list[tuple[str, str]]:
    links = [(name, link) for name, text in pages_in(top).items() for link in links_of(text)]
    assert {("README.md", "docs/reference/api/api.md"), ("README.md", "docs/performance.svg")} <= set(links)
    return [(name, link) for name, link in links if not leads_somewhere(top / name, link)]
