"""How often `blame` names the right step: on planted faults, and on AgentRx's labelled runs.

Faults are planted in tau-bench's passing runs. Blame is told only that the run failed. It may see
other passing trials of the task, which real sampling made different, but never the original.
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

from toolhone.trace.blame import blame
from toolhone.trace.select import load_runs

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
    """For each planted fault: its kind, and the rank that blame gave its step, or None."""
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
            yield fault.__name__, rank_of(step, blame(events_of(messages), passing))


def rank_of(step, suspects):
    return next((rank for rank, suspect in enumerate(suspects, 1) if suspect.step == step), None)


def report(label, ranks):
    runs, first = Counter(kind for kind, _ in ranks), Counter(k for k, rank in ranks if rank == 1)
    print(label)
    for kind in sorted(runs):
        print(f"  {kind:18} {first[kind]:3} of {runs[kind]:3} first")
    top_three = sum(rank in (1, 2, 3) for _, rank in ranks)
    print(f"  {'all':18} {first.total():3} of {len(ranks):3} first, {top_three} in the top three")


def labelled():
    """The rank of each root cause that AgentRx's authors marked. No gold action is read."""
    folder = data("traces/attribution/agentrx")
    runs = {run.setup.task_id: run for run in load_runs([folder / "tau-retail-failed-29.json.gz"])}
    for label in json.loads((folder / "labels.json").read_text()):
        steps = {failure["failure_id"]: failure["step_number"] for failure in label["failures"]}
        step, events = (
            steps[label["root_cause"]["failure_id"]],
            runs[str(label["trajectory_id"])].events,
        )
        at_fault = events[step]  # the `start` event comes before step 1
        yield "call" if at_fault.calls else at_fault.kind, rank_of(step, blame(events))


def main():
    airline = list(planted("traces/tau-bench/gpt-4o-airline.json.gz"))
    report("Planted in airline runs", airline)
    retail = list(planted("traces/attribution/agentrx/tau-retail-100.json.gz"))
    report("Planted in retail runs", retail)
    report("AgentRx, by the kind of step that was labelled", list(labelled()))
    share = sum(rank == 1 for _, rank in airline + retail) / len(airline + retail)
    return verdict("Planted faults named first", share, at_least=0.9)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
