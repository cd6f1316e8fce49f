"""A suite to fill in: a task for each tool or skill, for each confusable pair, and for none."""

import re
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.checks.overlap import neighbours
from toolhone.core.findings import Category
from toolhone.core.skills import Skill
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words
from toolhone.evals.draft.text import Draft
from toolhone.evals.tasks import TO_WRITE

Subject = ToolSpec | Skill


def add_skeleton(draft: Draft, corpus: Corpus) -> None:
    subjects: list[Subject] = [*(corpus.tools or corpus.skills)]
    by_name, noun = {one.name: one for one in subjects}, "tool" if corpus.tools else "skill"
    draft.notes[:0] = [
        f"A skeleton. Replace each {TO_WRITE} with what a user would really say, without naming",
        f"the {noun}. docs/suites.md has the format. `--model` or `--brief` has the tasks written.",
    ]

    def add(name: str, tag: str, need: str, meant: Subject | None) -> None:
        expect: dict[str, Any] = {"skill": meant.name if meant else False}
        if corpus.tools:
            expect = {"calls": [{"tool": meant.name}] if meant else []}
        task = {"id": name, "prompt": f"{TO_WRITE} - a request that {need}", "tags": [tag]}
        draft.tasks.append((task | {"expect": expect}, _remarks(meant) if meant else []))

    for name, one in by_name.items():
        add(name, f"one-{noun}", f"needs this {noun}", one)
    for name, other in _confusable(corpus, by_name):
        need = f"needs {name}, though it sounds like {other}"
        add(f"{name}-not-{other}", "confusable", need, by_name[name])
    add(f"no-{noun}-fits", f"no-{noun}", f"no {noun} fits", None)


def _confusable(corpus: Corpus, by_name: dict[str, Subject]) -> list[tuple[str, str]]:
    """Both ways round: what `check` finds alike, and pairs of which one warns of the other."""
    overlaps = audit(corpus, lambda rule: rule.category is Category.OVERLAP)
    pairs = [(found.subject, other) for found in overlaps for other in found.related]
    pairs += [(name, other) for name, others in neighbours(corpus).items() for other in others]
    for one in by_name.values():
        named = re.findall(r"[\w.-]*\w", one.description)
        pairs += [(one.name, name) for name in named if len(words(name)) > 1]
    real = [pair for pair in pairs if len(by_name.keys() & pair) == 2]
    return list(dict.fromkeys(way for a, b in real for way in ((a, b), (b, a))))


def _remarks(subject: Subject) -> list[str]:
    """Indented so that taking out "# " leaves each where it belongs."""
    remarks = []
    if isinstance(subject, ToolSpec):
        if required := [f"{p.name}: ..." for p in subject.parameters() if p.required]:
            remarks.append(f"    args: {{{', '.join(required)}}}")
        remarks.append("  answer: {contains: ...}")
    if subject.description:
        remarks.append(f"It says: {shorten(subject.description)}")
    return remarks
