"""docs/reference/models/agents.md, as it stands on the page. test_docs.py runs its curl commands."""

import json
import re
import subprocess

import pytest
from harness import ROOT
from mcp_api import TOOLS, Mcp
from mcp_sdks import NEWEST_PYTHON, installed

PAGE = (ROOT / "docs/reference/models/agents.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
ADDRESS = "http://127.0.0.1:3000"


def block(mark):
    (found,) = [code for _, code in BLOCKS if mark in code]
    return found


def test_the_python_example(one_server):
    source = block("from mcp import").replace(ADDRESS, one_server.url)
    done = subprocess.run([installed(NEWEST_PYTHON), "-c", source], env={"KEY": one_server.key}, capture_output=True)
    assert done.stdout == b"12\n" and "# 12" in source, done.stderr


@pytest.mark.parametrize(("field", "variable"), [("mcpServers", "${env:KEY}"), ("servers", "${input:key}")])
def test_an_editors_configuration_reaches_the_tools(one_server, field, variable):
    entry = json.loads(block(f'"{field}"').replace(variable, one_server.key))[field]["squashbox"]
    body, _ = Mcp(one_server, "2025-03-26").compose("tools/list")
    listed = one_server.ok(entry["url"].removeprefix(ADDRESS), body, headers=entry["headers"], key=None)
    assert [tool["name"] for tool in listed["result"]["tools"]] == TOOLS


def test_the_table_has_each_tools_arguments(one_server):
    def arguments(schema):
        return ", ".join(f"`{name}{'?' * (name not in schema['required'])}`" for name in schema["properties"])

    for name, tool in Mcp(one_server).tools().items():
        assert f"| `{name}` | {arguments(tool['inputSchema'])} |" in PAGE
