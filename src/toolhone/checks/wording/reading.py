"""What a tool's definition says of each parameter, wherever it says it."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import takewhile
from operator import getitem
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.language import language
from toolhone.checks.wording.phrases import MOST_READ, plain, word_set
from toolhone.core.documents import Pointer
from toolhone.core.effects import seems_to_read
from toolhone.core.parameters import Parameter, declared_types, flatten, subschemas
from toolhone.core.rule import Problem
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

# `name (type): text`, `- name - text` and `:param name: text`, as docstrings list parameters.
ENTRY = re.compile(
    r"(?:[-*•] |:param )?[`*]{0,2}([A-Za-z_]\w{0,63})[`*]{0,2} ?(?:[(（][^()]{0,60}[)）])?"
    r"(?: ?[:：]| [-–—] )(.*)",
    re.ASCII,
)
SELECTORS = word_set("action operation op method command mode")
_PAGE_SIZES = word_set("""
    limit maxresults maxitems maxcount maxrecords maxrows maxentries pagesize perpage pagelen
    numresults
""")
_PAGING = word_set("""
    page offset cursor skip start from after before since until next continuation marker token
""")
# Records that pile up with use, unlike labels, boards or settings.
_GROWING = word_set("""
    issues tickets tasks cards messages emails calls comments events logs traces orders invoices
    transactions payments contacts customers leads users posts notes records commits runs builds
    deployments executions incidents monitors dashboards conversations activities bookmarks
    notifications
""")


class Field:
    """A parameter, with what the tool's description adds about it."""

    def __init__(self, parameter: Parameter, owner: "Reading") -> None:
        self.name, self.path, self.schema = parameter.name, parameter.path, parameter.schema
        self.pointer, self.required = parameter.pointer, parameter.required
        self.is_nested = parameter.is_nested
        self.words = name_words(self.name)
        self.head = self.words[-1] if self.words else ""  # `type` in `chart_type`
        self._parameter, self._owner = parameter, owner
        items = self.schema.get("items")
        # The schema of one value: that of the items, where this is an array.
        self.value = flatten(owner.tool.input_schema, items)[1] if items else self.schema
        text = self.schema.get("description") or self.value.get("description")
        if not isinstance(text, str) or not text.strip():
            text = "" if self.is_nested else owner.entries.get(self.name, "")
        self.about = text[:MOST_READ].strip()
        self.plain = plain(self.about)

    @cached_property
    def is_bare(self) -> bool:
        """Whether nothing but its name and type tells a model what to send."""
        if self.about or self.has("enum", "const", "format", "pattern", "examples", "example"):
            return False
        parent = self.path.removesuffix(self.name).rstrip(".[]")
        # The description of an object often covers its keys.
        return parent not in self._owner.described and not self._owner.mentions(self)

    @cached_property
    def written(self) -> Any:
        """The schema as it stands, with its references and unions."""
        definition: Any = self._owner.tool.definition
        try:
            return reduce(getitem, self.pointer, definition)
        except (LookupError, TypeError):  # its parent was put together from a `$ref` and more
            return self.schema

    @property
    def takes_null(self) -> bool:
        nodes = [self.schema, *(node for _, node in subschemas(self.written))]
        is_typed = bool(self._parameter.types)
        return not is_typed or any("null" in declared_types(n) or n.get("nullable") for n in nodes)

    @property
    def is_page_size(self) -> bool:
        return not self.is_nested and "".join(self.words) in _PAGE_SIZES

    @property
    def is_paging(self) -> bool:
        return not self.is_page_size and not _PAGING.isdisjoint(self.words)

    def has(self, *keywords: str) -> bool:
        """Whether the schema, its items or a branch of its union has one of these keywords."""
        return not self._keywords.isdisjoint(keywords)

    def is_a(self, *types: str) -> bool:
        if isinstance(declared := self.schema.get("type"), str):
            return declared in types
        return bool(self._parameter.types) and self._parameter.types.issubset(types)

    @cached_property
    def _keywords(self) -> set[str]:
        found = {*self.schema, *self.value}
        for schema in (self.schema, self.value):
            branches = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
            for branch in branches if isinstance(branches, list) else ():
                found.update(flatten(self._owner.tool.input_schema, branch)[1])
        return found


class Reading:
    """One tool, read once for all the rules."""

    def __init__(self, tool: ToolSpec) -> None:
        self.tool = tool
        self.name = name_words(tool.name)
        self.description = tool.description[:MOST_READ].strip()
        self.plain = plain(self.description)
        parameters = tool.parameters(nested=True)
        self.names = frozenset(parameter.name for parameter in parameters)
        self.fields = [Field(parameter, self) for parameter in parameters]
        self.top = [field for field in self.fields if not field.is_nested]

    @cached_property
    def is_known_language(self) -> bool:
        """Whether the word lists cover it, so that the lack of a word means something."""
        return language(self.description) != "other"

    @cached_property
    def texts(self) -> list[tuple[Pointer, str]]:
        """The tool's description and those of its parameters, each with its place."""
        own = [(f.pointer, f.about) for f in self.fields if "description" in f.schema]
        return [(("description",), self.description), *own]

    @cached_property
    def described(self) -> frozenset[str]:
        return frozenset(field.path for field in self.fields if field.about)

    @cached_property
    def selector(self) -> Field | None:
        """The parameter that picks among the tool's jobs."""
        return next((f for f in self.top if f.head in SELECTORS and f.is_a("string")), None)

    @cached_property
    def is_paged(self) -> bool:
        return any(field.is_paging for field in self.fields)

    @cached_property
    def growing(self) -> str:
        """The records that it lists, if they pile up: `tasks` in `get_tasks_for_project`."""
        name = takewhile(lambda word: word not in ("for", "by", "in", "of", "from"), self.name)
        nouns = [word for word in name if word not in ("list", "all")]
        return nouns[-1] if nouns and nouns[-1] in _GROWING and seems_to_read(self.tool) else ""

    @cached_property
    def entries(self) -> dict[str, str]:
        """The description's `name: text` lines, each with the lines that continue it."""
        found: dict[str, str] = {}
        current = ""
        for line in map(str.strip, self.description.splitlines()):
            entry = ENTRY.match(line)
            if entry and entry[1] in self.names:
                current = entry[1]
                found[current] = f"{found.get(current, '')} {entry[2]}"
            elif not line or (entry and not entry[2]):
                current = ""
            elif current:
                found[current] += f"\n{line}"
        return found

    def mentions(self, field: Field) -> bool:
        """Whether the description names it as code. A plain word turns up by chance."""
        if len(field.words) > 1:
            return field.name in self.description
        marks = ("`{}`", "'{}'", '"{}"', "{}:", "{}=", "{} (")
        return any(mark.format(field.name.lower()) in self.plain for mark in marks)


def reading(tool: ToolSpec, corpus: Corpus) -> Reading:
    return corpus.derive(_readings)[id(tool)]


def _readings(corpus: Corpus) -> dict[int, Reading]:
    return {id(tool): Reading(tool) for tool in corpus.tools}


@lru_cache(maxsize=50_000)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(words(name[:200]))


@lru_cache(maxsize=50_000)
def fold(name: str) -> str:
    """The same for `page_size`, `pageSize` and `page-size`."""
    return name.replace("_", "").replace("-", "").lower()


def is_script(tool: ToolSpec) -> bool:
    """Its definition is made from a command line, which has no annotations and few keywords."""
    return tool.origin.label.startswith("scripts:")


def is_strict(tool: ToolSpec) -> bool:
    """Strict mode requires every parameter and refuses bounds, whatever a description says."""
    return tool.definition.get("strict") is True


def quoted(names: Iterable[str]) -> str:
    """`a`, `b` and `c`. None is left out: the text report cuts what is too long."""
    marked = [f"`{name}`" for name in names]
    return listing(marked, most=len(marked))


def fault_of(fields: Sequence[Field], one: str, many: str, **more: Any) -> Problem:
    """One problem for all of a tool's parameters that share a fault."""
    paths = [field.path for field in fields]
    message = f"{quoted(paths)} {one if len(paths) == 1 else many}"
    return Problem(at=fields[0].pointer, parts=paths, message=message, **more)
