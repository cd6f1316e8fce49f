"""Tune in this process, with models that are functions. They test mechanics and measure nothing."""

import json
import random
import re

from tests.scripted import ScriptedModel, call
from tests.support import EXAMPLES, tool
from toolhone.api.tune import write_files
from toolhone.core.yaml_text import dump_yaml
from toolhone.evals.plan import make_plan
from toolhone.evals.settings import Settings
from toolhone.evals.suite import read_suite
from toolhone.evals.tasks import CallPattern, Expect, Task
from toolhone.tune.run import TuneOptions, Tuning

DEPOT = EXAMPLES / "tune"
TOPICS = {"op1": "weather", "op2": "traffic", "op3": "hotels"}
TOOLS = [tool(name, "Gets data.", q="") for name in TOPICS]


def nonce(number):
    """A word that occurs in one task only."""
    return "zq" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}") + "x"


def topic_tasks(each=12):
    """The first word of a prompt tells its tool, and the last is its argument."""
    names = [name for name in TOPICS for _ in range(each)]
    return [
        {
            "id": f"t{n}",
            "prompt": f"{TOPICS[name]} {nonce(n)} {nonce(500 + n)}",
            "tags": [TOPICS[name]],
            "expect": {"calls": [{"tool": name, "args": {"q": nonce(500 + n)}}]},
        }
        for n, name in enumerate(names)
    ]


def write_suite(folder, tasks=None, **shared):
    path = folder / "suite.yaml"
    suite = {"version": 1, "tools": TOOLS, **shared, "tasks": tasks or topic_tasks()}
    path.write_text(dump_yaml({key: value for key, value in suite.items() if value}), "utf-8")
    return path


def by_description(prompt):
    """Call the first tool whose description has the request's first word, else the first tool."""
    first, *_, last = prompt.history[0].text.split()
    tools = prompt.setup.tools
    return call(next((t for t in tools if first in t["description"]), tools[0])["name"], q=last)


def reader():
    return ScriptedModel(by_description)


def scripted_writer(answer, at_once=()):
    """`answer` takes what is asked for, and the whole question. `at_once` is its first rewrite."""

    def step(prompt):
        question = prompt.history[0].text
        if '{"edits"' in question:
            return json.dumps({"edits": list(at_once)})
        return (
            f"<text>{answer(re.search(r'Write (.*). It now reads', question)[1], question)}</text>"
        )

    return ScriptedModel(step)


async def tuning_of(path, out=None, writes=False, **options):
    plan = await make_plan(read_suite(path), Settings(model="scripted"))
    chosen = TuneOptions(writer="scripted" if writes else None, **options)
    return Tuning(plan, out or path.parent / "out", chosen)


async def tune(path, model, writer=None, **options):
    tuning = await tuning_of(path, writes=bool(writer), **options)
    tuned = await tuning.run(model, model, writer)
    write_files(tuned)
    return tuned


def indifferent(seed):
    """Right by a coin that is tossed anew for each wording of the tools: edits are only noise."""

    def step(prompt):
        request = prompt.history[0].text
        if random.Random(f"{seed}{prompt.setup.tools}{request}").random() < 0.5:
            return "I cannot."
        first, *_, last = request.split()
        return call(next(name for name, topic in TOPICS.items() if topic == first), q=last)

    return ScriptedModel(step)


def write_skill(folder, name, description, body="- Be brief.\n"):
    path = folder / "skills" / name / "SKILL.md"
    path.parent.mkdir(parents=True)
    path.write_text(f"---\nname: {name}\ndescription: {description}\n---\n\n{body}", "utf-8")
    return path


def task_of(prompt, tool_name="op1", **args):
    call_pattern = CallPattern(tool_name, args)
    return Task(prompt, prompt, Expect(calls=[[call_pattern]]))


def kept(tuned):
    return sorted(edit.piece.label for edit in tuned.found.edits)
