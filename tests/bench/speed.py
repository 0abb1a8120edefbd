"""Times jobs through nginx beside the same commands started bare from the same bundle. Every output is checked."""

import argparse
import itertools
import os
import statistics
import time
from pathlib import Path

import bare
from clients import PEERS, Squashbox
from harness import BUNDLES, Server
from jobs import JOBS

BLOCKS = 5  # The contenders take turns, so that a change in the machine's speed reaches them all.
CLIENTS = 8
RATE_SECONDS = 1.0


class Bare:
    def __init__(self, root, env):
        bare.enter(root, env)
        self.source = None

    def run(self, job, source, stdin):
        if source != self.source:
            self.source = source
            Path(job.file).write_text(source)
        if job.compile:
            bare.spawn(job.compile)
        return bare.spawn(job.run, stdin.encode()).decode()


def timed_runs(client, job):
    for number in itertools.count(os.getpid() * 100000):
        source, stdin, expected = job.instance(number)
        began = time.perf_counter()
        output = client.run(job, source, stdin)
        yield time.perf_counter() - began
        assert output == expected, (job.name, output)


def latencies(connect, job):
    def measure(_):
        runs = timed_runs(connect(), job)
        next(runs)
        return list(itertools.islice(runs, max(job.rounds // BLOCKS, 1)))

    return bare.in_processes(measure)[0]


def rate(connect, job):
    start = time.monotonic() + 0.3

    def count(_):
        ends = (time.monotonic() for _ in timed_runs(connect(), job))
        return sum(end > start for end in itertools.takewhile(lambda end: end < start + RATE_SECONDS, ends))

    return sum(bare.in_processes(count, CLIENTS)) / RATE_SECONDS


def compare(job, contenders):
    """For each contender, its median time and, if the job has a target for it, its rate."""
    times, rates = {name: [] for name in contenders}, {name: [] for name in contenders}
    for connect in contenders.values():
        latencies(connect, job)
    for _, (name, connect) in itertools.product(range(BLOCKS), contenders.items()):
        times[name] += latencies(connect, job)
        rates[name].append(rate(connect, job) if job.least_rate else 0)
    return {name: (statistics.median(times[name]), statistics.median(rates[name])) for name in contenders}


def print_rows(job, figures):
    bare_time, bare_rate = figures["bare"]
    for name, (seconds, jobs_per_second) in figures.items():
        cells = [f"{seconds * 1000:.2f}", f"{seconds / bare_time:.3f}", "", ""]
        if job.least_rate:
            cells[2:] = f"{jobs_per_second:.0f}", f"{jobs_per_second / bare_rate:.2f}"
        if name == "Squashbox":
            cells[1] += f" (target {job.most_time}{'' if seconds / bare_time <= job.most_time else ', missed'})"
            if job.least_rate:
                cells[3] += (
                    f" (target {job.least_rate}{'' if jobs_per_second / bare_rate >= job.least_rate else ', missed'})"
                )
        print("|", " | ".join([job.title, name, *cells]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(job.name for job in JOBS))
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("KIND", "URL"), help=", ".join(PEERS))
    options = parser.parse_args()
    unknown = {*options.jobs} - {job.name for job in JOBS} | {kind for kind, _ in options.peer} - {*PEERS}
    if unknown:
        parser.error(f"unknown: {', '.join(unknown)}")
    peers = {kind: lambda kind=kind, url=url: PEERS[kind](url) for kind, url in options.peer}
    print(
        f"| Job | Engine | Median ms, 1 client | Ratio | Jobs a second, {CLIENTS} clients | Ratio |\n"
        + "|---" * 6
        + "|"
    )
    with Server("nginx") as server:
        for job in JOBS:
            if options.jobs and job.name not in options.jobs:
                continue
            if not any(BUNDLES.glob(f"{job.bundle}-[0-9]*.sqsh")):
                print(f"| {job.title} | left out: the {job.bundle} bundle is not built | | | | |")
                continue
            with bare.mounted(job.bundle) as (root, env):
                own = {
                    "bare": lambda root=root, env=env: Bare(root, env),
                    "Squashbox": lambda: Squashbox(server.url, server.key),
                }
                print_rows(job, compare(job, own | peers))


if __name__ == "__main__":
    main()
