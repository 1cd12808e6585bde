"""The bench's error, and a way to run a command that raises it."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path


class BenchError(Exception):
    """A failure whose message is enough for the user, without a traceback."""


def run_command(command: Sequence[str], folder: Path, stdin: str = "", statuses: Sequence[int] = (0,)) -> str:
    """Runs a command in a folder and returns its standard output. The error of a failure quotes all its output."""
    try:
        result = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=False)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error}") from error
    if result.returncode not in statuses:
        output = (result.stdout + result.stderr).strip()
        raise BenchError(f"`{shlex.join(command)}` exited with status {result.returncode}:\n{output}")
    return result.stdout
