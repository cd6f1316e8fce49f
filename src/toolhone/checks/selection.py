"""Which findings the user wants: options, the configuration's defaults, and suppressions."""

from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from toolhone.checks.engine import DIFF_RULES, PROBE_RULES, RULE_PACKAGES
from toolhone.checks.targets import TARGETS
from toolhone.core.config import Config
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Category, Finding
from toolhone.core.parameters import Schema
from toolhone.core.rule import Rule, rule_ids
from toolhone.core.text import did_you_mean, listing

FAIL_LEVELS = ("error", "warning", "hint", "never")

_NAMES: Schema = {"type": "array", "items": {"type": "string"}}
_TEXT: Schema = {"type": "string", "minLength": 1}
_CHECK: Schema = {
    "properties": {
        "select": _NAMES,
        "ignore": _NAMES,
        "targets": {"type": "array", "items": {"enum": list(TARGETS)}},
        "exclude": _NAMES,
        "require_review": {"type": "boolean"},
        "fail_on": {"enum": list(FAIL_LEVELS)},
    },
    "additionalProperties": False,
}
_SUPPRESS: Schema = {
    "items": {
        "type": "object",
        "properties": {
            "rule": _TEXT,
            "subject": _TEXT,
            "reason": {**_TEXT, "description": "why the finding is accepted."},
        },
        "required": ["rule", "reason"],
        "additionalProperties": False,
    }
}


class Suppression(NamedTuple):
    rule: str  # a rule's id or a category
    reason: str
    subject: str = "*"

    def accepts(self, finding: Finding) -> bool:
        return self.rule in (finding.rule, finding.category) and is_about(finding, [self.subject])


class Selection(NamedTuple):
    select: frozenset[str]
    ignore: frozenset[str]
    targets: frozenset[str]
    exclude: Sequence[str]
    fail_on: str
    suppressions: Sequence[Suppression]

    def unsuppressed(self, findings: Iterable[Finding]) -> list[Finding]:
        return [f for f in findings if not any(entry.accepts(f) for entry in self.suppressions)]

    def wants(self, rule: Rule) -> bool:
        """A rule's id outranks its category, so one rule can be kept from an ignored category."""
        for name in (rule.id, rule.category):
            if name in self.ignore or name in self.select:
                return name not in self.ignore
        # Input that was not read must not pass because of a narrow selection.
        return not self.select or rule.id == "unreadable-input"


def select_from(
    config: Config,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    targets: Iterable[str] = (),
    fail_on: str | None = None,
) -> Selection:
    """Options replace the configuration's values, except `ignore`, which adds to them."""
    stored: dict[str, Any] = config.section("check", _CHECK) or {}
    suppressions = [Suppression(**entry) for entry in config.section("suppress", _SUPPRESS) or ()]
    for key, names in (
        ("check.select", stored.get("select", ())),
        ("check.ignore", stored.get("ignore", ())),
        ("suppress.rule", [suppression.rule for suppression in suppressions]),
    ):
        if fault := _unknown_rule(names):
            raise config.error(f"`{key}`: {fault}", "`toolhone explain` lists the rules.")

    select, ignore, targets = split(select), split(ignore), split(targets)
    if fault := _unknown_rule([*select, *ignore]):
        raise ToolhoneError("USAGE", fault, "`toolhone explain` lists the rules.")
    _require_among(targets, list(TARGETS), "target")
    _require_among([fail_on or "error"], FAIL_LEVELS, "level to fail on")
    return Selection(
        frozenset(select or stored.get("select", ())),
        frozenset(ignore) | (frozenset(stored.get("ignore", ())) - frozenset(select)),
        frozenset(targets or stored.get("targets", ())),
        stored.get("exclude", ()),
        fail_on or stored.get("fail_on", "error"),
        suppressions,
    )


def split(names: Iterable[str]) -> list[str]:
    """Names may be repeated, joined by commas, or given as one string."""
    joined = names if isinstance(names, str) else ",".join(names)
    return [name.strip() for name in joined.split(",") if name.strip()]


def is_about(finding: Finding, patterns: Sequence[str]) -> bool:
    grouped = finding.category in (Category.OVERLAP, Category.GRANULARITY)
    names = (finding.subject, *finding.related) if grouped else (finding.subject,)
    return any(matches(name, patterns) for name in names)


def require_matches(only: Iterable[str], names: Collection[str], kinds: str) -> None:
    for pattern in only:
        if not any(matches(name, [pattern]) for name in names):
            message = f"No {kinds} is called `{pattern}`.{did_you_mean(pattern, names)}"
            fix = "Give --only a name, or a pattern such as 'get_*'."
            raise ToolhoneError("USAGE", message, fix)


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def _unknown_rule(names: Sequence[str]) -> str:
    if not names:
        return ""
    packages = (*RULE_PACKAGES, PROBE_RULES, DIFF_RULES)
    known = [*map(str, Category), *(name for package in packages for name in rule_ids(package))]
    unknown = (name for name in names if name not in known)
    return " ".join(f"`{n}` is no rule or category.{did_you_mean(n, known)}" for n in unknown)


def _require_among(names: Iterable[str], known: Sequence[str], what: str) -> None:
    for name in names:
        if name not in known:
            message = f"`{name}` is not a {what}.{did_you_mean(name, known)}"
            raise ToolhoneError("USAGE", message, f"Use {listing(known, 'or', most=20)}.")
