from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.core.tools import ToolSpec

_WRAPPERS = word_set("params parameters args arguments input request req payload nested wrapper")


@rule(Category.SCHEMA, Severity.WARNING, step="unwrap the parameters")
def wrapper_object(corpus: Corpus) -> Iterator[Problem]:
    """All of a tool's arguments are inside one object that adds nothing.

    Models often leave the wrapper out or send it as a string, and the call is refused. It comes
    from a function whose one parameter is a model class. Where tools share the habit it is a hint,
    since unwrapping would break them all.

    Fix: Make the object's keys the tool's own parameters.
    """
    for tools in corpus.lists.values():
        wrapped: dict[str, list[ToolSpec]] = {}
        for tool in tools:
            fields = reading(tool, corpus).top
            if len(fields) == 1 and fields[0].name in _WRAPPERS and properties(fields[0].schema):
                wrapped.setdefault(fields[0].name, []).append(tool)
            else:
                yield from (_around_one(tool, field) for field in fields if _holds_one(field))
        for name, (first, *rest) in wrapped.items():
            also = f" So it is in {plural(len(rest), 'other tool')}." if rest else ""
            yield Problem(
                subject=first,
                at=("inputSchema", "properties", name),
                related=[tool.name for tool in rest],
                parts=[name],
                message=f"Its only parameter is the object `{name}`.{also}",
                fix=f"Make the keys of `{name}` the tool's own parameters.",
                severity=Severity.HINT if rest else None,
            )


def _holds_one(field: Field) -> bool:
    is_blank = field.name in _WRAPPERS and not field.about
    return is_blank and field.required and len(properties(field.schema)) == 1


def _around_one(tool: ToolSpec, field: Field) -> Problem:
    [key] = properties(field.schema)
    return Problem(
        subject=tool,
        at=field.pointer,
        parts=[field.name],
        message=f"`{field.name}` is an object that holds nothing but `{key}`.",
        fix=f"Take `{key}` as a parameter, in place of `{field.name}`.",
    )
