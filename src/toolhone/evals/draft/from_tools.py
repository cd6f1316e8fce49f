"""Tasks for each tool, for each confusable pair, and for no tool at all."""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from toolhone.audit.corpus import Corpus
from toolhone.audit.engine import audit
from toolhone.audit.meaning.pairs import neighbours
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Category
from toolhone.core.text import listing, shorten
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words
from toolhone.evals.draft.text import Draft
from toolhone.evals.tasks import MODEL_WRITTEN, TO_WRITE
from toolhone.models.base import Model, ask

_ATTEMPTS = 3
_SYSTEM = (
    "You write test messages that a real person might type to an assistant. Use everyday words "
    "and concrete, made-up details. Never name a tool or a parameter. Reply with the messages "
    "only, one on each line."
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)、])?\s*(?:(?i:user|message)\s*\d*:)?\s*")


@dataclass(frozen=True)
class _Brief:
    """One kind of task to write."""

    name: str
    tag: str
    tool: ToolSpec | None
    need: str  # finishes the sentence "Write N messages ..."


def add_skeleton(draft: Draft, tools: Sequence[ToolSpec]) -> None:
    draft.notes[:0] = [
        f"A skeleton. Replace each {TO_WRITE} with what a user would really say, without naming",
        "the tool. docs/suites.md has the format, and `toolhone draft --model` writes prompts.",
    ]
    draft.tasks += map(_blank, _briefs(tools))


async def add_written(
    draft: Draft,
    tools: Sequence[ToolSpec],
    model: Model,
    count: int,
    on_progress: Callable[[int, int], None],
) -> None:
    briefs, slots = _briefs(tools), asyncio.Semaphore(model.concurrency)
    written: dict[str, list[str]] = {}

    async def write(brief: _Brief) -> None:
        async with slots:
            written[brief.name] = await _requests(brief, tools, model, count)
        on_progress(len(written), len(briefs))

    async with asyncio.TaskGroup() as group:
        for brief in briefs:
            group.create_task(write(brief))
    if not any(written.values()):
        message = f"{model.name} wrote no request that could be used."
        raise ToolhoneError("NO_TASKS", message, "Name a stronger model, or none for a skeleton.")
    draft.notes[:0] = [
        f"These tasks are {MODEL_WRITTEN}, by {model.name}. Read each before you trust a rate,",
        "and add the `args` that it should be called with.",
    ]
    for brief in briefs:
        for number, prompt in enumerate(written[brief.name], 1):
            draft.tasks.append((_task(brief, f"{brief.name}-{number}", prompt, MODEL_WRITTEN), []))
        if not written[brief.name]:
            draft.tasks.append(_blank(brief))


def gives_away(text: str, tools: Sequence[ToolSpec]) -> bool:
    """Whether it holds a tool's name, however the name's words are joined."""
    said = f" {' '.join(words(text))} "
    return any(f" {' '.join(words(tool.name))} " in said for tool in tools)


def _briefs(tools: Sequence[ToolSpec]) -> list[_Brief]:
    by_name = {tool.name: tool for tool in tools if tool.name}
    found = [
        _Brief(name, "one-tool", t, f"that need this: {_about(t)}") for name, t in by_name.items()
    ]
    for name, other in _confusable(list(by_name.values())):
        need = f"that need this: {_about(by_name[name])}\n"
        need += f"They may sound like this, but must not need it: {_about(by_name[other])}"
        found.append(_Brief(f"{name}-not-{other}", "confusable", by_name[name], need))
    jobs = listing((shorten(t.description or t.name, 100) for t in tools), most=15)
    need = f"that ask for general knowledge or advice, and that none of these can help with: {jobs}"
    return [*found, _Brief("no-tool-fits", "no-tool", None, need)]


def _confusable(tools: list[ToolSpec]) -> list[tuple[str, str]]:
    """Both ways round: what `check` finds alike, and pairs of which one warns of the other."""
    corpus = Corpus(tools)
    overlaps = audit(corpus, lambda rule: rule.category is Category.OVERLAP)
    pairs = [(found.subject, other) for found in overlaps for other in found.related]
    pairs += [(name, other) for name, others in neighbours(corpus).items() for other in others]
    for tool in tools:
        named = re.findall(r"[\w.-]*\w", tool.description)
        pairs += [(tool.name, name) for name in named if len(words(name)) > 1]
    real = [pair for pair in pairs if len(corpus.tool_names.intersection(pair)) == 2]
    return list(dict.fromkeys(way for a, b in real for way in ((a, b), (b, a))))


def _about(tool: ToolSpec) -> str:
    needed = [p.description or p.name for p in tool.parameters() if p.required]
    details = f" Each message gives: {shorten('; '.join(needed), 400)}" if needed else ""
    return shorten(tool.description or " ".join(words(tool.name)), 600) + details


async def _requests(
    brief: _Brief, tools: Sequence[ToolSpec], model: Model, count: int
) -> list[str]:
    # A one-word name such as `search` is an ordinary word, unless it is the tool that is meant.
    hidden = [tool for tool in tools if tool is brief.tool or len(words(tool.name)) > 1]
    found: dict[str, str] = {}
    for attempt in range(_ATTEMPTS):
        question = f"Write {count + 1} different messages {brief.need}"
        # A greedy model would repeat itself, and some hosted ones take no temperature.
        warmer = {"temperature": 0.8, "seed": attempt} if attempt and model.defaults else {}
        reply = await ask(model, question, system=_SYSTEM, **warmer)
        lines = _lines(reply.text)[: -1 if reply.cut_short else None]
        found |= {line.casefold(): line for line in lines if not gives_away(line, hidden)}
        if len(found) >= count:
            break
    return list(found.values())[:count]


def _lines(reply: str) -> list[str]:
    try:
        listed = json.loads(reply.strip().removeprefix("```json").strip("`"))
    except (ValueError, RecursionError):
        listed = None
    lines = listed if isinstance(listed, list) else reply.splitlines()
    bare = [_LIST_MARK.sub("", line).strip(' \t*"“”') for line in lines if isinstance(line, str)]
    return [line for line in bare if 8 <= len(line) <= 400 and not line.endswith((":", "："))]


def _task(brief: _Brief, name: str, prompt: str, *tags: str) -> dict[str, Any]:
    calls = [{"tool": brief.tool.name}] if brief.tool else []
    return {"id": name, "prompt": prompt, "tags": [brief.tag, *tags], "expect": {"calls": calls}}


def _blank(brief: _Brief) -> tuple[dict[str, Any], list[str]]:
    if not brief.tool:
        return _task(brief, brief.name, f"{TO_WRITE} - a request that no tool fits"), []
    wanted = {"one-tool": "needs this tool", "confusable": "needs the first tool, not the second"}
    task = _task(brief, brief.name, f"{TO_WRITE} - a request that {wanted[brief.tag]}")
    required = ", ".join(f"{p.name}: ..." for p in brief.tool.parameters() if p.required)
    remarks = [f"    args: {{{required}}}"] * bool(required)
    about = [f"The tool says: {shorten(brief.tool.description, 80)}"] * bool(brief.tool.description)
    return task, [*remarks, "  answer: {contains: ...}", *about]
