"""Replace a long list of tools with one that finds them and one that calls them."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from toolhone.core.parameters import Schema
from toolhone.core.text import did_you_mean, plural, shorten
from toolhone.core.tools import (
    EFFECT_HINTS,
    ToolResult,
    ToolSource,
    ToolSpec,
    Wrapper,
    compact_json,
    gravest,
)
from toolhone.core.validation import Validator
from toolhone.core.words import stem, words
from toolhone.toolset.errors import ToolError
from toolhone.toolset.overflow import READER
from toolhone.toolset.pipeline import Pipeline, ToolEntry, is_marked
from toolhone.toolset.ranking import STOP_WORDS, Method, Ranking
from toolhone.toolset.threads import in_thread

_LIMIT = 5
_SEARCH: Schema = {
    "query": {
        "type": "string",
        "minLength": 1,
        "maxLength": 2000,
        "description": "One job in a few words, or a tool's name.",
    },
    "limit": {
        "type": "integer",
        "minimum": 1,
        "maximum": 20,
        "default": _LIMIT,
        "description": "How many tools to return.",
    },
}
_CALL: Schema = {
    "name": {"type": "string", "description": "A name that search_tools returned."},
    "arguments": {"type": "object", "description": "Arguments that fit that tool's `inputSchema`."},
}


class Searchable(Wrapper):
    def __init__(self, source: ToolSource, method: Method = "keywords") -> None:
        super().__init__(source)
        self._method: Method = method
        self._pipeline = Pipeline(max_tokens=None)  # results are the source's to bound
        self._specs: dict[str, ToolSpec] | None = None
        self._readers: list[ToolSpec] = []

    async def list_tools(self) -> Sequence[ToolSpec]:
        specs = {spec.name: spec for spec in await self._source.list_tools()}
        if specs != self._specs:
            # A cut result names the tool that reads on, so that one stays in sight.
            self._readers = [spec for spec in specs.values() if is_marked(spec, READER)]
            hidden = [spec for spec in specs.values() if spec not in self._readers]
            ranking = await in_thread(partial(Ranking, hidden, self._method))
            self._pipeline.load(self._entries(hidden, ranking))
            self._specs = specs
        return [*self._pipeline.specs, *self._readers]

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if self._specs is None:
            await self.list_tools()
        if name in (self._specs or ()) and name not in ("search_tools", "call_tool"):
            return await self._source.call(name, arguments)  # models do call what they found
        return await self._pipeline.call(name, arguments)

    def _entries(self, specs: list[ToolSpec], ranking: Ranking) -> dict[str, ToolEntry]:
        topics = _topics(specs)
        search = _entry(
            "search_tools",
            f"Find the tool for a job among {plural(len(specs), 'tool')}, and get its schema. "
            f"Use before call_tool, once for each job. Topics: {topics}.",
            _SEARCH,
            "read",
            partial(_search, ranking, topics),
        )
        about = "Run a tool that search_tools found. Use once you have seen its schema."
        call = _entry("call_tool", about, _CALL, gravest(specs), self._call)
        return {entry.spec.name: entry for entry in (search, call)}

    async def _call(self, arguments: dict[str, Any]) -> ToolResult:
        name, known = arguments["name"], self._specs or {}
        if name not in known:
            raise ToolError(
                f"There is no tool `{shorten(name)}`.{did_you_mean(name, known)}",
                fix="Call search_tools, and use a name that it returns.",
                code="UNKNOWN_TOOL",
            )
        return await self._source.call(name, arguments.get("arguments", {}))


async def _search(ranking: Ranking, topics: str, arguments: dict[str, Any]) -> ToolResult:
    found = await in_thread(
        partial(ranking.best, arguments["query"], int(arguments.get("limit", _LIMIT)))
    )
    data: dict[str, Any] = {
        "tools": [
            {"name": s.name, "description": s.description, "inputSchema": s.input_schema}
            | ({"effect": s.effect} if s.annotations else {})
            for s in found
        ]
    }
    if not found:
        data["next_step"] = f"No tool matches. Search again with other words, such as: {topics}."
    return ToolResult.of_text(compact_json(data), data=data)


def _entry(
    name: str,
    description: str,
    parameters: Schema,
    effect: str,
    run: Callable[[dict[str, Any]], Awaitable[ToolResult]],
) -> ToolEntry:
    schema = {
        "type": "object",
        "properties": parameters,
        "required": list(parameters)[:1],
        "additionalProperties": False,
    }
    definition = {"name": name, "description": description, "inputSchema": schema}
    spec = ToolSpec(definition | {"annotations": EFFECT_HINTS[effect]})
    return ToolEntry(spec, Validator(schema, whole="The arguments"), run)


def _topics(specs: Sequence[ToolSpec]) -> str:
    """A model searches only for what it expects to find, so it is told the commonest words."""
    named = [word for spec in specs for word in words(spec.name) if word not in STOP_WORDS]
    spelling = {stem(word): word for word in reversed(named)}
    return ", ".join(spelling[root] for root, _ in Counter(map(stem, named)).most_common(24))
