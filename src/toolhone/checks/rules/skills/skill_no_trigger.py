from collections.abc import Iterator

from toolhone.checks.meaning.vocabulary import concepts
from toolhone.checks.skills import hosts
from toolhone.checks.skills.procedure import states_trigger
from toolhone.checks.wording.language import language
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten

_FEW_TOPICS = 7  # a description with more names enough for requests to match it


@rule(Category.DESCRIPTION, Severity.WARNING)
def skill_no_trigger(skill: Skill) -> Iterator[Problem]:
    """A skill's description does not say when to use it.

    A model picks skills by their descriptions alone, so a "When to use" section in the body comes
    too late. Any wording of the occasion counts. A long, specific description gets only a hint.

    Question: Could a model that sees only the name and description tell which requests the skill is
    for? Report a description that names no occasion, or that promises other work than the body
    does.

    Fix: Add the requests that it serves, such as "Use when the user asks to ...".
    """
    text = skill.description
    if not text or not hosts.is_listed(skill) or language(text) == "other" or states_trigger(skill):
        return
    yield Problem(
        message=f'The description gives no occasion for the skill: "{shorten(text, 70)}"',
        at=("description",),
        severity=Severity.HINT if len(concepts(text)) > _FEW_TOPICS else None,
    )
