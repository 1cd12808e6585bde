"""Plays a bug's events on both of its releases, and runs its check on the recordings."""

import json
import shutil
import tempfile
from pathlib import Path

from .catalog import Bug
from .checks import first_sighting
from .errors import BenchError
from .server import serve
from .tracelode import device_flags, tracelode


def confirm(bug: Bug, recordings: Path) -> list[str]:
    """Returns what speaks against the bug, which is nothing if its check fires on the buggy release alone."""
    if bug.check is None:
        return [f"It has no check. {bug.unseen}"]
    problems = []
    for version in (bug.buggy, bug.fixed):
        with tempfile.TemporaryDirectory(prefix="confirm-") as temporary:
            try:
                _play(bug, version, Path(temporary), recordings / f"{bug.id}@{version}")
                sighting = first_sighting(bug, Path(temporary))
            except BenchError as error:
                problems.append(f"{version}: {error}")
                continue
        if version == bug.buggy and sighting is None:
            problems.append(f"{version}: the check did not fire on the buggy release")
        if version == bug.fixed and sighting is not None:
            problems.append(f"{version}: the check fired on the fixed release, at {sighting.place}")
    return problems


def _play(bug: Bug, version: str, folder: Path, kept: Path) -> None:
    """Plays the events into a lake in the folder. The recording is kept even if an event fails."""
    # JSON's strings and booleans are also TOML's.
    tables = [
        "[[events]]\n" + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in event.items())
        for event in bug.events
    ]
    (folder / "events.toml").write_text("".join(tables), "utf-8")
    try:
        with serve(bug.host, version) as server:
            tracelode(["play", "events.toml", "--device", server.url, *device_flags(bug.host, server)], folder)
    finally:
        for recording in folder.glob("lake-recordings/**/*.jsonl"):
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(recording, f"{kept}.jsonl")
