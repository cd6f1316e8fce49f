import os
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    manuals,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.LINKS, Severity.WARNING)
def script_not_executable(corpus: Corpus) -> Iterator[Problem]:
    """A skill's page runs a script by its path alone, and the file has no run bit.

    The agent gets "Permission denied". A skill that itself says to run `chmod` is left alone.

    Fix: Run `chmod +x` on it and commit that, or put its interpreter before it in the page.
    """
    for manual in corpus.derive(manuals).values() if os.name == "posix" else ():
        found = {
            script.name: use.place
            for script, uses in manual.used.items()
            for use in reversed(uses)
            if use.is_whole and use.call.is_direct and "/" in use.call.script
            if use.call.arguments or use.call.script.startswith(("./", "$", "{"))
            if not script.path.stat().st_mode & 0o111
        }
        if found and not any("chmod " in page.content for page in manual.bundle.pages):
            yield Problem(
                subject=manual.bundle.skill,
                at=next(iter(found.values())).location,
                message=f"There is no run bit on {listing((f'`{n}`' for n in found), most=4)}, "
                "which the page runs with no interpreter.",
                fix=f"Run `chmod +x` on {'them' if len(found) > 1 else 'it'}, and commit that.",
                edit={"executable": list(found)},
                parts=found,
            )
