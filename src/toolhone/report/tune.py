"""A run of `tune` as text, and its brief as Markdown."""

import shlex
from collections.abc import Iterator, Sequence

from toolhone.core.text import listing, plural, shorten
from toolhone.evals.compare import Comparison
from toolhone.report.markdown import escape
from toolhone.report.terminal import one_line, paint, table
from toolhone.tune.result import Tuned
from toolhone.tune.search import Decision

OVERLAY, DIFF, BRIEF, REPORT, SUMMARY = (
    "overlay.yaml", "skills.diff", "brief.md", "report.txt", "tune.json",
)  # fmt: skip

_MOST_ROWS = 5
_STYLES = {"better": "green", "worse": "red"}


def tune_text(
    tuned: Tuned, *, applied: Sequence[str] = (), detailed: bool = False, colour: bool = False
) -> str:
    test, split, found = tuned.test, tuned.split, tuned.found
    worse = f"Got worse ({len(test.broken):,}): {listing(test.broken)}" if test.broken else ""
    sections = [
        [
            _verdict(tuned, colour),
            f"Tasks: {len(split.train):,} training, {len(split.validation):,} validation, "
            f"{len(split.test):,} test. Spent: {plural(tuned.spent.trials, 'trial')}, "
            f"{plural(tuned.spent.tokens, 'token')}.",
        ],
        _changes(test) if found.edits else [],
        [one_line(worse)] if worse else [],
        list(_edits(tuned, True, detailed, colour)),
        list(_edits(tuned, False, detailed, colour)),
        list(_weak_spots(tuned, None if detailed else _MOST_ROWS)),
        list(map(one_line, _closing(tuned, applied))),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def brief_markdown(tuned: Tuned) -> str:
    """Empty if there is nothing to hand over."""
    found, lines = tuned.found, []
    if found.briefs:
        lines += ["# Changes that no wording can make", ""]
    for brief in found.briefs:
        lines += [f"## {escape(brief.subject)}", "", escape(brief.change), ""]
        lines += [f"Evidence: {escape(brief.evidence)}", ""]
    if found.needs_judgement:
        lines += ["# Failures that need your judgement", ""]
        lines += [
            "No edit follows from these. The task, the tool or the model may be at fault.",
            "",
        ]
        lines += [f"- {escape(task)}: {escape(why)}" for task, why in found.needs_judgement.items()]
    return "\n".join(lines).strip() + "\n" if lines else ""


def _verdict(tuned: Tuned, colour: bool) -> str:
    test = tuned.test
    word = paint(test.verdict, _STYLES.get(test.verdict, "yellow"), colour)
    if not tuned.found.edits:  # an interval would be of a run against itself
        why = "no edit was kept" if tuned.found.decisions else "no edit was proposed"
        return f"{word}: {why}. The test tasks pass {test.pass_rate.before:.1%} as they are"
    gain, low, high = (f"{100 * share:+.1f}" for share in (test.difference, *test.interval))
    return f"{word}: {gain} points (95% interval {low} to {high}), on tasks that no edit saw"


def _changes(test: Comparison) -> list[str]:
    figures = (
        ("pass rate", test.pass_rate, ".1%"),
        ("tokens a trial", test.tokens, ",.0f"),
        ("steps a trial", test.steps, ".2f"),
    )
    rows = [[name, f"{mean.before:{form}}", f"{mean.after:{form}}"] for name, mean, form in figures]
    return table(["test", "before", "after"], rows, "<>>")


def _edits(tuned: Tuned, kept: bool, detailed: bool, colour: bool) -> Iterator[str]:
    """Edits that were judged as one are one entry."""
    groups: dict[tuple[str, int, str], list[Decision]] = {}
    for decision in tuned.found.decisions:
        if decision.kept == kept:
            alone = decision.edit.piece.subject if decision.reason.startswith("of ") else ""
            groups.setdefault((decision.reason, decision.tested_with, alone), []).append(decision)
    for (reason, together, _), decisions in groups.items():
        word = paint("kept", "green", colour) if kept else paint("rejected", "yellow", colour)
        grain = {0: "", 1: ", tested alone"}.get(together, f", tested in a bundle of {together}")
        yield f"{word} {plural(len(decisions), 'edit')}{grain}: {one_line(reason)}"
        edits = [decision.edit for decision in decisions]
        if not detailed:
            yield one_line(f"  {listing((edit.piece.label for edit in edits), most=3)}")
        for edit in edits if detailed else ():
            review = (
                f"; review, as it draws on {listing(edit.drawn_from)}" if edit.drawn_from else ""
            )
            yield one_line(f"  {edit.piece.label} (from {edit.source}{review})")
            if old := tuned.originals.text(edit.piece):
                yield one_line(f"    - {shorten(old, 2000)}")
            yield one_line(f"    + {shorten(edit.text, 2000)}")


def _weak_spots(tuned: Tuned, most: int | None) -> Iterator[str]:
    if spots := tuned.found.weak_spots[:most]:
        rows = [[s.subject, s.tag or "-", f"{s.passed:.3g} of {s.tasks}"] for s in spots]
        yield from table(["weakest in training", "tag", "passed before"], rows, "<<>")


def _closing(tuned: Tuned, applied: Sequence[str]) -> Iterator[str]:
    found, edits = tuned.found, tuned.found.edits
    path = {name: shlex.quote(str(tuned.folder / name)) for name in (OVERLAY, DIFF, BRIEF, REPORT)}
    yield from (f"warning: {warning}" for warning in tuned.warnings)
    if edits and tuned.test.verdict == "inconclusive":
        yield f"These test tasks detect a gain of {100 * tuned.test.detectable:.0f} points or more."
    if found.briefs:
        yield f"{path[BRIEF]} has {plural(len(found.briefs), 'change')} that only code can make."
    if found.needs_judgement:
        yield f"{path[BRIEF]} has {plural(len(found.needs_judgement), 'failure')} for you to judge."
    if quoting := sum(bool(edit.drawn_from) for edit in edits):
        yield f"Review {plural(quoting, 'edit')} drawn from training tasks: {path[REPORT]}"
    if not tuned.is_gain:
        yield "The test proves no gain, so there is nothing to ship."
        side = "after" if edits else "before"
        if tuned.test.pass_rate.after < 1:
            yield f"Next: toolhone trace blame {shlex.quote(str(tuned.folder / 'test' / side))}"
        return
    if applied:
        yield f"Applied {path[DIFF]} to {listing(applied)}."
    elif any(edit.piece.of_skill for edit in edits):
        yield f"Next: read {path[DIFF]}; --apply with the same --out writes it to the skills"
    if not all(edit.piece.of_skill for edit in edits):
        yield f"If the server is not yours: toolhone serve --overlay {path[OVERLAY]} SOURCE"
        yield f"Next: toolhone fix --overlay {path[OVERLAY]} SOURCE"
