"""The planner with one tool for each job. README.md says why each has its size."""

import datetime
import re
import sqlite3
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from store import Store

import toolhone
from toolhone import ToolError, Toolset

Title = Annotated[str, Field(min_length=1, max_length=200)]
Priority = Literal["low", "normal", "high"]
Status = Literal["open", "done", "cancelled"]

DAY_ENDS = 17 * 60


def toolset(workdir: Path | None = None) -> Toolset:
    # Every result is small by design, so nothing needs cutting.
    tools = Toolset("planner", max_tokens=None)
    store = Store(workdir)

    def is_stored(todo: dict) -> bool:
        rows = store.rows("SELECT * FROM todos WHERE id = ?", todo["id"])
        return [brief(row) for row in rows] == [todo]

    def is_booked(event: dict) -> bool:
        booked = "SELECT 1 FROM events WHERE id = ? AND starts = ? AND room_id IS NOT NULL"
        return bool(store.rows(booked, event["id"], event["starts"]))

    @tools.tool(effect="write", verify=is_stored)
    def add_todo(
        title: Title, priority: Priority = "normal", due: datetime.date | None = None
    ) -> dict:
        """Add a new task to the to-do list. Use when the user wants to remember to do something.

        Args:
            title: What has to be done.
            priority: How urgent the task is.
            due: Optional deadline as YYYY-MM-DD. Leave it out unless the user names a date.
        """
        insert = "INSERT INTO todos (title, priority, due) VALUES (?, ?, ?) RETURNING *"
        return brief(store.rows(insert, title, priority, due and due.isoformat())[0])

    @tools.tool(effect="read", concise=lambda page: page | {"todos": [*map(brief, page["todos"])]})
    def list_todos(
        status: Literal["open", "done", "cancelled", "all"] = "open", cursor: str | None = None
    ) -> dict:
        """Show the tasks on the to-do list, 20 at a time. Use when the user asks what is on it.

        Args:
            status: Which tasks to show: `done` for finished ones.
            cursor: The `next_cursor` of the previous page. Leave it out at first.
        """
        rows = store.rows("SELECT * FROM todos WHERE ? IN ('all', status) ORDER BY id", status)
        return tools.page(rows, cursor, 20, key="todos")

    @tools.tool(effect="idempotent", verify=is_stored)
    def update_todo(
        title: Title,
        status: Status | None = None,
        priority: Priority | None = None,
        due: datetime.date | None = None,
    ) -> dict:
        """Change a task that is already on the to-do list. Use to mark it done, cancel it, or
        set its priority or deadline.

        Args:
            title: The task, in the user's words.
            status: The new status.
            priority: The new priority.
            due: The new deadline as YYYY-MM-DD.
        """
        with store.transaction() as db:
            todo = find_todo(db, title)
            if not (status or priority or due):
                raise ToolError(
                    f'Nothing to change was given for "{todo["title"]}".',
                    fix="Call again with `status`, `priority` or `due`.",
                    code="NOTHING_TO_CHANGE",
                )
            change = """UPDATE todos SET status = ifnull(?, status), priority = ifnull(?, priority),
                due = ifnull(?, due), updated = CURRENT_TIMESTAMP WHERE id = ? RETURNING *"""
            values = (status, priority, due and due.isoformat(), todo["id"])
            return brief(dict(db.execute(change, values).fetchone()))

    @tools.tool(effect="write", retry_safe=True, verify=is_booked)
    def schedule_event(
        title: Title,
        attendees: Annotated[list[str], Field(min_length=1, max_length=10)],
        date: datetime.date,
        minutes: Annotated[int, Field(ge=5, le=480)] = 30,
        earliest: Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")] = "09:00",
        notes: Annotated[str, Field(max_length=2000)] | None = None,
    ) -> dict:
        """Schedule a meeting with people. Finds a time when all are free, books a room and
        attaches notes. Use for any meeting. Fails, booking nothing, if no time is free.

        Args:
            title: What the meeting is about.
            attendees: First names of the people.
            date: The day as YYYY-MM-DD.
            minutes: How long it lasts, in minutes.
            earliest: The earliest start as HH:MM.
            notes: Notes or an agenda to attach.
        """
        with store.transaction() as db:
            people = find_people(db, attendees)
            starts, ends, room = find_slot(db, people, date, earliest, minutes)
            insert = "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)"
            event = db.execute(insert, (title, starts, ends, room["id"], notes)).lastrowid
            db.executemany("INSERT INTO attendees VALUES (?, ?)", [(event, id) for id in people])
        times = {"starts": starts, "ends": ends, "room": room["name"]}
        return {"id": event, "title": title, **times, "attendees": list(people.values())}

    return tools


def brief(todo: dict) -> dict:
    return {key: todo[key] for key in ("id", "title", "status", "priority", "due") if todo[key]}


def keywords(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - {"a", "the", "my", "task"}


def find_todo(db: sqlite3.Connection, title: str) -> sqlite3.Row:
    """The one task that these words name. A model knows titles, and would have to look up an id."""
    todos = db.execute("SELECT * FROM todos ORDER BY status != 'open', id").fetchall()
    wanted = keywords(title)
    found = (
        [todo for todo in todos if title == f"#{todo['id']}"]
        or [todo for todo in todos if wanted == keywords(todo["title"])]
        or [todo for todo in todos if wanted and wanted <= keywords(todo["title"])]
    )
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f'"{todo["title"]}" (#{todo["id"]})' for todo in (found or todos)[:10])
    raise ToolError(
        f'{len(found) or "No"} tasks match "{title}". Nothing was changed.',
        fix=f"Call again with one of these titles, or its #number: {choices}.",
        code="AMBIGUOUS_TODO" if found else "TODO_NOT_FOUND",
    )


def find_people(db: sqlite3.Connection, names: list[str]) -> dict[int, str]:
    people = {}
    for name in names:
        match = "SELECT * FROM users WHERE lower(trim(?)) IN (lower(name), email)"
        if not (user := db.execute(match, (name,)).fetchone()):
            known = ", ".join(row["name"] for row in db.execute("SELECT name FROM users"))
            raise ToolError(
                f'Nobody is called "{name[:60]}". Nothing was booked.',
                fix=f"Call again with names from: {known}.",
                code="PERSON_NOT_FOUND",
            )
        people[user["id"]] = user["name"]
    return people


def find_slot(
    db: sqlite3.Connection, people: dict[int, str], date: datetime.date, earliest: str, minutes: int
) -> tuple[str, str, sqlite3.Row]:
    """The first time at which everyone is free, with the smallest free room that seats them."""
    during = "SELECT * FROM events WHERE starts < ? AND ends > ?"
    for start in range(int(earliest[:2]) * 60 + int(earliest[3:]), DAY_ENDS - minutes + 1, 5):
        starts, ends = (f"{date} {at // 60:02}:{at % 60:02}" for at in (start, start + minutes))
        busy = f"SELECT user_id FROM attendees WHERE event_id IN (SELECT id FROM ({during}))"
        if people.keys() & {row["user_id"] for row in db.execute(busy, (ends, starts))}:
            continue
        taken = {event["room_id"] for event in db.execute(during, (ends, starts))}
        for room in db.execute("SELECT * FROM rooms ORDER BY seats").fetchall():
            if room["seats"] >= len(people) and room["id"] not in taken:
                return starts, ends, room
    raise ToolError(
        f"{', '.join(people.values())} and a room are not free for {minutes} minutes on {date} "
        f"between {earliest} and 17:00. Nothing was booked.",
        fix="Call again with another `date`, an earlier `earliest` or fewer `minutes`.",
        code="NO_FREE_TIME",
    )


tools = toolset()

if __name__ == "__main__":
    toolhone.serve(tools)
