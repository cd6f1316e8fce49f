from collections.abc import Iterator
from itertools import groupby

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.procedure import procedures
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_MANY_STEPS = 15


@rule(Category.SKILL, Severity.HINT)
def skill_rigid_script(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill is a long list of fixed steps, where a goal would do.

    An agent follows such a script even where the case at hand does not fit it.

    Question: Does the skill force a long fixed sequence on requests that plainly need only part of
    it, or need another order?

    Fix: State the goal and what must hold, and keep only the steps whose order matters.
    """
    procedure = corpus.derive(procedures)[skill]
    numbered = [
        block for block in procedure.directions if block.kind == "step" and block.depth == 1
    ]
    lists = [list(run) for _, run in groupby(numbered, lambda block: block.headings)]
    titled = [b for b in procedure.prose if b.kind == "heading" and cues.STEP_HEADING.match(b.text)]
    steps = max([titled, *lists], key=len)
    if len(steps) >= _MANY_STEPS:
        forks = [o for o in procedure.orders(cues.BRANCH) if procedure.is_step(o.block)]
        if len(forks) * 10 <= len(steps):
            yield Problem(
                message=f"{len(steps)} steps follow one another with hardly a choice among them.",
                at=steps[0].line,
            )
