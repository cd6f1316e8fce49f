"""Ask a model or the user's agent for the step that went wrong, and verify what it quotes."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from toolhone.core.asking import Answer, Brief, Form, answers_to, find_quote
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import did_you_mean, shorten, show
from toolhone.core.tools import compact_json
from toolhone.models.base import Model, ask
from toolhone.trace.case import Case, Fact
from toolhone.trace.facts import facts_of
from toolhone.trace.outline import Step

_TASK = """\
Below are runs of an AI agent that failed, or may have. For each, name the one step at which it \
went wrong: the first mistake that was never put right, and without which the run would have \
succeeded.

1. Work out what the user wanted, what the system prompt demands, and how the outcome differs.
2. Read the facts. Code found them, so they are true, but most show where a mistake came to light \
and not where it was made. Some did no harm, and the mistake may have left no fact.
3. Trace the wrong outcome back to where it entered the run. Pass over slips that were later \
mended or that changed nothing. The step may be:
   - a call: the wrong tool or arguments, an action that the rules forbid, or one made before a \
check or confirmation that they demand;
   - the agent's reply: it misreads a result, miscounts, makes something up, misstates a rule, or \
proposes or refuses the wrong thing. If a later call only carries out that proposal, name the reply;
   - the user's turn: they give wrong details, leave out or change what they wanted, agree to \
something else, or end too soon, and the agent could not have known better;
   - a result: the tool itself broke, or returned something false.

Give a short quotation copied exactly from that step, and the reason in one sentence. An answer \
whose quotation is not in its step is dropped. If nothing went wrong in a run, its step is null.\
"""
FORM = Form(
    {
        "type": "object",
        "required": ["runs"],
        "properties": {
            "runs": {
                "type": "array",
                "items": {
                    "type": "object",
                    "required": ["run", "step"],
                    "properties": {
                        "run": {"type": ["string", "integer"]},
                        "step": {"type": ["integer", "null"]},
                        "quote": {"type": ["string", "null"]},
                        "reason": {"type": ["string", "null"]},
                    },
                },
            }
        },
    },
    '{"runs": [{"run": "NAME", "reason": "One sentence.", "step": 7, "quote": "Its words."}]}',
)
_WIDTHS = (8000, 2000, 600, 150, 40)  # characters of each message; the next if a run is too long
_MOST_CHARACTERS = 100_000  # of one run
_MOST_FACTS = 40


@dataclass
class Judgement:
    steps: dict[str, Fact] = field(default_factory=dict)  # by run
    dropped: list[str] = field(default_factory=list)  # why, for each answer that did not hold
    answered: set[str] = field(default_factory=set)


def brief_for(cases: Mapping[str, Case], most: int = _MOST_CHARACTERS) -> Brief:
    """The cases must have been masked, since a brief is made to leave the machine."""
    shown: dict[str, str] = {}
    return Brief(_TASK, "\n\n".join(_run_text(*each, most, shown) for each in cases.items()), FORM)


def verify(answers: Iterable[Answer], cases: Mapping[str, Case]) -> Judgement:
    judgement = Judgement()
    for entry in (entry for answer in answers for entry in answer["runs"]):
        name, number, quote = str(entry["run"]), entry["step"], entry.get("quote") or ""
        if name not in cases:
            judgement.dropped.append(f"No run {name} was asked about.{did_you_mean(name, cases)}")
            continue
        step = next((step for step in cases[name].steps if step.number == number != 0), None)
        if number is not None and not step:
            judgement.dropped.append(f"Run {name} has no step {number}.")
        elif step and not find_quote(quote, _step_text(step)):
            judgement.dropped.append(f"Step {number} of run {name} does not say {show(quote)}.")
        else:
            judgement.answered.add(name)
            if step:
                reason = f"{shorten(entry.get('reason') or '', 400)} Quotation: {show(quote, 200)}"
                judgement.steps[name] = Fact("judge", step, reason.strip())
    return judgement


async def answers_from(
    model: Model, cases: Mapping[str, Case], progress: Callable[[int, int], None]
) -> list[Answer]:
    """One question for each run."""
    answers: list[Answer] = []
    limit, done = asyncio.Semaphore(model.concurrency), 0

    async def one(name: str) -> None:
        nonlocal done
        async with limit:
            given = await _ask(model, name, cases[name])
        # It was shown one run, so the name that it gives does not matter.
        answers.extend({"runs": [e | {"run": name} for e in each["runs"][:1]]} for each in given)
        progress(done := done + 1, len(cases))

    await asyncio.gather(*map(one, cases))
    return answers


async def _ask(model: Model, name: str, case: Case) -> list[Answer]:
    for most in (_MOST_CHARACTERS, 20_000, 5000):
        try:
            return await answers_to(brief_for({name: case}, most), partial(ask, model))
        except ToolhoneError as error:
            if error.code == "BAD_REPLY":
                return []  # counted as unanswered, so that the other runs' answers are kept
            if error.code != "CONTEXT_TOO_LONG":
                raise
    raise ToolhoneError(
        "CONTEXT_TOO_LONG",
        f"Run {name} is too long for {model.name}, even with every message cut short.",
        "Name a model with a larger context, or leave out --model.",
    )


def _run_text(name: str, case: Case, most: int, shown: dict[str, str]) -> str:
    """`shown` has the long texts that an earlier run of the brief had, with that run's name."""

    def once(text: str) -> str:
        first = shown.setdefault(text, name) if len(text) > 500 else name
        return text if first == name else f"(as in run {first})"

    steps = sorted((step for step in case.steps if step.number), key=lambda step: step.number)
    for width in _WIDTHS:
        texts = [_cut(_step_text(s), width * (4 if s.event.kind == "system" else 1)) for s in steps]
        if sum(map(len, texts)) <= most:
            break
    tools = "\n".join(f"{t.name}: {shorten(t.description, width)}" for t in case.tools.values())
    lines = [f"# Run {name}", *([f"## Tools\n{once(tools)}"] if tools else []), "## Steps"]
    for step, text in zip(steps, texts, strict=True):
        is_own = step.event.agent_id == steps[0].event.agent_id
        who = step.event.kind if is_own else f"{step.event.kind} in a sub-agent"
        lines.append(f"[Step {step.number}, {who}] {once(text) if who == 'system' else text}")
    return "\n".join([*lines, "## Facts", *_fact_lines(case)])


def _fact_lines(case: Case) -> Iterator[str]:
    outcomes = [step.event.verdict.outcome for step in case.steps if step.event.verdict]
    yield f"- The verdict: {outcomes[-1] if outcomes else 'none'}."
    if goal := case.setups and case.setups[0].options.get("instruction"):
        yield f"- The simulated user's script, which the agent could not see: {goal}"
    for fact in sorted(facts_of(case)[:_MOST_FACTS], key=lambda fact: fact.step.number):
        yield f"- Step {fact.step.number}, {fact.kind}: {fact.message}"


def _step_text(step: Step) -> str:
    event = step.event
    parts = [f"(thinks) {event.thinking}" if event.thinking else "", event.text]
    parts += [f"calls {call.name}({compact_json(call.arguments)})" for call in event.calls]
    parts += [f"{r.name} {'failed' if r.is_error else 'returns'}: {r.text}" for r in event.results]
    return "\n".join(filter(None, parts))


def _cut(text: str, width: int) -> str:
    """Both ends stay, since an error tends to come last."""
    return text if len(text) <= width else f"{text[: width // 2]} ... {text[-width // 2 :]}"
