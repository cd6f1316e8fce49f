"""The user's own valid arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolhone.core.documents import Pointer, read_document
from toolhone.core.parameters import Schema
from toolhone.core.text import did_you_mean
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import refuse, require_valid
from toolhone.probe.values import validator_of

_CODE = "BAD_SAMPLES"
_FIX = "Write `version: 1`, then `tools: {TOOL: {NAME: VALUE}}` or `defaults: {NAME: VALUE}`."
_FORMAT: Schema = {
    "type": "object",
    "properties": {
        "version": {"const": 1},
        "defaults": {"type": "object"},
        "tools": {
            "type": "object",
            "additionalProperties": {"type": ["object", "array"], "items": {"type": "object"}},
        },
    },
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Samples:
    defaults: Mapping[str, Any] = field(default_factory=dict)  # for any parameter of that name
    tools: Mapping[str, Any] = field(default_factory=dict)

    def of(self, tool: ToolSpec) -> list[dict[str, Any]]:
        """At least one set of arguments, which may be incomplete or empty."""
        names = {parameter.name for parameter in tool.parameters()}
        shared = {name: value for name, value in self.defaults.items() if name in names}
        own = self.tools.get(tool.name) or {}
        return [shared | arguments for arguments in (own if isinstance(own, list) else [own])]


def read_samples(path: Path, tools: Sequence[ToolSpec]) -> Samples:
    """A sample that breaks its schema is refused, or the tool would get the blame for it."""
    document = read_document(path)
    require_valid(document, _FORMAT, _CODE, _FIX)
    samples = Samples(document.data.get("defaults", {}), document.data.get("tools", {}))
    names = {tool.name for tool in tools}
    parameters = {parameter.name for tool in tools for parameter in tool.parameters()}
    problems: list[tuple[Pointer, str]] = [
        ((key, name), f"There is no {noun} `{name}`.{did_you_mean(name, known)}")
        for key, noun, known in (("tools", "tool", names), ("defaults", "parameter", parameters))
        for name in document.data.get(key, ())
        if name not in known
    ]
    for tool in tools:
        validator = validator_of(tool.input_schema)
        for arguments in samples.of(tool):
            for wrong in validator.violations(arguments):
                if wrong.at and wrong.at[0] in arguments:
                    place = ("tools", tool.name) if tool.name in samples.tools else ("defaults",)
                    problems.append(((*place, *wrong.at), f"For {tool.name}, {wrong.message}"))
    refuse(document, problems, _CODE, "Correct the samples, so that each is a valid call.")
    return samples
