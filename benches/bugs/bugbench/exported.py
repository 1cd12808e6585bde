"""Exports the finding that shows a bug as a test, and runs that test on both releases."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .catalog import Bug, find_bugs
from .checks import views_of
from .confirm import _play
from .errors import BenchError
from .server import serve
from .tracelode import query, tracelode

BEST_FINDING = """
WITH shown AS ({check})
SELECT f.finding_id FROM findings f
JOIN occurrences o ON o.finding_id = f.finding_id JOIN shown s ON s.run_id = o.run_id AND s.seq = o.seq
ORDER BY f.rank LIMIT 1
"""
# An oracle that points at the last step and asserts nothing.
LAST_STEP = """
[stages]
findings = "SELECT 'last' AS finding_id, app, 'last' AS oracle, 1 AS rank, 'The last step' AS summary FROM runs"
occurrences = "SELECT 'last' AS finding_id, app, run_id, max(seq) AS seq FROM steps GROUP BY app, run_id"
"""


@dataclass(frozen=True)
class Outcome:
    """How a test ended."""

    end: Literal["passed", "failed its assertion", "broke before its assertion"]
    output: str


def run_playwright(test: str, url: str) -> Outcome:
    modules = Path(os.environ.get("PLAYWRIGHT", ".")).resolve() / "node_modules"
    if not (modules / "@playwright" / "test").exists():
        raise BenchError("set PLAYWRIGHT to a folder in which `npm install @playwright/test` has run")
    browser = shutil.which(os.environ.get("CHROMIUM", "chromium-headless-shell")) or shutil.which("chromium")
    with tempfile.TemporaryDirectory(prefix="playwright-") as temporary:
        folder = Path(temporary)
        (folder / "node_modules").symlink_to(modules)
        (folder / "bug.spec.js").write_text(test, "utf-8")
        settings = {"reporter": "line", "use": {"baseURL": url, "launchOptions": {"executablePath": browser}}}
        (folder / "playwright.config.js").write_text(f"module.exports = {json.dumps(settings)};", "utf-8")
        return _run(["node", str(modules / "@playwright" / "test" / "cli.js"), "test"], folder, test)


def run_selenium(test: str, url: str) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="selenium-") as temporary:
        (Path(temporary) / "bug.py").write_text(test, "utf-8")
        return _run([os.environ.get("PYTHON", sys.executable), "bug.py", url], Path(temporary), test)


def _run(command: list[str], folder: Path, test: str) -> Outcome:
    try:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error}") from error
    output = result.stdout + result.stderr
    if result.returncode == 0:
        return Outcome("passed", output)
    # The assertion follows the last wait, and the outermost frame of the failure comes last in both tools' stacks.
    waits = [
        n for n, line in enumerate(test.splitlines(), 1) if line.strip().startswith(("await settled(", "app.settle("))
    ]
    frames = re.findall(r"^\s+at .*bug\.spec\.js:(\d+):|line (\d+), in replay", output, re.MULTILINE)
    is_assertion = bool(frames) and int("".join(frames[-1])) > waits[-1]
    return Outcome("failed its assertion" if is_assertion else "broke before its assertion", output)


def run_on_both(bug: Bug, test: str, run: Callable[[str, str], Outcome]) -> list[Outcome]:
    """On the buggy release, and on the fixed one."""
    outcomes = []
    for version in (bug.buggy, bug.fixed):
        with serve(bug.host, version) as server:
            outcomes.append(run(test, server.url))
    return outcomes


def export(bug: Bug, arguments: argparse.Namespace) -> str | None:
    """The test of the best finding at a step where the bug's check fires. None if there is no such finding."""
    with tempfile.TemporaryDirectory(prefix="exported-") as temporary:
        folder, finding = Path(temporary), arguments.finding
        if arguments.lake:
            (folder / "lake").symlink_to(arguments.lake.resolve())
        else:
            _play(bug, bug.buggy, folder, folder / "kept")
            (folder / "last.toml").write_text(LAST_STEP, "utf-8")
            tracelode(["run", "last.toml"] if arguments.steps else ["analyze"], folder)
        if arguments.steps:
            finding = "last"
        elif finding is None and bug.check:
            rows = query(views_of(bug.host) + BEST_FINDING.format(check=bug.check), folder)
            finding = rows[0]["finding_id"] if rows else None
        return tracelode(["export", finding, "--format", arguments.format], folder) if finding else None


def check_exports(arguments: argparse.Namespace) -> None:
    if arguments.finding and not arguments.lake or arguments.lake and (arguments.steps or not arguments.bugs):
        raise BenchError("--finding needs --lake, which needs the bugs that it has and excludes --steps")
    run, ending = (run_playwright, "spec.js") if arguments.format == "playwright" else (run_selenium, "py")
    # With --steps there is nothing to assert, so the test must fail at its end on both releases.
    wanted = ["failed its assertion", "failed its assertion" if arguments.steps else "passed"]
    sound, failed = 0, []
    for bug in find_bugs(arguments.bugs):
        test = export(bug, arguments)
        if test is None:
            print(f"{bug.id}: no finding shows it", flush=True)
            failed += [bug.id] if arguments.bugs else []
            continue
        outcomes = run_on_both(bug, test, run)
        ends = [it.end.replace("failed its assertion", "played") if arguments.steps else it.end for it in outcomes]
        print(f"{bug.id}: {ends[0]} on {bug.buggy}, {ends[1]} on {bug.fixed}", flush=True)
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            (arguments.keep / f"{bug.id}.{ending}").write_text(test, "utf-8")
        if [it.end for it in outcomes] == wanted:
            sound += 1
        else:
            failed.append(bug.id)
            print(*(it.output for it, end in zip(outcomes, wanted, strict=True) if it.end != end), file=sys.stderr)
    print(f"\n{sound} of {sound + len(failed)} tests are as they should be.")
    if failed:
        raise BenchError(f"no sound test for {', '.join(failed)}")


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("bugs", nargs="*", metavar="BUG", help="default: all bugs that a finding shows")
    command.add_argument("--format", choices=["playwright", "selenium"], default="playwright")
    command.add_argument("--lake", type=Path, help="take the findings from this lake, and not from the bug's events")
    command.add_argument("--finding", metavar="ID", help="export this finding of that lake")
    command.add_argument("--steps", action="store_true", help="only check that the bug's events play on both releases")
    command.add_argument("--keep", type=Path, metavar="DIR", help="keep the tests in this folder")
    command.set_defaults(run=check_exports)
