from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten

_HEADING = Phrases(r"^(?:background|history|motivation|origins?)$", r"背景|[历歷]史|由[来來]|起源")
_LONG = {"en": 450, "zh": 120}  # characters: about 90 tokens


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_background(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """SKILL.md has background prose, which is paid for on every call once the skill is loaded.

    History and general explanation change nothing that the agent does.

    Question: Does SKILL.md spend several paragraphs on history or on general knowledge that a model
    already has, and that changes no step?

    Fix: Cut it, or move it to a file that SKILL.md links to.
    """
    procedure = corpus.derive(procedures)[skill]
    for heading in procedure.headings:
        if len(heading.text) < 20 and _HEADING.search(heading.text):
            under = (
                b for b in procedure.prose if b.headings == heading.headings and b.kind == "text"
            )
            text = " ".join(block.text for block in under)
            if len(text) >= _LONG[procedure.language]:
                message = f'This section explains, and does not instruct: "{shorten(text, 60)}"'
                yield Problem(message=message, at=heading.line)
                return
