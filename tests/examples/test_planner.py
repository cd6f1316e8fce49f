import asyncio
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support import EXAMPLES, invoke_json
from toolhone.sources import open_source, parse_source

PLANNER = EXAMPLES / "planner"
MEETING = {"title": "Review", "attendees": ["jane", "Omar"], "date": "2031-03-10"}


@pytest.fixture
async def v2(tmp_path):
    async with open_source(f"{PLANNER}/v2.py:toolset", workdir=tmp_path) as tools:
        yield tools


def stored(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def findings(command, version, folder, *more):
    _, report = invoke_json(command, f"{PLANNER}/{version}.py:tools", *more, cwd=folder)
    return report["findings"]


async def test_a_todo_is_added_found_by_its_words_and_finished(v2):
    added = await v2.call("add_todo", {"title": "Buy oat milk", "due": "2031-03-12"})
    done = await v2.call("update_todo", {"title": "the milk task", "status": "done"})
    assert done.data == added.data | {"status": "done", "verified": True}
    listed = await v2.call("list_todos", {"status": "done"})
    assert listed.data["todos"][-1]["title"] == "Buy oat milk"


async def test_words_that_fit_two_todos_change_neither_and_a_number_picks_one(v2):
    await v2.call("add_todo", {"title": "Pay the dentist"})
    unsure = await v2.call("update_todo", {"title": "dentist", "status": "done"})
    assert (unsure.code, "(#9)" in unsure.text) == ("AMBIGUOUS_TODO", True)
    assert (await v2.call("list_todos", {})).data["total"] == 7
    assert (await v2.call("update_todo", {"title": "#9", "status": "done"})).data["id"] == 9


async def test_a_meeting_gets_the_first_free_time_a_room_and_its_notes_once(v2, tmp_path):
    for _ in range(2):
        assert (await v2.call("schedule_event", MEETING | {"notes": "Logo"})).data["verified"]
    new = "SELECT starts, ends, room_id, notes FROM events WHERE id > 5"
    assert stored(tmp_path / "planner.db", new) == [
        ("2031-03-10 11:30", "2031-03-10 12:00", 1, "Logo")
    ]


async def test_racing_meetings_never_share_a_slot(v2):
    calls = (v2.call("schedule_event", MEETING | {"title": f"Talk {n}"}) for n in range(6))
    assert len({result.data["starts"] for result in await asyncio.gather(*calls)}) == 6


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"attendees": ["Jane", "Zed"]}, "PERSON_NOT_FOUND"),
        ({"attendees": ["Priya"], "date": "2031-03-13"}, "NO_FREE_TIME"),
    ],
)
async def test_a_meeting_that_cannot_be_books_nothing(v2, tmp_path, change, code):
    await v2.call("list_todos", {})
    assert (await v2.call("schedule_event", MEETING | change)).code == code
    assert stored(tmp_path / "planner.db", "SELECT count(*) FROM events") == [(5,)]


async def test_both_versions_serve_one_store_over_stdio(tmp_path):
    def server(name):
        env = {"PLANNER_DB": str(tmp_path / "shared.db")}
        return open_source(parse_source([sys.executable, str(PLANNER / name)], env=env))

    async with server("v1.py") as old, server("v2.py") as new:
        await old.call("select_item", {"id": 4})
        await old.call("mark_done", {})
        assert "Water the plants" in (await new.call("list_todos", {"status": "done"})).text


async def test_the_example_overlay_fits_v1(tmp_path):
    v1, overlay = f"{PLANNER}/v1.py:toolset", PLANNER / "overlay.yaml"
    async with open_source(v1, overlay, tmp_path) as tools:
        await tools.call("add_todo", {"title": "Buy milk", "priority": "high"})
        assert "Buy milk" in (await tools.call("list_todos", {})).text
        assert "Cedar" in (await tools.call("look_up", {"action": "rooms"})).text


def test_v2_passes_check_and_probe(tmp_path):
    found = findings("check", "v2", tmp_path) + findings(
        "probe", "v2", tmp_path, "--allow", "*", "--samples", PLANNER / "samples.yaml"
    )
    assert [finding for finding in found if finding["severity"] != "hint"] == []


def test_v1_shows_all_five_anti_patterns(tmp_path):
    found = findings("check", "v1", tmp_path) + findings("probe", "v1", tmp_path, "--allow", "*")
    assert {(finding["category"], finding["subject"]) for finding in found} >= {
        ("description", "update"),
        ("schema", "create_event"),
        ("state", "mark_done"),
        ("errors", "get_item"),
    }
    overlaps = [{f["subject"], *f["related"]} for f in found if f["category"] == "overlap"]
    assert any(pair >= {"get_items", "list_entries"} for pair in overlaps)
