from pathlib import Path

import pytest

SKILL = Path("skills/support-reply/SKILL.md")
TOPICS = SKILL.parent / "references/topics"
POLICY = SKILL.parent / "references/policy.md"


def test_a_list_must_agree_with_its_files(desk):
    (TOPICS / "returns.md").rename(TOPICS / "exchanges.md")
    lacking, left_out = desk.messages("registry-mismatch")
    assert "names `returns`" in lacking
    assert "leaves out `exchanges`" in left_out


def test_a_stated_count_must_agree_and_stay_stated(desk):
    desk.edit(SKILL, "three topics", "**4**\ntopics")
    assert desk.messages("registry-mismatch") == ["The count is given as 4, but `topics` lists 3."]
    desk.edit(SKILL, "**4**", "several")
    assert "no longer counts" in desk.messages("registry-mismatch")[0]


@pytest.mark.parametrize(
    ("ids", "rules"),
    [
        ('["refunds", "promises"]', []),
        ('"index.json#rules"', []),
        ('"index.json#stale"', ["registry-mismatch", "registry-mismatch"]),
        ('["refunds", "promises", "refunds"]', ["registry-mismatch"]),
        ('["refunds", "promises"]\ncount = 3', ["registry-mismatch"]),
        ('"broken.json"', ["budget-unmatched"]),
    ],
)
def test_a_list_may_be_data_and_stand_for_headings(desk, ids, rules):
    index = '{"count": 2, "rules": [{"id": "refunds"}, {"id": "promises"}], "stale": ["refunds"]}'
    Path("index.json").write_text(index)
    Path("broken.json").write_text("[")
    desk.append("toolhone.toml", f'[budget.registries.rules]\nheadings = "{POLICY}"\nids = {ids}')
    assert sorted(found.rule for found in desk.findings()) == rules


def test_a_file_that_defers_must_link_to_its_authority(desk):
    desk.edit(TOPICS / "returns.md", "[refund](../policy.md#refunds)", "refund")
    [found] = desk.findings()
    assert (found.rule, found.location.path) == ("authority-unlinked", str(TOPICS / "returns.md"))
    desk.append(TOPICS / "returns.md", "`references/policy.md` has the last word.")
    assert desk.findings() == []
