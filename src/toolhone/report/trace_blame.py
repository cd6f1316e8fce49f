"""`trace blame` as text."""

from collections import Counter
from collections.abc import Sequence

from toolhone.core.text import listing, plural, shorten, show
from toolhone.report.findings import wrap
from toolhone.report.terminal import one_line, paint, table
from toolhone.report.trace_show import title
from toolhone.trace.suspects import Cause, Suspect
from toolhone.trace.transcripts import Run

Blamed = tuple[Run, list[Suspect]]

_MOST_RUNS, _MOST_CAUSES, _MOST_SUSPECTS = 15, 8, 3


def cause_name(cause: Cause) -> str:
    rival = f", against {cause.other}" if cause.other else ""
    return {
        "description": f"the description of {cause.tool}",
        "parameter": f"the parameter `{cause.parameter}` of {cause.tool}",
        "confused_pair": f"the descriptions of {cause.tool} and {cause.other}",
        "skill_description": f"the description of the skill {cause.skill}{rival}",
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
    return f"Look at {cause_name(cause)}. It is empty, or needs --tools as the log lacks it."


def strength(suspect: Suspect) -> str:
    return f"score {suspect.score:.2f}{', a guess' * suspect.is_guess}"


def action(suspect: Suspect) -> str:
    event = suspect.event
    if event.calls:
        return f"called {listing(dict.fromkeys(call.name for call in event.calls), most=3)}"
    return "the agent's reply" if event.kind == "assistant" else f"a {event.kind} message"


def blame_lines(blamed: Sequence[Blamed], *, detailed: bool, colour: bool) -> list[str]:
    if len(blamed) > 1 and not detailed:
        return _overview(blamed, colour)
    return [line for run, suspects in blamed for line in _one(run, suspects, detailed, colour)]


def _one(run: Run, suspects: list[Suspect], detailed: bool, colour: bool) -> list[str]:
    caveat = {
        None: ": it has no verdict, so these are the likeliest steps if it failed",
        "pass": ": it passed, so these steps did no harm",
        "error": ": the harness failed, so the agent may not be at fault",
    }.get(run.outcome, "")
    lines = [title(run) + (caveat if suspects else ": the agent took no step"), ""]
    for rank, suspect in enumerate(suspects[: None if detailed else _MOST_SUSPECTS], 1):
        head = f"{rank}. Step {suspect.step}, {action(suspect)} ({strength(suspect)})"
        body = [f"{evidence.signal}: {evidence.message}" for evidence in suspect.evidence]
        if suspect.reasoning:
            label = "Reasoning" if suspect.event.thinking else "Said"
            body.append(f"{label}: {shorten(suspect.reasoning, 300)}")
        body.append(cover(suspect.cause))
        lines.append(paint(one_line(head), "bold", colour))
        lines += [*(f"   {line}" for text in body for line in wrap(text, "  ")), ""]
    return lines


def _overview(blamed: Sequence[Blamed], colour: bool) -> list[str]:
    tops = sorted(((r, s[0]) for r, s in blamed if s), key=lambda pair: -pair[1].score)
    named = [cause_name(top.cause) for _, top in tops if not top.is_guess]
    causes = Counter(named).most_common(_MOST_CAUSES)
    rest = [
        (len(named) - sum(n for _, n in causes), "other text"),
        (len(blamed) - len(named), "unknown: no clear signal"),
    ]
    causes += [(name, count) for count, name in rest if count]
    by_cause = table(["runs", "covered by"], [[f"{n:,}", name] for name, n in causes], ">")
    rows = [
        [run.name, str(top.step), f"{top.score:.2f}", shorten(top.evidence[0].message, 90)]
        for run, top in tops[:_MOST_RUNS]
    ]
    by_run = table(["run", "step", "score", "evidence"], rows, "<>>")
    failed = sum(run.outcome == "fail" for run, _ in blamed)
    counts = [(failed, "failed run"), (len(blamed) - failed, "ungraded run")]
    lines = [f"The likeliest step of {listing(plural(n, noun) for n, noun in counts if n)}"]
    for top, *body in (by_cause, by_run):
        lines += ["", paint(top, "bold", colour), *body]
    if len(tops) > _MOST_RUNS:
        lines.append(f"and {len(tops) - _MOST_RUNS:,} more (--detail detailed shows them)")
    return [*lines, ""]
