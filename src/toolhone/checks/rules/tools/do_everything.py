from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.choices import listed_choices
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import quoted, reading
from toolhone.core.effects import worded_effect
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_BAGS = word_set("params parameters args arguments payload data options input")


@rule(Category.GRANULARITY, Severity.WARNING, step="split by job", basis=Basis.LEAD)
def do_everything(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """One tool hides many jobs behind an `action` parameter.

    Where it both reads and destroys, a client cannot allow the one and ask about the other. Where
    any action goes with any arguments, the schema checks nothing and the model has to guess both.

    Question: Does one tool hide unrelated jobs behind an action, a mode or a free-form argument, so
    that the schema cannot say which arguments go with which job, or a client cannot allow its reads
    without its writes?

    Fix: Split it into one tool that reads and one that writes, each with typed parameters.
    """
    read = reading(tool, corpus)
    if not (selector := read.selector):
        return
    values = selector.schema.get("enum") or listed_choices(selector.about, name=selector.head)
    # Capitals are HTTP's methods, and a tool that sends any request does one job.
    actions = (
        [v for v in values if isinstance(v, str) and not v.isupper()]
        if isinstance(values, list)
        else []
    )
    effects = {action: worded_effect(ToolSpec({"name": action})) for action in actions}
    reads, destroys = ([a for a in actions if effects[a] == e] for e in ("read", "destroy"))
    if reads and destroys:
        yield Problem(
            at=selector.pointer,
            message=f"`{selector.name}` can {quoted(reads)}, and also {quoted(destroys)}.",
            step="split reads from writes",
        )
    elif not values and selector.head != "command":
        for bag in (f for f in read.top if f.name in _BAGS and not f.has("properties", "items")):
            yield Problem(
                at=selector.pointer,
                message=f"`{selector.name}` can be any job, and `{bag.name}` any arguments.",
                fix="Give each job that users ask for a tool of its own, with typed parameters.",
            )
            return
