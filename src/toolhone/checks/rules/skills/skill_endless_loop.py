from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import LOOP, STOP, procedures
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_endless_loop(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill tells the agent to loop, and not when to stop.

    The agent then stops at random, or goes on until its context is full. Any end counts: done, good
    enough, a cap on tries, a budget or the user's word.

    Question: Does the skill, or a workflow file that it links to, start work that repeats or has no
    natural end, such as revising, retrying or making a batch, with nothing that says when to stop?

    Fix: Say what ends the loop, such as "Stop when the checks pass, or after three rounds."
    """
    procedure = corpus.derive(procedures)[skill]
    if (loop := procedure.order(LOOP)) and not procedure.line(STOP):
        yield Problem(message=f"Nothing ends this loop: {loop}.", at=loop.line)
