"""Each declared ceiling, beside the size of what it limits."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from toolhone.checks.budgets.load_sets import load_sets
from toolhone.checks.budgets.project import INSTRUCTION_FILES, Project
from toolhone.checks.budgets.summary import always_loaded
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.hosts import listing_entry
from toolhone.core.findings import Location
from toolhone.core.rule import Subject
from toolhone.core.skills import is_skill_file, parse_skill
from toolhone.core.tokens import count_tokens


class Size(NamedTuple):
    what: str  # as the start of a sentence
    tokens: int
    subject: Subject
    at: Location


class Ceiling(NamedTuple):
    key: tuple[str, ...]  # under `budget`
    limit: int
    sizes: list[Size]  # one for each thing that a pattern matches

    @property
    def name(self) -> str:
        return ".".join(self.key)

    @property
    def largest(self) -> int:
        return max((size.tokens for size in self.sizes), default=0)


def ceilings(corpus: Corpus) -> list[Ceiling]:
    return list(_ceilings(corpus.derive(Project)))


def budget_record(corpus: Corpus) -> dict[str, dict[str, int]]:
    """What a baseline keeps, to hand back as `Corpus.old_budgets`."""
    return {c.name: {"ceiling": c.limit, "tokens": c.largest} for c in corpus.derive(ceilings)}


def total_tokens(project: Project) -> int:
    return sum(text.tokens for text in project.texts)


def always_tokens(project: Project) -> int:
    texts = project.texts
    instructions = [text for text in texts if text.path.name.lower() in INSTRUCTION_FILES]
    skills = [parse_skill(text.content, text.path) for text in texts if is_skill_file(text.path)]
    return (
        sum(text.tokens for text in always_loaded(instructions, project.library))
        + sum(count_tokens(listing_entry(skill)) for skill in skills)
        + sum(tool.tokens for tool in project.known_tools)
    )


def _ceilings(project: Project) -> Iterator[Ceiling]:
    settings = project.settings

    def whole(key: tuple[str, ...], limit: int, what: str, tokens: int) -> Ceiling:
        at = project.locate(*key)
        return Ceiling(key, limit, [Size(what, tokens, at.path, at)])

    if settings.total:
        yield whole(("total",), settings.total, "The corpus", total_tokens(project))
    if settings.always:
        yield whole(("always",), settings.always, "What is always loaded", always_tokens(project))
    for pattern, limit in settings.files.items():
        sizes = [
            Size(project.name(text.path), text.tokens, project.subject(text), text.locate())
            for text in project.match(pattern)
        ]
        yield Ceiling(("files", pattern), limit, sizes)
    for pattern, limit in settings.tools.items():
        sizes = [
            Size(
                f"The list {Path(label).name}", sum(t.tokens for t in tools), label, Location(label)
            )
            for label, tools in project.tool_lists(pattern).items()
        ]
        yield Ceiling(("tools", pattern), limit, sizes)
    for each in project.corpus.derive(load_sets):
        if each.ceiling:
            what = f"At its most, the load set `{each.name}`"
            yield whole(("load_sets", each.name, "ceiling"), each.ceiling, what, each.most)
