"""Skills: their descriptions, a missing rule, and the diff."""

import re
import subprocess

import pytest

from tests.scripted import ScriptedModel, call
from tests.tune.helpers import (
    TOPICS,
    by_description,
    kept,
    nonce,
    reader,
    topic_tasks,
    tune,
    tuning_of,
    write_skill,
    write_suite,
)
from toolhone.core.errors import ToolhoneError
from toolhone.core.skills import read_skill
from toolhone.toolset.overlay import Overlay
from toolhone.tune.output import apply_skills

RULES = """# Routing

- For weather, call `op1`.
- For traffic, call `op2`,
  and give the road.

# Style

Be brief.
"""


def by_rule(prompt):
    first, *_, last = prompt.history[0].text.split()
    rule = re.search(rf"{first}.*call `(\w+)`", prompt.attachment)
    return call(rule[1] if rule else "op1", q=last)


def changed_lines(folder):
    diff = (folder / "out/skills.diff").read_text().splitlines()[2:]
    return [line for line in diff if line.startswith(("+", "-"))]


async def tune_rules(folder):
    return await tune(
        write_suite(folder, topic_tasks(20), skills="skills/desk"), ScriptedModel(by_rule)
    )


async def test_a_missing_rule_gives_a_diff_of_that_rule_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_skill(tmp_path, "desk", "Use for travel questions.", RULES)
    before = path.read_text()
    tuned = await tune_rules(tmp_path)
    assert (tuned.test.verdict, kept(tuned)) == ("better", ["desk: new rule after line 9"])
    (line,) = changed_lines(tmp_path)
    assert re.fullmatch(r"\+- For requests like 'hotels .*', call `op3`\.", line)
    assert path.read_text() == before
    subprocess.run(["git", "apply", "out/skills.diff"], check=True)
    assert path.read_text() == before.replace("road.\n", f"road.\n{line[1:]}\n")


async def test_a_missing_rule_on_the_answer_is_found_too(tmp_path):
    write_skill(tmp_path, "desk", "Use for travel questions.")
    expect = {"answer": {"contains": "Safe travels"}}
    tasks = [{"id": f"t{n}", "prompt": nonce(n), "expect": expect} for n in range(24)]
    path = write_suite(tmp_path, tasks, tools=None, skills="skills/desk")
    tuned = await tune(path, ScriptedModel(lambda prompt: prompt.attachment))
    (line,) = changed_lines(tmp_path)
    assert line.endswith('say "Safe travels" in the answer.')
    assert tuned.test.verdict == "better"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
async def test_apply_changes_no_byte_but_those_of_the_edit(tmp_path, encoding):
    path = write_skill(tmp_path, "desk", "Use for travel questions, café too.", RULES)
    mixed = "\ufeff" + path.read_text("utf-8").replace("\n", "\r\n", 8)
    path.write_bytes(mixed.encode(encoding))
    assert apply_skills(await tune_rules(tmp_path)) == [path]
    assert re.subn(r"- For requests.*\r\n", "", path.read_bytes().decode(encoding)) == (mixed, 1)


async def test_a_skill_that_was_edited_meanwhile_is_not_overwritten(tmp_path):
    path = write_skill(tmp_path, "desk", "Use for travel questions.", RULES)
    tuned = await tune_rules(tmp_path)
    path.write_text("Mine.")
    with pytest.raises(ToolhoneError, match="changed during the run"):
        apply_skills(tuned)
    assert path.read_text() == "Mine."


async def test_competing_skills_change_in_their_descriptions_only(tmp_path, monkeypatch):
    def step(prompt):
        topic, offered = prompt.history[0].text.split()[0], prompt.setup.offered_skills
        return call("load_skill", name=next((n for n in offered if topic in offered[n]), "op9"))

    paths = [write_skill(tmp_path, name, ">\n  Use for trips.\n\n  Never book.") for name in TOPICS]
    paths[1].write_bytes(paths[1].read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    monkeypatch.chdir(tmp_path)
    tasks = [t | {"expect": {"skill": t["expect"]["calls"][0]["tool"]}} for t in topic_tasks()]
    tuned = await tune(
        write_suite(tmp_path, tasks, tools=None, skills="skills"), ScriptedModel(step)
    )
    assert (tuned.test.verdict, kept(tuned)) == ("better", [f"{n}: description" for n in TOPICS])
    subprocess.run(["git", "apply", "out/skills.diff"], check=True)
    skill = read_skill(paths[1])
    assert skill.description.startswith("Use for trips.\nNever book.\nUse for requests like: 'traf")
    assert (skill.name, skill.body, skill.yaml_error) == ("op2", "\n- Be brief.\n", "")


async def test_personal_values_reach_no_description(tmp_path):
    tasks = topic_tasks()
    for task in tasks:
        first, rest = task["prompt"].split(" ", 1)
        task["prompt"] = f"{first} for Maria Keller, 4111 1111 1111 1111, +1 202 555 0143: {rest}"
    tuned = await tune(write_suite(tmp_path, tasks), reader())
    overlay = " ".join((tuned.folder / "overlay.yaml").read_text().split())
    assert "requests like" in overlay
    assert not any(value in overlay for value in ("Maria", "Keller", "4111", "0143"))


async def test_an_overlay_that_the_user_edited_is_kept(tmp_path):
    overlay = (await tune(path := write_suite(tmp_path), reader())).folder / "overlay.yaml"
    overlay.write_text(edited := overlay.read_text() + "# mine\n")
    again = await tune(path, reader())
    assert overlay.read_text() == edited
    assert "was edited" in again.warnings[-1]


async def test_edits_that_test_worse_are_not_written_ready_to_serve(tmp_path):
    path = write_suite(tmp_path, topic_tasks(30))
    held = {task.prompt for task in (await tuning_of(path)).split.test}

    def spoilt_by_edits(prompt):
        if prompt.history[0].text not in held:
            return by_description(prompt)
        first, *_, last = prompt.history[0].text.split()
        right = next(name for name, topic in TOPICS.items() if topic == first)
        return "No." if "requests like" in str(prompt.setup.tools) else call(right, q=last)

    tuned = await tune(path, ScriptedModel(spoilt_by_edits))
    assert (tuned.test.verdict, bool(tuned.found.edits)) == ("worse", True)
    assert not Overlay.read(tuned.folder / "overlay.yaml").tools
