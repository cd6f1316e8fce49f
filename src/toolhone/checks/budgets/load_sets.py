"""What one route or stage loads, at least, typically and at most."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from toolhone.checks.budgets.project import Project
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Text


class LoadSet(NamedTuple):
    name: str
    least: int
    typical: int
    most: int
    ceiling: int | None
    texts: list[Text]  # all that it may load
    short_choices: list[tuple[int, list[str], int]]  # how many to take, of what, how many there are


def load_sets(corpus: Corpus) -> list[LoadSet]:
    project = corpus.derive(Project)
    return [_measure(project, *entry) for entry in project.settings.load_sets.items()]


def _measure(project: Project, name: str, entry: Mapping[str, Any]) -> LoadSet:
    fixed = project.match_all(entry.get("files", ()))
    tools = dict.fromkeys(tool for key in entry.get("tools", ()) for tool in project.tools(key))
    least = most = sum(text.tokens for text in fixed) + sum(tool.tokens for tool in tools)
    typical = float(least)
    texts, short = list(fixed), []
    for choice in entry.get("choose", ()):
        count = choice["count"]
        low, high = map(int, count if isinstance(count, list) else (count, count))
        options = [text for text in project.match_all(choice["of"]) if text not in fixed]
        sizes = sorted(text.tokens for text in options)
        if high > len(sizes) and project.match_all(choice["of"]):
            short.append((high, choice["of"], len(sizes)))
        smallest, largest = sum(sizes[:low]), sum(sizes[::-1][:high])
        least += smallest
        typical += min(max(_median(sizes) * (low + high) / 2, smallest), largest)
        most += largest
        texts += options
    return LoadSet(name, least, round(typical), most, entry.get("ceiling"), texts, short)


def _median(ordered: list[int]) -> float:
    """Importing `statistics` would cost every run more than all of this module."""
    middle = len(ordered) // 2
    return (ordered[middle] + ordered[~middle]) / 2 if ordered else 0
