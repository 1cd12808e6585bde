"""Puts the sample data back and ends every session, while the server runs."""

import argparse
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))
import cache


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=cache.CACHE / "django-data", help="as given to start.py")
    data = parser.parse_args().data
    if not (data / "sample.sqlite3").exists():
        parser.error(f"start.py has not run with the folder {data}")
    # Unlike a copy of the file, a backup takes SQLite's locks, so a request under way cannot corrupt it.
    with (
        closing(sqlite3.connect(data / "sample.sqlite3")) as sample,
        closing(sqlite3.connect(data / "db.sqlite3")) as live,
    ):
        sample.backup(live)
    shutil.rmtree(data / "uploads", ignore_errors=True)


if __name__ == "__main__":
    main()
