from pathlib import Path

import pytest

SKILL = Path("skills/support-reply/SKILL.md")
HANDOVER = SKILL.parent / "references/handover.md"
RULE = (
    "Offer a refund of up to 150 euros on your own. It goes to the card that paid, within five "
    "working days. A larger one needs a person's decision."
)
CHINESE = "退款金额在一百五十欧元以内时可以自行决定，"
CHINESE += "款项会在五个工作日内退回原来付款的银行卡，更大的金额需要人工审批。"


@pytest.mark.parametrize(
    ("copy", "how"),
    [(RULE, "is repeated"), (RULE.replace("150", "200").replace("five", "ten"), "nearly repeated")],
)
def test_a_copied_passage_is_a_warning_that_names_both_places(desk, copy, how):
    desk.append(HANDOVER, copy)
    [found] = desk.findings()
    assert (found.rule, found.severity) == ("duplicate-passage", "warning")
    assert (found.location.path, found.location.line) == (str(HANDOVER), 6)
    assert f"{how} in {HANDOVER.with_name('policy.md')}:7" in found.message


def test_chinese_passages_are_compared_too(desk):
    desk.append(SKILL, CHINESE)
    desk.append(HANDOVER, CHINESE.replace("五个", "十个"))
    assert len(desk.findings("duplicate-passage")) == 1


def test_an_accepted_duplicate_survives_rewrapping_and_is_reopened_by_an_edit(desk):
    desk.append(HANDOVER, RULE)
    [key] = desk.findings()[0].evidence["keys"]
    desk.append("toolhone.toml", f'[budget.accepted]\n{key} = "Each is read alone."')
    desk.edit(HANDOVER, "own. It", "own.\nIt")
    assert desk.findings() == []
    desk.edit(HANDOVER, "150", "200")
    assert {found.rule for found in desk.findings()} == {"duplicate-passage", "stale-acceptance"}


def test_with_no_budget_only_a_copy_in_an_instruction_file_is_a_warning(desk):
    Path("toolhone.toml").unlink()
    desk.append("skills/weekly-digest/SKILL.md", RULE)
    assert [found.severity for found in desk.findings()] == ["hint"]
    desk.append("AGENTS.md", RULE)
    assert [found.severity for found in desk.findings()] == ["warning"]


@pytest.mark.parametrize(
    "copy",
    [
        "```yaml\nticket_id: T-1\ntopics: []\nbody: text\n```",
        "```ts\ninterface Reply { text: string }\n```",
        "| Field | Holds |\n|-|-|\n| `ticket_id` | a |\n| `refund_euros` | b |\n| `body` | c |",
    ],
)
def test_a_schema_outside_its_owner_is_a_warning_that_can_be_accepted(desk, copy):
    desk.append(HANDOVER, copy)
    [found] = desk.findings()
    assert (found.rule, found.severity) == ("schema-outside-owner", "warning")
    desk.append("toolhone.toml", f'[budget.accepted]\n{found.evidence["keys"][0]} = "A sample."')
    assert desk.findings() == []


def test_a_block_that_shares_a_field_or_two_is_no_copy(desk):
    desk.append(HANDOVER, '```json\n{"ticket_id": "T-1", "body": "", "reason": ""}\n```')
    assert desk.findings() == []


def test_with_no_budget_guides_are_compared_only_with_skill_and_instruction_files(desk):
    Path("toolhone.toml").unlink()
    desk.append(HANDOVER, RULE)
    assert desk.findings() == []
    desk.append(SKILL, RULE)
    [found] = desk.findings()
    assert (found.severity, len(found.related)) == ("hint", 2)
