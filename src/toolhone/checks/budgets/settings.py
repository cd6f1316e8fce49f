"""The `[budget]` table of the configuration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.core.parameters import Schema


def _table(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _record(*required: str, **keys: Schema) -> Schema:
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": keys, "required": list(required)}


_TOKENS: Schema = {"type": "integer", "minimum": 1}
_COUNT: Schema = {"type": "integer", "minimum": 0}
_TEXT: Schema = {"type": "string", "minLength": 1}
_TEXTS: Schema = {"type": "array", "items": _TEXT, "minItems": 1}
_RANGE: Schema = {"type": "array", "items": _COUNT, "minItems": 2, "maxItems": 2}
_CHOICE = _record("count", "of", count={"anyOf": [_COUNT, _RANGE]}, of=_TEXTS)
_SCHEMA = _record(
    corpus=_TEXTS,
    total=_TOKENS,
    always=_TOKENS,
    files=_table(_TOKENS),
    tools=_table(_TOKENS),
    load_sets=_table(
        _record(
            files=_TEXTS, tools=_TEXTS, choose={"type": "array", "items": _CHOICE}, ceiling=_TOKENS
        )
    ),
    exempt=_table(_TEXT),
    registries=_table(
        _record(
            "ids",
            ids={"anyOf": [_TEXT, _TEXTS]},
            count=_COUNT,
            files=_TEXT,
            headings=_TEXT,
            stated=_table(_TEXT),
        )
    ),
    defers=_table(_TEXT),
    schemas=_table(_TEXT),
    accepted=_table(_TEXT),
)


@dataclass(frozen=True)
class Settings:
    corpus: Sequence[str] = ()
    total: int | None = None
    always: int | None = None
    files: Mapping[str, int] = field(default_factory=dict)
    tools: Mapping[str, int] = field(default_factory=dict)
    load_sets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    exempt: Mapping[str, str] = field(default_factory=dict)  # pattern: reason
    registries: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    defers: Mapping[str, str] = field(default_factory=dict)  # pattern: the file with authority
    schemas: Mapping[str, str] = field(default_factory=dict)  # name: the file that owns it
    accepted: Mapping[str, str] = field(default_factory=dict)  # a duplicate's key: reason


def read_settings(corpus: Corpus) -> Settings:
    """Raises AUDIT_SETUP_ERROR, naming every key that is wrong."""
    settings = Settings(**corpus.config.section("budget", _SCHEMA) or {})
    if faults := _faults(settings):
        raise corpus.config.error(" ".join(faults), "Correct it; docs/budgets.md lists the keys.")
    return settings


def _faults(settings: Settings) -> list[str]:
    """What the schema cannot say in plain words."""
    faults = [
        f"`budget.{table}.{key}` gives no reason."
        for table, reasons in (("exempt", settings.exempt), ("accepted", settings.accepted))
        for key, reason in reasons.items()
        if not reason.strip()
    ]
    for name, entry in settings.load_sets.items():
        if not any(entry.get(key) for key in ("files", "tools", "choose")):
            faults.append(f"`budget.load_sets.{name}` needs `files`, `tools` or `choose`.")
        faults += [
            f"`budget.load_sets.{name}.choose[{index}].count` must be [fewest, most]."
            for index, choice in enumerate(entry.get("choose", ()))
            if isinstance(count := choice["count"], list) and count != sorted(count)
        ]
    for name, entry in settings.registries.items():
        if ("files" in entry) == ("headings" in entry):
            faults.append(f"`budget.registries.{name}` needs either `files` or `headings`.")
        faults += [
            f"`budget.registries.{name}.stated.{file}` must hold `{{count}}` once, beside words."
            for file, phrase in entry.get("stated", {}).items()
            if phrase.count("{count}") != 1 or phrase.strip() == "{count}"
        ]
    return faults
