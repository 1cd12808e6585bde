"""Runs a bug's check on a lake."""

from dataclasses import dataclass
from pathlib import Path

from .catalog import BENCH_FOLDER, Bug
from .tracelode import query

FIRST_SIGHTING = """
WITH shown AS ({check}),
timeline AS (
    SELECT run_id, seq, row_number() OVER (ORDER BY time, run_id, seq) AS steps,
        date_part('epoch', time) - min(date_part('epoch', time)) OVER () AS seconds
    FROM steps
)
SELECT r.source, t.seq, t.steps, t.seconds
FROM timeline t JOIN shown s ON s.run_id = t.run_id AND s.seq = t.seq JOIN runs r ON r.run_id = t.run_id
ORDER BY t.steps LIMIT 1
"""


@dataclass(frozen=True)
class Sighting:
    """A step at which a bug showed."""

    place: str
    """The run's file and the step's `seq`."""
    steps: int
    """The number of steps of all runs, up to and including this one."""
    seconds: float
    """The time since the first step of the first run."""


def views_of(host: str) -> str:
    """The statements that define the views of a host. Hosts such as `fullcalendar-3` and `-5` share theirs."""
    paths = [BENCH_FOLDER / "views" / f"{name}.sql" for name in ("common", host.rstrip("-0123456789"))]
    return "\n".join(path.read_text("utf-8") for path in paths if path.exists())


def first_sighting(bug: Bug, folder: Path) -> Sighting | None:
    """The earliest step at which the bug's check fires, in the lake in this folder."""
    if bug.check is None:
        return None
    rows = query(views_of(bug.host) + FIRST_SIGHTING.format(check=bug.check), folder)
    if not rows:
        return None
    return Sighting(f"{Path(rows[0]['source']).name} step {rows[0]['seq']}", rows[0]["steps"], rows[0]["seconds"])
