"""Runs the tracelode binary."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from .catalog import BENCH_FOLDER
from .errors import BenchError, run_command
from .server import Server


def tracelode(arguments: list[str], folder: Path, stdin: str = "", statuses: tuple[int, ...] = (0,)) -> str:
    """Runs a command in a scratch folder, which gets the lake and has no settings file."""
    wanted = os.environ.get("TRACELODE") or str(BENCH_FOLDER.parent.parent / "target" / "release" / "tracelode")
    binary = shutil.which(wanted)
    if binary is None:
        raise BenchError(f"there is no program {wanted}; build it, or set TRACELODE")
    return run_command([os.path.abspath(binary), *arguments], folder, stdin, statuses)


def device_flags(host: str, server: Server) -> list[str]:
    """All that Tracelode is told about a host, besides its address."""
    reset = ["--reset", server.reset_command] if server.reset_command else []
    return ["--app", host, "--screenshots", "none", *reset]


def query(sql: str, folder: Path) -> list[dict[str, Any]]:
    """The rows of the last statement, which must be the only one that returns any."""
    rows: list[dict[str, Any]] = json.loads(tracelode(["sql", "--format", "json"], folder, sql) or "[]")
    return rows
