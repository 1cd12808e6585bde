"""The command line."""

import argparse
import signal
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import current, exported, found
from .catalog import bugs_of_set, find_bugs, find_host, load_bugs, load_hosts
from .confirm import confirm
from .errors import BenchError
from .explore import default_folder, explore
from .releases import install
from .score import score
from .server import serve


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def list_bugs(_: argparse.Namespace) -> None:
    hosts, bugs = load_hosts(), load_bugs()
    rows = [("bug", "host", "buggy", "fixed", "kind")]
    rows += [(bug.id, bug.host, bug.buggy, bug.fixed, bug.kind) for bug in bugs]
    print_table(rows)
    in_whole_apps = sum(hosts[bug.host].whole_app for bug in bugs)
    releases = {(bug.host, bug.buggy) for bug in bugs}
    print(f"\n{len(bugs)} bugs in {len(releases)} buggy releases; {in_whole_apps} are in whole apps.")


def install_hosts(arguments: argparse.Namespace) -> None:
    for host in [find_host(name) for name in arguments.hosts or load_hosts()]:
        for version in host.releases:
            print(f"{host.name} {version}: {install(host, version)}", flush=True)


def serve_host(arguments: argparse.Namespace) -> None:
    try:
        with serve(arguments.host, arguments.version, arguments.port) as server:
            print(f"url: {server.url}\nreset: {server.reset_command or '(none needed)'}", flush=True)
            signal.pause()
    except KeyboardInterrupt:
        pass


def confirm_bugs(arguments: argparse.Namespace) -> None:
    bugs = find_bugs(arguments.bugs)
    confirmed, failed = 0, []
    with tempfile.TemporaryDirectory(prefix="recordings-") as temporary:
        for bug in bugs:
            if bug.check is None and not arguments.bugs:
                print(f"{bug.id}: has no check. {bug.unseen}", flush=True)
            elif problems := confirm(bug, (arguments.keep or Path(temporary)).resolve()):
                failed.append(bug.id)
                print(f"{bug.id}: FAILED", *problems, sep="\n  ", flush=True)
            else:
                confirmed += 1
                print(f"{bug.id}: confirmed", flush=True)
    print(f"\nConfirmed {confirmed} of {len(bugs)} bugs.")
    if failed:
        raise BenchError(f"could not confirm {', '.join(failed)}")


def explore_hosts(arguments: argparse.Namespace) -> None:
    known = {(bug.host, bug.fixed if arguments.fixed else bug.buggy) for bug in bugs_of_set(blind=False)}
    releases: set[tuple[str, str]] = set()
    for name in arguments.hosts or load_hosts():
        host, _, version = name.partition("@")
        releases |= {(host, version)} if version else {it for it in known if it[0] == find_host(host).name}
    folder = arguments.out.resolve()

    def explore_release(release: tuple[str, str]) -> bool:
        host, version = release
        try:
            print(f"{host} {version}: {explore(host, version, arguments.time, arguments.seed, folder)}", flush=True)
        except BenchError as error:
            print(f"{host} {version}: {error}", file=sys.stderr, flush=True)
            return False
        return True

    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(explore_release, sorted(releases))).count(False)
    print(f"\nRecordings: {folder}")
    if failures:
        raise BenchError(f"{failures} of {len(releases)} explorations failed")


def score_recordings(arguments: argparse.Namespace) -> None:
    bugs = bugs_of_set(blind=False)
    scores = score(bugs, arguments.folder.resolve())
    rows = [("bug", "set off", "seconds", "steps", "first at")]
    for bug in bugs:
        if sighting := scores.on_buggy.get(bug.id):
            rows.append((bug.id, "yes", f"{sighting.seconds:.0f}", str(sighting.steps), sighting.place))
        elif bug.check is None:
            rows.append((bug.id, "no check", "", "", ""))
        else:
            rows.append((bug.id, "no" if bug.id in scores.on_buggy else "no recording", "", "", ""))
    print_table(rows)
    set_off = sum(sighting is not None for sighting in scores.on_buggy.values())
    print(f"\nSet off {set_off} of {len(bugs)} bugs ({set_off / len(bugs):.0%}).")

    unsound = {bug_id: sighting for bug_id, sighting in scores.on_fixed.items() if sighting}
    if scores.on_fixed:
        print(f"Ran {len(scores.on_fixed)} checks on fixed releases; {len(unsound)} fired.")
    for bug_id, sighting in unsound.items():
        print(f"unsound: {bug_id}, at {sighting.place}")
    if unsound:
        raise BenchError("a check fired on a fixed release")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="A benchmark of real, historical bugs of web apps.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("list", help="list the bugs")
    command.set_defaults(run=list_bugs)

    command = commands.add_parser("install", help="install every release of some hosts")
    command.add_argument("hosts", nargs="*", metavar="HOST", help="default: all hosts")
    command.set_defaults(run=install_hosts)

    command = commands.add_parser("serve", help="serve a release of a host until Ctrl-C")
    command.add_argument("host", metavar="HOST")
    command.add_argument("version", metavar="VERSION")
    command.add_argument("--port", type=int, help="default: a free port")
    command.set_defaults(run=serve_host)

    command = commands.add_parser("confirm", help="play bugs on both releases, and run their checks")
    command.add_argument("bugs", nargs="*", metavar="BUG", help="default: all bugs that have a check")
    command.add_argument("--keep", type=Path, metavar="DIR", help="keep the recordings in this folder")
    command.set_defaults(run=confirm_bugs)

    command = commands.add_parser("explore", help="explore the buggy releases, and keep the recordings")
    command.add_argument("hosts", nargs="*", metavar="HOST[@VERSION]", help="default: all hosts")
    command.add_argument("--time", default="5m", help="the budget for each release; default: %(default)s")
    command.add_argument("--fixed", action="store_true", help="explore the fixed releases instead")
    command.add_argument("--jobs", type=positive, default=1, metavar="N", help="explore this many releases at once")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="the explorer's seed")
    command.add_argument("--out", type=Path, default=default_folder(), metavar="DIR", help="default: %(default)s")
    command.set_defaults(run=explore_hosts)

    found.add_arguments(commands.add_parser("find", help="test the buggy releases, and tell which bugs were found"))
    current.add_arguments(commands.add_parser("current", help="test the current releases, and list what is reported"))
    exported.add_arguments(commands.add_parser("exported", help="run the tests that findings export on both releases"))

    command = commands.add_parser("score", help="tell which bugs the kept recordings set off")
    command.add_argument("folder", nargs="?", type=Path, default=default_folder(), metavar="DIR")
    command.set_defaults(run=score_recordings)
    return parser


def main() -> int:
    arguments = build_parser().parse_args()
    # A plain `kill` must stop the server and delete its data, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.run(arguments)
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
