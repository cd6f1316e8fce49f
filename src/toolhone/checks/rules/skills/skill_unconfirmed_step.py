from collections.abc import Iterator
from itertools import islice
from math import inf

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts, risks
from toolhone.checks.skills.clauses import MOST_ORDERS, Order
from toolhone.checks.skills.named_tools import known_tools
from toolhone.checks.skills.openings import without
from toolhone.checks.skills.procedure import SHELLS, Procedure, procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_RUN = Phrases("run|execute|with|using", "[运運执執]行")


@rule(Category.SKILL, Severity.WARNING)
def skill_unconfirmed_step(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill has a step that cannot be undone, and does not wait for the user's word before it.

    An agent that deletes, sends, pays or publishes on a wrong guess has no second try. Clearing
    temporary files does not count. It is a hint outside a procedure's steps, and in a skill that
    only the user can start.

    Question: Does a step, in SKILL.md or a workflow file that it links to, delete, send, pay,
    publish or deploy on the agent's own judgement, without first waiting for the user's yes?
    Clearing the agent's own temporary files does not count.

    Fix: Before that step, have the agent show what it is about to do and wait for a yes.
    """
    procedure = corpus.derive(procedures)[skill]
    certain = list(islice(_irreversible(procedure, corpus), MOST_ORDERS))
    doubtful = [
        o for o in procedure.orders(risks.PERHAPS_IRREVERSIBLE) if procedure.is_acted_on(o.block)
    ]
    risky = [order for order in certain + doubtful if _does_harm(order)]
    asked_at = _first_wait(procedure) if risky else 0
    risky = [order for order in risky if order.block.line < asked_at]
    if risky:
        steps = [
            order for order in risky if order in certain and procedure.is_acted_on(order.block)
        ]
        first = min(steps or risky, key=lambda order: order.block.line)
        yield Problem(
            message=f"Nothing waits for confirmation before {first.quoted}.",
            at=first.block.line,
            severity=None if steps and hosts.is_listed(skill) else Severity.HINT,
        )


def _does_harm(order: Order) -> bool:
    is_harmless = risks.DISPOSABLE.search(order.clause) and "prod" not in order.clause
    is_mention = risks.FORBIDS.search(order.lead) or order.sentence.lstrip().startswith("#")
    return not (is_harmless or is_mention)


def _irreversible(procedure: Procedure, corpus: Corpus) -> Iterator[Order]:
    for risk in risks.RISKS:
        yield from (o for o in procedure.orders(risk.verbs) if _hits(o, risk, procedure))
    yield from procedure.orders(risks.SAID_TO_BE_FINAL)
    for block in procedure.steps or filter(procedure.is_acted_on, procedure.directions):
        if (block.language in (*SHELLS, "sql")) if block.kind == "code" else "`" in block.text:
            commands = risks.DESTRUCTIVE_COMMAND.findall(block.text)
            orders = (Order(command.lower(), block) for command in commands)
            yield from (o for o in orders if block.kind in ("code", "step") or _RUN.search(o.lead))
    for named in known_tools(procedure.skill, corpus):
        is_run = (named.is_called or named.is_used) and procedure.is_acted_on(named.block)
        if is_run and named.name in corpus.derive(_destructive):
            yield Order(named.name.lower(), named.block)


def _hits(order: Order, risk: risks.Risk, procedure: Procedure) -> bool:
    """Whether its object is at stake. That of `delete them` is in its own step or the last."""
    clause = order.clause.replace("_", " ")
    if risk.objects.search(clause):
        return True
    if not risks.POINTS_BACK.search(clause):
        return False
    earlier = [
        block.text for block in procedure.around(order.block) if block.line < order.block.line
    ]
    antecedent = " ".join([*earlier[-1:], order.lead])
    return bool(risk.objects.search(antecedent) and not risks.DISPOSABLE.search(antecedent))


def _destructive(corpus: Corpus) -> set[str]:
    return {tool.name for tool in corpus.tools if tool.annotations.get("destructiveHint") is True}


def _first_wait(procedure: Procedure) -> float:
    """The line from which steps are confirmed. A general rule about asking holds for them all."""
    first = inf
    for block in procedure.prose:
        text = without(risks.NO_CONFIRMATION, block.text)
        if risks.CONFIRMATION.search(text):
            is_general = (
                "before" in text if procedure.is_step(block) else risks.GENERAL_RULE.search(text)
            )
            first = min(first, 0 if is_general else block.line)
    return first
