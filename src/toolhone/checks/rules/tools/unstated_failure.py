from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._words import effects as known
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.ERRORS, Severity.HINT, step="say how it fails")
def unstated_failure(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A risky tool says nothing of how it fails.

    When a payment, a booking, a message or a lasting deletion goes wrong, the model must know
    whether anything happened, and whether to retry, change the arguments or ask. `toolhone probe`
    shows what the server really answers.

    Question: Does a tool that pays, sends or deletes leave unsaid a likely failure, or report
    failure in a way that a model would take for success?

    Fix: Name the likely failures, and say for each what was changed and what to do next.
    """
    read = reading(tool, corpus)
    risk = _risk(read)
    if not risk or not read.description or not read.judged:
        return
    fields = properties(tool.output_schema or {})
    if not read.description.find(known.FAILURE) and not any("error" in name for name in fields):
        yield Problem(at=("description",), message=f"It {risk}, and does not say how it can fail.")


def _risk(read: Reading) -> str:
    verb = action_of(read.tool).verb
    if read.tool.effect == "read" or (verb and verb.effect == "read"):
        return ""
    if verb and verb.name in known.MOVES_MONEY:
        return "moves money or goods"
    if verb and verb.effect == "destroy":
        is_final = not known.WIPES.isdisjoint(read.name) or read.description.find(known.NO_UNDO)
        return "destroys data for good" if is_final else ""
    is_risky = verb and verb.name in known.RISKY
    if is_risky or (verb and verb.effect == "write" and not known.MONEY.isdisjoint(read.name)):
        return "does what is hard to take back"
    return "moves money" if read.description.find(known.MONEY_TALK) else ""
