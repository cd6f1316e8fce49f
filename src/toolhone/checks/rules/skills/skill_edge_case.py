from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import FAILURE, VAGUE, Orders, procedures
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_FEEDBACK = Orders(
    r"(?:ask|get|revise|incorporate) [^\n]{0,30}feedback", r"用[户戶]的?(?:反[馈饋]|意[见見])"
)
_DELEGATE = Orders(
    r"(?:spawn|dispatch|launch|delegate|send|hand) [^\n]{0,40}sub-?agents?",
    r"子(?:代理|智能[体體])",
)


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_edge_case(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill has no rule for vague feedback from the user, or for a sub-agent's empty answer.

    Told only "make it better", an agent changes things at random, the good parts too. And it takes
    an empty answer to mean that there was nothing to find, when the sub-agent may have failed.

    Question: Does the skill, or a workflow file that it links to, act on the user's feedback or a
    sub-agent's answer, with no rule for feedback that is vague or an answer that is empty?

    Fix: Add a rule for that case.
    """
    procedure = corpus.derive(procedures)[skill]
    is_zh = procedure.language == "zh"  # in English, one word spares the search
    if (
        (is_zh or "eedback" in skill.body)
        and (asks := procedure.order(_FEEDBACK))
        and not procedure.line(VAGUE)
    ):
        yield Problem(
            message=f"Nothing says what to do with vague feedback after {asks}.",
            fix='Add a rule such as "If the feedback is vague, ask which part is wrong."',
            at=asks.line,
            parts=["vague feedback"],
        )
    if (
        (is_zh or "agent" in skill.body)
        and (hands := procedure.order(_DELEGATE))
        and not procedure.line(FAILURE)
    ):
        yield Problem(
            message=f"Nothing says what to do with an empty answer after {hands}.",
            fix='Add a rule such as "If it returns nothing, ask once more, then tell the user."',
            at=hands.line,
            parts=["empty answer"],
        )
