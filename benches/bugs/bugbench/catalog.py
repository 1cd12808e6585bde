"""Reads hosts.toml and the bug files."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .errors import BenchError

BENCH_FOLDER = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Host:
    """An app that is built on the package under test. README.md describes the fields."""

    name: str
    about: str
    authors: str
    licence: str
    whole_app: bool
    installer: Literal["pip", "npm", "npm-pack"]
    packages: list[str]
    releases: dict[str, list[str]]
    start: list[str]
    path: str = "/"
    current: str | None = None
    blind: bool = False
    setup: list[str] = field(default_factory=list)
    reset: list[str] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return BENCH_FOLDER / "hosts" / self.name

    def packages_of(self, version: str) -> list[str]:
        """Everything that is installed for a release."""
        if version not in self.releases:
            raise BenchError(f"{self.name} has no release {version}; it has {', '.join(self.releases)}")
        return [package.format(version=version) for package in self.packages] + self.releases[version]


@dataclass(frozen=True)
class Bug:
    """A bug that shows in one release of a host and not in another. README.md describes the fields."""

    id: str
    host: str
    buggy: str
    fixed: str
    fixed_in: str
    kind: str
    source: str
    expected: str
    got: str
    events: list[dict[str, str | bool]]
    check: str | None = None
    unseen: str | None = None


def load_hosts() -> dict[str, Host]:
    """The hosts by name, in the order of hosts.toml."""
    path = BENCH_FOLDER / "hosts.toml"
    try:
        return {name: Host(name=name, **table) for name, table in tomllib.loads(path.read_text("utf-8")).items()}
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise BenchError(f"{path}: {error}") from error


def find_host(name: str) -> Host:
    hosts = load_hosts()
    if name not in hosts:
        raise BenchError(f"there is no host {name}; the hosts are {', '.join(hosts)}")
    return hosts[name]


def load_bugs() -> list[Bug]:
    """All bugs, sorted by id. Each names a host and two of its releases."""
    hosts = load_hosts()
    return [_read_bug(path, hosts) for path in sorted((BENCH_FOLDER / "bugs").glob("*.toml"))]


def bugs_of_set(blind: bool) -> list[Bug]:
    """The blind set, or the bugs with which the method was developed."""
    hosts = load_hosts()
    return [bug for bug in load_bugs() if hosts[bug.host].blind == blind]


def _read_bug(path: Path, hosts: dict[str, Host]) -> Bug:
    try:
        bug = Bug(id=path.stem, **tomllib.loads(path.read_text("utf-8")))
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise BenchError(f"{path}: {error}") from error
    if (bug.check is None) == (bug.unseen is None):
        raise BenchError(f"{path}: a bug must have either `check` or `unseen`")
    for version in (bug.buggy, bug.fixed):
        if bug.host not in hosts or version not in hosts[bug.host].releases:
            raise BenchError(f"{path}: hosts.toml does not list {bug.host} {version}")
    return bug


def find_bugs(ids: list[str]) -> list[Bug]:
    """The bugs with these ids, or all bugs if there are no ids."""
    bugs = {bug.id: bug for bug in load_bugs()}
    if unknown := [name for name in ids if name not in bugs]:
        raise BenchError(f"there is no bug {unknown[0]}; `list` shows the bugs")
    return [bugs[name] for name in ids or bugs]
