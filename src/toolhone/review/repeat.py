"""Put a stored review beside the findings of a check, with no model."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.context.not_reviewed import not_reviewed
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Basis, Finding, Severity
from toolhone.core.rule import Problem, Rule
from toolhone.core.text import listing
from toolhone.review import excerpts
from toolhone.review.briefs import count_of, questions
from toolhone.review.items import Item, Scope, scopes_of
from toolhone.review.memory import Memory, Stored, read_memory, review_path


@dataclass
class Repeated:
    findings: list[Finding]  # all of the check's, the most severe first
    notes: list[str] = field(default_factory=list)
    summary: dict[str, Any] | None = None  # `review` in the JSON


def with_review(
    corpus: Corpus,
    found: Sequence[Finding],
    wanted: Callable[[Rule], bool],
    *,
    required: bool = False,
) -> Repeated:
    """Add the judged findings that are current, and take out the leads that have had an answer."""
    memory = _settled(corpus)
    findings, judges, reviewed, unreviewed = list(found), set[str](), [], []
    for scope in corpus.derive(scopes_of):
        recalled = memory.recall(scope)
        pending = set(recalled.unreviewed)
        reviewed += [item for item in scope.items if item not in pending]
        unreviewed += recalled.unreviewed
        judges |= recalled.judges
        open_names = {item.owner.name for item in pending}
        findings = [f for f in findings if not _is_answered(f, scope, open_names)]
        findings += _judged(scope, recalled.current, findings, wanted)
        if required and pending:
            findings.append(_not_reviewed(scope, recalled.unreviewed))
    findings.sort(key=lambda f: (f.severity.rank, f.location.path, f.location.line or 0))
    if not (reviewed or judges or required):  # the file is about other sources
        return Repeated(findings)

    names = list(dict.fromkeys(item.owner.name for item in unreviewed))
    path = os.path.relpath(memory.path)
    notes = [f"Reviewed by {listing(sorted(judges))}, in {path}."] if judges else []
    if names and not required:
        which = f"{count_of(unreviewed)} ({listing(names, most=5)})"
        notes.append(f"Not reviewed, as new or changed: {which}. Run `toolhone review`.")
    return Repeated(findings, notes, {"path": path, "judges": sorted(judges), "unreviewed": names})


def _settled(corpus: Corpus) -> Memory:
    memory = read_memory(review_path(corpus.config))
    if memory.had_conflict:
        fix = "Run `toolhone review` on the same source. It keeps what holds from both sides."
        raise ToolhoneError("BAD_REVIEW", f"{memory.path} has a merge conflict.", fix)
    return memory


def _is_answered(finding: Finding, scope: Scope, open_names: set[str]) -> bool:
    is_asked = finding.basis is Basis.LEAD and finding.rule in questions(scope)
    names = (finding.subject, *finding.related)
    return is_asked and scope.has(finding) and open_names.isdisjoint(names)


def _judged(
    scope: Scope,
    current: Sequence[tuple[Item, Stored]],
    found: Sequence[Finding],
    wanted: Callable[[Rule], bool],
) -> list[Finding]:
    """Those of wanted rules, less any that a fact already says."""
    rules = {name: rule for name, rule in questions(scope).items() if wanted(rule)}
    facts = [f for f in found if f.severity is not Severity.HINT and scope.has(f)]
    said = {
        (fact.rule, frozenset((fact.subject, *fact.related)), part)
        for fact in facts
        for part in fact.parts or [""]
    }
    judged = [_finding(rules[s["rule"]], item, s) for item, s in current if s["rule"] in rules]
    return [
        f
        for f in judged
        if (f.rule, frozenset((f.subject, *f.related)), "".join(f.parts)) not in said
    ]


def _finding(rule: Rule, item: Item, stored: Stored) -> Finding:
    place, parts = excerpts.place_of(item, stored["quote"])
    problem = Problem(
        message=stored["message"],
        fix=stored["fix"],
        at=place,
        related=stored.get("related", ()),
        parts=parts,
        basis=Basis.JUDGED,
        edit=stored.get("edit"),
        evidence={"judge": stored["judge"], "quote": stored["quote"]},
    )
    return rule.finding(problem, item.owner)


def _not_reviewed(scope: Scope, items: Sequence[Item]) -> Finding:
    names = list(dict.fromkeys(item.owner.name for item in items))
    message = f"No current review covers {count_of(items)}: {listing(names)}."
    found = not_reviewed.finding(Problem(message=message, parts=names), scope.title)
    return replace(found, location=excerpts.place_of(items[0], items[0].owner.name)[0])
