import re
from pathlib import Path

import pytest

import toolhone
from tests.support import toolhone_json
from toolhone.core.errors import ToolhoneError
from toolhone.core.tokens import count_tokens

SKILL = Path("skills/support-reply/SKILL.md")
REFERENCES = SKILL.parent / "references"


def tokens(path):
    return count_tokens(Path(path).read_text(encoding="utf-8"))


def test_the_example_passes_every_check(desk):
    assert desk.findings() == []


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("total = ", "total"),
        ("always = ", "always"),
        ('"skills/*/SKILL.md" = ', "files.skills/*/SKILL.md"),
        ('"tools.json" = ', "tools.tools.json"),
        ("ceiling = ", "load_sets.reply.ceiling"),
    ],
)
def test_a_ceiling_passes_at_the_size_and_fails_one_below(desk, line, key):
    def findings_at(ceiling):
        text = re.sub(rf"{re.escape(line)}\d+", f"{line}{ceiling}", original, count=1)
        Path("toolhone.toml").write_text(text)
        return desk.findings()

    original = Path("toolhone.toml").read_text()
    size = max(found.evidence["tokens"] for found in findings_at(1))
    assert findings_at(size) == []
    [found] = findings_at(size - 1)
    assert (found.rule, found.severity, found.parts) == ("over-budget", "error", (key,))


def test_a_budget_holds_from_a_subfolder_and_for_part_of_the_project(desk, monkeypatch):
    Path("toolhone.toml").write_text('[budget]\nfiles = { "skills/*/SKILL.md" = 300 }\n')
    size = tokens(SKILL)
    code, report = toolhone_json("check", "skills")
    assert (code, [f["subject"] for f in report["findings"]]) == (1, ["support-reply"])
    monkeypatch.chdir("skills/weekly-digest")
    assert [found.evidence["tokens"] for found in desk.findings()] == [size]


def test_a_load_set_is_measured_at_least_typically_and_at_most(desk):
    report = toolhone.check()
    files = ["AGENTS.md", SKILL, REFERENCES / "policy.md", REFERENCES / "reply-format.md"]
    fixed = sum(map(tokens, files)) + sum(tool.tokens for tool in report.tools)
    topics, tones = (sorted(map(tokens, REFERENCES.glob(f"{d}/*"))) for d in ("topics", "tones"))
    reply = report.context.load_sets[0]
    assert reply.least == fixed + topics[0] + tones[0]
    assert reply.typical == round(fixed + 1.5 * topics[1] + sum(tones) / 2)
    assert reply.most == fixed + topics[1] + topics[2] + tones[1]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("references/policy.md", "references/polcy.md", "Did you mean"),
        ("tones/*.md", "voices/*.md", "matches no file"),
        ("skills/*/SKILL.md", "*/SKILL.md", "matches no file"),
        ('{ "tools.json"', '{ "tool.json"', "matches no tools"),
        ('["ticket_search"]', '["tickets_search"]', "Did you mean `ticket_search`?"),
        ("count = 1,", "count = 3,", "offers 2 files"),
    ],
)
def test_a_name_that_matches_nothing_is_an_error_on_its_line(desk, old, new, said):
    desk.edit("toolhone.toml", old, new)
    [found] = desk.findings("budget-unmatched")
    assert (found.severity, said in found.message) == ("error", True)
    assert new in Path("toolhone.toml").read_text().split("\n")[found.location.line - 1]


def test_a_file_in_no_load_set_needs_an_exemption(desk):
    (REFERENCES / "holidays.md").write_text("# Holidays\n")
    assert desk.messages("budget-uncovered") == [f"{REFERENCES}/holidays.md is in no load set."]
    desk.edit("toolhone.toml", "[budget.exempt]", '[budget.exempt]\n"**/holidays.md" = "Rare."')
    assert desk.messages("budget-uncovered") == []


def test_a_ceiling_moved_while_it_passed_is_found_against_a_baseline(desk):
    desk.findings(baseline="base.json", update_baseline=True)
    assert desk.findings(baseline="base.json") == []
    desk.edit("toolhone.toml", "total = ", "total = 1")
    [found] = desk.findings(baseline="base.json")
    assert (found.rule, found.severity, found.location.line) == ("ceiling-moved", "error", 4)
    desk.append(REFERENCES / "handover.md", "More words. " * 400)
    assert desk.findings(baseline="base.json") == []


def test_with_no_budget_what_is_always_loaded_is_still_reported(desk):
    Path("toolhone.toml").unlink()
    Path("CLAUDE.md").write_text("@house.md\n")
    Path("house.md").write_text("Sign as the shop.\n")
    Path("skills/AGENTS.md").write_text("Keep skills short.\n")
    context = toolhone.check().context
    assert context.always["instructions"] == sum(
        map(tokens, ["AGENTS.md", "CLAUDE.md", "house.md"])
    )
    assert context.on_demand == {
        "skills": sum(map(tokens, Path().rglob("SKILL.md"))),
        "skill_files": sum(map(tokens, REFERENCES.rglob("*.md"))),
        "instructions": tokens("skills/AGENTS.md"),
    }


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ("totl = 5", "budget.totl"),
        ('total = "5k"', "budget.total"),
        ('files = { "a.md" = 0 }', "budget.files.a.md"),
        ('exempt = { "a.md" = " " }', "budget.exempt.a.md"),
        ("load_sets.a = { ceiling = 5 }", "budget.load_sets.a"),
        ('load_sets.a.choose = [{ count = [2, 1], of = ["a"] }]', "choose[0].count"),
        ('registries.a = { ids = ["x"] }', "budget.registries.a"),
        ('registries.a = { ids = ["x"], files = "*", stated = { b = "4" } }', "stated.b"),
    ],
)
def test_a_broken_configuration_is_refused_by_its_key(desk, table, key):
    Path("toolhone.toml").write_text(f"[budget]\n{table}\n")
    with pytest.raises(ToolhoneError) as raised:
        desk.findings()
    assert (raised.value.code, key in raised.value.message) == ("AUDIT_SETUP_ERROR", True)


@pytest.mark.parametrize(("real", "link"), [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
def test_a_linked_instruction_file_is_counted_once(desk, real, link):
    before = toolhone.check().to_json()["context"]
    Path("AGENTS.md").rename(real)
    Path(link).symlink_to(real)
    assert toolhone.check().to_json()["context"] == before
    assert desk.findings() == []


def test_a_link_that_leads_nowhere_is_named_as_such(desk):
    Path("CLAUDE.md").symlink_to("gone.md")
    assert desk.messages("unreadable-input") == ["It is a link that leads nowhere."]
