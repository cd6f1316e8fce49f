"""A failed run as blame sees it, and the facts that code can establish about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from toolhone.core.effects import seems_to_read, worded_effect
from toolhone.core.events import BUILT_IN_TOOLS, Event
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words
from toolhone.trace.error_text import parameters_named
from toolhone.trace.outline import Step, Use, every_step, outline
from toolhone.trace.vocabulary import ADMISSION, OWN_NOTES, bare_name, is_prose, leaves


@dataclass(frozen=True)
class Fact:
    kind: str  # such as `invalid_call`
    step: Step
    message: str
    proves: bool = False  # that the run went wrong at this very step, and not before it
    tool: str | None = None  # the tool at issue; of a confused pair, the right one
    other: str | None = None  # the tool or skill that was chosen instead
    parameter: str | None = None
    skill: str | None = None  # a skill that should, or should not, have been loaded


class Case:
    """`passing` has passing trials of the same task, and `tools` definitions that the log lacks."""

    def __init__(
        self,
        events: Iterable[Event],
        passing: Iterable[Iterable[Event]] = (),
        tools: Sequence[ToolSpec] = (),
    ) -> None:
        self.steps = list(every_step(outline(events)))
        self.uses = [use for step in self.steps for use in step.uses]
        self.passing = [Case(trial) for trial in passing]
        self.setups = [step.event.setup for step in self.steps if step.event.setup]
        verdicts = (step.event.verdict for step in self.steps)
        self.failures = [failure for verdict in verdicts if verdict for failure in verdict.failures]
        logged = [ToolSpec(definition) for setup in self.setups for definition in setup.tools]
        self.tools = {tool.name: tool for tool in (*logged, *tools)}
        self.place = {step: index for index, step in enumerate(self.steps)}

    @cached_property
    def responses(self) -> list[Step]:
        """The first agent's own steps."""
        own = self.steps[0].event.agent_id if self.steps else None
        return [s for s in self.steps if s.event.kind == "assistant" and s.event.agent_id == own]

    def tool(self, name: str | None) -> ToolSpec | None:
        return self.tools.get(name or "") or self.tools.get(bare_name(name or ""))

    def may_write(self, use: Use) -> bool:
        """A tool that is not known to be a read gets the benefit of the doubt."""
        name = use.call.name
        is_aside = name in OWN_NOTES or name in BUILT_IN_TOOLS
        return not is_aside and not seems_to_read(self._spec(name))

    def writes(self, use: Use) -> bool:
        """Whether a call is of a tool that changes something, by its annotations or its verb."""
        tool = self._spec(use.call.name)
        is_stated = "readOnlyHint" in tool.annotations or worded_effect(tool) in (
            "write",
            "destroy",
        )
        return is_stated and self.may_write(use)

    def _spec(self, name: str) -> ToolSpec:
        return self.tool(name) or ToolSpec({"name": bare_name(name)})

    def until_last_answer(self, step: Step) -> list[Event]:
        """The run up to the user's last answer to the agent before `step`, if they gave one."""
        places = range(self.place[self.responses[0]], self.place[step])
        last = max((at for at in places if self.steps[at].event.kind == "user"), default=-1)
        return [earlier.event for earlier in self.steps[: last + 1]]

    def response_after(self, step: Step) -> Step | None:
        """The next thing that the same agent did."""
        later = (self.steps[at] for at in range(self.place[step] + 1, len(self.steps)))
        own = step.event.agent_id
        return next(
            (s for s in later if s.event.kind == "assistant" and s.event.agent_id == own), None
        )

    def was_given_up(self, use: Use) -> bool:
        """Whether a call failed, and the agent never tried that tool again."""
        later = self.uses[self.uses.index(use) + 1 :] if use.failed else None
        return later is not None and not any(_akin(o.call.name, use.call.name) for o in later)

    def was_retried(self, use: Use) -> bool:
        """Whether a failed call was tried again with success."""
        akin = (others for name, others in self._successes.items() if _akin(name, use.call.name))
        later = [o for others in akin for o in others if self.place[o.step] > self.place[use.step]]
        if self.writes(use) and use.result and not parameters_named(use.call, use.result.text):
            # Changing another record is not another try. The first argument tends to name it.
            target = list(leaves(use.call.arguments))[:1]
            return any(target == list(leaves(other.call.arguments))[:1] for other in later)
        return bool(later)

    def acknowledged(self, use: Use) -> bool:
        """Whether the agent's next step spoke of a failure, or met it again."""
        after = self.response_after(use.step)
        if not after:
            return False
        notes = (v for call in after.event.calls for _, v in leaves(call.arguments) if is_prose(v))
        said = " ".join([after.event.thinking, after.event.text, *notes])
        retried = any(o.call.name == use.call.name and o.failed for o in after.uses)
        return retried or bool(ADMISSION.search(said))

    @cached_property
    def _successes(self) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for use in self.uses:
            if use.succeeded:
                found.setdefault(use.call.name, []).append(use)
        return found


def _akin(one: str, other: str) -> bool:
    """The same tool, or two forms of one, such as Edit and MultiEdit."""
    mine, theirs = set(words(one)), set(words(other))
    return mine <= theirs or theirs <= mine


def written(use: Use) -> str:
    return f"{use.call.name}({show(use.call.arguments, 200)})"
