"""Child processes that never outlive the block that started them."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

Command = Sequence[str | Path]


@contextmanager
def running(
    command: Command, environment: Mapping[str, str] | None = None, log: IO[bytes] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a command in a process group of its own, and ends that group afterwards."""
    process = subprocess.Popen(
        command,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=log or subprocess.DEVNULL,
        stderr=log,
        process_group=0,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def listening(command: Command, port: int, environment: Mapping[str, str] | None = None) -> Iterator[str]:
    """Runs a server, and gives its origin once it accepts connections."""
    with tempfile.TemporaryFile() as log, running(command, environment, log) as process:
        # Generous, because a first start may install packages.
        deadline = time.monotonic() + 300
        while not _accepts(port):
            if process.poll() is not None or time.monotonic() > deadline:
                log.seek(0)
                sys.exit(
                    f"{log.read().decode(errors='replace')}this server did not start: {' '.join(map(str, command))}"
                )
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def unwind_on_sigterm() -> None:
    """Python's default would end at once and leave the children running."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
