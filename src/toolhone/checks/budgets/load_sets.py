"""What one route or stage loads, at least, typically and at most."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from toolhone.checks.budgets.project import Project
from toolhone.checks.budgets.settings import included_first
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import TextFile
from toolhone.core.tools import ToolSpec


class LoadSet(NamedTuple):
    name: str
    least: int
    typical: int
    most: int
    ceiling: int | None
    texts: list[TextFile]  # all that it may load
    short_choices: list[tuple[int, list[str], int]]  # how many to take, of what, how many there are


class _Part(NamedTuple):
    """Files or tools that a set loads. `choice` says how many of the files, if not all."""

    texts: list[TextFile]
    choice: Mapping[str, Any] | None = None
    again: bool = False
    tools: Sequence[ToolSpec] = ()


def load_sets(corpus: Corpus) -> list[LoadSet]:
    project = corpus.derive(Project)
    entries = project.settings.load_sets
    # By the set and the key that declare it, so that two ways to include a part load it once.
    parts: dict[str, dict[tuple[str, object], _Part]] = {}
    for name in included_first(project.settings):
        entry = entries[name]
        own: dict[tuple[str, object], _Part] = {}
        for other in entry.get("include", ()):
            for key, part in parts[other].items():
                texts = [*own.get(key, part).texts, *part.texts]
                own[key] = part._replace(texts=list(dict.fromkeys(texts)))
        tools = [tool for key in entry.get("tools", ()) for tool in project.tools(key)]
        own[name, "files"] = _Part(project.match_all(entry.get("files", ())), tools=tools)
        own[name, "again"] = _Part(project.match_all(entry.get("again", ())), again=True)
        for index, choice in enumerate(entry.get("choose", ())):
            barred = project.match_all(choice.get("exclude", ()))
            options = [text for text in project.match_all(choice["of"]) if text not in barred]
            own[name, index] = _Part(options, choice)
        left_out = set(project.match_all(entry.get("exclude", ())))
        parts[name] = {
            key: part._replace(texts=[text for text in part.texts if text not in left_out])
            for key, part in own.items()
        }
    return [_measure(project, name, list(parts[name].values())) for name in entries]


def _measure(project: Project, name: str, parts: list[_Part]) -> LoadSet:
    fixed = dict.fromkeys(t for p in parts if not (p.choice or p.again) for t in p.texts)
    texts = [*fixed, *(text for part in parts if part.again for text in part.texts)]
    tools = dict.fromkeys(tool for part in parts for tool in part.tools)
    least = most = sum(text.tokens for text in texts) + sum(tool.tokens for tool in tools)
    typical, short = float(least), []
    for offered, choice, _, _ in parts:
        if not choice:
            continue
        count = choice["count"]
        low, high = map(int, count if isinstance(count, list) else (count, count))
        options = [text for text in offered if text not in fixed]
        sizes = sorted(text.tokens for text in options)
        if high > len(sizes) and project.match_all(choice["of"]):
            short.append((high, choice["of"], len(sizes)))
        smallest, largest = sum(sizes[:low]), sum(sizes[::-1][:high])
        least += smallest
        typical += min(max(_median(sizes) * (low + high) / 2, smallest), largest)
        most += largest
        texts += options
    ceiling = project.settings.load_sets[name].get("ceiling")
    return LoadSet(name, least, round(typical), most, ceiling, list(dict.fromkeys(texts)), short)


def _median(ordered: list[int]) -> float:
    """Importing `statistics` would cost every run more than all of this module."""
    middle = len(ordered) // 2
    return (ordered[middle] + ordered[~middle]) / 2 if ordered else 0
