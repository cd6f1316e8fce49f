"""Find the text that covers a decision: a description, a parameter or one line of a skill."""

from collections import Counter
from collections.abc import Sequence

from toolhone.core.events import BUILT_IN_TOOLS, SkillText
from toolhone.core.words import terms
from toolhone.trace.case import Case, Clue
from toolhone.trace.outline import Step
from toolhone.trace.suspects import Cause
from toolhone.trace.vocabulary import COMMON

_LEAST_SHARED = 2  # words, for a line that does not name the tool


def cause_of(case: Case, clue: Clue) -> Cause:
    """A skill's rule comes before a tool's description, since the model was told to follow it."""
    if clue.skill:
        offered = {name: text for s in case.setups for name, text in s.offered_skills.items()}
        text = offered.get(clue.skill, "")
        return Cause("skill_description", other=clue.other, skill=clue.skill, text=text)
    skills = _active_skills(case, clue.step)
    lines = [
        (skill, number, line)
        for skill in skills
        for number, line in enumerate(skill.text.split("\n"), skill.first_line)
    ]
    if (best := _nearest([line for _, _, line in lines], clue)) is not None:
        skill, number, line = lines[best]
        return Cause(
            "skill_line", skill=skill.name, line=number, path=skill.path, text=line.strip()
        )
    spec = case.tool(clue.tool)
    description = spec.description if spec else ""
    own = clue.tool and clue.tool not in BUILT_IN_TOOLS
    if own and clue.parameter:
        texts = {p.name: p.description for p in spec.parameters()} if spec else {}
        text = texts.get(clue.parameter, "")
        return Cause("parameter", clue.tool, parameter=clue.parameter, text=text)
    if own and clue.other:
        return Cause("confused_pair", clue.tool, clue.other, text=description)
    if skills:
        return Cause("uncovered", clue.tool, skill=skills[-1].name, path=skills[-1].path)
    if own:
        return Cause("description", clue.tool, text=description)
    prompt = [ln for s in case.steps if s.event.kind == "system" for ln in s.event.text.split("\n")]
    best = _nearest(prompt, clue)
    return Cause("uncovered", text="" if best is None else prompt[best].strip())


def _active_skills(case: Case, step: Step) -> list[SkillText]:
    logged = (other.event.skill for other in case.steps)
    active = {s.name: s for s in logged if s and step.event.skills.get(s.name) == s.version}
    return list(active.values())


def _nearest(lines: Sequence[str], clue: Clue) -> int | None:
    """The index of the line that speaks most of this decision, if any speaks of it."""
    tools = [name for name in (clue.tool, clue.other) if name]
    # A decision about a tool is found by its name. Any other is found by what was said.
    about = " ".join([*tools, clue.parameter or ""]) if tools else clue.step.event.text
    wanted = set(terms(about, COMMON))
    context = wanted | set(terms(f"{clue.message} {clue.step.event.thinking[:2000]}", COMMON))
    held = [set() if line.startswith("#") else set(terms(line, COMMON)) for line in lines]
    spread = Counter(term for line in held for term in line)
    scores = {}
    for index, line in enumerate(lines):
        named = bool(held[index]) and any(name in line for name in tools)
        if clue.parameter:
            fits = named and set(terms(clue.parameter)) <= held[index]
        elif clue.other:
            fits = named
        else:
            needed = min(_LEAST_SHARED, len(wanted)) if tools else _LEAST_SHARED
            fits = named or len((wanted if tools else context) & held[index]) >= max(needed, 1)
        if fits:
            scores[index] = named + sum(1 / spread[term] for term in context & held[index])
    return max(scores, key=scores.__getitem__, default=None)
