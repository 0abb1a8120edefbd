"""The guides' commands, as they stand on their pages. test_packages.py also runs them in a new Debian."""

import pytest
from guides import WAYS, Step, assert_as_shown, is_as_shown, run_on_this_build, steps_of
from harness import ROOT
from manual import BLOCK

README = (ROOT / "README.md").read_text()
# nginx answers with its old keys for a moment after a reload.
LATER_KEY = Step(
    """KEY=$(sudo squashbox key add later 2>/dev/null)
curl -s --fail --retry 120 --retry-delay 1 --retry-all-errors -H "Authorization: Bearer $KEY" \\
    http://127.0.0.1:8080/sandbox/api/v1/usage""",
    '{"key":"later",…}',
)
(REQUEST,) = [code for _, code in BLOCK.findall(README) if "curl " in code]
# These need what a guide has set up, and so cost no server of their own.
AFTERWARDS = {"site-nginx": [LATER_KEY], "agent": [Step(f"{{ {REQUEST} }} 2>/dev/null", '…"stdout":"42\\n"…')]}


def test_every_guide_is_run_and_is_in_the_readme():
    pages = {path.name for path in ROOT.glob("docs/guides/*.md")}
    assert pages == {page for page, _ in WAYS.values()}
    assert all(f"(docs/guides/{page})" in README for page in pages)


@pytest.mark.parametrize(
    ("printed", "shown", "agree"),
    [
        ("a  1.5 s\n", "a … s", True),
        ("x\ny\nend\n", "…\nend\n…", True),
        ("a\nb s\n", "a … s", False),
        ("42\nerror\n", "42", False),
        ("421\n", "42", False),
        ("", "…\n42", False),
        ("abc\n", "a.c", False),
    ],
)
def test_only_an_ellipsis_matches_what_is_not_shown(printed, shown, agree):
    assert is_as_shown(printed, shown) == agree


@pytest.mark.parametrize("way", WAYS)
def test_a_guide_prints_what_it_shows(way):
    steps = steps_of(way) + AFTERWARDS.get(way, [])
    assert_as_shown(steps, run_on_this_build(steps))


def test_quickstart_follows_a_path_prefix_and_tls_and_says_how_to_stop():
    prepare = """cd /etc/squashbox
openssl req -x509 -newkey ed25519 -noenc -subj /CN=example.com -keyout key.pem -out certificate.pem
printf '%s\\n' 'path_prefix = /sandbox' tls_{certificate_file=$PWD/certificate,key_file=$PWD/key}.pem >squashbox.ini
cd -"""
    shown = "…\nOr open https://127.0.0.1:3000/sandbox/ui/ and paste that key.\n…"
    stop = """eval "$(sed -n 's/^Stop it: *//p' said)"
tail --pid "$(cat /run/squashbox-quickstart.pid)" --sleep-interval 0.05 --follow /dev/null
squashbox ready || echo Stopped"""
    steps = [Step(prepare, "…"), Step("sudo ./quickstart | tee said", shown), Step(stop, "…\nStopped")]
    assert_as_shown(steps, run_on_this_build(steps))
