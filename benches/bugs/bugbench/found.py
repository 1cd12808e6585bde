"""Runs `tracelode test` on each buggy release, and tells which bugs its findings show."""

import argparse
from pathlib import Path
from typing import Any

from . import testing
from .catalog import Bug, bugs_of_set
from .checks import views_of
from .errors import BenchError
from .exported import run_on_both, run_playwright
from .testing import Test, run_tests
from .tracelode import query, tracelode

FINDINGS = """
WITH shown AS (SELECT DISTINCT run_id, seq FROM ({check}))
SELECT f.finding_id, f.rank, f.summary, count(s.seq) AS shared, count(*) AS steps,
    (SELECT count(*) FROM shown) AS bug_steps
FROM findings f JOIN occurrences o ON o.finding_id = f.finding_id
LEFT JOIN shown s ON s.run_id = o.run_id AND s.seq = o.seq
WHERE f.rank <= 10 AND f.verdict = 'reproduced'
GROUP BY f.finding_id, f.rank, f.summary HAVING count(s.seq) > 0
"""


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


def try_export(bug: Bug, finding: str, folder: Path) -> str:
    """Keeps the test and its output beside the lake, and says how it ends."""
    test = tracelode(["export", finding, "--format", "playwright"], folder)
    buggy, fixed = run_on_both(bug, test, run_playwright)
    (folder / f"{bug.id}.spec.js").write_text(test, "utf-8")
    (folder / f"{bug.id}.txt").write_text(buggy.output + fixed.output, "utf-8")
    return f"Its test {buggy.end} on {bug.buggy}, and {fixed.end} on {bug.fixed}."


def find(arguments: argparse.Namespace) -> None:
    tests: dict[Test, list[Bug]] = {}
    for bug in bugs_of_set(arguments.blind):
        if not arguments.hosts or {bug.host, f"{bug.host}@{bug.buggy}"} & set(arguments.hosts):
            test = Test(bug.host, bug.buggy, bug.fixed if arguments.against else None, arguments.seed)
            tests.setdefault(test, []).append(bug)
    if not tests:
        raise BenchError(f"no bug is in {', '.join(arguments.hosts)}")
    run_tests(sorted(tests), arguments)
    found, total = 0, sum(map(len, tests.values()))
    for test, bugs in sorted(tests.items()):
        matched = match(bugs, test.folder(arguments.out))
        found += len(matched)
        for bug in bugs:
            if row := matched.get(bug.id):
                print(f"{bug.id}: {row['finding_id']}, rank {row['rank']}, on {row['shared']} of {row['steps']} steps")
                print(f"    {row['summary']}")
                if arguments.export:
                    print(f"    {try_export(bug, row['finding_id'], test.folder(arguments.out))}", flush=True)
            else:
                print(f"{bug.id}: not found")
    print(f"\nFound {found} of {total} bugs ({found / total:.0%}).")


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("hosts", nargs="*", metavar="HOST[@VERSION]", help="default: all hosts")
    command.add_argument("--against", action="store_true", help="test each release against the one with the fix")
    command.add_argument("--blind", action="store_true", help="take the bugs of the blind set")
    command.add_argument("--export", action="store_true", help="run each counted finding's test on both releases")
    testing.add_arguments(command)
    command.set_defaults(run=find)
