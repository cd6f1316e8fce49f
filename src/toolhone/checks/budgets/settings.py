"""The `[budget]` table of the configuration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.core.parameters import Schema
from toolhone.core.text import did_you_mean


def _table(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _record(*required: str, **keys: Schema) -> Schema:
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": keys, "required": list(required)}


_TOKENS: Schema = {"type": "integer", "minimum": 1}
_COUNT: Schema = {"type": "integer", "minimum": 0}
_TEXT: Schema = {"type": "string", "minLength": 1}
_TEXTS: Schema = {"type": "array", "items": _TEXT, "minItems": 1}
_ONE_OR_MORE: Schema = {"anyOf": [_TEXT, _TEXTS]}
_RANGE: Schema = {"type": "array", "items": _COUNT, "minItems": 2, "maxItems": 2}
_CHOICE = _record("count", "of", count={"anyOf": [_COUNT, _RANGE]}, of=_TEXTS, exclude=_TEXTS)
_SCHEMA = _record(
    corpus=_TEXTS,
    total=_TOKENS,
    always=_TOKENS,
    files=_table(_TOKENS),
    tools=_table(_TOKENS),
    load_sets=_table(
        _record(
            include=_TEXTS,
            files=_TEXTS,
            again=_TEXTS,
            exclude=_TEXTS,
            tools=_TEXTS,
            choose={"type": "array", "items": _CHOICE},
            ceiling=_TOKENS,
        )
    ),
    exempt=_table(_TEXT),
    registries=_table(
        _record(
            "ids",
            ids=_ONE_OR_MORE,
            numbered={"type": "boolean"},
            count=_COUNT,
            files=_TEXT,
            headings=_TEXT,
            stated=_table(_ONE_OR_MORE),
        )
    ),
    defers=_table(_ONE_OR_MORE),
    schemas=_table(_TEXT),
    accepted=_table(_TEXT),
)


@dataclass(frozen=True)
class BudgetSettings:
    corpus: Sequence[str] = ()
    total: int | None = None
    always: int | None = None
    files: Mapping[str, int] = field(default_factory=dict)
    tools: Mapping[str, int] = field(default_factory=dict)
    load_sets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    exempt: Mapping[str, str] = field(default_factory=dict)  # pattern: reason
    registries: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    defers: Mapping[str, Any] = field(default_factory=dict)  # pattern: the files with authority
    schemas: Mapping[str, str] = field(default_factory=dict)  # name: the file that owns it
    accepted: Mapping[str, str] = field(default_factory=dict)  # a duplicate's key: reason


def read_settings(corpus: Corpus) -> BudgetSettings:
    """Raises AUDIT_SETUP_ERROR, naming every key that is wrong."""
    settings = BudgetSettings(**corpus.config.section("budget", _SCHEMA) or {})
    if faults := _faults(settings):
        raise corpus.config.error(" ".join(faults), "Correct it; docs/budgets.md lists the keys.")
    return settings


def each_of(value: str | Sequence[str]) -> Sequence[str]:
    return [value] if isinstance(value, str) else value


def _faults(settings: BudgetSettings) -> list[str]:
    """What the schema cannot say in plain words."""
    faults = [
        f"`budget.{table}.{key}` gives no reason."
        for table, reasons in (("exempt", settings.exempt), ("accepted", settings.accepted))
        for key, reason in reasons.items()
        if not reason.strip()
    ]
    for name, entry in settings.load_sets.items():
        if not any(entry.get(key) for key in ("include", "files", "again", "tools", "choose")):
            faults.append(f"`budget.load_sets.{name}` needs `files`, `tools` or `choose`.")
        faults += [
            f"`budget.load_sets.{name}` includes `{other}`, which is no load set."
            + did_you_mean(other, settings.load_sets)
            for other in entry.get("include", ())
            if other not in settings.load_sets
        ]
        faults += [
            f"`budget.load_sets.{name}.choose[{index}].count` must be [fewest, most]."
            for index, choice in enumerate(entry.get("choose", ()))
            if isinstance(count := choice["count"], list) and count != sorted(count)
        ]
    try:
        included_first(settings)
    except CycleError as error:
        faults.append(f"Load sets include each other: {' > '.join(reversed(error.args[1]))}.")
    return faults + [fault for entry in settings.registries.items() for fault in _unusable(*entry)]


def _unusable(name: str, entry: Mapping[str, Any]) -> Iterator[str]:
    key = f"budget.registries.{name}"
    if "files" in entry and "headings" in entry:
        yield f"`{key}` needs either `files` or `headings`, and has both."
    if not entry.keys() & {"files", "headings", "numbered", "count", "stated"}:
        yield f"`{key}` needs either `files` or `headings`, or a count to check."
    if entry.get("numbered") and ".md" not in str(entry["ids"]).lower():
        yield f"`{key}` is numbered, so its `ids` must be a Markdown file."
    for file, phrases in entry.get("stated", {}).items():
        if any(p.count("{count}") != 1 or p.strip() == "{count}" for p in each_of(phrases)):
            yield f"`{key}.stated.{file}` must hold `{{count}}` once, beside words."


def included_first(settings: BudgetSettings) -> list[str]:
    """The load sets' names, each after those that it includes."""
    includes = {name: entry.get("include", ()) for name, entry in settings.load_sets.items()}
    return list(TopologicalSorter(includes).static_order())
