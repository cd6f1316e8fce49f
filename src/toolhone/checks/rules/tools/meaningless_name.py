from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._words import naming as known
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec


@rule(Category.NAMING, Severity.WARNING, step="rename it")
def meaningless_name(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool's name says nothing of what it does.

    The name is what a model sees first, what tool search matches, and all that a user sees when
    asked to approve a call.

    Question: Does a tool's name say nothing of its job, or say something other than what its
    description says?

    Fix: Name it with a verb and its object, such as `search_invoices`.
    """
    name = reading(tool, corpus).name
    parts = {word for word in name if not word.isdigit()}
    parts -= {name[-1]} if name and len(name[-1]) == 1 else set()  # as in `tool_b`
    if not tool.name or not tool.name.isascii():
        return
    is_numbered = bool(name) and name[-1].isdigit() and len(name[-1]) < 3
    fillers = known.MEANINGLESS | (known.VAGUE_VERBS if is_numbered else frozenset())
    is_waved = not parts.isdisjoint(known.NOTHING) and parts <= fillers | known.VAGUE_VERBS
    if parts <= fillers or is_waved:
        yield Problem(
            at=("name",), message=f"`{shorten(tool.name)}` could be the name of any tool."
        )
