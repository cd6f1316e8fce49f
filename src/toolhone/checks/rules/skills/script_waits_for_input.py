from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    manuals,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.SKILL, Severity.WARNING)
def script_waits_for_input(corpus: Corpus) -> Iterator[Problem]:
    """A script that a skill runs always waits for someone to type.

    An agent's shell has no keyboard, so the call hangs or fails. A prompt that a flag can avoid,
    and a command that pipes in the answer, are left alone.

    Fix: Take the answer as an argument, such as `--yes`, and fail with advice where it is missing.
    """
    for manual in corpus.derive(manuals).values():
        for script, uses in manual.used.items():
            runs = (u for u in uses if u.is_whole or not u.call.is_direct or u.call.arguments)
            use = next((use for use in runs if not use.call.command.has_input), None)
            if use and script.prompt:
                yield Problem(
                    subject=manual.bundle.skill,
                    at=script.prompt,
                    message=f"`{script.name}` waits for typing here, and "
                    f"{use.place.page.path.name}:{use.place.line} runs it with no input.",
                    parts=[script.name],
                )
