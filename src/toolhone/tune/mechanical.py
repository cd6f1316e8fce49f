"""Edits that need no example: the mechanical fixes of `check`, and enums that a server confirms."""

import json
from collections.abc import Iterator, Sequence

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.checks.wording.choices import listed_choices
from toolhone.tune.edits import Edit, Originals, Piece
from toolhone.tune.examples import Example, leaves
from toolhone.tune.faults import Diagnosis


def check_fixes(originals: Originals, examples: Sequence[Example]) -> Iterator[Edit]:
    """Choices in prose become an enum, and a parameter's `"required": true` moves to its list."""
    tools = list(originals.tools.values())
    found = audit(Corpus(tools), lambda rule: rule.id == "choices-in-prose")
    choices = {
        (finding.subject, name): entry["enum"]
        for finding in found
        for name, entry in (finding.edit or {}).get("parameters", {}).items()
        if "enum" in entry
    }
    for tool in tools:
        for parameter in tool.parameters():
            keys: dict[str, object] = {}
            values = choices.get((tool.name, parameter.name), [])
            if _fits(values, tool.name, parameter.name, examples):
                keys["enum"] = values
            if isinstance(required := parameter.schema.get("required"), bool):
                keys["required"] = required or parameter.required
            if keys:
                yield Edit(Piece("schema", tool.name, parameter.name), json.dumps(keys), "check")


def confirmed_enum(
    fault: Diagnosis, tool: str, name: str, originals: Originals, examples: Sequence[Example]
) -> Iterator[Edit]:
    """From a refusal that lists the values. Those that tasks use may be only some of them."""
    parameter = originals.parameter(tool, name)
    if not parameter or parameter.types != {"string"} or "enum" in parameter.schema:
        return
    seen = any(e.subject == tool and name in e.arguments for e in examples)
    for result in (r for event in fault.events for r in event.results if r.is_error):
        values = listed_choices(result.text)
        if seen and _fits(values, tool, name, examples):
            yield Edit(Piece("schema", tool, name), json.dumps({"enum": values}))
            return


def _fits(values: list[str], tool: str, name: str, examples: Sequence[Example]) -> bool:
    used = [e.arguments[name] for e in examples if e.subject == tool and name in e.arguments]
    return bool(values) and all(value in values for value in leaves(used))
