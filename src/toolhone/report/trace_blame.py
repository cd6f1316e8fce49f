"""`trace blame` as text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from toolhone.core.text import listing, plural, shorten, show
from toolhone.report.findings import wrap
from toolhone.report.terminal import one_line, paint, table
from toolhone.report.trace_show import title
from toolhone.trace.suspects import Cause, Suspect
from toolhone.trace.transcripts import Run

Blamed = tuple[Run, list[Suspect]]

_MOST_RUNS, _MOST_CAUSES, _MOST_LEADS = 15, 8, 10


def cause_name(cause: Cause) -> str:
    against = f", against {cause.other}" if cause.other else ""
    return {
        "description": f"the description of {cause.tool}",
        "parameter": f"the parameter `{cause.parameter}` of {cause.tool}",
        "confused_pair": f"the descriptions of {cause.tool} and {cause.other}",
        "skill_description": f"the description of the skill {cause.skill}{against}",
        "skill_line": f"{cause.path or cause.skill}:{cause.line}",
        "uncovered": f"no rule of the skill {cause.skill}"
        if cause.skill
        else "no description or skill",
    }[cause.kind]


def cover(cause: Cause) -> str:
    """What covers a decision, with its words."""
    quote = show(cause.text, 240)
    if cause.kind == "uncovered":
        nearest = f" The nearest line of the system prompt is {quote}." if cause.text else ""
        return f"Covered by {cause_name(cause)}.{nearest}"
    if cause.text and cause.other:  # only one of the two is quoted
        return f"Covered by {cause_name(cause)}. {cause.skill or cause.tool} says: {quote}"
    if cause.text:
        return f"Covered by {cause_name(cause)}: {quote}"
    return f"Look at {cause_name(cause)}. The log lacks its text, which --tools SOURCE supplies."


def strength(suspect: Suspect) -> str:
    return {"fact": "proven", "judged": "named by a model", "lead": "not proven"}[suspect.basis]


def action(suspect: Suspect) -> str:
    event = suspect.event
    if event.calls:
        return f"called {listing(dict.fromkeys(call.name for call in event.calls), most=3)}"
    return "the agent's reply" if event.kind == "assistant" else f"a {event.kind} message"


def blame_lines(blamed: Sequence[Blamed], *, detailed: bool, colour: bool) -> list[str]:
    if len(blamed) > 1 and not detailed:
        return _overview(blamed, colour)
    return [line for run, suspects in blamed for line in _one(run, suspects, detailed, colour)]


def blamed_of(suspects: Sequence[Suspect]) -> Suspect | None:
    return suspects[0] if suspects and not suspects[0].is_guess else None


def blame_json(blamed: Sequence[Blamed]) -> list[dict[str, Any]]:
    return [
        {
            "run": run.name,
            "outcome": run.outcome,
            "suspects": [suspect.to_json() for suspect in suspects if not suspect.is_guess],
            "facts": [
                {"step": suspect.step, **asdict(evidence)}
                for suspect in sorted(suspects, key=lambda suspect: suspect.step)
                for evidence in suspect.evidence
                if evidence.signal != "judge"
            ],
        }
        for run, suspects in blamed
    ]


def _one(run: Run, suspects: list[Suspect], detailed: bool, colour: bool) -> list[str]:
    caveat = {
        None: ": it has no verdict, so it may not have failed",
        "pass": ": it passed, so these facts did no harm",
        "error": ": the harness failed, so the agent may not be at fault",
    }.get(run.outcome, "")
    lines = [title(run) + caveat, ""]
    if top := blamed_of(suspects):
        body = [f"{evidence.signal}: {evidence.message}" for evidence in top.evidence]
        if top.reasoning:
            label = "Reasoning" if top.event.thinking else "Said"
            body.append(f"{label}: {shorten(top.reasoning, 300)}")
        if top.event.kind != "user":
            body.append(cover(top.cause))
        lines.append(
            paint(one_line(f"Step {top.step}, {action(top)} ({strength(top)})"), "bold", colour)
        )
        lines += [*(f"   {line}" for text in body for line in wrap(text, "  ")), ""]
    leads = [(s.step, evidence) for s in suspects if s.is_guess for evidence in s.evidence]
    if leads:
        lines.append(
            "Other facts:" if top else "No fact proves a step. A model can name one from these:"
        )
    elif not top:
        lines.append("Code found no fact about this run.")
    shown = leads[: None if detailed else _MOST_LEADS]
    for step, evidence in sorted(shown, key=lambda lead: lead[0]):
        lines += [
            f"   {x}" for x in wrap(f"Step {step}, {evidence.signal}: {evidence.message}", "  ")
        ]
    return [*lines, *_more(len(leads) - len(shown)), *([""] if leads or not top else [])]


def _more(count: int) -> list[str]:
    return [f"and {count:,} more (--detail detailed shows them)"] if count > 0 else []


def _overview(blamed: Sequence[Blamed], colour: bool) -> list[str]:
    tops = [top for _, suspects in blamed if (top := blamed_of(suspects))]
    failed = sum(run.outcome == "fail" for run, _ in blamed)
    counts = [(failed, "failed run"), (len(blamed) - failed, "ungraded run")]
    runs = listing(plural(n, noun) for n, noun in counts if n)
    lines = [f"A step is blamed in {len(tops):,} of {runs}. --run NAME shows one in full."]
    named = ("the user's turn" if t.event.kind == "user" else cause_name(t.cause) for t in tops)
    causes = [[f"{n:,}", name] for name, n in Counter(named).most_common(_MOST_CAUSES)]
    firsts = sorted(((r, s[0]) for r, s in blamed if s), key=lambda pair: pair[1].is_guess)
    rows = [
        [run.name, str(first.step), strength(first), shorten(first.evidence[0].message, 90)]
        for run, first in firsts[:_MOST_RUNS]
    ]
    for header, body, sides in (
        (["runs", "covered by"], causes, ">"),
        (["run", "step", "basis", "evidence"], rows, "<>"),
    ):
        if body:
            head, *rest = table(header, body, sides)
            lines += ["", paint(head, "bold", colour), *rest]
    return [*lines, *_more(len(firsts) - _MOST_RUNS), ""]
