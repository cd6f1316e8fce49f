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

_MANIFESTS = ("toolhone.toml", "pyproject.toml", "package.json", "go.mod", "README.md")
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
        if file := _file(found.location.path):
            fields |= {"file": file.as_posix(), "line": str(found.location.line or 1)}
        head = ",".join(
            f"{key}={_escape(value).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in fields.items()
        )
        level = "notice" if found.severity is Severity.HINT else found.severity.value
        lines.append(f"::{level} {head}::{_escape(f'{headline(found)} Fix: {found.fix}')}")
    return lines


def _result(found: Finding) -> dict[str, Any]:
    text = printable(f"{headline(found)} Fix: {found.fix}")
    file, line = _file(found.location.path), found.location.line
    if file is None:
        file, line = _stand_in(found.location.path), None
        text += " (Its line in the source is not known.)"
    uri = file.as_uri() if file.is_absolute() else quote(file.as_posix(), errors="replace")
    place = {
        "logicalLocations": [{"name": found.subject}],
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}},
    }
    identity = ascii((found.rule, found.subject, found.related, found.parts))
    return {
        "ruleId": found.rule,
        "level": "note" if found.severity is Severity.HINT else found.severity.value,
        # In SARIF, square brackets would make a link.
        "message": {"text": text.replace("[", r"\[").replace("]", r"\]")},
        "locations": [place],
        "partialFingerprints": {"toolhone/v1": hashlib.sha256(identity.encode()).hexdigest()[:32]},
    }


def _stand_in(server: str) -> Path:
    """GitHub refuses the whole upload if one result has no file, so a server's script stands in."""
    files = (_file(word.partition(":")[0]) for word in (*server.split()[::-1], *_MANIFESTS))
    inside = (file for file in files if file and file.suffix and not file.is_absolute())
    return next(inside, Path(_MANIFESTS[0]))


def _file(written: str) -> Path | None:
    """From the working folder, where it is inside it. A server's label is no file."""
    path = Path(written)
    try:
        if not path.is_file():
            return None
    except OSError:  # a server's command can be longer than a file's name
        return None
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _escape(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
