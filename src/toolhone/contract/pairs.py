"""Match each definition with its later self, and run the rules on the two."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

from toolhone.contract.schemas import Loss, losses
from toolhone.core.asking import fingerprint
from toolhone.core.findings import Finding, Location, Severity
from toolhone.core.parameters import Parameter, Schema, parameters_of
from toolhone.core.rule import load_rules
from toolhone.core.skills import Skill
from toolhone.core.text import listing
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolSpec
from toolhone.core.words import terms

RULES = "toolhone.contract.rules"

_ALIKE = 0.55  # of a removed and an added one, to be taken for a rename


@dataclass(frozen=True, eq=False)
class Contract:
    """A tool, or a skill in a tool's form, with a digest of its instructions under `body`."""

    kind: str
    spec: ToolSpec
    tokens: int
    location: Location

    @classmethod
    def of(cls, subject: ToolSpec | Skill) -> "Contract":
        if isinstance(subject, ToolSpec):
            return cls("tool", subject, subject.tokens, subject.locate())
        named = {"name": subject.name, "description": subject.description}
        spec = ToolSpec(named | {"body": fingerprint(subject.body)})
        return cls("skill", spec, count_tokens(subject.text), subject.locate())

    @cached_property
    def marks(self) -> tuple[set[str], ...]:
        spec = self.spec
        names = {parameter.name for parameter in spec.parameters()}
        inside = {spec.definition["body"]} if self.kind == "skill" else names
        return set(terms(spec.description[:2000])), inside, set(terms(spec.name))


@dataclass(frozen=True)
class Pair:
    """One side is None for what was added or removed."""

    old: Contract | None
    new: Contract | None

    @property
    def either(self) -> Contract:
        found = self.old or self.new
        assert found, "a pair has at least one side"
        return found

    @property
    def tokens(self) -> int:
        return (self.new.tokens if self.new else 0) - (self.old.tokens if self.old else 0)

    def both(self) -> Iterator[tuple[ToolSpec, ToolSpec]]:
        """The two, if there are two."""
        if self.old and self.new:
            yield self.old.spec, self.new.spec

    def findings(self) -> list[Finding]:
        problems = ((rule, p) for rule in load_rules(RULES) for p in rule.check(self))
        place = (self.new or self.either).location
        return [
            replace(rule.finding(problem, self.either.spec.name or "(no name)"), location=place)
            for rule, problem in problems
        ]


def changed(old: Sequence[Contract], new: Sequence[Contract]) -> list[Pair]:
    pairs = list(_by_name(old, new))
    removed = [pair.old for pair in pairs if pair.old and not pair.new]
    added = [pair.new for pair in pairs if pair.new and not pair.old]
    renamed = _take_renamed(removed, added)
    return [
        *(Pair(each, None) for each in removed),
        *renamed,
        *(pair for pair in pairs if pair.old and pair.new),
        *(Pair(None, each) for each in added),
    ]


def _by_name(old: Sequence[Contract], new: Sequence[Contract]) -> Iterator[Pair]:
    sides: defaultdict[tuple[str, str], tuple[list[Contract], ...]] = defaultdict(lambda: ([], []))
    for side, definitions in enumerate((old, new)):
        for each in definitions:
            sides[each.kind, each.spec.name][side].append(each)
    for before, after in sides.values():  # two servers may each have a tool of one name
        gone = [each for each in before if all(each.spec != other.spec for other in after)]
        come = [each for each in after if all(each.spec != other.spec for other in before)]
        yield from (Pair(*both) for both in zip_longest(gone, come))


def _take_renamed(removed: list[Contract], added: list[Contract]) -> list[Pair]:
    """The most alike first. They leave both lists."""
    scored = [(score, a, b) for a in removed for b in added if (score := _likeness(a, b)) >= _ALIKE]
    renamed = []
    for _, one, other in sorted(scored, key=lambda each: -each[0]):
        if one in removed and other in added:
            removed.remove(one)
            added.remove(other)
            renamed.append(Pair(one, other))
    return renamed


def _likeness(one: Contract, other: Contract) -> float:
    shares = (
        len(a & b) / len(a | b) if a | b else 0.5
        for a, b in zip(one.marks, other.marks, strict=True)
    )
    score = sum(weight * share for weight, share in zip((0.5, 0.3, 0.2), shares, strict=True))
    return score if one.kind == other.kind else 0


def fields(schema: Schema | None) -> dict[str, Parameter]:
    return {parameter.path: parameter for parameter in parameters_of(schema or {}, repeats=5000)}


def only_in(schema: Schema | None, other: Schema | None) -> list[str]:
    """The paths that `other` lacks, less those inside another such path."""
    known = fields(other)
    paths = [path for path in fields(schema) if path not in known]
    return [p for p in paths if not any(p.startswith((f"{q}.", f"{q}[")) for q in paths)]


def lost(first: Schema, second: Schema, but: Sequence[str] = ()) -> list[tuple[str, str, str]]:
    """(path, kind, its details in words), for each way in which `first` allows more."""
    found: dict[tuple[str, str], list[Loss]] = {}
    for loss in losses(first, second):
        if loss.path not in but:
            found.setdefault((loss.path, loss.kind), []).append(loss)
    return [(*key, _in_words(group)) for key, group in found.items()]


def _in_words(group: list[Loss]) -> str:
    details = [loss.detail for loss in group]
    if group[0].kind != "type":
        return listing(details, "or" if group[0].kind == "value" else "and")
    if "number" in details:
        name = "number" if "integer" in details else "number with a fraction"
        details = [name if each == "number" else each for each in details if each != "integer"]
    articles = {"null": "", "integer": "an ", "array": "an ", "object": "an "}
    return listing((articles.get(each, "a ") + each for each in details), "or")


_WORDING = ("wording-changed", "annotations-changed", "default-changed")


@dataclass(frozen=True)
class Side:
    label: str
    definitions: Sequence[Contract]

    def count(self, kind: str) -> int:
        return sum(each.kind == kind for each in self.definitions)

    @property
    def tokens(self) -> int:
        return sum(each.tokens for each in self.definitions)

    def to_json(self) -> dict[str, Any]:
        counts = {"tools": self.count("tool"), "skills": self.count("skill")}
        return {"source": self.label, **counts, "tokens": self.tokens}


@dataclass(frozen=True)
class ContractDiff:
    old: Side
    new: Side
    findings: Sequence[Finding]  # the most severe first
    accepted: Sequence[tuple[Finding, str]]  # each with its reason

    @property
    def bump(self) -> str:
        """The part of the version to raise. An accepted break is still a break."""
        every = [*self.findings, *(found for found, _ in self.accepted)]
        if any(found.severity is Severity.ERROR for found in every):
            return "major"
        if any(f.severity is Severity.WARNING or f.rule not in _WORDING for f in every):
            return "minor"
        return "patch" if every else "none"

    def to_json(self) -> dict[str, Any]:
        return {
            "old": self.old.to_json(),
            "new": self.new.to_json(),
            "bump": self.bump,
            "findings": [found.to_json() for found in self.findings],
            "accepted": [found.to_json() | {"reason": why} for found, why in self.accepted],
        }
