import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.mentions import mentions
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_SAYS_SO = (
    r"(?:^\W*|[.!] \W*|[(\[])deprecated(?:[:.!)\],*]| -| in favou?r| alias| use\b)"
    r"|this (?:tool|function) (?:is|has been) (?:now )?deprecated|^\W*已(?:弃用|废弃)"
    r"|(?:^\W*|[.!] \W*|[(\[]|this tool (?:is|has been) )(?:superseded|replaced) by "
)


@rule(Category.OVERLAP, Severity.WARNING, step="stop listing it")
def deprecated_tool(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A listed tool calls itself deprecated.

    A model reads the list anew each time, so it has no old habits to keep. The tool costs tokens on
    every request, and is still picked now and then.

    Fix: Leave it out of the list. The server can go on answering calls to it.
    """
    read = reading(tool, corpus)
    told = read.plain[:300]
    if ("deprecated" in told or "ed by " in told or not told.isascii()) and re.search(
        _SAYS_SO, told
    ):
        heirs = [m.name for m in mentions(read.description) if m.name in corpus.tool_names]
        instead = f" in favour of `{heirs[0]}`" if heirs and heirs[0] != tool.name else ""
        yield Problem(
            at=("description",),
            message=f"It is deprecated{instead}, and still costs {tool.tokens:,} tokens a request.",
        )
