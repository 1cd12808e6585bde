"""Runs `tracelode test` on each buggy release, and tells which bugs its findings show."""

import argparse
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .catalog import Bug, load_bugs
from .checks import views_of
from .errors import BenchError
from .releases import cache_folder
from .server import serve
from .tracelode import device_flags, query, tracelode

FINDINGS = """
WITH shown AS (SELECT DISTINCT run_id, seq FROM ({check}))
SELECT f.finding_id, f.rank, f.summary, count(s.seq) AS shared, count(*) AS steps,
    (SELECT count(*) FROM shown) AS bug_steps
FROM findings f JOIN occurrences o ON o.finding_id = f.finding_id
LEFT JOIN shown s ON s.run_id = o.run_id AND s.seq = o.seq
WHERE f.rank <= 10 AND f.verdict = 'reproduced'
GROUP BY f.finding_id, f.rank, f.summary HAVING count(s.seq) > 0
"""


def releases_of(bug: Bug, is_twin: bool) -> tuple[str, ...]:
    """The host, the release under test, and the one that it is compared with."""
    return (bug.host, bug.buggy, bug.fixed) if is_twin else (bug.host, bug.buggy)


def run_test(releases: tuple[str, ...], arguments: argparse.Namespace) -> None:
    """Replaces the folder of these releases with one that has the lake, the recordings and the output."""
    host, version, *others = releases
    folder = arguments.out.resolve() / "@".join(releases)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with ExitStack() as servers:
        server = servers.enter_context(serve(host, version))
        flags = ["--time", arguments.time, "--seed", str(arguments.seed), *device_flags(host, server)]
        for other in (servers.enter_context(serve(host, it)) for it in others):
            flags += [
                "--against",
                other.url,
                *(["--against-reset", other.reset_command] if other.reset_command else []),
            ]
        output = tracelode(["test", server.url, *flags], folder, statuses=(0, 1))
    (folder / "output.txt").write_text(output, "utf-8")
    print(f"{folder.name}: {output.splitlines()[0]}", flush=True)


def overlap(row: dict[str, Any]) -> float:
    """The share of the steps of a finding or a bug that both have."""
    return float(row["shared"] / (row["steps"] + row["bug_steps"] - row["shared"]))


def match(bugs: list[Bug], folder: Path) -> dict[str, dict[str, Any]]:
    """The finding for each bug that has one. Two bugs can show on one step, so a finding counts only for its best."""
    checks = [(bug.id, views_of(bug.host) + FINDINGS.format(check=bug.check)) for bug in bugs if bug.check]
    pairs = [(bug_id, row) for bug_id, sql in checks for row in query(sql, folder)]
    matched: dict[str, dict[str, Any]] = {}
    for bug_id, row in sorted(pairs, key=lambda pair: (-overlap(pair[1]), pair[1]["rank"])):
        if all(row["finding_id"] != other["finding_id"] for other in matched.values()):
            matched.setdefault(bug_id, row)
    return matched


def find(arguments: argparse.Namespace) -> None:
    def is_named(bug: Bug) -> bool:
        return not arguments.hosts or bool({bug.host, f"{bug.host}@{bug.buggy}"} & set(arguments.hosts))

    bugs = [bug for bug in load_bugs() if is_named(bug)]
    if not bugs:
        raise BenchError(f"no bug is in {', '.join(arguments.hosts)}")
    tests = sorted({releases_of(bug, arguments.against) for bug in bugs})
    if not arguments.kept:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            for test in [pool.submit(run_test, releases, arguments) for releases in tests]:
                test.result()
    found = 0
    for releases in tests:
        folder = arguments.out.resolve() / "@".join(releases)
        own = [bug for bug in bugs if releases_of(bug, arguments.against) == releases]
        is_tested = (folder / "output.txt").exists()
        matched = match(own, folder) if is_tested else {}
        found += len(matched)
        for bug in own:
            if row := matched.get(bug.id):
                print(f"{bug.id}: {row['finding_id']}, rank {row['rank']}, on {row['shared']} of {row['steps']} steps")
                print(f"    {row['summary']}")
            else:
                print(f"{bug.id}: {'not found' if is_tested else 'not tested'}")
    print(f"\nFound {found} of {len(bugs)} bugs ({found / len(bugs):.0%}).")


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("hosts", nargs="*", metavar="HOST[@VERSION]", help="default: all hosts")
    command.add_argument("--against", action="store_true", help="test each release against the one with the fix")
    command.add_argument("--time", default="5m", help="the budget for each test; default: %(default)s")
    command.add_argument("--jobs", type=int, default=1, metavar="N", help="run this many tests at once")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="the explorer's seed")
    command.add_argument(
        "--out", type=Path, default=cache_folder() / "tests", metavar="DIR", help="default: %(default)s"
    )
    command.add_argument("--kept", action="store_true", help="only score the tests that are in that folder")
    command.set_defaults(run=find)
