"""Keep `diff` from calling it a break when a schema enforces what its description already said."""

from dataclasses import replace

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.contract.pairs import Pair, fields
from toolhone.contract.rules.input_narrowed import LIMITED, input_narrowed
from toolhone.contract.schemas import losses
from toolhone.core.findings import Finding, Severity
from toolhone.core.tools import ToolSpec

# Their edits hold a description's whole list of choices, or its bound, and only where that is sure.
_RULES = ("choices-in-prose", "missing-bound")


def findings_of(pair: Pair) -> list[Finding]:
    """The pair's findings, in which a limit that the old text stated is only a warning."""
    findings = pair.findings()
    if not any(map(_is_limit, findings)):
        return findings
    kept = {path for old, new in pair.both() for path in _kept_promises(old, new)}
    said = "The old description said so, so calls that followed it still work."
    return [
        replace(found, severity=Severity.WARNING, message=f"{found.message} {said}")
        if _is_limit(found) and found.parts and found.parts[0].removesuffix("[]") in kept
        else found
        for found in findings
    ]


def _is_limit(found: Finding) -> bool:
    return found.rule == input_narrowed.id and LIMITED in found.message


def _kept_promises(old: ToolSpec, new: ToolSpec) -> list[str]:
    """The parameters whose new schema takes every value that the old text allowed."""
    was, now = fields(old.input_schema), fields(new.input_schema)
    kept = []
    for found in audit(Corpus([old]), lambda rule: rule.id in _RULES):
        for path, limit in (found.edit or {}).get("parameters", {}).items():
            if path not in was or path not in now:
                continue
            schema, stated = was[path].schema, limit
            if "enum" in stated and isinstance(schema.get("items"), dict):
                stated = {"items": schema["items"] | stated}
            sides = ({"properties": {"it": each}} for each in (schema | stated, now[path].schema))
            if not losses(*sides):
                kept.append(path)
    return kept
