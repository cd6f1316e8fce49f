from collections.abc import Iterator
from itertools import groupby

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import BRANCH, procedures
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_MANY_STEPS = 15


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_rigid_script(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill is a long list of fixed steps, where a goal would do.

    An agent follows such a script even where the case at hand does not fit it.

    Question: Does the skill force a long fixed sequence on requests that plainly need only part of
    it, or need another order?

    Fix: State the goal and what must hold, and keep only the steps whose order matters.
    """
    procedure = corpus.derive(procedures)[skill]
    outer = (block for block in procedure.steps if block.depth == 1)
    lists = [list(run) for _, run in groupby(outer, lambda block: block.headings)]
    steps = max(lists, key=len, default=[])
    if len(steps) >= _MANY_STEPS and not procedure.order(BRANCH):
        message = f"{len(steps)} steps follow one another with no choice among them."
        yield Problem(message=message, at=steps[0].line)
