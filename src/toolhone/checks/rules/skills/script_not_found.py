import re
from collections import defaultdict
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    manuals,
    problem,
)
from toolhone.checks.skills.mentions import is_placeholder
from toolhone.checks.skills.references import broken_references
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import nearest, shorten
from toolhone.scripts.shell import base_name


@rule(Category.LINKS, Severity.WARNING)
def script_not_found(corpus: Corpus) -> Iterator[Problem]:
    """A command in a skill's page runs a script of the skill that is not there.

    The script was probably renamed or removed. A path counts if it goes through the skill's own
    folder, or if the skill has a script of nearly that name which no page runs.

    Fix: Correct the path, or add the script.
    """
    known = {(b.source.skill, base_name(b.written)) for b in corpus.derive(broken_references)}
    for skill, manual in corpus.derive(manuals).items():
        missing = defaultdict(list)
        names = {base_name(name) for name in manual.bundle.files}
        for use in manual.uses:
            name = base_name(use.call.script)
            is_run = use.is_whole or not use.call.is_direct or use.call.arguments
            if is_run and name not in names and (skill, name) not in known and "." in name:
                missing[use.call.script].append(use.place)
        idle = {
            base_name(n): n for n, script in manual.scripts.items() if script not in manual.used
        }
        for path, places in missing.items():
            name = base_name(path)
            meant = nearest(name, idle, cutoff=0.8)
            is_own = f"/{skill.name}/scripts/" in f"/{path}" or re.search(
                r"\$\{?(?:[A-Z]+_)?SKILL_\w+\}?/scripts/", path
            )
            is_renamed = meant and manual.find(path.removesuffix(name) + meant)
            if not is_placeholder(name) and (is_own or is_renamed):
                fix = (
                    f"Did you mean `{idle[meant]}`? Write that, or add the script." if meant else ""
                )
                yield problem(f"The skill has no script `{shorten(name)}`.", fix, [path], places)
