import asyncio
import copy
import re

import pytest

from tests.scripted import ScriptedModel
from tests.support import tool
from tests.tune.helpers import (
    TOPICS,
    by_description,
    kept,
    reader,
    scripted_writer,
    topic_tasks,
    tune,
    write_skill,
    write_suite,
)
from tests.tune.test_output import RULES, by_rule, changed_lines
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Thinking

pytestmark = pytest.mark.needs("the writer extra")


def describes(what, question):
    tool_name = re.fullmatch(r"the description of the tool `(\w+)`", what)
    return f"Gives {TOPICS[tool_name[1]]}." if tool_name else ""


async def test_the_writer_reads_training_transcripts_and_no_others(tmp_path):
    agent = ScriptedModel(lambda prompt: [Thinking("A guess."), by_description(prompt)])
    tuned = await tune(write_suite(tmp_path), agent, writer := scripted_writer(describes))
    assert (tuned.test.verdict, kept(tuned)) == ("better", ["op2: description", "op3: description"])
    read = " ".join(prompt.system + prompt.history[0].text for prompt in writer.prompts)
    assert all(part in read for part in ("thinking: A guess.", "grader: fail", "grader: pass"))
    seen = set(re.findall(r"zq\w+", read))
    assert seen
    assert all(edit.drawn_from for edit in tuned.found.edits)
    assert seen <= {word for task in tuned.split.train for word in task.prompt.split()}


async def test_a_rewrite_that_drops_a_constraint_is_rejected(tmp_path):
    tools = [tool(name, "Gets data. Never call it twice.", q="") for name in TOPICS]
    tuned = await tune(write_suite(tmp_path, tools=tools), reader(), scripted_writer(describes))
    assert not tuned.found.edits
    assert {d.reason for d in tuned.found.decisions if d.edit.text} == {
        'it drops a constraint: "Never call it twice."'
    }


async def test_shortening_with_no_loss_is_kept(tmp_path):
    padding = " It is a very useful and powerful tool." * 3
    tools = [tool(name, f"Gives {topic}.{padding}", q="") for name, topic in TOPICS.items()]
    tuned = await tune(write_suite(tmp_path, tools=tools), reader(), scripted_writer(describes))
    assert [edit.text for edit in tuned.found.edits] == [f"Gives {t}." for t in TOPICS.values()]
    assert tuned.test.verdict == "inconclusive"


async def test_neither_a_refusal_nor_an_untested_cut_counts_as_shortening(tmp_path):
    padding = " It is a very useful and powerful tool." * 3
    tools = [tool(name, f"Gives {topic}.{padding}", q="") for name, topic in TOPICS.items()]
    path = write_suite(tmp_path, topic_tasks()[:24], tools=tools)  # no task needs op3
    refused = await tune(
        path, reader(), ScriptedModel("No weather or traffic talk."), max_trials=60
    )
    assert not refused.found.edits
    assert "between <text> tags" in (tmp_path / "out/report.txt").read_text()
    shortened = await tune(path, reader(), scripted_writer(describes), out=tmp_path / "b")
    assert kept(shortened) == ["op1: description", "op2: description"]


async def test_a_tool_is_renamed_where_its_name_is_what_counts(tmp_path):
    def by_name(prompt):
        for each in prompt.setup.tools:
            each["description"] = each["name"]
        return by_description(prompt)

    def names(what, question):
        found = re.fullmatch(r"the name of the tool `(\w+)`", what)
        return f"get_{TOPICS[found[1]]}" if found else ""

    agent = ScriptedModel(lambda prompt: by_name(copy.deepcopy(prompt)))
    tuned = await tune(write_suite(tmp_path), agent, scripted_writer(names))
    assert (tuned.test.verdict, kept(tuned)) == ("better", ["op2: name", "op3: name"])


async def test_the_writer_adds_the_missing_rule_and_nothing_else(tmp_path):
    write_skill(tmp_path, "desk", "Use for travel questions.", RULES)
    writer = scripted_writer(lambda what, _: "For hotels, call `op3`." * what.startswith("one new"))
    path = write_suite(tmp_path, topic_tasks(20), skills="skills/desk")
    await tune(path, ScriptedModel(by_rule), writer)
    assert changed_lines(tmp_path) == ["+- For hotels, call `op3`."]


async def test_a_writer_that_fails_ends_the_run(tmp_path):
    writer = ScriptedModel(ToolhoneError("MODEL_REFUSED", "No credit.", "Pay."))
    with pytest.raises(ToolhoneError, match="No credit"):
        await tune(write_suite(tmp_path), reader(), writer)
    assert len(writer.prompts) == 1


async def test_an_interrupt_stops_the_search_and_replies_are_not_bought_twice(tmp_path):
    def answer(what, question):
        if len(first.prompts) == 3:
            running.cancel()
        return describes(what, question)

    first, second = scripted_writer(answer), scripted_writer(describes)
    running = asyncio.ensure_future(tune(path := write_suite(tmp_path), reader(), first))
    with pytest.raises(asyncio.CancelledError):
        await running
    resumed = await tune(path, reader(), second)
    whole = await tune(path, reader(), scripted_writer(describes), out=tmp_path / "whole")
    assert (resumed.test.verdict, resumed.spent) == ("better", whole.spent)
    assert first.prompts[0].history[0].text not in [p.history[0].text for p in second.prompts]


async def test_one_rewrite_that_fixes_every_failure_ends_the_search(tmp_path):
    edits = [{"tool": name, "description": f"Gives {TOPICS[name]}."} for name in ("op2", "op3")]
    writer = scripted_writer(describes, [*edits, {"tool": "op9", "description": "Invented."}])
    tuned = await tune(write_suite(tmp_path), reader(), writer)
    assert (tuned.test.verdict, kept(tuned)) == ("better", ["op2: description", "op3: description"])
    (asked,) = writer.prompts
    assert "grader: fail" in asked.history[0].text


async def test_a_gain_must_be_worth_its_tokens(tmp_path):
    edits = [{"tool": "op2", "description": "Gives traffic." + " tea" * 5000}]
    writer = scripted_writer(lambda *_: "", edits)
    tuned = await tune(write_suite(tmp_path), reader(), writer, growth=9000, max_trials=70)
    assert not tuned.found.edits
    assert "too little for 5,0" in tuned.found.decisions[0].reason
