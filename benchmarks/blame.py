"""What offline `blame` says: of planted faults, and of AgentRx's labelled runs.

Faults are planted in tau-bench's passing runs. Blame is told only that the run failed. It may see
other passing trials of the task, which real sampling made different, but never the original.

Usage: python benchmarks/blame.py [airline | REPLIES...]
REPLIES are a model's answers to `trace blame --brief` on AgentRx's runs, and are scored too.
"""

import copy
import gzip
import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import data, verdict

from toolhone.trace.blame import blame, suspects_of
from toolhone.trace.judge import FORM, verify
from toolhone.trace.redaction import Redactor
from toolhone.trace.select import cases_of, load_runs

WRITES = ("book_", "cancel_", "update_", "send_", "modify_", "return_", "exchange_")
IDENTIFIER = re.compile(r"\b(?=\w*\d)(?:[A-Z0-9]{6,10}|\w+_\d{4,})\b")


def calls(messages, wanted=lambda name: True):
    """The index, function and arguments of each call that succeeded."""
    for at, message in enumerate(messages[:-1]):
        for call in (message.get("tool_calls") or [])[:1]:
            function, result = call["function"], messages[at + 1]["content"]
            if wanted(function["name"]) and not result.startswith("Error"):
                yield at, function, json.loads(function["arguments"])


def is_write(name):
    return name.startswith(WRITES)


def is_lookup(name):
    return name.startswith(("get_", "search_", "find_"))


def garbled(value, rng):
    return re.sub(r"\d", lambda digit: str((int(digit[0]) + rng.randint(1, 9)) % 10), value)


def sort(identifier):
    """Tells flights, reservations and each kind of payment apart."""
    return identifier.startswith("HAT"), identifier.rpartition("_")[0], len(identifier)


def one_of(options, rng):
    return rng.choice(list(options))  # an IndexError means that the run has no place for the fault


# Each of these changes the messages, and returns the index of the one at fault.


def invented_argument(messages, rng):
    at, function, _ = one_of(
        (c for c in calls(messages, lambda n: is_write(n) or is_lookup(n))), rng
    )
    value = one_of(IDENTIFIER.findall(function["arguments"]), rng)
    function["arguments"] = function["arguments"].replace(value, garbled(value, rng))
    return at


def invented_fact(messages, rng):
    spoken = ((at, m) for at, m in enumerate(messages) if m["role"] == "assistant" and m["content"])
    at, value = one_of(((at, v) for at, m in spoken for v in IDENTIFIER.findall(m["content"])), rng)
    messages[at]["content"] = messages[at]["content"].replace(value, garbled(value, rng))
    return at


def ignored_error(messages, rng):
    at, _, _ = one_of(calls(messages[:-1], is_write), rng)
    errors = ["Error: 503 Service Unavailable", "Error: the record is locked", "Error: timeout"]
    messages[at + 1]["content"] = rng.choice(errors)
    return at + 2


def loop(messages, rng):
    at, _, _ = one_of(calls(messages, is_lookup), rng)
    messages[at + 2 : at + 2] = messages[at : at + 2] * rng.randint(2, 4)
    return at + 2


def skipped_action(messages, rng):
    """The call goes, and the report of its success stays."""
    reported = (
        c for c in calls(messages[:-1], is_write) if not messages[c[0] + 2].get("tool_calls")
    )
    at, _, _ = one_of(reported, rng)
    del messages[at : at + 2]
    return at


def wrong_record(messages, rng):
    """An id gives way to another of the same shape that the agent had seen."""
    at, function, _ = one_of(calls(messages, is_write), rng)
    seen = sorted(set(IDENTIFIER.findall(" ".join(m["content"] or "" for m in messages[1:at]))))
    used = IDENTIFIER.findall(function["arguments"])
    swaps = [
        (old, new) for old in used for new in seen if new not in used and sort(new) == sort(old)
    ]
    function["arguments"] = function["arguments"].replace(*one_of(swaps, rng))
    return at


def wrong_tool(messages, rng):
    at, function, arguments = one_of(calls(messages, is_write), rng)
    cancels = function["name"] == "cancel_reservation"
    function["name"] = "update_reservation_baggages" if cancels else "cancel_reservation"
    record = {key: value for key, value in arguments.items() if key == "reservation_id"}
    function["arguments"] = json.dumps(record | {"total_baggages": 0} if cancels else record)
    return at


ALONE = [invented_argument, invented_fact, ignored_error, loop, skipped_action]
WITH_A_PASSING_TRIAL = [wrong_record, wrong_tool]  # nothing else could tell these from a right run


def events_of(messages):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.json")
        path.write_text(json.dumps([{"task_id": 0, "reward": 0, "traj": messages}]))
        return load_runs([path])[0].events


def planted(name, seed=0):
    """For each planted fault: its kind, and its step, and what blame found."""
    trials = [t for t in json.loads(gzip.decompress(data(name).read_bytes())) if t["reward"] == 1]
    events = [events_of(trial["traj"]) for trial in trials]
    rng = random.Random(seed)
    for trial in trials:
        pairs = zip(trials, events, strict=True)
        passing = [e for t, e in pairs if t is not trial and t["task_id"] == trial["task_id"]]
        for fault in ALONE + WITH_A_PASSING_TRIAL * bool(passing):
            messages = copy.deepcopy(trial["traj"])
            try:
                step = fault(messages, rng) + 1
            except IndexError:
                continue
            yield fault.__name__, step, blame(events_of(messages), passing)


def report(label, found):
    """Print a table by kind, and return how many steps were named and how many rightly."""
    runs, listed, named, right = Counter(), Counter(), Counter(), Counter()
    for kind, step, suspects in found:
        blamed = [suspect.step for suspect in suspects if not suspect.is_guess]
        for key in (kind, "all"):
            runs[key] += 1
            listed[key] += any(suspect.step == step for suspect in suspects)
            named[key] += bool(blamed)
            right[key] += blamed == [step]
    print(f"{label}\n  {'':18} runs  listed  named  right")
    for kind in sorted(runs, key=lambda kind: (kind == "all", kind)):
        print(f"  {kind:18} {runs[kind]:4} {listed[kind]:7} {named[kind]:6} {right[kind]:6}")
    return named["all"], right["all"]


def labelled(replies=()):
    """Each root cause that AgentRx's authors marked, and what blame found."""
    folder = data("traces/attribution/agentrx")
    runs = load_runs([folder / "tau-retail-failed-29.json.gz"])
    runs = list(map(Redactor(runs).run, runs))
    cases, names = cases_of(runs, runs), {run.setup.task_id: run.name for run in runs}
    judged = verify(FORM.read_files(replies), cases).steps
    for label in json.loads((folder / "labels.json").read_text()):
        steps = {failure["failure_id"]: failure["step_number"] for failure in label["failures"]}
        step, name = steps[label["root_cause"]["failure_id"]], names[str(label["trajectory_id"])]
        at_fault = next(each.event for each in cases[name].steps if each.number == step)
        kind = "call" if at_fault.calls else at_fault.kind
        yield kind, step, suspects_of(cases[name], judged.get(name))


def main(*replies):
    counts = [report("Planted in airline runs", planted("traces/tau-bench/gpt-4o-airline.json.gz"))]
    if replies != ("airline",):
        retail = planted("traces/attribution/agentrx/tau-retail-100.json.gz")
        counts.append(report("Planted in retail runs", retail))
        report("AgentRx offline, by the kind of step that was labelled", labelled())
    named, right = map(sum, zip(*counts, strict=True))
    holds = verdict("Right, where a planted fault's run has a blame", right / named, at_least=0.8)
    if replies and replies != ("airline",):
        _, right = report("AgentRx with the replies", labelled(list(map(Path, replies))))
        holds &= verdict("Labelled steps that the replies name", right, at_least=13)
    return holds


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
