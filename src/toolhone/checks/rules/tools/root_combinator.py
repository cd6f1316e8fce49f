from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import limits, refusers
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec

_REFUSED = frozenset(key for keys in limits("refused at the root").values() for key in keys)


@rule(Category.PORTABILITY, Severity.WARNING)
def root_combinator(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An input schema has `oneOf`, `anyOf`, `allOf` or the like at its root.

    MCP allows it, but OpenAI and Anthropic refuse the whole request. Inside a property it is fine.

    Fix: List all the properties at the root, say in the description which go together, and check
    that in the tool.
    """
    if used := [key for key in tool.input_schema if key in _REFUSED]:
        who = refusers(corpus, "refused at the root", set(used).intersection)
        yield Problem(
            at=("inputSchema", used[0]),
            message=f"{who} {listing(f'`{k}`' for k in used)} at the root of an input schema.",
            severity=who.severity,
        )
