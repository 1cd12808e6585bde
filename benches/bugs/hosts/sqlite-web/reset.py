"""Copies the sample data back. SQLite's backup API makes that safe while the server has the database open."""

import sqlite3
from contextlib import closing
from pathlib import Path

folder = Path(__file__).parent
with closing(sqlite3.connect(folder / "seed.db")) as seed, closing(sqlite3.connect(folder / "club.db")) as live:
    seed.backup(live)
# Tells the server to forget what it knows of the tables.
(folder / "was-reset").touch()
