"""Explores a release with Tracelode's default settings, and keeps the recording."""

import tempfile
from pathlib import Path

from .errors import run_command
from .releases import cache_folder
from .server import serve
from .tracelode import device_flags, tracelode


def default_folder() -> Path:
    return cache_folder() / "recordings"


def archive_path(folder: Path, host: str, version: str) -> Path:
    return folder / f"{host}@{version}.tar.zst"


def explore(host: str, version: str, time: str, seed: int, folder: Path) -> str:
    """Replaces the release's archive in the folder, and returns the explorer's summary.

    An exploration that fails still leaves an archive of the runs that it recorded.
    """
    folder.mkdir(parents=True, exist_ok=True)
    archive = archive_path(folder, host, version)
    archive.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(prefix="explore-") as temporary, serve(host, version) as server:
        scratch = Path(temporary)
        flags = ["--time", time, "--seed", str(seed), "--out", "runs", *device_flags(host, server)]
        try:
            return tracelode(["explore", server.url, *flags], scratch).partition("\n")[0]
        finally:
            if any(scratch.glob("runs/*/*.jsonl")):
                run_command(["tar", "-cf", "runs.tar", "runs"], scratch)
                run_command(["zstd", "-q", "-9", "--long", "runs.tar", "-o", str(archive)], scratch)
