"""Grade a planner task on the database, whichever tools changed it."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "planner"))

from store import SEED, TABLES, Store

MEETINGS = """CREATE TEMP VIEW meetings AS SELECT *,
    strftime('%s', ends) / 60 - strftime('%s', starts) / 60 AS minutes,
    (SELECT group_concat(name) FROM (SELECT name FROM users JOIN attendees ON id = user_id
        WHERE event_id = events.id ORDER BY name)) AS people,
    EXISTS (SELECT 1 FROM events AS other WHERE other.id != events.id
        AND other.starts < events.ends AND other.ends > events.starts
        AND (other.room_id = events.room_id OR other.id IN (SELECT event_id FROM attendees
            WHERE user_id IN (SELECT user_id FROM attendees WHERE event_id = events.id)))) AS clash
    FROM events"""


def rows(db: sqlite3.Connection) -> set[tuple]:
    todos = db.execute("SELECT id, title, status, priority, due FROM todos")
    return {*map(tuple, todos), *map(tuple, db.execute("SELECT * FROM events"))}


def changed(attempt, todos=(), meetings=()):
    """Each SQL condition holds for a row, and no more rows than that were added or changed."""
    with closing(sqlite3.connect(":memory:")) as seeded:
        seeded.executescript(f"{TABLES};{SEED}")
        before = rows(seeded)
    wanted = [("todos", where) for where in todos]
    wanted += [("meetings", f"{where} AND NOT clash") for where in meetings]
    with Store(attempt.workdir).transaction() as db:
        db.execute(MEETINGS)
        new = sorted(rows(db) - before, key=str)
        for table, where in wanted:
            if not db.execute(f"SELECT 1 FROM {table} WHERE {where}").fetchone():
                return f"No row of {table} has {where}. Changed: {new or 'nothing'}."
    return len(new) == len(wanted) or f"{len(new)} rows changed, not {len(wanted)}: {new}."
