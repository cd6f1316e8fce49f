import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import Field, Reading, fault_of, quoted, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

# In characters.
_ESSAY = 800  # on one number or switch
_LEAST_WASTE = 300
_LEAST_COPIED = 200  # without spaces
_PIECE = 25
_SALES = (
    r"(?im)^[ #*]{0,12}(?:\w{1,12} )?(?:features|use cases|benefits|capabilities)[*: ]{0,5}\n"
    r"(?:[ \t]{0,20}(?:[-*•]|\d\.) .*\n?)+"
)
_ROW = r"(?m)^[ |]*(?:[-+]?\d[\d,.:/-]{0,30}[ |]+){3,30}[-+]?\d[\d,.]{0,30}[ |]*$"


@rule(Category.DESCRIPTION, Severity.WARNING, step="cut the description")
def padded_description(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description is mostly text that does not help to choose or call the tool.

    It is paid for on every request, and it buries the few sentences that matter. Code finds a list
    of parameters that the schema describes again, a passage that a parameter repeats, a list of
    selling points, a pasted table, and an essay on one number.

    Question: Is most of a long description advertising, repetition, notes for developers, or
    orders about the agent's conduct that reach beyond this tool, such as to prefer it always?

    Fix: Keep what the tool does, when to use it and what it returns.
    """
    read = reading(tool, corpus)
    if len(read.description) > _LEAST_WASTE:
        yield from _in_description(read)
    scalars = (f for f in read.top if len(f.about) > _ESSAY and "description" in f.schema)
    if essays := [
        f for f in scalars if f.is_a("integer", "number", "boolean") and f.about.count("\n") < 5
    ]:
        yield fault_of(
            essays,
            f"is one number or switch, described in {len(essays[0].about):,} characters.",
            f"are numbers or switches, each described in over {_ESSAY} characters.",
            fix="Keep what the value does, its range and its default.",
        )


def _in_description(read: Reading) -> Iterator[Problem]:
    twice = {
        field.name: entry
        for field in read.top
        if "description" in field.schema
        and (entry := read.entries.get(field.name, ""))
        and _repeats(entry, field.plain)
    }
    waste = sum(len(name) + len(entry) for name, entry in twice.items())
    if waste >= _LEAST_WASTE:
        yield Problem(
            at=("description",),
            parts=twice,
            message=f"It spends {waste:,} characters on {quoted(twice)}, as the schema does.",
            fix="Cut those lines from the description, and keep each parameter's own.",
        )
    elif copied := [field for field in read.top if _copied(field, read) >= _LEAST_COPIED]:
        yield fault_of(
            copied,
            "has a long passage that the tool's description has too.",
            "have long passages that the tool's description has too.",
            fix="Keep the passage in one of the two places.",
        )
    elif (size := sum(map(len, sales := _selling_points(read)))) >= _LEAST_WASTE:
        heads = quoted(part.strip().splitlines()[0].strip("#*: ") for part in sales)
        yield Problem(
            at=("description",),
            message=f"It spends {size:,} of its {len(read.description):,} characters on {heads}.",
            fix="Say in one sentence when to use the tool, and cut the list.",
        )
    elif read.description.count("\n") > 3 and len(rows := re.findall(_ROW, read.description)) > 3:
        yield Problem(
            at=("description",),
            message=f"It holds {len(rows)} rows of sample output.",
            fix="Name the columns, and cut the rows.",
        )


def _selling_points(read: Reading) -> list[str]:
    """Use cases alone help to choose the tool. Beside its features they are a brochure."""
    is_brochure = re.search(r"(?:features|benefits)\**:", read.plain)
    return re.findall(_SALES, read.description) if is_brochure else []


def _copied(field: Field, read: Reading) -> int:
    """How many of its characters stand in the tool's description too, however they are spaced."""
    if len(field.plain) < _LEAST_COPIED or "description" not in field.schema:
        return 0
    own, told = field.plain.replace(" ", ""), read.plain.replace(" ", "")
    pieces = (own[at : at + _PIECE] for at in range(0, len(own) - _PIECE + 1, _PIECE))
    return _PIECE * sum(piece in told for piece in pieces)


def _repeats(entry: str, text: str) -> bool:
    said = set(words(entry))
    return len(said.intersection(words(text))) >= 0.6 * len(said)
