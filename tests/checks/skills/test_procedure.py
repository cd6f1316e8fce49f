import re
import shutil
from pathlib import Path

import pytest

import toolhone
from tests.checks.skills.making import findings, verdicts, write_skill
from tests.support import EXAMPLES, tool


def steps(*lines):
    return "".join(f"{number}. {line}\n" for number, line in enumerate(lines, 1))


LOOPS = [
    "Go back to step 1.",
    "Repeat.",
    "Repeat steps 1 and 2.",
    "Keep refining the poster.",
    "Then start again from the first step.",
    "Revise it and check it again, over and over.",
    "Continue improving it until it is perfect.",
    "Keep trying, and never give up.",
    "Poll the job status every ten seconds.",
    "Make another pass, then another.",
    "Go round again with the new version.",
    "Return to step 1 and do it all again.",
    "Do steps 1-2 again.",
    "Keep doing this.",
    "回到第一步，继续修改。",
    "不斷優化這份草稿。",
]
ENDS = [
    "Stop when no check fails.",
    "Do at most three rounds.",
    "You are done once the user approves.",
    "If the score is 8 or more, deliver it.",
    "Give up after ten minutes.",
    "Two rounds are enough.",
    "最多三轮。",
]


@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_with_no_end_is_a_warning(tmp_path, loop):
    [found] = findings(write_skill(tmp_path, steps("Draft it.", "Check it.", loop)))
    assert (found.rule, found.severity, found.location.line) == (
        "skill-endless-loop",
        "warning",
        10,
    )


@pytest.mark.parametrize("end", ENDS)
def test_any_end_closes_a_loop(tmp_path, end):
    assert verdicts(write_skill(tmp_path, steps("Draft.", "Go back to step 1.") + f"\n{end}")) == []


RISKY = [
    "Delete all the files older than a year.",
    "Permanently remove the duplicates.",
    "Run `git push --force origin main`.",
    "Clean up:\n   ```sh\n   rm -rf ~/Photos/raw\n   ```",
    "Drop the old orders table.",
    "Send the email to every customer.",
    "Email the newsletter to all subscribers.",
    "Deploy the build to production.",
    "Charge the customer's card.",
    "Call `delete_account` for each.",
    "Wipe the drive.",
    "If it is not in use, delete the branch.",
    "Delete the originals without asking.",
    "Confirm that the backup exists, then erase the disk.",
    "Delete them.",
    "Reset the ledger. This cannot be undone.",
    "Transfer the payment to the supplier.",
    "永久删除这些文件。",
    "把郵件發送給所有客戶。",
]
WAITS = [
    "Show the list and wait for a yes.",
    "Ask the user to confirm.",
    "Get the owner's go-ahead.",
    "Proceed only if the user agrees.",
    "Never go on without explicit approval.",
    "Check with the user.",
    "等待用户确认。",
]


@pytest.mark.parametrize("step", RISKY)
def test_an_irreversible_step_needs_a_wait(tmp_path, step):
    folder = write_skill(tmp_path, steps("List the old invoices.", step))
    assert verdicts(folder, rule="skill-unconfirmed-step") == ["skill-unconfirmed-step:warning"]


@pytest.mark.parametrize("wait", WAITS)
def test_a_wait_counts_before_the_step_and_not_after_it(tmp_path, wait):
    assert verdicts(write_skill(tmp_path, steps(wait, RISKY[0]))) == []
    assert verdicts(write_skill(tmp_path, steps(RISKY[0], wait))) != []


def test_a_tool_that_calls_itself_destructive_is_irreversible(tmp_path):
    tools = [tool("retire_bed", extra={"annotations": {"destructiveHint": True}})]
    folder = write_skill(tmp_path, steps("Pick a bed.", "Call `retire_bed`."))
    assert findings(folder, tools, rule="skill-unconfirmed-step")


CALLS = steps("Call `get_forecast` for the town.", "Note it with `create_entry`.")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (CALLS, "skill-no-failure-path:warning"),
        (
            steps("调用 `get_forecast` 查询天气。", "调用 `book_bed` 预订。"),
            "skill-no-failure-path:warning",
        ),
        (steps("Run `make labels`.", "Run `lp labels.pdf`."), "skill-no-failure-path:hint"),
        (steps("Upload it.", "If that fails, try again."), "skill-endless-loop:hint"),
        ("Your goal is a full bed. Use whatever tools you have.", "skill-no-decisions:hint"),
        ("Use `search_seeds` or `find_seeds` for the variety.", "skill-tool-choice:warning"),
        ("Ask for feedback, and revise the plan.", "skill-edge-case:hint"),
        ("Spawn a sub-agent for each bed, and merge the plans.", "skill-edge-case:hint"),
        (steps(*(f"Sow row {n}." for n in range(16))), "skill-rigid-script:hint"),
        ("## History\n\n" + "Monks grew herbs behind walls. " * 25, "skill-background:hint"),
        ("Move the pots until it feels right.", "skill-tacit-criterion:hint"),
        ("The layout should feel natural.", "skill-tacit-criterion:hint"),
        ("调整间距，直到感觉对了。", "skill-tacit-criterion:hint"),
    ],
    ids=lambda value: value[:30],
)
def test_a_missing_decision_rule_is_found(tmp_path, body, expected):
    assert verdicts(write_skill(tmp_path, body)) == [expected]


@pytest.mark.parametrize(
    "body",
    [
        steps("Ask for the bed's size.", "Pick five herbs.", "Draw the plan."),
        steps("Run `make labels`.", "Print them."),
        "Use `snake_case` for names. Call it `user_id`, not `uid`.",
        steps("Sow a row.", "Repeat for each bed."),
        steps("Sow a row.", "Repeat the name of each herb back to the user."),
        steps("Make the plan.", "Delete the temporary files.", "Remove the dead leaves."),
        steps("Never delete the user's files.", "Do not run `git reset --hard`."),
        steps("Draft the note.", "Delete filler words.", "Send the plan to the user."),
        "## Common mistakes\n\n1. Delete all the files.\n2. Keep trying.",
        "| Verb | Effect |\n|---|---|\n| Delete the record | Retry |\n\nRetry logic is common.",
        CALLS + "\nIf a call fails, tell the user.",
        CALLS + "\nShould the service be down, say so.",
        "Use `search_seeds` or `find_seeds`. Prefer `find_seeds` when you know the name.",
        "Ask for feedback, and revise. If it is vague, ask which bed is wrong.",
        "Spawn a sub-agent for each bed. If one returns nothing, plan that bed yourself.",
        steps("Lösche die Dateien und die Ordner mit `rm -rf daten`.", "Repeat."),
    ],
    ids=lambda body: body[-30:],
)
def test_linear_reference_and_complete_skills_get_nothing(tmp_path, body):
    assert verdicts(write_skill(tmp_path, body)) == []


def test_decision_rules_hold_in_many_wordings(tmp_path):
    text = Path(__file__).with_name("procedures.txt").read_text(encoding="utf-8")
    cases = re.findall(r"(?ms)^@ (\S+)\n(.*?)(?=^@ |\Z)", text)
    for number, (_, body) in enumerate(cases):
        write_skill(tmp_path, body, name=f"s{number}")
    found = findings(tmp_path, select=["skill"])
    for number, (rule, body) in enumerate(cases):
        rules = {finding.rule for finding in found if finding.subject == f"s{number}"}
        assert rule in (rules or {"none"}), body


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


def test_a_reference_skill_has_only_triggers(tmp_path):
    [(_, parts)] = toolhone.check(write_skill(tmp_path, "Basil likes sun.")).parts
    assert parts.to_json() == {"triggers": 3, "loop": None, "stop": None, "edge_cases": None}


@pytest.mark.parametrize(
    ("cut", "rule"),
    [
        (" until it passes,\n   three times at most", "skill-endless-loop"),
        (", and wait for the user to approve it", "skill-unconfirmed-step"),
    ],
)
def test_the_example_fails_without_each_of_its_safeguards(tmp_path, cut, rule):
    project = shutil.copytree(EXAMPLES / "skills", tmp_path / "desk")
    skill = project / "skills/support-reply/SKILL.md"
    skill.write_text(skill.read_text().replace(cut, ""))
    assert verdicts(project) == [f"{rule}:warning"]


def test_an_endless_name_does_not_stall_the_rules(tmp_path):
    assert toolhone.check(write_skill(tmp_path, "1. Call `" + "a_" * 100_000)).ok


def test_in_a_handbook_a_bare_call_to_iterate_is_a_hint(tmp_path):
    steps = "1. Sketch the chart.\n2. Iterate on its design.\n"
    notes = "".join(f"\nColour {number} suits dark pages.\n" for number in range(70))
    for name, body, severity in (("short", steps, "warning"), ("long", steps + notes, "hint")):
        [found] = findings(write_skill(tmp_path, body, name=name), rule="skill-endless-loop")
        assert found.severity == severity
