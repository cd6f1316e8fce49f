import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.named_tools import named_tools
from toolhone.checks.skills.procedure import procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.words import words

_OFFER = re.compile(r"`(\w{1,60}_\w{1,60})` ?(?:or|或者?) ?`(\w{1,60}_\w{1,60})`")
_CHOOSES = Phrases(r"if|when|unless|otherwise|prefer|instead", r"如果|若|[时時]|[优優]先|否[则則]")


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_tool_choice(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill offers two similar tools, and no rule for choosing between them.

    The agent picks one at random, or calls both.

    Question: Does the skill, or a file that it links to, offer two tools or scripts for one job
    with no word on when to use which?

    Fix: Say which to use for what, or name only one.
    """
    procedure = corpus.derive(procedures)[skill]
    offers = (found.groups() for found in _OFFER.finditer(skill.body))
    pairs = [(a, b) for a, b in offers if not set(words(a)).isdisjoint(words(b))]
    if named := {each.name for each in corpus.derive(named_tools).get(skill, [])}:
        from toolhone.checks.overlap import neighbours

        alike = corpus.derive(neighbours)
        pairs += [(a, b) for a in sorted(named) for b in alike.get(a, []) if b in named]
    for first, second in pairs:
        naming = [b for b in procedure.prose if first in b.text or second in b.text]
        if naming and not procedure.line(_CHOOSES, naming):
            yield Problem(
                message=f"Nothing says when to use `{first}` and when `{second}`.",
                at=naming[0].line,
                parts=(first, second),
            )
            return
