from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.clauses import Order
from toolhone.checks.skills.named_tools import known_tools
from toolhone.checks.skills.procedure import procedures
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.HINT)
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
    if len(procedure.steps) > 1 or procedure.mentions("when ") or procedure.find(cues.CONDITION):
        return
    if procedure.advice(cues.BRANCH):
        return
    titled = [b for b in procedure.directions if cues.GOAL_HEADING.search("".join(b.headings[-1:]))]
    goals = procedure.orders(cues.GOAL) or [Order(b.text[:30].lower(), b) for b in titled]
    acts = (procedure.orders(cue) for cue in (cues.CALL, cues.LOOP, cues.DELEGATE))
    if goals and (any(acts) or procedure.find(cues.FREE_HAND) or known_tools(skill, corpus)):
        yield Problem(
            message=f"No rule says how to choose on the way to the goal: {goals[0].quoted}.",
            at=goals[0].block.line,
        )
