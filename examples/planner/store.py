"""The SQLite store that both versions of the planner share. It is seeded on first use."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

TABLES = """
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, email TEXT, team TEXT);
CREATE TABLE rooms (id INTEGER PRIMARY KEY, name TEXT, seats INTEGER);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, title TEXT, starts TEXT, ends TEXT, room_id INTEGER, notes TEXT
);
CREATE TABLE attendees (event_id INTEGER, user_id INTEGER);
CREATE TABLE todos (
    id INTEGER PRIMARY KEY, title TEXT, status TEXT DEFAULT 'open', priority TEXT DEFAULT 'normal',
    due TEXT, created TEXT DEFAULT CURRENT_TIMESTAMP, updated TEXT DEFAULT CURRENT_TIMESTAMP
)
"""
# The dates are fixed, so that every run starts from the same state. 2031-03-10 is a Monday.
SEED = """
INSERT INTO users VALUES
    (1, 'Jane', 'jane@example.com', 'product'), (2, 'Omar', 'omar@example.com', 'design'),
    (3, 'Mei', 'mei@example.com', 'engineering'), (4, 'Tom', 'tom@example.com', 'engineering'),
    (5, 'Priya', 'priya@example.com', 'sales');
INSERT INTO rooms VALUES (1, 'Birch', 2), (2, 'Cedar', 4), (3, 'Oak', 10);
INSERT INTO events VALUES
    (1, 'Weekly planning', '2031-03-10 09:00', '2031-03-10 10:00', 3, 'Agree on the week.'),
    (2, 'Design review', '2031-03-10 10:00', '2031-03-10 11:30', 2, NULL),
    (3, 'Customer call', '2031-03-11 09:00', '2031-03-11 10:30', 1, NULL),
    (4, 'Release check', '2031-03-12 09:00', '2031-03-12 11:00', 2, NULL),
    (5, 'Sales training', '2031-03-13 09:00', '2031-03-13 17:00', 3, NULL);
INSERT INTO attendees VALUES
    (1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (2, 2), (3, 1), (3, 5), (4, 3), (4, 4), (5, 5);
INSERT INTO todos VALUES
    (1, 'Renew passport', 'open', 'high', '2031-03-14', '2031-02-20 08:12:40', '2031-02-20 08:12:40'),
    (2, 'Call the dentist', 'open', 'normal', NULL, '2031-02-24 17:03:11', '2031-02-24 17:03:11'),
    (3, 'Send the invoice', 'open', 'high', '2031-03-11', '2031-02-27 10:45:02', '2031-03-03 09:20:37'),
    (4, 'Water the plants', 'open', 'low', NULL, '2031-03-01 19:30:55', '2031-03-01 19:30:55'),
    (5, 'Order printer paper', 'open', 'normal', NULL, '2031-03-03 11:08:19', '2031-03-03 11:08:19'),
    (6, 'Write the quarterly report', 'open', 'normal', '2031-03-28', '2031-03-04 14:26:48', '2031-03-04 14:26:48'),
    (7, 'Book flights', 'done', 'normal', '2031-03-05', '2031-02-18 07:55:30', '2031-03-05 12:41:09'),
    (8, 'Pay the rent', 'done', 'high', '2031-03-01', '2031-02-25 21:14:06', '2031-02-28 08:02:51')
"""  # noqa: E501


class Store:
    """`planner.db` in `folder`; with no folder, where PLANNER_DB says, or in the working one."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        named = os.environ.get("PLANNER_DB", "planner.db")
        path = Path(self.folder, "planner.db") if self.folder else Path(named)
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")  # so that two bookings cannot take one slot
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in f"{TABLES};{SEED}".split(";"):
                    db.execute(statement)
            yield db

    def rows(self, sql: str, *values: object) -> list[dict]:
        with self.transaction() as db:
            return [dict(row) for row in db.execute(sql, values)]
