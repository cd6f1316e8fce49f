from pathlib import Path

import pytest

import toolhone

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


def test_a_file_may_defer_to_several(desk):
    desk.append(TOPICS / "returns.md", "`references/reply-format.md` has the form.")
    second = POLICY.with_name("reply-format.md")
    desk.edit("toolhone.toml", f'*.md" = "{POLICY}"', f'*.md" = ["{POLICY}", "{second}"]')
    found = desk.findings("authority-unlinked")
    assert [Path(each.location.path).stem for each in found] == ["delivery", "warranty"]


def test_ids_come_only_from_the_tables_that_list_the_files(desk):
    def table(header, *names):
        return f"| {header} | Use |\n|---|---|\n" + "".join(f"| {n} | x |\n" for n in names) + "\n"

    page = (
        table("Signal", "angry") + table("Topic", "returns") + table("Topic", "delivery", "gifts")
    )
    Path("index.md").write_text(page + table("Close call", "returns", "returns / delivery"))
    desk.append("toolhone.toml", f'[budget.registries.all]\nids = "index.md"\nfiles = "{TOPICS}/*"')
    lacking, left_out = desk.messages("registry-mismatch")
    assert "names `gifts`, which" in lacking
    assert left_out.endswith("leaves out `warranty`.")


def test_a_numbered_list_has_each_number_once_and_all_that_are_cited(desk):
    desk.append(POLICY, "# Cases\n\n1. Lost.\n2. Late, unlike #1.\n\nMore:\n\n2. Wet.\n7. Torn.")
    desk.append(SKILL, "In policy.md, see #7 and #8.\n\nTicket #9 is something else.")
    desk.append(
        "toolhone.toml", f'[budget.registries.cases]\nids = "{POLICY}#cases"\nnumbered = true'
    )
    assert sorted(desk.messages("registry-mismatch")) == [
        "#8 is cited, but `cases` has no such entry.",
        "The registry `cases` has `2` twice.",
    ]


def test_a_count_is_checked_in_whichever_files_state_it(desk):
    desk.edit("toolhone.toml", f'"{SKILL}" = "{{count}} topics"', '"**/*.md" = ["{count} topics"]')
    assert desk.messages("registry-mismatch") == []
    desk.append(POLICY, "It holds for all 5 topics.")
    assert [found.location.path for found in desk.findings("registry-mismatch")] == [str(POLICY)]


def test_load_sets_include_exclude_and_repeat(desk):
    desk.append(
        "toolhone.toml",
        f"""[budget.load_sets]
        policy = {{ files = ["{POLICY}"] }}
        copy = {{ include = ["reply"] }}
        both = {{ include = ["reply", "copy", "policy"] }}
        twice = {{ include = ["reply"], again = ["{POLICY}"] }}
        less = {{ include = ["reply"], exclude = ["**/policy.md"] }}
        """,
    )
    most = {each.name: each.most for each in toolhone.check().context.load_sets}
    assert most["both"] == most["reply"]
    assert most["twice"] - most["reply"] == most["reply"] - most["less"] == most["policy"]
    desk.edit("toolhone.toml", 'copy = { include = ["reply"]', 'copy = { include = ["both"]')
    with pytest.raises(toolhone.ToolhoneError, match="include each other"):
        toolhone.check()
