from pathlib import Path

import pytest

from tests.support import EXAMPLES, invoke_json
from toolhone.sources.python import load_object

NOTES = EXAMPLES / "notes/notes.py"


@pytest.fixture
def notes(tmp_path):
    return load_object(f"{NOTES}:toolset", tmp_path, tmp_path)


async def test_an_emoji_is_two_units_in_the_count_and_in_the_limit(notes):
    count = await notes.call("count_words", {"text": "It's 好茶 😀"})
    assert count.data == {"words": 3, "utf16_units": 10, "fits": True}
    for times, fits in ((500, True), (501, False)):
        body = "😀" * times
        assert (await notes.call("count_words", {"text": body})).data["fits"] is fits
        assert (await notes.call("create_draft", {"title": "a", "body": body})).is_error is not fits


async def test_a_retried_draft_is_not_created_twice(notes):
    first = await notes.call("create_draft", {"title": "Tea"})
    again = await notes.call("create_draft", {"title": "Tea"})
    assert again.data["draft_id"] == first.data["draft_id"]
    assert len((await notes.call("list_drafts", {})).data["drafts"]) == 1


async def test_each_publish_makes_a_post_and_proves_it(notes, tmp_path):
    await notes.call("create_draft", {"title": "Tea", "body": "Green."})
    posts = [(await notes.call("publish_draft", {"draft_id": 1})).data for _ in range(2)]
    page = tmp_path / "published/2.md"
    assert (posts[1]["url"], posts[1]["verified"]) == (page.resolve().as_uri(), True)
    assert page.read_text() == "# Tea\n\nGreen.\n"


async def test_a_publish_that_did_not_land_is_not_a_success(notes, monkeypatch):
    await notes.call("create_draft", {"title": "Tea"})
    monkeypatch.setattr(Path, "write_bytes", lambda *_: 0)
    assert (await notes.call("publish_draft", {"draft_id": 1})).code == "NOT_VERIFIED"


@pytest.mark.parametrize("command", [["check"], ["probe", "--allow", "*"]])
def test_it_passes_check_and_probe(tmp_path, command):
    _, report = invoke_json(*command, f"{NOTES}:tools", cwd=tmp_path)
    assert [finding for finding in report["findings"] if finding["severity"] != "hint"] == []
