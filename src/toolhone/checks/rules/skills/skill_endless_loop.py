import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.clauses import Order
from toolhone.checks.skills.openings import without
from toolhone.checks.skills.procedure import Procedure, procedures
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_MAXIM = re.compile(r"[\w ]{0,20}[Ii]terate: (?!.*(?:step|again|repeat))")
_BAN = re.compile(r"(?i)(?:do not|don't|never) (?!stop|give up|quit|end)")
_HANDBOOK = 60  # blocks. In so long a skill, a bare "iterate on it" is advice


@rule(Category.SKILL, Severity.WARNING)
def skill_endless_loop(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill tells the agent to loop, and not when to stop.

    The agent then stops at random, or goes on until its context is full. Any end counts: done, good
    enough, a cap on tries, a budget or the user's word. A retry with no cap is a hint.

    Question: Does the skill, or a workflow file that it links to, start work that repeats or has no
    natural end, such as revising, retrying or making a batch, with nothing that says when to stop?

    Fix: Say what ends the loop, such as "Stop when the checks pass, or after three rounds."
    """
    procedure = corpus.derive(procedures)[skill]
    loops = [
        order
        for order in procedure.orders(cues.LOOP)
        if not (_MAXIM.match(order.sentence) or _BAN.match(order.sentence))
        and _is_open(order, procedure)
    ]
    retries = [
        order
        for order in procedure.orders(cues.RETRY)
        if (
            cues.FAILURE.search(order.block.text.lower().replace("retry", ""))
            or " still " in order.block.text
        )
        and procedure.is_step(order.block)
        and _is_open(order, procedure)
    ]
    if not (loops or retries) or procedure.stop:
        return
    # A loop on a condition ends when that fails.
    plain = [order for order in loops if not cues.CONDITION.search(order.sentence)]
    if len(procedure.blocks) > _HANDBOOK:
        plain = [order for order in plain if "iterat" not in order.sentence.lower()]
    sure = [order for order in plain if procedure.is_acted_on(order.block)]
    first = (sure or loops or retries)[0]
    yield Problem(
        message=f"Nothing {'ends' if sure else 'caps'} this loop: {first.quoted}.",
        at=first.block.line,
        severity=None if sure else Severity.HINT,
    )


def _is_open(order: Order, procedure: Procedure) -> bool:
    """No end is given in its block, nor in the step before or after it."""
    near = procedure.around(order.block)
    if cues.END.search(without(cues.NEVER_STOP, order.block.text)):
        return False
    return not any(cues.NEARBY_END.search(without(cues.NEVER_STOP, block.text)) for block in near)
