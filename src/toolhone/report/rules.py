"""The rule reference, made from the rules themselves."""

import textwrap

from toolhone.checks.engine import CONTEXT_RULES, DIFF_RULES, PROBE_RULES, SKILL_RULES, TOOL_RULES
from toolhone.checks.targets import LIMITS, TARGETS
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Basis, Category
from toolhone.core.rule import Rule, load_rules
from toolhone.core.text import did_you_mean
from toolhone.report.terminal import table

_GROUPS = {
    "check: tools": TOOL_RULES,
    "check: skills": SKILL_RULES,
    "check: context and budgets": CONTEXT_RULES,
    "probe": PROBE_RULES,
    "diff": DIFF_RULES,
    "trace stats": "toolhone.trace.rules",
    "kit deck check-svg": "toolhone.kits.svg_rules",
}


def all_rules() -> dict[str, list[Rule]]:
    """Every rule, under the command that runs it."""
    order = tuple(Category)
    return {
        title: sorted(load_rules(package), key=lambda r: (order.index(r.category), r.severity.rank))
        for title, package in _GROUPS.items()
    }


def find_rules(name: str | None) -> dict[str, list[Rule]]:
    """The rule or the category of that name, or with no name every rule."""
    groups = all_rules()
    if name is None:
        return groups
    wanted = name.lower().replace("_", "-")
    found = {
        title: named
        for title, rules in groups.items()
        if (named := [rule for rule in rules if wanted in (rule.id, rule.category)])
    }
    if not found:
        known = [*map(str, Category), *(rule.id for rules in groups.values() for rule in rules)]
        message = f"`{name}` is no rule or category.{did_you_mean(wanted, known)}"
        raise ToolhoneError("USAGE", message, "`toolhone explain` lists the rules.")
    return found


def rule_json(rule: Rule) -> dict[str, str]:
    fields = ("id", "category", "severity", "basis", "summary", "why", "question", "fix")
    return {name: str(getattr(rule, name)) for name in fields}


def rule_text(rule: Rule) -> str:
    paragraphs = [rule.summary, *rule.why.split("\n\n"), f"Fix: {rule.fix}"]
    if rule.question:
        paragraphs.insert(-1, f"`toolhone review` asks: {rule.question}")
    head = f"{rule.id} ({rule.category}, {_level(rule)})"
    if rule.category is Category.PORTABILITY:
        paragraphs.append("`toolhone explain limits` gives each limit with its source and date.")
    return "\n\n".join([head, *(textwrap.fill(text, 96) for text in paragraphs if text)])


def rules_text(groups: dict[str, list[Rule]]) -> str:
    lines = []
    for title, rules in groups.items():
        rows = [[rule.id, rule.category, _level(rule), rule.summary] for rule in rules]
        lines += [*table((title, "", "", ""), rows), ""]
    return "\n".join([*lines, "`toolhone explain RULE` says why a rule matters and how to fix it."])


def rules_markdown(groups: dict[str, list[Rule]]) -> str:
    lines = ["# Rules", "", "This page is the output of `toolhone explain --format markdown`."]
    for title, rules in groups.items():
        lines += ["", f"## {title}"]
        for rule in rules:
            lines += [
                "",
                f"### {rule.id}",
                "",
                f"`{rule.category}`, {_level(rule)}. {rule.summary}",
            ]
            asked = rule.question and f"**Review asks:** {rule.question}"
            for paragraph in filter(None, (rule.why, asked, f"**Fix:** {rule.fix}")):
                lines += ["", paragraph]
    return "\n".join(lines)


def limits_text(*, as_markdown: bool = False) -> str:
    header = ("target", "limit", "read on", "source", "value")
    rows = [
        [TARGETS[limit.target], limit.name, limit.date, limit.source, _value(limit.value)]
        for limit in LIMITS
    ]
    if as_markdown:
        from toolhone.report import markdown

        return "\n".join(markdown.table(header, rows))
    return "\n".join(table(header, rows))


def _value(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{most:,} {what}" for what, most in value.items())
    if isinstance(value, tuple):
        return ", ".join(value)
    return "yes" if value is True else str(value)


def _level(rule: Rule) -> str:
    """The most that it reports without a review, or "judged" where only a review reports it."""
    return str(rule.severity if rule.basis is Basis.FACT else rule.basis)
