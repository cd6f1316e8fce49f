"""What a model sees at one step, built from events alone.

The loop builds its requests here, so a request rebuilt from the log is the one that was sent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from toolhone.core.events import Event, Setup, SkillText


@dataclass(frozen=True)
class Prompt:
    setup: Setup
    system: str
    history: list[Event]  # `user`, `assistant` and `tool` events
    attachment: str  # active skills, to go last in the request; never part of the history


def build_prompt(events: Sequence[Event], agent_id: str, skills: Mapping[str, str]) -> Prompt:
    """The next request of one agent, given the events so far and its active skills' versions."""
    own = [event for event in events if event.agent_id == agent_id]
    setup = next((event.setup for event in own if event.setup), Setup())
    for event in own:
        if event.tools is not None:
            setup = msgspec.structs.replace(setup, tools=event.tools)
    texts = {(e.skill.name, e.skill.version): e.skill for e in events if e.skill}
    active = "\n\n".join(_framed(texts[key]) for key in skills.items() if key in texts)
    in_system = setup.skill_placement == "system"
    system = [event.text for event in own if event.kind == "system"] + [active if in_system else ""]
    history = [e for e in (*setup.history, *own) if e.kind in ("user", "assistant", "tool")]
    return Prompt(setup, "\n\n".join(filter(None, system)), history, "" if in_system else active)


def prompt_at(events: Sequence[Event], step: Event) -> Prompt:
    """What the model had been given when it wrote `step`."""
    index = next(index for index, event in enumerate(events) if event.id == step.id)
    return build_prompt(events[:index], step.agent_id, step.skills)


def _framed(skill: SkillText) -> str:
    return f'<skill name="{skill.name}">\n{skill.text.strip()}\n</skill>'
