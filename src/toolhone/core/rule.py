"""What a rule is. `toolhone explain` and the rule reference are made from its docstring."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, wraps
from importlib import import_module
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.findings import Basis, Category, Edit, Finding, Location, Severity
from toolhone.core.skills import Skill
from toolhone.core.tools import ToolSpec

Subject = ToolSpec | Skill | str
"""A tool, a skill, or the path or label of anything else."""

_QUESTION = "Question: "


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What a rule found. The rule supplies whatever is left out.

    Give `fix` where it can name the values, and `edit` only where the change is certain. Leave
    nothing out of a message: text reports cut what is long, and fold a rule's problems into one
    entry. Put a tool's several faulty parameters in one problem.
    """

    message: str
    fix: str = ""
    step: str = ""
    at: Pointer | int | Location = ()  # into a definition or frontmatter; a line; another file
    subject: Subject | None = None  # needed where the rule is not given one tool or skill
    related: Iterable[str] = ()
    parts: Iterable[str] = ()
    severity: Severity | None = None
    basis: Basis | None = None
    edit: Edit | None = None
    evidence: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Rule:
    check: Callable[..., Iterable[Problem]]
    category: Category
    severity: Severity
    step: str
    basis: Basis = Basis.FACT

    @cached_property
    def id(self) -> str:
        return self.check.__name__.replace("_", "-")

    @property
    def summary(self) -> str:
        return self._paragraphs[0]

    @property
    def why(self) -> str:
        return "\n\n".join(p for p in self._paragraphs[1:-1] if not p.startswith(_QUESTION))

    @cached_property
    def question(self) -> str:
        """What `review` asks for this rule. It is empty where code decides alone."""
        asked = (p for p in self._paragraphs if p.startswith(_QUESTION))
        return next(asked, "").removeprefix(_QUESTION)

    @cached_property
    def fix(self) -> str:
        return self._paragraphs[-1].removeprefix("Fix: ")

    @cached_property
    def takes(self) -> tuple[str, ...]:
        """The names of the function's parameters, which say what it is to be given."""
        code = self.check.__code__
        return code.co_varnames[: code.co_argcount]

    def finding(self, problem: Problem, about: Subject = "") -> Finding:
        subject = about if problem.subject is None else problem.subject
        basis = problem.basis or self.basis
        by_basis = {Basis.LEAD: Severity.HINT, Basis.JUDGED: Severity.WARNING}
        return Finding(
            rule=self.id,
            category=self.category,
            severity=by_basis.get(basis) or problem.severity or self.severity,
            basis=basis,
            edit=problem.edit,
            subject=subject if isinstance(subject, str) else subject.name or "(no name)",
            message=problem.message,
            fix=problem.fix or self.fix,
            location=_locate(subject, problem.at),
            related=tuple(problem.related),
            parts=tuple(problem.parts),
            summary=self.summary,
            step=problem.step or self.step,
            evidence=problem.evidence,
        )

    @cached_property
    def _paragraphs(self) -> list[str]:
        text = inspect.cleandoc(self.check.__doc__ or self.id)
        return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]


def rule(
    category: Category, severity: Severity, *, step: str = "", basis: Basis = Basis.FACT
) -> Callable[[Callable[..., Iterable[Problem]]], Rule]:
    """Make a rule of a function whose name is that of its file.

    Its docstring has a one-line summary, why it matters, and a last paragraph that starts `Fix: `.
    A paragraph that starts `Question: ` is put to the reviewer, with the function's leads.
    `step` is the fix in a few words, for the per-tool table.
    """
    return lambda check: Rule(check, category, severity, step, basis)


def judged(category: Category, *, step: str = "") -> Callable[[Callable[[], None]], Rule]:
    """Make a rule that is only a docstring with a question, so that only `review` reports it."""
    return lambda text: Rule(
        wraps(text)(lambda corpus: ()), category, Severity.WARNING, step, Basis.JUDGED
    )


def rule_ids(package: str) -> list[str]:
    """The ids of a package's rules, without importing them."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return [module.name.replace("_", "-") for module in modules if not module.name.startswith("_")]


@cache
def load_rules(package: str) -> tuple[Rule, ...]:
    names = [rule_id.replace("-", "_") for rule_id in rule_ids(package)]
    return tuple(getattr(import_module(f"{package}.{name}"), name) for name in names)


def _locate(subject: Subject, at: Pointer | int | Location) -> Location:
    if isinstance(at, Location):
        return at
    if isinstance(subject, Skill):
        return subject.locate(at)
    if isinstance(subject, ToolSpec):
        return subject.locate(() if isinstance(at, int) else at)
    return Location(subject, at if isinstance(at, int) else None)
