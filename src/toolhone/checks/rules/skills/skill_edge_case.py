from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.library import Bundle, Library
from toolhone.checks.skills.procedure import procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.HINT)
def skill_edge_case(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill has no rule for vague feedback from the user, or for a sub-agent's empty answer.

    Told only "make it better", an agent changes things at random, the good parts too. And it takes
    an empty answer to mean that there was nothing to find, when the sub-agent may have failed.

    Question: Does the skill, or a workflow file that it links to, act on the user's feedback or a
    sub-agent's answer, with no rule for feedback that is vague or an answer that is empty?

    Fix: Add a rule for that case.
    """
    procedure, bundle = corpus.derive(procedures)[skill], corpus.derive(Library).bundles[skill]
    hears = procedure.language == "zh" or any(map(procedure.mentions, cues.FEEDBACK_SIGNS))
    revises = hears and (procedure.orders(cues.REVISE) or procedure.orders(cues.LOOP))
    asks = revises and procedure.find(cues.TAKES_FEEDBACK, procedure.directions)
    if asks and not _says(bundle, cues.VAGUE_FEEDBACK):
        yield Problem(
            message="Nothing says what to do with vague feedback.",
            fix='Add a rule such as "If the feedback is vague, ask which part is wrong."',
            at=asks.line,
            parts=["vague feedback"],
        )
    handovers = procedure.advice(cues.DELEGATE, "agent")
    if handovers and not procedure.find(cues.EMPTY_ANSWER):
        yield Problem(
            message=f"Nothing says what to do with an empty answer after {handovers[0].quoted}.",
            fix='Add a rule such as "If it returns nothing, ask once more, then tell the user."',
            at=handovers[0].block.line,
            parts=["empty answer"],
        )


def _says(bundle: Bundle, phrases: Phrases) -> bool:
    return any(phrases.search(block.text) for text in bundle.pages for block in text.page.blocks)
