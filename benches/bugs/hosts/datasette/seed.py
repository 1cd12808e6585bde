"""Writes city.db: street trees, with their changes in the columns that the git-history tool would give them."""

import sqlite3
from contextlib import closing

SCHEMA = """
CREATE TABLE districts (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE trees (
    id INTEGER PRIMARY KEY, species TEXT, street TEXT, district INTEGER REFERENCES districts (id),
    planted INTEGER, condition TEXT
);
CREATE TABLE tree_versions (
    _id INTEGER PRIMARY KEY, _item INTEGER REFERENCES trees (id), _version INTEGER, height REAL, inspector TEXT
);
CREATE VIRTUAL TABLE trees_fts USING FTS5 (species, street, content="trees");
"""
DISTRICTS = ["Harbour", "Old Town", "Northfield", "Westgate"]
SPECIES = ["Oak", "Maple", "Birch", "Lime", "Cherry"]
STREETS = ["Mill Lane", "High Street", "Station Road", "Park Avenue", "Church Street", "Canal Walk", "Market Square"]
CONDITIONS = ["good", "fair", "good", "poor", "good", "fair"]
INSPECTORS = ["Ada", "Bruno", "Chloe", "Dev"]

with closing(sqlite3.connect("city.db")) as database, database:
    database.executescript(SCHEMA)
    database.executemany("INSERT INTO districts VALUES (?, ?)", enumerate(DISTRICTS, 1))
    for i in range(30):
        tree = (i + 1, SPECIES[i % 5], STREETS[i % 7], 1 + i % 4, 1960 + i * 17 % 55, CONDITIONS[i % 6])
        database.execute("INSERT INTO trees VALUES (?, ?, ?, ?, ?, ?)", tree)
        for version in range(1, 2 + (i + 1) % 3):
            change = (i + 1, version, 4 + i * 3 % 11 + version / 2, INSPECTORS[(i + version) % 4])
            database.execute("INSERT INTO tree_versions VALUES (NULL, ?, ?, ?, ?)", change)
    database.execute("INSERT INTO trees_fts (trees_fts) VALUES ('rebuild')")
