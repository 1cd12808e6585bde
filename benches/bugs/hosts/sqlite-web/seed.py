"""Writes the database of a sports club."""

import shutil
import sqlite3
from contextlib import closing

SCHEMA = """
CREATE TABLE members (id INTEGER PRIMARY KEY, name VARCHAR(60) NOT NULL, locker INTEGER, fee REAL, notes TEXT);
CREATE INDEX members_name ON members (name);
CREATE TABLE courses (code VARCHAR(20) NOT NULL PRIMARY KEY, title VARCHAR(60) NOT NULL, places INTEGER NOT NULL);
CREATE TABLE bookings (
    member INTEGER NOT NULL, week INTEGER NOT NULL, sport VARCHAR(20) NOT NULL, PRIMARY KEY (member, week)
);
"""
FIRST_NAMES = ["Ada", "Ben", "Cleo", "Dev", "Esme", "Finn", "Gwen", "Hal", "Iris"]
LAST_NAMES = ["Archer", "Brook", "Carter", "Dunn", "Ellis"]
NOTES = [
    "Pays by card.",
    "Would like to help with the juniors on Saturday mornings, but cannot come before half past nine.",
    None,
    "Has a key to the boat house.",
]
COURSES = [
    ("SWIM-1", "Swimming for beginners", 12),
    ("SWIM-2", "Lane swimming", 16),
    ("U12/U14", "Junior football", 22),
    ("YOGA", "Morning yoga", 10),
    ("ROW-8", "Rowing in an eight", 9),
    ("5K/10K", "Road running", 30),
]
SPORTS = ["tennis", "squash", "rowing"]

names = [f"{first} {last}" for last in LAST_NAMES for first in FIRST_NAMES]
members = [(name, None if n % 4 == 1 else 100 + n, 20.5 + n % 3 * 5, NOTES[n % 4]) for n, name in enumerate(names)]
bookings = [(member, week, SPORTS[(member + week) % 3]) for member in range(1, 9) for week in (14, 15, 16)]
with closing(sqlite3.connect("club.db")) as database, database:
    database.executescript(SCHEMA)
    database.executemany("INSERT INTO members (name, locker, fee, notes) VALUES (?, ?, ?, ?)", members)
    database.executemany("INSERT INTO courses VALUES (?, ?, ?)", COURSES)
    database.executemany("INSERT INTO bookings VALUES (?, ?, ?)", bookings)
shutil.copy("club.db", "seed.db")
