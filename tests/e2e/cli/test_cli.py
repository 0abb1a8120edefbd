"""What all commands share: help, errors, the man page and completion."""

import re
import shutil

import pytest
from command_line import Home, Terminal
from harness import ROOT

COMPLETION = ROOT / "packaging/completion"
SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source {COMPLETION}/squashbox.bash"),
    "zsh": (["zsh", "-f", "-i"], f"fpath=({COMPLETION} $fpath); autoload compinit; compinit -uD"),
}


@pytest.fixture(scope="module")
def home():
    with Home() as made:
        made.ship("tiny", "other")
        made.run("install", "tiny@1")
        yield made


@pytest.fixture(scope="module")
def commands(home):
    found = re.findall(r"^  ([a-z]+) ", home.run("--help").stdout, re.MULTILINE)
    assert {"install", "uninstall", "list", "info", "run", "health", "prune", "benchmark", "key", "serve"} <= set(found)
    return found


def test_every_command_has_help_even_with_broken_settings(home, commands):
    broken = {"SQUASHBOX_MAX_MOUNTS": "many"}
    assert "SQUASHBOX_MAX_MOUNTS" in home.refusal("list", env=broken)
    for command in commands:
        shown = home.run(command, "--help", env=broken).stdout
        assert shown.startswith(f"Usage: squashbox {command} ")
        assert home.run("help", command).stdout == shown
    assert re.fullmatch(r"squashbox \d+\.\d+\.\d+\n", home.run("--version").stdout)


def test_every_command_refuses_an_unknown_option(home, commands):
    for command in commands:
        done = home.run(command, "--no-such-option", status=None)
        assert done.returncode > 0 and done.stdout == "" and f"squashbox {command} --help" in done.stderr


def test_a_mistake_is_named(home):
    for arguments, said in [
        (["instal"], "no command 'instal'"),
        (["\x1b[2J"], "no command '?[2J'"),
        (["install"], "name a language"),
        (["install", "--with"], "--with needs a value"),
        (["install", "tiny", "--with", "--force"], "--with needs a package's name"),
        (["install", "tiny", "--file", "x"], "only --sha256 goes with it"),
        (["install", "tiny", "--sha256", "0" * 64], "--sha256 goes with --file"),
        (["install", "--recipe", "absent"], "absent/manifest.json"),
        (["uninstall"], "name a language"),
        (["info"], "takes one language"),
        (["list", "-xy"], "-x is not an option"),
        (["list", "--installed", "-json"], "-j is not an option"),
        (["list", "--json=1"], "--json=1 is not an option"),
        (["list", "tiny"], "one argument too many"),
        (["prune", "all"], "one argument too many"),
        (["benchmark", "-c", "0"], "-c takes a whole number"),
        (["benchmark", "-n", "9" * 30], "-n takes a whole number"),
    ]:
        assert said in home.refusal(*arguments)
    with open("/dev/full", "w") as full:
        assert "No space left" in home.refusal("list", stdout=full)


def test_the_man_page_has_every_command_and_option(home, commands):
    page = (ROOT / "docs/man/squashbox.1").read_text().replace("\\-", "-")
    for command in commands:
        sections = "".join(re.findall(rf'^\.SS "{command}\b.*?(?=^\.S[SH] )', page, re.MULTILINE | re.DOTALL))
        assert sections, f"docs/man/squashbox.1 lacks {command}"
        for option in re.findall(r"--[a-z][a-z0-9-]*", home.run(command, "--help").stdout):
            assert option in sections, f"docs/man/squashbox.1 lacks {command} {option}"


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(home, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    command, load = SHELLS[shell]
    home.write("program.tiny", "")
    env = {**home.env, "PATH": f"{home.program.parent}:{home.env['PATH']}", "HOME": str(home.path)}
    with Terminal(command, env, home.path) as terminal:
        terminal.type(f"{load}; echo loaded$?\n")
        terminal.expect("loaded0")
        for typed, whole in [
            ("unin", "uninstall"),
            ("install --if", "install --if-changed"),
            ("install other@2", "install other@2.0"),
            ("uninstall tiny@", "uninstall tiny@1.0"),
            ("key rev", "key revoke"),
            ("serve --front c", "serve --front caddy"),
            ("run prog", "run program.tiny"),
        ]:
            # Ctrl-A goes to the start of the line, so that the shell prints it and does not run it.
            terminal.type(f"squashbox {typed}\t\x01printf '<%s>' \n")
            terminal.expect("".join(f"<{word}>" for word in ["squashbox", *whole.split()]))
