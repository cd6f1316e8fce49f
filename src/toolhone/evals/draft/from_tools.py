"""Tasks for each tool or skill, for each confusable pair, and for none at all."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.checks.meaning.pairs import neighbours
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Category
from toolhone.core.parameters import Parameter
from toolhone.core.skills import Skill
from toolhone.core.text import listing, shorten
from toolhone.core.tools import ToolSpec
from toolhone.core.words import terms, words
from toolhone.evals.draft.requests import write_requests
from toolhone.evals.draft.text import Draft
from toolhone.evals.tasks import MODEL_WRITTEN, TO_WRITE
from toolhone.models.base import Model
from toolhone.trace.vocabulary import COMMON

Subject = ToolSpec | Skill


@dataclass(frozen=True)
class _Brief:
    """One kind of task to write."""

    name: str
    tag: str
    subject: Subject | None
    expect: dict[str, Any]
    need: str  # finishes "a request that ...", for a person
    job: str  # for a model


def add_skeleton(draft: Draft, corpus: Corpus) -> None:
    draft.notes[:0] = [
        f"A skeleton. Replace each {TO_WRITE} with what a user would really say, without naming",
        f"the {_noun(corpus)}. docs/suites.md has the format, and `toolhone draft --model` writes "
        "prompts.",
    ]
    draft.tasks += map(_blank, _briefs(corpus))


async def add_written(
    draft: Draft, corpus: Corpus, model: Model, count: int, on_progress: Callable[[int, int], None]
) -> None:
    briefs, slots = _briefs(corpus), asyncio.Semaphore(model.concurrency)
    written: dict[str, list[str]] = {}

    async def write(brief: _Brief) -> None:
        is_fair = partial(_is_fair, brief.subject, _subjects(corpus))
        async with slots:
            written[brief.name] = await write_requests(model, brief.job, count, is_fair)
        on_progress(len(written), len(briefs))

    async with asyncio.TaskGroup() as group:
        for brief in briefs:
            group.create_task(write(brief))
    if not any(written.values()):
        message = f"{model.name} wrote no request that could be used."
        raise ToolhoneError("NO_TASKS", message, "Name a stronger model, or none for a skeleton.")
    draft.notes[:0] = [
        f"These tasks are {MODEL_WRITTEN}, by {model.name}. Read each before you trust a rate:",
        "mend or delete the vague ones" + ", and add the right `args`" * bool(corpus.tools) + ".",
    ]
    for brief in briefs:
        for number, prompt in enumerate(written[brief.name], 1):
            draft.tasks.append((_task(brief, f"{brief.name}-{number}", prompt, MODEL_WRITTEN), []))
        if not written[brief.name]:
            draft.tasks.append(_blank(brief))


def _is_fair(meant: Subject | None, subjects: Sequence[Subject], request: str) -> bool:
    """Whether it gives no name away, however the name's words are joined."""
    if not meant:  # a model that is told what to keep off often asks for just that
        named = {term for one in subjects for term in terms(one.name, COMMON)}
        return named.isdisjoint(terms(request))
    # A one-word name such as `search` is an ordinary word, unless it is the one that is meant.
    hidden = [words(one.name) for one in subjects if one is meant or len(words(one.name)) > 1]
    said = f" {' '.join(words(request))} "
    return not any(f" {' '.join(name)} " in said for name in hidden)


def _subjects(corpus: Corpus) -> list[Subject]:
    return [*(corpus.tools or corpus.skills)]


def _noun(corpus: Corpus) -> str:
    return "tool" if corpus.tools else "skill"


def _briefs(corpus: Corpus) -> list[_Brief]:
    by_name, noun = {subject.name: subject for subject in _subjects(corpus)}, _noun(corpus)

    def expect(name: str | None) -> dict[str, Any]:
        if corpus.tools:
            return {"calls": [{"tool": name}] if name else []}
        return {"skill": name or False}

    found = [
        _Brief(name, f"one-{noun}", one, expect(name), f"needs this {noun}", _job(one))
        for name, one in by_name.items()
    ]
    for name, other in _confusable(corpus):
        one, need = by_name[name], f"needs {name}, though it sounds like {other}"
        job = f"Not this job: {_about(by_name[other], 300)}\n{_job(one)}"
        found.append(_Brief(f"{name}-not-{other}", "confusable", one, expect(name), need, job))
    jobs = listing((_about(one, 100) for one in by_name.values()), "or", most=15)
    job = f"Not this job: {jobs}\nJob: Answer a question about history, animals or cooking."
    none = _Brief(f"no-{noun}-fits", f"no-{noun}", None, expect(None), f"no {noun} fits", job)
    return [*found, none]


def _confusable(corpus: Corpus) -> list[tuple[str, str]]:
    """Both ways round: what `check` finds alike, and pairs of which one warns of the other."""
    overlaps = audit(corpus, lambda rule: rule.category is Category.OVERLAP)
    pairs = [(found.subject, other) for found in overlaps for other in found.related]
    pairs += [(name, other) for name, others in neighbours(corpus).items() for other in others]
    for one in _subjects(corpus):
        named = re.findall(r"[\w.-]*\w", one.description)
        pairs += [(one.name, name) for name in named if len(words(name)) > 1]
    names = {one.name for one in _subjects(corpus)}
    real = [pair for pair in pairs if len(names.intersection(pair)) == 2]
    return list(dict.fromkeys(way for a, b in real for way in ((a, b), (b, a))))


def _about(subject: Subject, width: int) -> str:
    return shorten(subject.description or " ".join(words(subject.name)), width)


def _job(subject: Subject) -> str:
    # Names where they say something, since a small model would copy a description.
    details = ", ".join(
        p.description if len(p.name) < 3 and p.description else " ".join(words(p.name))
        for p in _required(subject)
    )
    return f"Job: {_about(subject, 600)}" + f"\nDetails: {shorten(details, 400)}" * bool(details)


def _required(subject: Subject) -> list[Parameter]:
    parameters = subject.parameters() if isinstance(subject, ToolSpec) else ()
    return [parameter for parameter in parameters if parameter.required]


def _task(brief: _Brief, name: str, prompt: str, *tags: str) -> dict[str, Any]:
    return {"id": name, "prompt": prompt, "tags": [brief.tag, *tags], "expect": brief.expect}


def _blank(brief: _Brief) -> tuple[dict[str, Any], list[str]]:
    task = _task(brief, brief.name, f"{TO_WRITE} - a request that {brief.need}")
    if not brief.subject:
        return task, []
    required = ", ".join(f"{p.name}: ..." for p in _required(brief.subject))
    # Indented so that taking out "# " leaves each where it belongs.
    remarks = [f"    args: {{{required}}}"] * bool(required)
    remarks += ["  answer: {contains: ...}"] * isinstance(brief.subject, ToolSpec)
    about = [f"It says: {_about(brief.subject, 80)}"] * bool(brief.subject.description)
    return task, [*remarks, *about]
