from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_EARLIER = Phrases(
    r"""
    (?:must|need to) (?:first )?(?:call|run|use) \S+ (?:first|before)|must first (?:call|run)|
    (?:only(?: works)?|call(?:ed)?(?: this)?) after|must be \w+ (?:first|before)|
    (?:call|run) \S+ (?:first|beforehand)|
    requires? (?:a |an )?(?:prior|previous|earlier)|must (?:be logged in|have been)
    """,
    "(?:必[须須]|需要?|[请請])先",
)


@rule(Category.STATE, Severity.WARNING, step="say which call comes first", basis=Basis.LEAD)
def call_order(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool works only after another call, and no argument carries that call's result.

    An order that lives only in prose is forgotten, and the server cannot tell whose earlier call
    this one follows. A required handle makes the wrong order impossible to write.

    Question: Does a tool work only after another call, a login or a setting, and either not say so
    or take no argument that carries the earlier result? Does it need an id that no tool gives?

    Fix: Have the first tool return a handle that this one requires, or do both steps in one tool.
    """
    read = reading(tool, corpus)
    takes_handle = any(f.required and f.head in ("id", "handle", "token") for f in read.top)
    if not takes_handle and (found := next(_EARLIER.scan(read.plain), None)):
        yield Problem(
            at=("description",),
            message=f"It says {show(found[0])}, and no argument carries the earlier result.",
            step="pass a handle from the earlier call",
        )
