"""The page's dashboard."""

import re
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest
from harness import EXECUTE, program, wait_until

pytest_plugins = ["browser"]


def legend(page, chart):
    return dict(text.rsplit(" ", 1) for text in page.texts(f"#{chart}-chart li"))


def test_the_charts_follow_the_pool_through_a_restart(start_server, page):
    server = start_server(processes=1)
    page.failures |= {0, 503}
    page.open(server, "dashboard").await_text("#verdict-chart", "No job has ended yet")
    for source in ("true", "true", "exit 1"):
        server.execute("bash", source)
    server.post(EXECUTE, b"{")
    page.await_text("#totals", "Jobs since the start3Refusals1")
    assert page.find("#verdict-chart svg").get_attribute("aria-label") == "OK: 2, Runtime error: 1"
    assert legend(page, "mount")["Mounted"] == "1"
    for chart in ("rate", "latency"):
        assert re.search(r"is [\d.]*[1-9]", page.find(f"#{chart}-chart svg").get_attribute("aria-label"))
    with closing(server.send("POST", EXECUTE, {**program("bash", "sleep 600"), "run_timeout": 10000})):
        wait_until(lambda: legend(page, "queue") == {"Running": "1", "Waiting": "0"}, "the running job")
    server.stop()
    page.await_text("#dashboard-notice", "No new figures, still trying")
    server.start().execute("bash", "true")
    page.await_text("#totals", "Jobs since the start1Refusals0")
    assert page.text("#dashboard-notice") == ""
    paths = page.script("return [...document.querySelectorAll('figure path')].map((path) => path.getAttribute('d'))")
    heights = [float(y) for y in re.findall(r",([^MLh]+)", "".join(paths))]
    assert len(heights) > 20 and all(14 <= y <= 168 for y in heights), "a line has left its chart"


def usage(page):
    """The table's rows by key. A cell is a list of its lines."""
    rows = page.script(
        """return [...document.querySelectorAll('#usage-rows tr')].map((row) =>
            [...row.cells].map((cell) => [...cell.childNodes].map((line) => line.textContent).filter(Boolean)))"""
    )
    return {name[0]: cells for name, *cells in rows}


def test_each_keys_usage_and_the_stored_queue_are_shown(start_server, page):
    server = start_server(bundles=["bash"], processes=1)
    page.failures.add(403)
    ana = server.with_key(server.add_key("ana", monthly_cpu_seconds=100))
    busy = server.with_key(server.add_key("a.b@c", concurrency=1, max_run_timeout_ms=300000))
    ana.execute("bash", "while :; do :; done", run_timeout=100)
    jobs = [busy.post("/api/v1/jobs", {**program("bash", "sleep 600"), "run_timeout": 300000}).json for _ in range(3)]
    page.open(server, "dashboard")
    wait_until(lambda: legend(page, "stored") == {"Started": "1", "Queued": "2"}, "the stored queue")
    rows = usage(page)
    assert list(rows)[0] == "ana" and rows["test"] == [["No jobs"], ["No jobs"], ["None"], ["None"]]
    assert rows["a.b@c"][3][0] == "2 queued, 1 started" and rows["a.b@c"][3][1].startswith("3 in all, ")
    for job in reversed(jobs):
        busy.request("DELETE", f"/api/v1/jobs/{job['id']}")
    told = ana.ok("/api/v1/usage")
    renewal = datetime.fromisoformat(told["quota"]["renews_at"])
    today, total, quota, _ = rows["ana"]
    assert today == total and total[0] == "1 job" and re.fullmatch(r"\d{3} ms of CPU", total[1])
    assert quota == [f"{told['quota']['cpu_seconds_left']:.3g} s left of 100 s", f"Renews {renewal:%b} 1"]

    page.connect(ana.key)
    page.await_text("#dashboard-notice", "Only an admin key may see the whole server")
    assert not page.find("#panels").is_displayed() and list(usage(page)) == ["ana"]
    assert (usage(page)["ana"][0][0], usage(page)["ana"][2]) == ("1 job", quota)


@pytest.mark.slow
def test_a_spent_quota_stands_out_and_a_broken_store_is_named(start_server, page):
    server = start_server(bundles=["bash"], processes=1)
    client = server.with_key(server.add_key("spent", daily_cpu_seconds=1))
    server.stop()
    with closing(sqlite3.connect(server.home / "store/store.sqlite")) as db, db:
        for day in (0, 1):  # Midnight may pass meanwhile.
            db.execute("INSERT INTO usage VALUES ('spent', unixepoch() / 86400 + ?, 1, 2000000)", [day])
    page.open(server.start(), "dashboard").await_text("#usage-rows", "All 1 s used")
    assert page.texts("#usage progress[data-tone=bad][value='1']") and client.post(EXECUTE, b"{}").status == 429
    page.go("terminal")
    server.stop()
    (server.home / "store/store.sqlite").write_bytes(b"no database" * 100)
    server.start()
    page.go("dashboard").await_text("#dashboard-notice", "The store cannot be read")
    assert not page.find("#usage").is_displayed() and legend(page, "stored") == {"Started": "–", "Queued": "–"}


def test_growth_and_quantiles(page, one_server):
    page.open(one_server)

    def growth(*readings):
        texts = ["".join(f"squashbox_{name} {value}\n" for name, value in each.items()) for each in readings]
        expression = "m.total(m.growth(...arguments[0].map(m.parseMetrics)), 'jobs_total')"
        return page.module("metrics", expression, texts)

    ok, signal = 'jobs_total{language="c",verdict="ok"}', 'jobs_total{language="c",verdict="signal"}'
    assert growth({ok: 5, "mounts": 3}, {ok: 7, signal: 1, "mounts": 1}) == 3
    assert growth({ok: 5}, {ok: 2}) == 2
    assert growth({ok: 5, signal: 1}, {ok: 9}) == 9, "a series that is gone shows a restart too"

    def quantiles(*counts):
        text = "".join(f'squashbox_t_bucket{{le="{le}"}} {n}\n' for le, n in zip((1, 2, "+Inf"), counts, strict=True))
        expression = "[0.5, 0.95].map((share) => String(m.quantile(m.parseMetrics(arguments[0]), 't', share)))"
        return [float(value) for value in page.module("metrics", expression, text)]

    assert quantiles(10, 20, 20) == pytest.approx([1, 1.9])
    assert quantiles(0, 10, 20) == [2, 2]
    assert quantiles(0, 0, 0) == pytest.approx([float("nan")] * 2, nan_ok=True)
