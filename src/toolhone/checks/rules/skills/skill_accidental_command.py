import re
from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten

_MARKER = re.compile(r"!`([^`]+)`")


@rule(Category.SKILL, Severity.WARNING)
def skill_accidental_command(skill: Skill) -> Iterator[Problem]:
    """A code span in SKILL.md ends in `!`, and hosts take what follows for a shell command.

    An exclamation mark before a backtick means "run this while loading the skill". Claude Code does
    so where a space comes before it, and its older versions and opencode's slash commands do so
    anywhere. The prose up to the next backtick is run, or the skill fails to load. In a code block,
    only the form that today's Claude Code runs is a warning.

    Fix: Write the mark outside the backticks, or put a space between it and the closing one.
    """
    body = skill.body
    for found in _MARKER.finditer(body):
        start = body.rfind("\n", 0, found.start()) + 1
        before = body[start : found.start()]
        if before.count("`") % 2:  # so this backtick closes a span
            span = f"`{before.rpartition('`')[2]}!`"
            is_sample = len(re.findall(r"(?m)^\s*```", body[:start])) % 2
            yield Problem(
                message=f'After {shorten(span, 40)}, a host may run "{shorten(found[1], 40)}" as a '
                "shell command.",
                severity=Severity.HINT if is_sample and not before[-1:].isspace() else None,
                at=skill.body_line + body.count("\n", 0, start),
            )
            return
