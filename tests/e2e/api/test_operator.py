"""What the operator sets and sees: settings, the log and the metrics."""

import re
import shlex
import subprocess

import bundles
from harness import EXECUTE, ROOT, at_once, program, stdout, wait_until


def test_each_job_has_one_log_line_without_its_content(server):
    result = server.execute("bash", "echo SOURCE; cat; exit 3", stdin="INPUT", args=["ARGUMENT"])
    (line,) = wait_until(lambda: [line for line in server.log().splitlines() if result["id"] in line], "the line")
    fields = dict(field.split("=", 1) for field in shlex.split(line))
    assert (fields["event"], fields["key"], fields["language"], fields["verdict"]) == (
        "job",
        "test",
        "bash",
        "runtime_error",
    )
    assert float(fields["total_ms"]) >= float(fields["queue_ms"]) and float(fields["cpu_ms"]) > 0
    assert not re.search(f"SOURCE|INPUT|ARGUMENT|{re.escape(server.key)}", server.log())


def test_metrics_cover_the_whole_pool(start_server):
    server = start_server(processes=3)
    customer = server.with_key(server.add_key("customer"))
    at_once(lambda n: customer.execute("bash", f"exit {n % 3}"), range(9), 9)
    assert customer.get("/metrics").status == 403 and customer.post(EXECUTE, {}).status == 400
    text = server.get("/metrics").body.decode()
    values = {name: float(value) for name, value in re.findall(r"^squashbox_(\S+) (\S+)$", text, re.M)}
    assert values['jobs_total{language="bash",verdict="ok"}'] == 3
    assert values['jobs_total{language="bash",verdict="runtime_error"}'] == 6
    assert (
        values['key_jobs_total{key="customer"}']
        == values["job_duration_seconds_count"]
        == values['job_queue_seconds_bucket{le="+Inf"}']
        == 9
    )
    assert values['key_cpu_seconds_total{key="customer"}'] > 0 and values["mount_hits_total"] >= 8
    assert (values['refusals_total{status="400"}'], values["queue_depth"], values["mount_evictions_total"]) == (1, 0, 0)
    check = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr


def test_chadbox_variables_are_aliases(start_server):
    env = {
        "CHADBOX_MAX_RUN_TIMEOUT_MS": "2000",
        "CHADBOX_MAX_OUTPUT_BYTES": "3",
        "CHADBOX_DISABLED_LANGUAGES": "python3, c",
        "CHADBOX_MAX_MOUNTS": "3",
        "SQUASHBOX_MAX_MOUNTS": "4",
        "CHADBOX_MAX_QUEUE_DEPTH": "",
    }
    server = start_server(env=env)
    assert server.ok("/health")["mounts"]["max"] == 4 and stdout(server.execute("bash", "echo abcdef")) == "abc"
    assert server.post(EXECUTE, {**program("bash", ""), "run_timeout": 2001}).status == 400
    refused = server.post(EXECUTE, program("py", ""))
    assert (refused.status, refused.json["error"]) == (403, "Language 'py' is disabled by server policy.")
    assert {"python3", "c"}.isdisjoint(entry["language"] for entry in server.ok("/api/v1/languages"))


def test_a_pinned_version_maps_to_an_installed_one(start_server):
    server = start_server(version_map="bash@system=latest, python3@2.7.18=3")
    assert server.execute("bash", "", version="system")["version"].startswith("5.")
    assert server.execute("python", "", version="2.7.18")["version"].startswith("3.")
    assert server.post(EXECUTE, {**program("c", ""), "version": "system"}).status == 400


def test_a_mapped_name_of_another_api_shuts_no_language_out(start_server):
    server = start_server(bundles=[], version_map="snake@latest=1")
    bundles.bash_as(server.bundles, "old", version="1.0.0", aliases=["snake"], dialects={"fusion": [{"id": "snake"}]})
    bundles.bash_as(server.bundles, "new", version="2.0.0", dialects={"fusion": [{"id": "snake", "run": ["false"]}]})
    assert [server.execute(name, "")["version"] for name in ("snake", "new")] == ["1.0.0", "2.0.0"]
    assert server.ok("/run_code", {"language": "snake", "code": ""})["status"] == "Success"


def test_a_manifest_raises_limits_but_not_past_the_operators_ceiling(start_server):
    server = start_server(bundles=[])
    bundles.bash_as(server.bundles, "big", limits={"run_memory_kb": 600000})
    capped = server.with_key(server.add_key("capped", max_run_memory_kb=200000))
    assert [stdout(client.execute("big", "ulimit -s")) for client in (server, capped)] == ["600000\n", "200000\n"]


def test_every_setting_is_in_the_table():
    rows = "".join(path.read_text() for path in ROOT.glob("lib/config/settings*.def"))
    names = re.findall(r"^(?:NUMBER|FLAG|RATE|TEXT)\((\w+)", rows, re.M)
    page = (ROOT / "docs/reference/operate/settings.md").read_text()
    assert len(names) > 40 and [name for name in names if f"`{name}`" not in page] == []
