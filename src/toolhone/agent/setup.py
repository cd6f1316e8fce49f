"""What is settled before the first step."""

from collections.abc import Sequence

from toolhone.agent.options import RunOptions
from toolhone.agent.skills import Skills
from toolhone.agent.toolbox import Toolbox
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Setup
from toolhone.core.text import plural
from toolhone.core.tools import ToolSpec
from toolhone.models.base import Model, request_options

_MOST_SHOWN = 20


def require_accepted(model: Model, tools: Sequence[ToolSpec]) -> None:
    """Name each tool that the provider would refuse, and why, before anything is spent."""
    if not model.target:
        return
    from toolhone.checks.engine import refusals

    if found := refusals(tools, model.target):
        lines = [f"  {one.subject}: {one.message} {one.fix}" for one in found[:_MOST_SHOWN]]
        raise ToolhoneError(
            "TOOLS_REFUSED",
            "\n".join(
                [
                    f"{model.name} would refuse the request, for {plural(len(found), 'reason')}:",
                    *lines,
                ]
            ),
            "Nothing was sent. Fix or hide those tools; an overlay can do either.",
        )


def setup_of(
    model: Model, options: RunOptions, toolbox: Toolbox, skills: Skills, depth: int
) -> Setup:
    return Setup(
        model=model.name,
        tools=[spec.definition for spec in toolbox.specs],
        skill_placement=options.skill_placement,
        offered_skills={name: skill.description for name, skill in skills.offered.items()},
        options=request_options(
            model,
            temperature=options.temperature,
            seed=options.seed,
            thinking=options.thinking,
            max_output_tokens=options.max_output_tokens,
        ),
        task_id=options.task_id,
        trial=options.trial,
        tags=list(options.tags),
        history=[] if depth else list(options.history),
    )
