"""What `eval` and `tune` share: their options as one `Settings`, and asking for consent."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli.output import say
from toolhone.core.files import has_terminal

if TYPE_CHECKING:
    from toolhone.evals.plan import Plan

_AS_GIVEN = (
    *("model", "base_url", "judge", "temperature", "thinking", "max_output_tokens"),
    *("skill_placement", "env", "headers", "timeout"),
)


def takes_settings(command: Callable[..., int]) -> Callable[..., int]:
    """Gives a command `settings` in place of the options that shape every trial."""

    @functools.wraps(command)
    def with_settings(
        tools: str | None, server_command: list[str], allow_writes: bool, **given: Any
    ) -> int:
        from toolhone.agent.consent import Consent
        from toolhone.api.evaluate import overlay_given, tools_given
        from toolhone.evals.settings import Settings

        if tools and server_command:
            raise click.UsageError("Give --tools or a command after `--`, not both.")
        chosen = {name: given.pop(name, None) for name in _AS_GIVEN}
        settings = Settings(
            tools=tools_given(server_command or tools),
            overlay=overlay_given(given.pop("overlay", None)),
            consent=Consent(allow_writes),
            **{name: value for name, value in chosen.items() if value is not None},
        )
        return command(settings=settings, **given)

    return with_settings


def with_consent(plan: "Plan") -> "Plan":
    """Ask at the terminal for the writes that the tasks need. Without a yes, it raises."""
    from toolhone.core.text import listing

    needed = plan.writes.needed
    if needed and has_terminal():
        say(f"The tasks need {listing(needed, most=len(needed))}, which may change real data.")
        if click.confirm("Let the model call them in this run?", err=True):
            consent = plan.settings.consent.to(needed)
            plan = replace(plan, settings=replace(plan.settings, consent=consent))
    plan.require_consent()
    return plan
