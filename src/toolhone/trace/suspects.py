"""What blame gives: the steps that may have gone wrong, and the text that covers each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from toolhone.core.events import BUILT_IN_TOOLS, Event, SkillText
from toolhone.core.words import terms
from toolhone.trace.case import Case, Fact
from toolhone.trace.outline import Step
from toolhone.trace.vocabulary import COMMON

_LEAST_SHARED = 2  # words, for a line that does not name the tool

CauseKind = Literal[
    "description", "parameter", "confused_pair", "skill_description", "skill_line", "uncovered"
]


@dataclass(frozen=True)
class Cause:
    """The one piece of text to change. Equal causes are the same piece, so failures group by it."""

    kind: CauseKind
    tool: str | None = None  # of a confused pair, the one that should have been called
    other: str | None = None  # the tool or skill that was chosen instead
    parameter: str | None = None
    skill: str | None = None  # if `uncovered`, the active skill that lacks a rule, if there is one
    line: int | None = None  # of the skill's file
    path: str | None = field(default=None, compare=False)  # the skill's file
    # What the model read there. If `uncovered`, the nearest line of the system prompt, if any.
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Evidence:
    signal: str  # the kind of fact, such as `expectation` or `loop`; `judge` for a model's answer
    message: str


@dataclass(frozen=True)
class Suspect:
    """A step that a model named, that a fact proves, or that facts only point to."""

    step: int  # as `trace show` numbers it
    event: Event
    basis: Literal["judged", "fact", "lead"]
    evidence: tuple[Evidence, ...]
    cause: Cause

    @property
    def is_guess(self) -> bool:
        return self.basis == "lead"

    @property
    def reasoning(self) -> str:
        """The model's thinking at that step, else what it said there."""
        return self.event.thinking or self.event.text

    def to_json(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "event_id": self.event.id,
            "kind": self.event.kind,
            "basis": self.basis,
            "score": 0.0 if self.is_guess else 1.0,
            "evidence": [asdict(evidence) for evidence in self.evidence],
            "reasoning": self.reasoning,
            "cause": asdict(self.cause),
        }


def cause_of(case: Case, fact: Fact) -> Cause:
    """A skill's rule comes before a tool's description, since the model was told to follow it."""
    if fact.skill:
        offered = {name: text for s in case.setups for name, text in s.offered_skills.items()}
        text = offered.get(fact.skill, "")
        return Cause("skill_description", other=fact.other, skill=fact.skill, text=text)
    skills = _active_skills(case, fact.step)
    if cause := _skill_line(skills, fact):
        return cause
    spec = case.tool(fact.tool)
    description = spec.description if spec else ""
    own = fact.tool and fact.tool not in BUILT_IN_TOOLS
    if own and fact.parameter:
        texts = {p.name: p.description for p in spec.parameters()} if spec else {}
        text = texts.get(fact.parameter, "")
        return Cause("parameter", fact.tool, parameter=fact.parameter, text=text)
    if own and fact.other:
        return Cause("confused_pair", fact.tool, fact.other, text=description)
    if skills:
        return Cause("uncovered", fact.tool, skill=skills[-1].name, path=skills[-1].path)
    if own:
        return Cause("description", fact.tool, text=description)
    prompt = [ln for s in case.steps if s.event.kind == "system" for ln in s.event.text.split("\n")]
    best = _nearest(prompt, fact)
    return Cause("uncovered", text="" if best is None else prompt[best].strip())


def _skill_line(skills: list[SkillText], fact: Fact) -> Cause | None:
    lines = [
        (skill, number, line)
        for skill in skills
        for number, line in enumerate(skill.text.split("\n"), skill.first_line)
    ]
    if (best := _nearest([line for _, _, line in lines], fact)) is None:
        return None
    skill, number, line = lines[best]
    return Cause("skill_line", skill=skill.name, line=number, path=skill.path, text=line.strip())


def _active_skills(case: Case, step: Step) -> list[SkillText]:
    logged = (other.event.skill for other in case.steps)
    active = {s.name: s for s in logged if s and step.event.skills.get(s.name) == s.version}
    return list(active.values())


def _nearest(lines: Sequence[str], fact: Fact) -> int | None:
    """The index of the line that speaks most of this decision, if any speaks of it."""
    tools = [name for name in (fact.tool, fact.other) if name]
    # A decision about a tool is found by its name. Any other is found by what was said.
    about = " ".join([*tools, fact.parameter or ""]) if tools else fact.step.event.text
    wanted = set(terms(about, COMMON))
    context = wanted | set(terms(f"{fact.message} {fact.step.event.thinking[:2000]}", COMMON))
    held = [set() if line.startswith("#") else set(terms(line, COMMON)) for line in lines]
    spread = Counter(term for line in held for term in line)
    scores = {}
    for index, line in enumerate(lines):
        named = bool(held[index]) and any(name in line for name in tools)
        if fact.parameter:
            fits = named and set(terms(fact.parameter)) <= held[index]
        elif fact.other:
            fits = named
        else:
            needed = min(_LEAST_SHARED, len(wanted)) if tools else _LEAST_SHARED
            fits = named or len((wanted if tools else context) & held[index]) >= max(needed, 1)
        if fits:
            scores[index] = named + sum(1 / spread[term] for term in context & held[index])
    return max(scores, key=scores.__getitem__, default=None)
