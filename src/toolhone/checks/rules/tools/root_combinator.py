from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import TARGETS, refusers
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec

_REFUSED = frozenset(key for target in TARGETS.values() for key in target.root_keywords)


@rule(Category.PORTABILITY, Severity.WARNING)
def root_combinator(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An input schema has `oneOf`, `anyOf`, `allOf` or the like at its root.

    MCP allows it, but OpenAI and Anthropic refuse the whole request. Inside a property it is fine.

    Fix: List all the properties at the root, say in the description which go together, and check
    that in the tool.
    """
    if used := [key for key in tool.input_schema if key in _REFUSED]:
        who = refusers(corpus, lambda target: set(target.root_keywords) & set(used))
        yield Problem(
            at=("inputSchema", used[0]),
            message=f"{who} {listing(f'`{k}`' for k in used)} at the root of an input schema.",
            severity=who.severity,
        )
