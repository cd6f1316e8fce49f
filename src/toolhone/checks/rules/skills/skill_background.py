from collections.abc import Iterator
from itertools import groupby

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.procedure import procedures
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten
from toolhone.core.tokens import count_tokens

_LONG = {"en": 450, "zh": 120}  # characters: about 90 tokens
_PAST = (
    *(" was ", " were ", " centur", " originally ", " became ", " evolved ", " invented ", "istor"),
    *("世纪", "世紀", "最早", "年代", "起源", "历史", "歷史"),
)


@rule(Category.SKILL, Severity.HINT)
def skill_background(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """SKILL.md has background prose, which is paid for on every call once the skill is loaded.

    History and general explanation change nothing that the agent does.

    Question: Does SKILL.md spend several paragraphs on history or on general knowledge that a model
    already has, and that changes no step?

    Fix: Cut it, or move it to a file that SKILL.md links to.
    """
    procedure = corpus.derive(procedures)[skill]
    paragraphs = [block for block in procedure.prose if block.kind == "text"]
    for headings, run in groupby(paragraphs, lambda block: block.headings):
        blocks = list(run)
        text = "\n".join([block.text for block in blocks])
        if len(text) < _LONG[procedure.language]:
            continue
        is_titled = headings and cues.BACKGROUND_HEADING.search(headings[-1])
        if is_titled or _tells_history(text):
            tokens = count_tokens(text)
            yield Problem(
                message=f'{tokens:,} tokens explain and do not instruct: "{shorten(text, 60)}"',
                at=blocks[0].line,
                evidence={"tokens": tokens},
            )
            return


def _tells_history(text: str) -> bool:
    if "`" in text or " you" in text:
        return False
    past = sum(map(text.count, _PAST))
    return past >= 3 and past * 250 > len(text)
