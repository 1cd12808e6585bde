"""Installs a release of a host into the cache folder."""

import fcntl
import os
import shutil
import sys
from pathlib import Path

from .catalog import BENCH_FOLDER, Host
from .errors import run_command


def cache_folder() -> Path:
    webapps = os.environ.get("WEBAPPS") or BENCH_FOLDER.parent.parent / "target" / "webapps"
    return Path(webapps).resolve() / "bugs"


def install(host: Host, version: str) -> Path:
    """Returns the folder of a release, after installing it if it is missing or its pins have changed."""
    packages = host.packages_of(version)
    # Those pins keep old releases working.
    constraints = [] if version == host.current else list(host.folder.glob("constraints.txt"))
    pins = "\n".join([host.installer, *packages, "".join(path.read_text("utf-8") for path in constraints)])
    folder = cache_folder() / f"{host.name}@{version}"
    # Written last, so that an interrupted install is repeated.
    receipt = folder / "installed.txt"

    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if receipt.exists() and receipt.read_text("utf-8") == pins:
            return folder
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir()
        match host.installer:
            case "pip":
                _pip_install(packages, constraints, folder)
            case "npm":
                _npm_install(packages, folder)
            case "npm-pack":
                for package in packages:
                    _npm_unpack(package, folder)
        receipt.write_text(pins, "utf-8")
    return folder


def _pip_install(packages: list[str], constraints: list[Path], folder: Path) -> None:
    run_command([sys.executable, "-m", "venv", "--without-pip", "."], folder)
    pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin" / "python")]
    run_command([*pip, "install", *(f"--constraint={path}" for path in constraints), *packages], folder)


def _npm_install(packages: list[str], folder: Path) -> None:
    options = ["--ignore-scripts", "--no-package-lock", "--omit=optional", "--no-audit", "--no-fund"]
    run_command(["npm", "install", "--prefix", ".", *options, *packages], folder)


def _npm_unpack(package: str, folder: Path) -> None:
    """Unpacks `NAME@VERSION` or `ALIAS@npm:NAME@VERSION` into node_modules, without its dependencies."""
    alias, _, aliased = package.partition("@npm:")
    target = folder / "node_modules" / (alias if aliased else package.rpartition("@")[0])
    target.mkdir(parents=True)
    archive = run_command(["npm", "pack", "--silent", "--ignore-scripts", aliased or package], folder).strip()
    run_command(["tar", "-xzf", archive, "-C", str(target), "--strip-components=1", "--no-same-owner"], folder)
    (folder / archive).unlink()
