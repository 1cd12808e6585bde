"""How each explorer is started, and where its own record has the times of its actions."""

import json
import os
import platform
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import browser
import packages
import tracelode
from cache import HERE
from processes import Command


@dataclass(frozen=True)
class Job:
    url: str
    seconds: int
    seed: int
    folder: Path
    """Empty, and the tool's own."""
    flags: list[str]
    """For Tracelode."""


@dataclass(frozen=True)
class Tool:
    launch: Callable[[Job], tuple[Command, dict[str, str]]]
    """The command, and its environment."""
    actions: Callable[[Path], Iterator[float]]
    """The Unix time of each action, from the job's folder."""


def _tracelode(job: Job) -> tuple[Command, dict[str, str]]:
    return tracelode.explore(job.url, job.folder, "--time", f"{job.seconds}s", "--seed", str(job.seed), *job.flags), {}


def _tracelode_actions(folder: Path) -> Iterator[float]:
    return (float(event["time"]) for event in tracelode.recorded(folder, "event"))


def _bombadil(job: Job) -> tuple[Command, dict[str, str]]:
    # It takes no flags for the browser, but it does take another browser.
    wrapper = job.folder / "chromium"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(browser.program())} "$@" {shlex.join(browser.flags(job.url))}\n')
    wrapper.chmod(0o755)
    machine = "x64" if platform.machine() == "x86_64" else "arm64"
    program = packages.bombadil() / f"binaries/bombadil-{sys.platform}-{machine}"
    flags = ["--headless", "--width", "1280", "--height", "800", "--time-limit", f"{job.seconds}s"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    return [program, "browser", "test", *flags, "--output-path", job.folder / "out", job.url], {"CHROME": str(wrapper)}


def _bombadil_actions(folder: Path) -> Iterator[float]:
    for path in folder.glob("out/trace.jsonl"):
        with path.open(encoding="utf-8") as lines:
            # The last line is cut short if it was stopped while writing.
            entries = (json.loads(line) for line in lines if line.endswith("\n"))
            yield from (entry["timestamp"] / 1e6 for entry in entries if entry["action"])


def _gremlins(job: Job) -> tuple[Command, dict[str, str]]:
    options = {"url": job.url, "seed": job.seed, "actions": str(job.folder / "actions")}
    options |= {"executablePath": browser.program(), "args": browser.flags(job.url)}
    return ["node", HERE / "gremlins.mjs", json.dumps(options)], packages.for_scripts()


def _gremlins_actions(folder: Path) -> Iterator[float]:
    for path in folder.glob("actions"):
        yield from map(float, path.read_text().split())


TOOLS = {
    "tracelode": Tool(_tracelode, _tracelode_actions),
    "bombadil": Tool(_bombadil, _bombadil_actions),
    "gremlins": Tool(_gremlins, _gremlins_actions),
}
