"""Runs Tracelode, Bombadil and gremlins.js on the same apps for the same time, and compares what they reach."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from apps import APPS, App, served
from cache import CACHE
from processes import running, unwind_on_sigterm
from results import Result, print_comparison
from tools import TOOLS, Job, Tool


def measure(app: App, tool: Tool, seconds: int, seed: int, flags: list[str], log_path: Path) -> Result:
    with tempfile.TemporaryDirectory(prefix="explorer-") as name, log_path.open("wb") as log:
        hits = Path(name) / "hits"
        hits.touch()
        with served(app, hits=hits) as url:
            start, folders, early_exits = None, [], []
            # A tool that gives up is started again, so that each has the whole time.
            for attempt in count():
                folders.append(Path(tempfile.mkdtemp(dir=name)))
                command, environment = tool.launch(Job(url, seconds, seed + 1000 * attempt, folders[-1], flags))
                # The clock starts only now, since preparing the launch may install the tool.
                start = start or time.time()
                # Whatever a stopped browser leaves behind is removed with the rest.
                with (
                    running(command, environment | {"TMPDIR": name}, log) as process,
                    suppress(subprocess.TimeoutExpired),
                ):
                    process.wait(start + seconds - time.time())
                if time.time() >= start + seconds - 1:
                    break
                if not any(tool.actions(folders[-1])) and attempt == 0:
                    sys.exit(f"{command[0]} ended before its first action: see {log_path}")
                early_exits.append(round(time.time() - start, 1))
        assert start
        actions = [round(moment - start, 3) for folder in folders for moment in tool.actions(folder)]
        lines = map(json.loads, hits.read_text().splitlines())
        return Result(seconds, actions, [hit | {"time": round(hit["time"] - start, 3)} for hit in lines], early_exits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=int, default=300, metavar="SECONDS", help="of each run (default: 300)")
    parser.add_argument("--apps", nargs="+", choices=APPS, default=APPS, metavar="APP", help=", ".join(APPS))
    only = f"run these of {', '.join(TOOLS)}, and reuse the results of the rest; with none, just print"
    parser.add_argument("--only", nargs="*", choices=TOOLS, default=TOOLS, metavar="TOOL", help=only)
    parser.add_argument("--results", type=Path, default=CACHE / "results", metavar="DIR", help="keeps APP.TOOL.json")
    parser.add_argument("--seed", type=int, default=0, help="for Tracelode and gremlins.js; Bombadil takes none")
    parser.add_argument(
        "--flags", type=shlex.split, default=[], help="for Tracelode, as in --flags='--screenshots none'"
    )
    arguments = parser.parse_args()
    unwind_on_sigterm()
    arguments.results.mkdir(parents=True, exist_ok=True)
    for app in arguments.apps:
        paths = {tool: arguments.results / f"{app}.{tool}.json" for tool in TOOLS}
        for tool in arguments.only:
            log = paths[tool].with_suffix(".log")
            measure(APPS[app], TOOLS[tool], arguments.time, arguments.seed, arguments.flags, log).save(paths[tool])
        if results := {tool: Result.load(path) for tool, path in paths.items() if path.exists()}:
            print_comparison(app, results)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
