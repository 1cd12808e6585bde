"""Runs the checks on kept recordings."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .catalog import Bug
from .checks import Sighting, first_sighting
from .errors import BenchError
from .explore import archive_path
from .tracelode import tracelode


@dataclass(frozen=True)
class Scores:
    """The first sighting of each bug by its id, or None. A bug is missing if it has no check or no recording."""

    on_buggy: dict[str, Sighting | None] = field(default_factory=dict)
    on_fixed: dict[str, Sighting | None] = field(default_factory=dict)


def score(bugs: list[Bug], folder: Path) -> Scores:
    releases = {(bug.host, version) for bug in bugs for version in (bug.buggy, bug.fixed)}
    recorded = [release for release in sorted(releases) if archive_path(folder, *release).exists()]
    if not recorded:
        raise BenchError(f"{folder} has no recordings; `explore` makes them")
    scores = Scores()
    for host, version in recorded:
        with tempfile.TemporaryDirectory(prefix="score-") as temporary:
            tracelode(["ingest", str(archive_path(folder, host, version))], Path(temporary))
            for bug in bugs:
                if bug.check is not None and bug.host == host and version in (bug.buggy, bug.fixed):
                    sightings = scores.on_buggy if version == bug.buggy else scores.on_fixed
                    sightings[bug.id] = first_sighting(bug, Path(temporary))
    return scores
