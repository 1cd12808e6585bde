"""Runs `tracelode test` on current releases, where a finding is a new bug or a false one."""

import argparse
import itertools

from . import testing
from .catalog import find_host, load_hosts
from .errors import BenchError
from .testing import Test, run_tests
from .tracelode import query

FINDINGS = "SELECT finding_id, oracle, verdict, summary FROM findings WHERE {condition} ORDER BY rank"


def test_current(arguments: argparse.Namespace) -> None:
    hosts = [find_host(name) for name in arguments.hosts or load_hosts()]
    releases = [(host.name, host.current) for host in hosts if host.current]
    if not releases:
        raise BenchError("none of these hosts has a current release")
    tries = ((*release, seed) for seed in itertools.count(arguments.seed) for release in releases)
    tests = [
        Test(host, version, version if arguments.twins else None, seed)
        for host, version, seed in itertools.islice(tries, arguments.twins or len(releases))
    ]
    run_tests(tests, arguments)
    reported = 0
    for test in tests:
        condition = "oracle = 'twin'" if arguments.twins else "verdict = 'reproduced'"
        for row in query(FINDINGS.format(condition=condition), test.folder(arguments.out)):
            reported += row.get("verdict") == "reproduced"
            print(f"{test.host} {test.version}: {row['finding_id']}, {row.get('verdict') or 'not replayed'}")
            print(f"    {row['summary']}")
    print(f"\n{len(tests)} tests reported {reported} {'differences' if arguments.twins else 'findings'}.")


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("hosts", nargs="*", metavar="HOST", help="default: all that have a current release")
    command.add_argument("--twins", type=int, metavar="N", help="test a release against a copy of itself, N times")
    testing.add_arguments(command)
    command.set_defaults(run=test_current)
