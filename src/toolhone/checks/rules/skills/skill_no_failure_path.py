import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import cues
from toolhone.checks.skills.clauses import Order
from toolhone.checks.skills.named_tools import known_tools
from toolhone.checks.skills.procedure import Procedure, procedures
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_TOOL = re.compile(r"(?<![!-~])`?(?:mcp__\w+?__)?([a-z0-9]+_[a-z0-9_-]+)(?:\([^`]*\))?`?(?![!-~])")
_SHOWN = re.compile(r"` or `|(?:like|such as|named|called|e\.g\.,?) `")  # and not called


@rule(Category.SKILL, Severity.WARNING)
def skill_no_failure_path(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's steps call tools, and nothing says what to do when a call fails.

    An agent with no rule goes on as if the call had worked, or makes up its result. Where there is
    one tool, or several steps only run commands, whose errors the agent sees, it is a hint.

    Question: Does a step, in SKILL.md or a workflow file that it links to, rely on a call that will
    often fail or come back empty, with nothing that says what to do then?

    Fix: Say what to do if a call fails or finds nothing: retry once, use a fallback, or stop and
    tell the user.
    """
    procedure = corpus.derive(procedures)[skill]
    if procedure.foresees_failure:
        return
    known = (named for named in known_tools(skill, corpus) if named.is_called or named.is_used)
    guessed = [order for order in procedure.tools if not _SHOWN.search(order.block.text)]
    named = [
        *guessed * (len({order.clause for order in guessed}) > 1),
        *(Order(each.name, each.block) for each in known),
    ]
    calls = [o for o in (*procedure.orders(cues.CALL), *named) if _is_call(o, procedure)]
    tools = {name for order in calls for name in _TOOL.findall(order.clause)}
    tools.update(order.clause for order in named if order in calls)
    every = calls + procedure.commands
    if tools or len({order.block for order in every}) > 1:
        first = min(calls or every, key=lambda order: order.block.line)
        is_sure = len(tools) > 1 and any(o in calls for o in procedure.orders(cues.CALL))
        yield Problem(
            message=f"Nothing says what to do if a call fails, such as {first.quoted}.",
            at=first.block.line,
            severity=None if is_sure else Severity.HINT,
        )


def _is_call(order: Order, procedure: Procedure) -> bool:
    """An entry in a list of tools only describes one."""
    is_entry = order.block.kind == "item" and order.block.text.startswith("`")
    return procedure.is_acted_on(order.block) and not is_entry
