"""The command line."""

import argparse
import signal
import sys

from .catalog import find_host, load_bugs, load_hosts
from .errors import BenchError
from .releases import install
from .server import serve


def list_bugs(_: argparse.Namespace) -> None:
    hosts, bugs = load_hosts(), load_bugs()
    rows = [("bug", "host", "buggy", "fixed", "kind")]
    rows += [(bug.id, bug.host, bug.buggy, bug.fixed, bug.kind) for bug in bugs]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    in_whole_apps = sum(hosts[bug.host].whole_app for bug in bugs)
    releases = {(bug.host, bug.buggy) for bug in bugs}
    print(f"\n{len(bugs)} bugs in {len(releases)} buggy releases; {in_whole_apps} are in whole apps.")


def install_hosts(arguments: argparse.Namespace) -> None:
    for host in [find_host(name) for name in arguments.hosts or load_hosts()]:
        for version in host.releases:
            print(f"{host.name} {version}: {install(host, version)}", flush=True)


def serve_host(arguments: argparse.Namespace) -> None:
    # A plain `kill` must stop the server and delete its data, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with serve(arguments.host, arguments.version, arguments.port) as server:
            print(f"url: {server.url}\nreset: {server.reset_command or '(none needed)'}", flush=True)
            signal.pause()
    except KeyboardInterrupt:
        pass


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
    return parser


def main() -> int:
    arguments = build_parser().parse_args()
    try:
        arguments.run(arguments)
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
