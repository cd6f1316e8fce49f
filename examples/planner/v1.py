"""The planner as a hurried team would write it: one tool for each endpoint.

It was written to be bad. Every job can be done with it, but it shows all five anti-patterns, and
each is marked. v2.py does the same jobs on the same store.
"""

from pathlib import Path

from store import Store

import toolhone
from toolhone import ToolResult, Toolset


def toolset(workdir: Path | None = None) -> Toolset:
    tools = Toolset("planner", max_tokens=None)
    store = Store(workdir)
    session = {"item": None}

    @tools.tool(effect="read")
    def list_users():
        """Lists users."""
        return store.rows("SELECT * FROM users")

    @tools.tool(effect="read")
    def list_rooms():
        """Lists rooms."""
        return store.rows("SELECT * FROM rooms")

    @tools.tool(effect="read")
    def list_events(uid: int | None = None):
        """Lists events."""
        mine = "SELECT event_id FROM attendees WHERE user_id = ?1"
        return store.rows(f"SELECT * FROM events WHERE ?1 IS NULL OR id IN ({mine})", uid)

    # Wide schema: nothing says that `s` and `e` are times, or that `u` holds ids.
    @tools.tool(effect="write")
    def create_event(t: str, s: str, e: str, u: str = ""):
        """Creates an event."""
        users = [part.strip() for part in u.split(",") if part.strip()]
        if not all(user.isdecimal() for user in users):
            return ToolResult.of_error("400", "Bad Request")
        insert = "INSERT INTO events (title, starts, ends) VALUES (?, ?, ?) RETURNING id"
        (event,) = store.rows(insert, t, s.replace("T", " ")[:16], e.replace("T", " ")[:16])
        for user in users:
            store.rows("INSERT INTO attendees VALUES (?, ?)", event["id"], user)
        return event

    @tools.tool(effect="write")
    def book_room(eid: int, rid: int):
        """Books a room."""
        store.rows("UPDATE events SET room_id = ? WHERE id = ?", rid, eid)
        return "ok"

    @tools.tool(effect="write")
    def add_note(eid: int, data: str):
        """Adds a note."""
        store.rows("UPDATE events SET notes = ? WHERE id = ?", data, eid)
        return "ok"

    # Overlap: the web app has "items" and the mobile app has "entries". They are one table.
    @tools.tool(effect="read")
    def get_items(f: str = ""):
        """Gets the to-do items."""
        return store.rows("SELECT * FROM todos WHERE ?1 IN ('', status)", f)

    @tools.tool(effect="read")
    def list_entries(d: str = ""):
        """Lists the to-do items."""
        return store.rows("SELECT * FROM todos WHERE ?1 IN ('', due)", d)

    @tools.tool(effect="write")
    def add_item(text: str, p: str = "normal"):
        """Adds a to-do item."""
        store.rows("INSERT INTO todos (title, priority) VALUES (?, ?)", text, p)
        return "ok"

    @tools.tool(effect="write")
    def create_entry(t: str, d: str = ""):
        """Creates a to-do item."""
        store.rows("INSERT INTO todos (title, due) VALUES (?, ?)", t, d or None)
        return "ok"

    # Silent errors: a failure looks like a success, and names no next step.
    @tools.tool(effect="read")
    def get_item(id: int):
        """Gets an item."""
        found = store.rows("SELECT * FROM todos WHERE id = ?", id)
        return found[0] if found else {"error": "not found"}

    # Hidden state: the next two tools act on whatever this one was last given.
    @tools.tool(effect="write")
    def select_item(id: int):
        """Sets the current item."""
        session["item"] = id
        return "ok"

    @tools.tool(effect="write")
    def mark_done():
        """Marks the currently selected item as done."""
        return update({"status": "done"})

    # Vague description: it says neither what is updated nor when to use it.
    @tools.tool(effect="write")
    def update(data: dict):
        """Updates data."""
        if session["item"] is None:
            return ToolResult.of_error("500", "Error")
        for column in data.keys() & {"title", "status", "priority", "due"}:
            store.rows(f"UPDATE todos SET {column} = ? WHERE id = ?", data[column], session["item"])
        return "ok"

    return tools


tools = toolset()

if __name__ == "__main__":
    toolhone.serve(tools)
