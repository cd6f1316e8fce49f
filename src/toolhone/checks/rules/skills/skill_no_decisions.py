from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import Orders, procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_GOAL = Orders(
    r"(?:your|the) (?:goal|job|task|mission) is|goal|do whatever|use (?:any|whatever) tools",
    r"你的(?:目[标標]|任[务務])是|目[标標][是：]|想[办辦]法",
)
_CHOICE = Phrases(r"if|unless|otherwise|when|depending|prefer", r"如果|若|否[则則]|除非|[时時]")


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_no_decisions(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill sets a goal and hands over tools, but has no decision points.

    A goal says where to go. The agent still has to guess which way to take at each fork, and it
    guesses differently each time.

    Question: Does the skill, or a workflow file that it links to, give a goal but leave out a
    choice that the agent is sure to face, such as how many, which one, or where to? Name the
    choice.

    Fix: Add the two or three choices that matter, each as "If ..., then ...; otherwise ...".
    """
    procedure = corpus.derive(procedures)[skill]
    if (
        len(procedure.steps) < 2
        and (goal := procedure.order(_GOAL))
        and not procedure.line(_CHOICE)
    ):
        yield Problem(message=f"No rule says how to choose on the way to {goal}.", at=goal.line)
