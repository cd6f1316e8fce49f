"""What a tool's definition says of the tool and of each parameter, wherever it says it."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.prose import Prose
from toolhone.core.documents import Pointer
from toolhone.core.findings import Severity
from toolhone.core.parameters import Parameter, flatten
from toolhone.core.rule import Problem
from toolhone.core.text import listing, shorten
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

# `name (type): text`, `- name - text` and `:param name: text`, as docstrings list parameters.
_ENTRY = re.compile(
    r"(?:[-*•] |:param )?[`*]{0,2}([A-Za-z_]\w{0,63})[`*]{0,2} ?(?:[(（][^()]{0,60}[)）])?"
    r"(?: ?[:：]| [-–—] )(.*)",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"\w+", re.ASCII)


class Field:
    """A parameter, with what the tool's description adds about it."""

    def __init__(self, parameter: Parameter, owner: "Reading") -> None:
        self.parameter = parameter
        self.name, self.path, self.schema = parameter.name, parameter.path, parameter.schema
        self.words = owner.split(parameter.name[:200])
        self.head = self.words[-1] if self.words else ""  # `type` in `chart_type`
        self._owner = owner
        items = self.schema.get("items")
        # The schema of one value: that of the items, where this is an array.
        self.value = flatten(owner.tool.input_schema, items)[1] if items else self.schema

    @cached_property
    def about(self) -> Prose:
        text = self.schema.get("description") or self.value.get("description")
        if not isinstance(text, str) or not text.strip():
            text = self._owner.entries.get(self.name, "")
        return self._owner.prose(text)

    @cached_property
    def is_explained(self) -> bool:
        """Whether anything but its name tells a model what to send."""
        if self.about or self.has("enum", "const", "format", "pattern", "examples", "example"):
            return True
        # A plain word, or a single letter, turns up in a description by chance.
        text = self._owner.description.text
        if len(self.words) > 1:
            return self.name in self._owner.identifiers
        return any(f"{quote}{self.name}{quote}" in text for quote in "`'\"")

    def has(self, *keywords: str) -> bool:
        """Whether the schema, its items or a branch of its union has one of these keywords."""
        return not self._keywords.isdisjoint(keywords)

    def is_a(self, *types: str) -> bool:
        if isinstance(declared := self.schema.get("type"), str):
            return declared in types
        return bool(self.parameter.types) and self.parameter.types.issubset(types)

    @cached_property
    def _keywords(self) -> set[str]:
        found = {*self.schema, *self.value}
        for schema in (self.schema, self.value):
            branches = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
            for branch in branches if isinstance(branches, list) else ():
                found.update(flatten(self._owner.tool.input_schema, branch)[1])
        return found


class Reading:
    def __init__(
        self, tool: ToolSpec, prose: Callable[[str], Prose], split: Callable[[str], list[str]]
    ) -> None:
        self.tool, self.prose, self.split = tool, prose, split
        self.name = words(tool.name[:200])
        self.description = Prose(tool.description)
        self.fields = [Field(parameter, self) for parameter in tool.parameters(nested=True)]

    @cached_property
    def judged(self) -> bool:
        """Whether the tool is written in a language that the word lists cover."""
        return self.description.judged

    @cached_property
    def texts(self) -> list[tuple[Pointer, Prose]]:
        """The tool's description and those of its parameters, each with its place."""
        own = [(f.parameter.pointer, f.about) for f in self.fields if "description" in f.schema]
        return [(("description",), self.description), *own]

    @cached_property
    def identifiers(self) -> frozenset[str]:
        return frozenset(_IDENTIFIER.findall(self.description.text))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(field.name for field in self.fields)

    @cached_property
    def parameter_words(self) -> frozenset[str]:
        return frozenset(word for field in self.fields for word in field.words)

    @cached_property
    def entries(self) -> dict[str, str]:
        """The description's `name: text` lines, each with the lines that continue it."""
        found: dict[str, str] = {}
        current = ""
        for line in map(str.strip, self.description.text.splitlines()):
            entry = _ENTRY.match(line)
            if entry and entry[1] in self.names:
                current = entry[1]
                found[current] = f"{found.get(current, '')} {entry[2]}"
            elif not line or (entry and not entry[2]):
                current = ""
            elif current:
                found[current] += f"\n{line}"
        return found


def entry_name(line: str) -> str:
    """The name that a docstring's line explains, if it is such a line."""
    entry = _ENTRY.match(line.strip())
    return entry[1] if entry else ""


def reading(tool: ToolSpec, corpus: Corpus) -> Reading:
    return corpus.derive(_readings)[id(tool)]


def _readings(corpus: Corpus) -> dict[int, Reading]:
    # Tools of one list repeat their parameters, so each text and name is read once.
    prose, split = cache(Prose), cache(words)
    return {id(tool): Reading(tool, prose, split) for tool in corpus.tools}


def quoted(names: Sequence[str]) -> str:
    """`a`, `b` and `c`, each in backticks."""
    return listing((f"`{shorten(name, 70)}`" for name in names), most=6)


def fault_of(
    fields: Sequence[Field], one: str, many: str, *, sure: bool = True, **more: Any
) -> Problem:
    """One problem for all of a tool's parameters that share a fault. If not `sure`, a hint."""
    paths = [field.path for field in fields]
    return Problem(
        at=fields[0].parameter.pointer,
        parts=paths,
        message=f"{quoted(paths)} {one if len(paths) == 1 else many}",
        severity=None if sure else Severity.HINT,
        **more,
    )
