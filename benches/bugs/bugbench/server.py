"""Serves a release of a host on loopback, with fresh data."""

import http.client
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .catalog import find_host
from .errors import BenchError, run_command
from .releases import install

LOOPBACK = "127.0.0.1"
START_TIMEOUT_SECONDS = 90
STOP_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Server:
    """A running host."""

    url: str
    """The page where a user starts."""
    reset_command: str | None
    """A shell command that restores the sample data, from any folder. None if the server's data never changes."""
    folder: Path
    """The server's working folder, which holds its data."""
    log: Path
    """The server's standard output and error."""

    def reset(self) -> None:
        if self.reset_command is not None:
            run_command(shlex.split(self.reset_command), self.folder)


@contextmanager
def serve(host_name: str, version: str, port: int | None = None) -> Iterator[Server]:
    """Serves a release, which is installed first if need be, on the given port or a free one.

    The server runs in a temporary copy of the host's folder. On exit it is stopped and the copy is deleted.
    """
    host = find_host(host_name)
    release = install(host, version)
    port = _free_port(port)
    origin = f"http://{LOOPBACK}:{port}"

    with tempfile.TemporaryDirectory(prefix=f"{host.name}-") as temporary:
        folder = Path(temporary) / "app"
        shutil.copytree(host.folder, folder)
        if (release / "node_modules").exists():
            (folder / "node_modules").symlink_to(release / "node_modules")

        def expand(command: list[str]) -> list[str]:
            values = {"python": sys.executable, "release": release, "data": folder, "port": port, "origin": origin}
            return [word.format_map(values) for word in command]

        if host.setup:
            run_command(expand(host.setup), folder)
        reset_command = shlex.join(expand(host.reset)) if host.reset else None
        server = Server(origin + host.path, reset_command, folder, Path(temporary) / "server.log")
        with _running(expand(host.start), folder, server.log) as process:
            deadline = time.monotonic() + START_TIMEOUT_SECONDS
            while not _answers(port, host.path):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{host.name} {version} did not start:\n{server.log.read_text('utf-8')}")
                time.sleep(0.1)
            yield server


def _free_port(wanted: int | None) -> int:
    """Checks a wanted port too, or another program's answer on it would pass for the host's."""
    try:
        with socket.create_server((LOOPBACK, wanted or 0)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise BenchError(f"cannot listen on port {wanted or 0}: {error}") from error


@contextmanager
def _running(command: list[str], folder: Path, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error}") from error
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(STOP_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _answers(port: int, path: str) -> bool:
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=10)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            response.read()
            return response.status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
