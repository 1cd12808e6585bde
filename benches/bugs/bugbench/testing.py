"""Runs `tracelode test` on releases, several at a time."""

import argparse
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .releases import cache_folder
from .server import serve
from .tracelode import device_flags, tracelode


@dataclass(frozen=True, order=True)
class Test:
    host: str
    version: str
    base: str | None
    """The release that it is compared with."""
    seed: int

    def folder(self, out: Path) -> Path:
        """It gets the lake, the recordings and the output."""
        return out.resolve() / f"{'@'.join(filter(None, [self.host, self.version, self.base]))}-{self.seed}"

    def output(self, out: Path) -> Path:
        return self.folder(out) / "output.txt"


def run_test(test: Test, time: str, out: Path) -> None:
    folder = test.folder(out)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with ExitStack() as servers:
        server = servers.enter_context(serve(test.host, test.version))
        flags = ["--time", time, "--seed", str(test.seed), *device_flags(test.host, server)]
        if test.base:
            base = servers.enter_context(serve(test.host, test.base))
            flags += ["--against", base.url, *(["--against-reset", base.reset_command] if base.reset_command else [])]
        output = tracelode(["test", server.url, *flags], folder, statuses=(0, 1))
    test.output(out).write_text(output, "utf-8")
    print(f"{folder.name}: {output.splitlines()[0]}", flush=True)


def run_tests(tests: Iterable[Test], arguments: argparse.Namespace) -> None:
    due = [test for test in tests if not (arguments.kept and test.output(arguments.out).exists())]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for running in [pool.submit(run_test, test, arguments.time, arguments.out) for test in due]:
            running.result()


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("--time", default="5m", help="the budget for each test; default: %(default)s")
    command.add_argument("--jobs", type=int, default=1, metavar="N", help="run this many tests at once")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="the explorer's seed")
    command.add_argument(
        "--out", type=Path, default=cache_folder() / "tests", metavar="DIR", help="default: %(default)s"
    )
    command.add_argument("--kept", action="store_true", help="run only the tests that this folder lacks")
