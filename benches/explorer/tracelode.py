"""Calls the binary under test, and reads its recordings."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cache import REPOSITORY
from processes import Command


def explore(url: str, folder: Path, *flags: str) -> Command:
    """The command that explores a URL, and keeps all that it writes in a folder."""
    program = Path(os.environ.get("TRACELODE") or REPOSITORY / "target/release/tracelode").resolve()
    if not program.exists():
        sys.exit(f"{program} is missing: run `cargo build --release`, or set TRACELODE")
    # Otherwise it would take the settings of whichever folder the bench is run from.
    (folder / "tracelode.toml").touch()
    places: Command = ["--config", folder / "tracelode.toml", "--lake", folder / "lake", "--out", folder / "recordings"]
    return [program, "explore", "--device", f"web:{url}", *places, *flags]


def recorded(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """The lines of one kind, such as `screen`, in order."""
    for path in sorted((folder / "recordings").rglob("run-*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            yield from (line[kind] for line in map(json.loads, lines) if kind in line)
