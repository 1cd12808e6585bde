"""Installs pinned packages into the cache, so that nothing third-party is in the repository."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
CACHE = Path(os.environ.get("WEBAPPS") or REPOSITORY / "target/webapps").resolve() / "explorer"


def pip(name: str, pins: list[str]) -> Path:
    """Returns a folder to put on PYTHONPATH."""
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *pins, "--target"]
    return _once(f"{name}-{sys.implementation.cache_tag}", pins, lambda folder: [*command, folder])


def npm(name: str, pins: list[str]) -> Path:
    """Returns a node_modules folder. No install script runs."""
    command = ["npm", "install", "--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
    return _once(name, pins, lambda folder: [*command, "--prefix", folder, *pins]) / "node_modules"


def _once(name: str, pins: list[str], command: Callable[[str], list[str]]) -> Path:
    folder = CACHE / f"{name}-{hashlib.sha256(' '.join(pins).encode()).hexdigest()[:8]}"
    if not folder.exists():
        print(f"installing {' '.join(pins)}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        # Renamed when complete, so that an interrupted install is never taken for a finished one.
        partial = Path(tempfile.mkdtemp(prefix="partial-", dir=CACHE))
        try:
            subprocess.run(command(str(partial)), check=True, stdout=sys.stderr)
            if not folder.exists():
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder
