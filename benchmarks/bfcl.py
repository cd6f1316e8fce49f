"""The local model on BFCL's `multiple` and `irrelevance` sets, and a check of our grader on them.

python benchmarks/bfcl.py [TASKS] [FOLDER]

The 440 tasks are shuffled with a fixed seed, and the first TASKS are run, ten at a time. A later
run with a larger number adds to the same folder. With 0, only the grader is checked.
"""

import asyncio
import json
import random
import sys
from pathlib import Path

from harness import ROOT, data, verdict

from toolhone.core.events import LOG_VERSION, Call, Event, Usage
from toolhone.core.parameters import subschemas
from toolhone.core.tools import ToolSpec
from toolhone.evals.attempt import Attempt, CallReader
from toolhone.evals.call_grader import grade_calls
from toolhone.evals.plan import make_plan
from toolhone.evals.runner import Schedule, run_plan
from toolhone.evals.settings import Settings, open_models
from toolhone.evals.suite import read_suite
from toolhone.evals.summary import figures

CHUNK = 10
TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
SETTINGS = Settings(max_output_tokens=128)


def read_cases():
    cases = [
        json.loads(line)
        for name in ("multiple", "irrelevance")
        for line in data(f"selection/bfcl_{name}.jsonl").read_text("utf-8").splitlines()
    ]
    random.Random(0).shuffle(cases)
    return cases


def as_tool(function):
    for _, schema in subschemas(function["parameters"]):
        if schema.get("type") in TYPES:
            schema["type"] = TYPES[schema["type"]]
    return {key: function[key] for key in ("name", "description")} | {
        "inputSchema": function["parameters"]
    }


def as_matcher(value):
    """BFCL lists each field's allowed values, where "" means that it may be left out."""
    if isinstance(value, dict):
        return {
            name: {"one_of": [{"absent": True} if v == "" else as_matcher(v) for v in allowed]}
            for name, allowed in value.items()
        }
    if isinstance(value, list):
        return list(map(as_matcher, value))
    return {"like": value} if isinstance(value, str) else value


def as_task(case):
    calls = [
        {"tool": name, "args": as_matcher(args)}
        for answer in case["ground_truth"]
        for name, args in answer.items()
    ]
    return {
        "id": case["id"],
        "prompt": "\n".join(message["content"] for message in case["question"][0]),
        "tags": [case["id"].rpartition("_")[0]],
        "tools": list(map(as_tool, case["function"])),
        "expect": {"calls": calls, "extra_calls": "none"},
    }


def suite_of(cases, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": 1, "tasks": list(map(as_task, cases))}), "utf-8")
    return read_suite(path)


def published(value, choice):
    """One of the published answers: each field's value number `choice`, counting round."""
    if isinstance(value, dict):
        chosen = {name: allowed[choice % len(allowed)] for name, allowed in value.items()}
        return {name: published(v, choice) for name, v in chosen.items() if v != ""}
    return [published(item, choice) for item in value] if isinstance(value, list) else value


def altered(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value * 2 + 977
    if isinstance(value, dict):
        return {name: altered(inner) for name, inner in value.items()}
    return [*map(altered, value)] or ["other"] if isinstance(value, list) else f"other than {value}"


def passes(task, *calls):
    blocks = [Call(str(n), name, args) for n, (name, args) in enumerate(calls)]
    step = Event(version=LOG_VERSION, id="1", kind="assistant", agent_id="0", content_blocks=blocks)
    made = CallReader({tool["name"]: ToolSpec(tool) for tool in task.tools}, None).made_calls(
        [step]
    )
    attempt = Attempt(answer="", calls=made, skills=[], workdir=Path(), usage=Usage(), events=[])
    return not grade_calls(task.expect, attempt, first_step=True).failures


def try_grader(cases, folder):
    """Whether each published answer, and each wrong one, passed."""
    right, wrong = [], []
    for case, task in zip(cases, suite_of(cases, folder / "all.json").tasks, strict=True):
        tools = {tool["name"]: tool["inputSchema"] for tool in task.tools}
        if not case["ground_truth"]:
            right.append(passes(task))
            wrong += [passes(task, (name, {})) for name in tools]
            continue
        ((name, fields),) = case["ground_truth"][0].items()
        choices = range(max(map(len, fields.values()), default=1))
        right += [passes(task, (name, published(fields, choice))) for choice in choices]
        args = published(fields, 0)
        wrong += [passes(task, (other, args)) for other in tools if other != name]
        for key in args.keys() & tools[name].get("required", []):
            wrong.append(passes(task, (name, args | {key: altered(args[key])})))
    return right, wrong


async def run_model(cases, folder):
    trials = []
    async with open_models(SETTINGS) as (model, _):
        for start in range(0, len(cases), CHUNK):
            suite = suite_of(cases[start : start + CHUNK], folder / f"{start}.json")
            plan = await make_plan(suite, SETTINGS)
            trials += (await run_plan(plan, folder / str(start), model, Schedule())).trials
    return trials


def main(count="440", folder=ROOT / ".toolhone/benchmarks/bfcl"):
    cases, folder = read_cases(), Path(folder)
    right, wrong = try_grader(cases, folder)
    holds = [
        verdict(f"Of {len(right)} published answers, rejected", right.count(False), at_most=0),
        verdict(f"Of {len(wrong)} altered answers, accepted", wrong.count(True), at_most=0),
    ]
    if sample := cases[: -(-int(count) // CHUNK) * CHUNK]:
        trials = asyncio.run(run_model(sample, folder))
        for name in ("multiple", "irrelevance"):
            each = figures([trial for trial in trials if trial.task.startswith(name)], None)
            low, high = each.interval or (0, 1)
            print(
                f"{name}: {each.passed} of {each.trials} right ({each.pass_rate or 0:.1%}; "
                f"{low:.0%} to {high:.0%}), {each.harness_errors} harness errors"
            )
    return not all(holds)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
