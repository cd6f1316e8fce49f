from collections.abc import Iterator

from toolhone.checks.meaning.job import selector_of
from toolhone.checks.meaning.vocabulary import read
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import Parameter, properties
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec

_FEWEST_OPERATIONS = 4
_ONE_FOR_EACH = "Give each job that users ask for a tool of its own, with typed parameters."
_BAGS = frozenset({"param", "parameter", "arg", "argument", "payload", "data", "option", "input"})


@rule(Category.GRANULARITY, Severity.WARNING, step="split by job")
def do_everything(tool: ToolSpec) -> Iterator[Problem]:
    """One tool hides many jobs behind an `action` parameter.

    Where it both reads and destroys, a client cannot allow the one and ask about the other. Where
    any action goes with any arguments, the schema checks nothing and the model has to guess both.

    Question: Does one tool hide unrelated jobs behind an action, a mode or a free-form argument, so
    that the schema cannot say which arguments go with which job, or a client cannot allow its reads
    without its writes?

    Fix: Split it into one tool that reads and one that writes, each with typed parameters.
    """
    selector = selector_of(tool)
    if selector is None:
        if any(word.text in ("everything", "anything") for word in read(tool.name)[1:]) and _does(
            tool
        ):
            yield Problem(message="Its name offers to do anything.", fix=_ONE_FOR_EACH)
        return
    operations = _operations(selector)
    reads, destroys = (
        [name for name, does in operations.items() if does == effect]
        for effect in ("read", "destroy")
    )
    bag = next((p for p in tool.parameters() if _is_bag(p)), None)
    # A read that takes an operation asks about it, as a check of permissions does.
    does_them = tool.annotations.get("readOnlyHint") is not True
    if does_them and reads and destroys and len(operations) >= _FEWEST_OPERATIONS:
        subject = "_".join(w.text for w in read(tool.name) if not w.verbs or w.is_noun) or tool.name
        yield Problem(
            at=selector.pointer,
            message=f"`{selector.name}` chooses among {len(operations)} jobs, from reading "
            f"({listing(reads, most=2)}) to destroying ({listing(destroys, most=2)}).",
            fix=f"Split it into `read_{subject}` and `write_{subject}`.",
            step="split reads from writes",
        )
    elif bag and "enum" not in selector.schema:
        yield Problem(
            at=selector.pointer,
            message=f"`{selector.name}` can be any job, and `{bag.name}` any arguments.",
            fix=_ONE_FOR_EACH,
        )


def _does(tool: ToolSpec) -> bool:
    """`do_everything`, and not `search_everything`."""
    return any(verb.name in ("manage", "run") for verb in read(tool.name)[0].verbs)


def _operations(selector: Parameter) -> dict[str, str | None]:
    """Each operation and its effect, from the enum or else from a list in the description."""
    values = selector.schema.get("enum")
    if not isinstance(values, list):
        listed = selector.description.rpartition(":")[2].replace(" or ", ",").replace("、", ",")
        values = [part.strip(" .。'\"`") for part in listed.split(",") if len(part.split()) == 1]
    # Capitals are HTTP's methods, and a tool that sends any request does one job.
    names = [value for value in values if isinstance(value, str) and not value.isupper()]
    return {name: next((w.verbs[0].effect for w in read(name) if w.verbs), None) for name in names}


def _is_bag(parameter: Parameter) -> bool:
    is_open = parameter.types <= {"object", "string"} and not properties(parameter.schema)
    return is_open and parameter.name.lower().removesuffix("s") in _BAGS
