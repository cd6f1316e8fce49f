from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.procedure import procedures
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.HINT)
def skill_tacit_criterion(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill decides by a criterion that only its author can apply, such as "feels right".

    An agent cannot tell whether it is met, so it says that it is.

    Question: Does a decision that matters rest on a criterion that an agent cannot test, such as
    taste or feel, with no example or measure beside it?

    Fix: Name what can be seen or counted: a length, a check that passes, an example to match.
    """
    for order in corpus.derive(procedures)[skill].advice(cues.TACIT, *cues.TACIT_SIGNS)[:1]:
        yield Problem(message=f"An agent cannot apply this: {order.quoted}.", at=order.block.line)
