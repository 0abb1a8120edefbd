"""What a recipe needs of the host: how `install` and `list` treat it, and whether our recipes declare it truly."""

import json
import os
import platform
import re
import shutil
import subprocess

import pytest
from command_line import Home, write_recipe
from harness import ROOT

MICROMAMBA = {"tools": ["micromamba"]}
ELSEWHERE = {"architectures": ["m68k", "vax"]}
MANIFESTS = {path.parent.name: json.loads(path.read_text()) for path in ROOT.glob("languages/*/manifest.json")}
each_version = pytest.mark.parametrize(
    ("name", "version"), [(name, version) for name in sorted(MANIFESTS) for version in MANIFESTS[name]["versions"]]
)


@pytest.fixture
def home():
    """Its PATH has the system's programs but for micromamba, and then the empty folder `tools`."""
    with Home() as made:
        system, tools = made.path / "system", made.path / "tools"
        system.mkdir()
        tools.mkdir()
        programs = {entry.name: entry.path for folder in ("/usr/bin", "/usr/sbin") for entry in os.scandir(folder)}
        for name in programs.keys() - {"micromamba"}:
            (system / name).symlink_to(programs[name])
        made.env["PATH"] = f"{system}:{tools}"
        yield made


def declare(recipe, needs):
    manifest = recipe / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "host_needs": needs}))
    return recipe


def add_tool(home, name):
    tool = home.write(f"tools/{name}", "#!/bin/sh\n")
    tool.chmod(0o755)
    return tool


@pytest.mark.parametrize(
    ("needs", "said"),
    [
        (MICROMAMBA, "tiny@2.0 needs micromamba, which PATH lacks; taking tiny@1.0 instead"),
        (ELSEWHERE, f"tiny@2.0 needs m68k or vax, and this host is {platform.machine()}; taking tiny@1.0 instead"),
    ],
)
def test_install_takes_the_first_version_that_the_host_can_build(home, needs, said):
    declare(home.ship("tiny") / "tiny", {"2.0": needs})
    assert home.run("install", "tiny", "tiny@latest").stderr.count(said) == 1
    assert home.files() == ["tiny-1.0.sqsh"]
    assert "needs" not in home.run("install", "--if-changed", "tiny@1").stderr


@pytest.mark.parametrize(
    ("has_tool", "wanted", "built"),
    [(True, "2", "2.0"), (True, "2.0", "2.0"), (True, "2.0.1", "2.0.1"), (False, "2.0", "2.0.1")],
)
def test_the_more_exact_of_two_versions_can_be_named(home, has_tool, wanted, built):
    manifest = declare(home.ship("tiny") / "tiny", {"2.0": MICROMAMBA}) / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "versions": ["2.0", "2.0.1"]}))
    if has_tool:
        add_tool(home, "micromamba")
    home.run("install", f"tiny@{wanted}")
    assert home.files() == [f"tiny-{built}.sqsh"]


def test_a_host_that_has_it_all_gets_the_default_and_keeps_it(home):
    needs = {**MICROMAMBA, "architectures": ["vax", platform.machine()]}
    declare(home.ship("tiny") / "tiny", {"2.0": needs})
    tool = add_tool(home, "micromamba")
    assert "needs" not in home.run("install", "tiny").stderr
    tool.unlink()
    for name in ("tiny", "tiny@2"):
        assert home.run("install", "--if-changed", name).stderr == "tiny: Up to date\n"
    assert home.files() == ["tiny-2.0.sqsh"]


def test_every_name_that_cannot_be_built_is_refused_before_the_first_build(home):
    recipes = home.ship("tiny", "other", "foreign")
    write_recipe(recipes, "plain", more=f"touch {home.path}/began")
    declare(recipes / "tiny", {"2.0": MICROMAMBA})
    declare(recipes / "other", {"2.0": MICROMAMBA, "1.0": {"tools": ["bash", "absent-a", "absent-b"]}})
    declare(recipes / "foreign", {"2.0": ELSEWHERE, "1.0": {**ELSEWHERE, "tools": ["absent-c"]}})
    said = home.refusal("install", "plain", "tiny@2", "other", "foreign")
    assert "tiny@2.0 needs micromamba, which PATH lacks\n" in said and "this host can build tiny@1.0" in said
    assert "other@1.0 needs absent-a and absent-b," in said and "put absent-b in /usr/bin" in said
    assert f"foreign@2.0 needs m68k or vax, and this host is {platform.machine()}" in said
    assert said.count("curl ") == 1 and "absent-c" not in said and "put bash" not in said
    assert said.endswith("nothing was built, as this host cannot build tiny@2, other, foreign\n")
    assert home.files() == [] and not (home.path / "began").exists()


def test_only_a_program_counts_as_a_tool(home):
    recipe = declare(write_recipe(home.path), {"2.0": {"tools": ["folder", "text"]}})
    home.write("tools/folder/file", "")
    home.write("tools/text", "")
    assert "needs folder and text" in home.refusal("install", "--recipe", recipe, "tiny@2")


@pytest.mark.parametrize("source", ["curl", "~/.local/bin"])
@pytest.mark.parametrize("secure_path", ["/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", "/usr/sbin:/usr/bin"])
def test_the_advice_puts_micromamba_on_the_path_that_sudo_gives(home, source, secure_path):
    """The commands run over a private view of the two folders, and the download is a stand-in."""
    declare(home.ship("tiny") / "tiny", {"2.0": MICROMAMBA})
    home.write(".local/bin/micromamba", "#!/bin/sh\n")
    private = f"""
        mount -t tmpfs none /usr/local/bin; mount -t tmpfs none tools; mkdir tools/upper tools/work
        mount -t overlay -o lowerdir=/usr/bin,upperdir=tools/upper,workdir=tools/work none /usr/bin
        rm -f /usr/bin/micromamba
        sudo() {{ env PATH={secure_path} "$@"; }}
        curl() {{ [[ $1$2 == -fL-o ]] && echo '#!/bin/sh' >"$3"; }}
        """

    def run_after(*commands):
        script = "\n".join([private, *commands, 'sudo "$@"'])
        wrapper = ["unshare", "--mount", "bash", "-ec", script, "bash"]
        return home.run(
            "install", "tiny@2", wrapper=wrapper, status=None, env={"HOME": str(home.path), "PATH": secure_path}
        )

    download, install, move = re.findall(r"^  (.*)", run_after().stderr, re.MULTILINE)
    assert home.files() == []
    done = run_after(download, install) if source == "curl" else run_after(move)
    assert done.returncode == 0 and home.files() == ["tiny-2.0.sqsh"], done.stderr


def test_list_shows_what_the_host_lacks(home):
    recipes = home.ship("foreign", "tiny")
    declare(recipes / "foreign", {"2.0": ELSEWHERE, "1.0": {"architectures": [platform.machine()]}})
    declare(recipes / "tiny", {"2.0": {"tools": ["bash", "micromamba"]}})

    def rows():
        return [
            (row["buildable"], row["needs"], row["missing_tools"], row["architectures"]) for row in home.json("list")
        ]

    assert rows() == [
        (False, "m68k or vax", [], ["m68k", "vax"]),
        (True, None, [], [platform.machine()]),
        (False, "micromamba", ["micromamba"], []),
        (True, None, [], []),
    ]
    statuses = [" ".join(line.split()[2:-1]) for line in home.run("list").stdout.splitlines()[1:]]
    assert statuses == ["needs m68k or vax", "available", "needs micromamba", "available"]
    add_tool(home, "micromamba")
    assert rows()[2] == (True, None, [], [])


@pytest.mark.parametrize(
    ("needs", "said"),
    [
        (["micromamba"], "host_needs must be an object"),
        ({"3.0": {}}, "host_needs has '3.0', which versions lacks"),
        ({"2.0": ["micromamba"]}, "host_needs of 2.0: must be an object"),
        ({"2.0": {"tool": []}}, "'tool' is neither tools nor architectures"),
        ({"1.0": {"tools": "micromamba"}}, "host_needs of 1.0: tools must be"),
        ({"2.0": {"tools": ["/bin/sh"]}}, "tools must list plain names"),
        ({"2.0": {"architectures": [""]}}, "architectures must list plain names"),
    ],
)
def test_a_bad_declaration_is_refused(home, needs, said):
    assert said in home.refusal("install", "--recipe", declare(write_recipe(home.path), needs))


def test_a_recipe_that_declares_nothing_still_hears_of_micromamba(home):
    said = home.refusal("install", "--recipe", write_recipe(home.path, more="conda /opt/x x"))
    assert "micromamba is missing; install it in /usr/bin" in said


def test_the_main_languages_and_all_katas_need_no_micromamba(home):
    buildable = {row["bundle"] for row in home.json("list") if row["buildable"]}
    assert {"python", "nodejs", "rust", *(name for name in MANIFESTS if name.startswith("codewars-"))} <= buildable
    assert "deno@2.8 needs micromamba" in home.refusal("install", "nodejs", "deno")


def test_run_suggests_a_bundle_that_the_host_can_build(home):
    assert "`squashbox install nodejs`" in home.refusal("run", home.write("main.ts", ""), status=125)
    assert "`squashbox install kotlin`" in home.refusal("run", home.write("main.kt", ""), status=125)
    add_tool(home, "micromamba")
    assert "`squashbox install deno`" in home.refusal("run", "main.ts", status=125)


def dry_run(name, version, folder):
    """The commands that a recipe would run on aarch64. It finds no programs but those that work out paths."""
    for program in ("dirname", "realpath"):
        (folder / program).symlink_to(shutil.which(program))
    script = """
        source "$(dirname "$0")/recipe-lib.sh"
        command_not_found_handle() { :; }; need() { :; }; die() { :; }; uname() { echo aarch64; }
        set -x; source "$RECIPE/recipe.sh"; : the end
        """
    places = {"PATH": folder, "ROOT": folder / "root", "WORK": folder, "RECIPE": ROOT / "languages" / name}
    command = [shutil.which("bash"), "-c", script, ROOT / "languages/common/build.sh"]
    env = {**places, "VERSION": version}
    trace = subprocess.run(command, env=env, cwd=folder, input="", capture_output=True, text=True, check=True).stderr
    assert trace.endswith("+ : the end\n")
    return trace.replace(str(ROOT), "").replace(str(folder), "")


@each_version
def test_a_recipe_declares_what_it_uses(name, version, tmp_path):
    manifest = dict(MANIFESTS[name])
    declared = manifest.pop("host_needs", {}).get(version, {})
    trace = dry_run(name, version, tmp_path)
    assert set(re.findall(r"^\++ need (\S+)", trace, re.MULTILINE)) == {"mmdebstrap", *declared.get("tools", [])}
    if re.search("x86.64|amd64|linux-64|x64", trace + json.dumps(manifest)):
        assert declared["architectures"] == ["x86_64"]


@each_version
def test_the_manual_marks_each_version_that_needs_micromamba(name, version):
    listing = "migrate/codewars.md" if name.startswith("codewars-") else "languages/languages.md"
    page = (ROOT / "docs/reference" / listing).read_text()
    versions = re.search(rf"^\| `{name}` \| ([^|]*) \|", page, re.MULTILINE)[1]
    marks = dict(re.findall(r"(\d[\d.]*)( †)?", versions))
    assert bool(marks[version]) == (
        "micromamba" in MANIFESTS[name].get("host_needs", {}).get(version, {}).get("tools", [])
    )


@pytest.mark.slow
def test_nodejs_installs_and_runs_without_micromamba(home):
    assert "taking nodejs@20.19 instead" in home.run("install", "nodejs").stderr
    script = home.write("main.ts", 'const text: string = require("lodash").repeat("é", 2); console.log(text)')
    assert home.run("run", script).stdout == "éé\n"
