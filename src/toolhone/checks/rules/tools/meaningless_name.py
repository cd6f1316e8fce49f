from collections.abc import Iterator

from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import name_words
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_EMPTY = word_set("""
    tool my function func fn handler helper util do it stuff thing things foo bar baz misc main
    process handle data action test temp tmp
""")


@rule(Category.NAMING, Severity.WARNING, step="rename it")
def meaningless_name(tool: ToolSpec) -> Iterator[Problem]:
    """A tool's name says nothing of what it does.

    The name is what a model sees first, what tool search matches, and all that a user sees when
    asked to approve a call.

    Question: Does a tool's name say nothing of its job, or say something other than what its
    description says?

    Fix: Name it with a verb and its object, such as `search_invoices`.
    """
    parts = [word for word in name_words(tool.name) if not word.isdigit() and len(word) > 1]
    if parts and _EMPTY.issuperset(parts):
        yield Problem(at=("name",), message=f"`{tool.name}` could be the name of any tool.")
