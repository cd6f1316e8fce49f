import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.places import schema_path
from toolhone.checks.targets import refusers
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_LOOKAROUND = re.compile(r"(?<!\\)\(\?<?[=!]")


@rule(Category.PORTABILITY, Severity.WARNING)
def pattern_refused(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A `pattern` looks ahead or behind.

    OpenAI answers "regex lookaround is not supported" and refuses the whole request. Zod 4 writes
    such a pattern for `z.email()`.

    Fix: Write the pattern without `(?=`, `(?!`, `(?<=` and `(?<!`, or leave it out of the schema
    and check the value in the tool.
    """
    found = [
        at
        for at, schema in tool.subschemas
        if isinstance(pattern := schema.get("pattern"), str) and _LOOKAROUND.search(pattern)
    ]
    who = refusers(corpus, "refuses lookaround")
    if found and (who.chosen or tool.origin.shape in ("mcp", "openai")):
        paths = list(dict.fromkeys(map(schema_path, found)))
        yield Problem(
            at=(*found[0], "pattern"),
            message=f"{who} the lookaround in the pattern of {quoted(paths)}.",
            parts=paths,
            severity=who.severity,
        )
