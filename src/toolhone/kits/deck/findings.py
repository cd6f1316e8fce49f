"""A page's findings, and how a tool reports them."""

from collections.abc import Sequence
from typing import Any

from toolhone.core.rule import load_rules
from toolhone.core.text import plural
from toolhone.core.tools import ToolResult
from toolhone.kits.results import failure
from toolhone.kits.svg.page import SvgPage
from toolhone.toolset.errors import ToolError

RULES = "toolhone.kits.svg_rules"

Found = Sequence[dict[str, Any]]  # findings, in their JSON form


def page_findings(page: SvgPage) -> Found:
    rules = load_rules(RULES)
    found = [rule.finding(problem, page.label) for rule in rules for problem in rule.check(page)]
    return [finding.to_json() for finding in sorted(found, key=lambda f: f.location.line or 0)]


def finding_lines(found: Found) -> list[str]:
    """Each problem on a line, and each fix once."""
    lines = []
    for finding in found:
        place = ":".join(str(part) for part in finding["location"].values() if part)
        lines.append(f"{finding['severity']:<8}{place}: {finding['message']} [{finding['rule']}]")
    return [*lines, *dict.fromkeys(f"Fix {f['rule']}: {f['fix']}" for f in found)]


def failed(code: str, state: str, tool: str, found: Found, data: dict[str, Any]) -> ToolResult:
    error = ToolError(
        "\n".join([f"{state}: {plural(len(found), 'problem')}.", *finding_lines(found)]),
        fix=f"Correct them all, then call {tool} again.",
        code=code,
        severity="error" if any(f["severity"] == "error" for f in found) else "warning",
    )
    return failure(error, data | {"findings": found})
