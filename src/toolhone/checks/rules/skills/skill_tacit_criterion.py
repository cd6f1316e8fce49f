from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import Orders, procedures
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_TACIT = Orders(
    r"""(?:trust|follow|use) your (?:gut|instincts?|taste)
    |(?:\w+ ){0,6}(?:until it|should|must) (?:feel|look|sound)s? (?:right|good|natural|nice)""",
    r"感[觉覺](?:[对對]了|合[适適]|不[错錯])|[凭憑](?:感[觉覺]|直[觉覺])",
)


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_tacit_criterion(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill decides by a criterion that only its author can apply, such as "feels right".

    An agent cannot tell whether it is met, so it says that it is.

    Question: Does a decision that matters rest on a criterion that an agent cannot test, such as
    taste or feel, with no example or measure beside it?

    Fix: Name what can be seen or counted: a length, a check that passes, an example to match.
    """
    if said := corpus.derive(procedures)[skill].order(_TACIT):
        yield Problem(message=f"An agent cannot apply this: {said}.", at=said.line)
