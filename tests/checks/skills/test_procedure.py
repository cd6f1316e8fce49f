import pytest

import toolhone
from tests.checks.skills.making import findings, verdicts, write_skill
from tests.support import EXAMPLES, tool


def steps(*lines):
    return "".join(f"{number}. {line}\n" for number, line in enumerate(lines, 1))


CALLS = steps("Call `get_forecast` for the town.", "Note it with `create_entry`.")


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        (steps("Draft it.", "Go back to step 1."), "skill-endless-loop"),
        (steps("Draft it.", "Check it, and repeat."), "skill-endless-loop"),
        ("Keep refining the poster.", "skill-endless-loop"),
        (steps("写草稿。", "回到第一步，继续修改。"), "skill-endless-loop"),
        ("不斷優化這份草稿。", "skill-endless-loop"),
        (steps("Delete all the files older than a year."), "skill-unconfirmed-step"),
        ("Make a batch of images, then publish them everywhere.", "skill-unconfirmed-step"),
        (steps("Send the email to every customer."), "skill-unconfirmed-step"),
        (steps("永久删除这些文件。"), "skill-unconfirmed-step"),
        (CALLS, "skill-no-failure-path"),
        (steps("调用 `get_forecast` 查询天气。"), "skill-no-failure-path"),
        ("Your goal is a full bed. Use whatever tools you have.", "skill-no-decisions"),
        ("你的目标是种满花坛。", "skill-no-decisions"),
        ("Use `search_seeds` or `find_seeds` for the variety.", "skill-tool-choice"),
        ("Ask for feedback, and revise the plan.", "skill-edge-case"),
        ("Spawn a sub-agent for each bed, and merge the plans.", "skill-edge-case"),
        ("把每一章交给子代理，再汇总结果。", "skill-edge-case"),
        (steps(*(f"Sow row {n}." for n in range(16))), "skill-rigid-script"),
        ("## History\n\n" + "Monks grew herbs behind walls. " * 25, "skill-background"),
        ("Move the pots until it feels right.", "skill-tacit-criterion"),
        ("调整间距，直到感觉对了。", "skill-tacit-criterion"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_missing_decision_rule_in_plain_words_is_a_lead(tmp_path, body, rule):
    [found] = findings(write_skill(tmp_path, body))
    assert (found.rule, found.basis, found.severity) == (rule, "lead", "hint")


def test_a_lead_quotes_the_clause_on_its_line(tmp_path):
    [found] = findings(
        write_skill(tmp_path, steps("İlk, draft.", "Check it.", "Go back to step 1."))
    )
    assert (found.location.line, '"go back to step 1."' in found.message) == (10, True)


@pytest.mark.parametrize(
    "body",
    [
        steps("Ask for the bed's size.", "Pick five herbs.", "Draw the plan."),
        steps("Draft.", "Go back to step 1.") + "\nStop when no check fails.",
        steps("写草稿。", "回到第一步。最多三轮。"),
        steps("Sow a row.", "Repeat for each bed."),
        steps("Sow a row.", "Repeat the name of each herb back to the user."),
        steps("Ask the user to confirm.", "Delete all the files."),
        steps("等待用户确认。", "永久删除这些文件。"),
        steps("Never delete the user's files."),
        "| Verb | Effect |\n|---|---|\n| Delete the record | Retry |",
        CALLS + "\nIf a call fails, tell the user.",
        "Use `search_seeds` or `find_seeds`. Prefer `find_seeds` when you know the name.",
        "Ask for feedback, and revise. If it is vague, ask which bed is wrong.",
        steps("Lösche die Dateien und die Ordner mit `rm -rf daten`.", "Repeat."),
    ],
    ids=lambda body: body[-30:],
)
def test_linear_reference_and_complete_skills_get_nothing(tmp_path, body):
    assert verdicts(write_skill(tmp_path, body)) == []


def test_tools_that_do_one_job_need_a_rule_for_choosing(tmp_path):
    tools = [
        tool("search_notes", "Search notes by keyword.", query="Words to find."),
        tool("find_notes", "Find notes that match a keyword.", query="Words to find."),
    ]
    folder = write_skill(tmp_path, "You have `search_notes`. You also have `find_notes`.")
    [found] = findings(folder, tools, rule="skill-tool-choice")
    assert found.parts == ("find_notes", "search_notes")


def test_the_four_parts_are_given_with_their_lines():
    folder = EXAMPLES / "skills/skills/support-reply"
    lines = (folder / "SKILL.md").read_text().split("\n")
    [(_, parts)] = toolhone.check(folder).parts
    assert lines[parts.triggers - 1].startswith("description:")
    assert "Repeat until" in lines[parts.loop - 1]
    assert parts.stop == parts.loop
    assert lines[parts.edge_cases - 1] == "## Edge cases"


def test_the_four_parts_are_found_in_chinese(tmp_path):
    body = steps("写草稿。", "回到第一步。", "最多三轮。", "如果调用失败，告诉用户。")
    folder = write_skill(tmp_path, body, description="写周报。当用户要总结时使用。")
    [(_, parts)] = toolhone.check(folder).parts
    assert parts.to_json() == {"triggers": 3, "loop": 9, "stop": 10, "edge_cases": 11}


def test_a_reference_skill_has_only_triggers(tmp_path):
    [(_, parts)] = toolhone.check(write_skill(tmp_path, "Basil likes sun.")).parts
    assert parts.to_json() == {"triggers": 3, "loop": None, "stop": None, "edge_cases": None}


def test_an_endless_name_does_not_stall_the_rules(tmp_path):
    assert toolhone.check(write_skill(tmp_path, "1. Call `" + "a_" * 100_000)).ok
