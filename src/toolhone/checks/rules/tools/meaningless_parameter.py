from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import fault_of, fold, reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_EMPTY = word_set("arg param flag foo bar tmp temp obj val var thing stuff opt")
_GENERAL = word_set("data input payload options")
_DUMMY = word_set("dummy unused randomstring compatibility placeholder noop")
_USUAL = (word_set("x y"), word_set("a b"), word_set("r g"))  # they explain each other


@rule(Category.SCHEMA, Severity.WARNING, step="name each parameter for what it holds")
def meaningless_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter's name means nothing, and no description makes up for it.

    A model fills in `p`, `arg1` or `flag` by guessing, and makes up a value for a dummy.

    Fix: Name each parameter for what it holds, and describe it with an example.
    """
    read = reading(tool, corpus)
    if len(read.top) == 1 and fold(read.top[0].name) in _DUMMY:
        yield fault_of(
            read.top,
            "is a dummy, for which a model makes up values.",
            "",
            fix='Remove it. With no parameters, write {"type": "object", "properties": {}}.',
            step="remove the dummy parameter",
        )
        return
    bare = [f for f in read.top if not f.has("properties") and f.is_bare]
    stems = {field: field.name.lower().rstrip("0123456789") for field in bare}
    is_formula = any(pair <= set(stems.values()) for pair in _USUAL)
    blank = [
        field
        for field, name in stems.items()
        if name in _EMPTY
        or (len(name) == 1 and name.isascii() and name not in "nqxyz" and not is_formula)
    ]
    if found := blank or [field for field, name in stems.items() if name in _GENERAL]:
        yield fault_of(
            found,
            "says nothing of what it holds, in its name or a description.",
            "say nothing of what they hold, in their names or descriptions.",
            step=f"rename and describe `{found[0].path}`",
            basis=None if blank else Basis.LEAD,
        )
