from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_TARGET = Phrases(
    r"""
    (?:to|in|on|of|from|into) the (?:currently \w+|current|active|selected|open) \w+|
    the currently (?:selected|active|open|loaded) \w+|(?:previous|last) call|
    (?:subsequent|later|following) (?:\w+ )?(?:calls|operations|commands)|
    (?<=^)(?!get|return|retrieve|fetch|show|list|check)\w+ (?:\w+ )?the (?:current|selected) \w+
    """,
    "(?:[当當]前|目前)(?:[选選]中|打[开開]|活[动動])|[在从從对對](?:[当當]前|目前)|已[选選][中定]|上一?次[调調]用|[后後][续續](?:[调調]用|操作)",
)


@rule(Category.STATE, Severity.WARNING, step="take the target as an argument", basis=Basis.LEAD)
def hidden_target(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool acts on a "current" or "selected" thing that no argument names.

    The same call then does different things at different times. After a long conversation, a
    parallel call or a second client, it lands on the wrong target and nothing fails.

    Question: Does a tool act on something that no argument names, such as the current page, the
    selected project or the mode set by the previous call? A tool that only reports that state is
    fine.

    Fix: Add a required parameter that names the target, and remember nothing between calls.
    """
    read = reading(tool, corpus)
    found = next(_TARGET.scan(read.plain[:200]), None)
    takes_handle = any(field.required and field.head == "id" for field in read.top)
    if not found or (takes_handle and "call" not in found[0]):
        return
    if not any(found[0].split()[-1] in field.words for field in read.top):
        yield Problem(
            at=("description",), message=f"It says {show(found[0])}, and no argument names that."
        )
