"""From a rule's finding to the source."""

import json

from tests.support import invoke_json, tool


def test_choices_that_follow_their_meanings_become_an_enum(tmp_path):
    about = "Whether to list open notes ('open'), closed ones ('done') or both ('all')."
    others = "A type such as plain text ('txt') or a page ('html')."
    path = tmp_path / "tools.json"
    path.write_text(json.dumps([tool("list_notes", note_state=about, file_type=others)]))
    _, report = invoke_json("fix", "--apply", "--select", "choices-in-prose", path)
    assert [(c["parameter"], c["new"], c["status"]) for c in report["changes"]] == [
        ("note_state", ["open", "done", "all"], "written")
    ]
    assert invoke_json("fix", "--apply", path)[1]["patch"] == ""
