"""Findings for code hosts: SARIF 2.1.0, and GitHub's workflow commands."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from toolhone import __version__
from toolhone.core.findings import Finding, Severity
from toolhone.core.text import printable
from toolhone.report.findings import headline

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def sarif(findings: Sequence[Finding]) -> dict[str, Any]:
    rules = [
        {
            "id": found.rule,
            "shortDescription": {"text": found.summary or found.rule},
            "help": {"text": f"Run `toolhone explain {found.rule}`."},
            "properties": {"tags": [found.category.value]},
        }
        for found in {found.rule: found for found in findings}.values()
    ]
    driver = {"name": "toolhone", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "results": [_result(found) for found in findings]}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def github(findings: Sequence[Finding]) -> list[str]:
    lines = []
    for found in findings:
        fields = {"title": found.rule}
        if file := _file(found):
            fields |= {"file": file.as_posix(), "line": str(found.location.line or 1)}
        head = ",".join(
            f"{key}={_escape(value).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in fields.items()
        )
        level = "notice" if found.severity is Severity.HINT else found.severity.value
        lines.append(f"::{level} {head}::{_escape(f'{headline(found)} Fix: {found.fix}')}")
    return lines


def _result(found: Finding) -> dict[str, Any]:
    place: dict[str, Any] = {"logicalLocations": [{"name": found.subject}]}
    if file := _file(found):
        uri = file.as_uri() if file.is_absolute() else quote(file.as_posix(), errors="replace")
        place["physicalLocation"] = {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": found.location.line or 1},
        }
    identity = ascii((found.rule, found.subject, found.related, found.parts))
    text = printable(f"{headline(found)} Fix: {found.fix}")
    return {
        "ruleId": found.rule,
        "level": "note" if found.severity is Severity.HINT else found.severity.value,
        # In SARIF, square brackets would make a link.
        "message": {"text": text.replace("[", r"\[").replace("]", r"\]")},
        "locations": [place],
        "partialFingerprints": {"toolhone/v1": hashlib.sha256(identity.encode()).hexdigest()[:32]},
    }


def _file(found: Finding) -> Path | None:
    """The finding's file, from the working folder where it is inside it. A server has none."""
    path = Path(found.location.path)
    try:
        if not path.is_file():
            return None
    except OSError:  # a server's command can be longer than a file's name
        return None
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _escape(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
