from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.skills.procedure import TRIGGER_HEADING, procedures, states_trigger
from toolhone.checks.wording.language import language
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten
from toolhone.core.words import terms

_FEW_WORDS = 8


@rule(Category.DESCRIPTION, Severity.WARNING)
def skill_no_trigger(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's description does not say when to use it.

    A model picks skills by their descriptions alone, so a "When to use" section in the body comes
    too late. A description of a few words is a warning, and a longer one a lead.

    Question: Could a model that sees only the name and description tell which requests the skill is
    for? Report a description that names no occasion, or that promises other work than the body
    does.

    Fix: Add the requests that it serves, such as "Use when the user asks to ...".
    """
    text = skill.description
    if not text or not hosts.is_listed(skill) or language(text) == "other" or states_trigger(skill):
        return
    procedure = corpus.derive(procedures)[skill]
    section = procedure.line(TRIGGER_HEADING, procedure.headings)
    yield Problem(
        message=f'The description gives no occasion for the skill: "{shorten(text, 70)}"',
        fix=f'Sum up the section at line {section} in it, as "Use when ...".' if section else "",
        at=("description",),
        basis=Basis.FACT if len(terms(text)) <= _FEW_WORDS else Basis.LEAD,
    )
