import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

_ONLY_THE_TOP = word_set("recent latest top trending popular")


@rule(Category.RESULTS, Severity.WARNING, step="add a cursor")
def limit_without_paging(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A list has a limit, and no way to go on from it.

    What lies past the first page can be reached only by asking for all of it again, or not at all.
    Where a filter can narrow a list that does not pile up, this is only a hint.

    Fix: Add a `cursor` or an `offset`, and say in the result whether there is more.
    """
    read = reading(tool, corpus)
    size = next((field for field in read.top if field.is_page_size), None)
    if not size:
        return
    others = [f for f in read.fields if f is not size and "date" not in f.words]
    if "per page" in size.plain and not any(field.is_paging for field in others):
        yield fault_of(
            [size],
            "sets the size of a page, and no parameter asks for the next one.",
            "",
        )
    elif "list" in read.name and not read.is_paged:
        is_top = not _ONLY_THE_TOP.isdisjoint([*read.name, *words(read.plain[:100])])
        can_narrow = any(not field.required and field is not size for field in read.top)
        always_cuts = re.search(r"\d", str(size.schema))  # by its default or its maximum
        is_sure = bool(always_cuts) and not can_narrow
        yield fault_of(
            [size],
            "cuts the list, and no parameter asks for the rest.",
            "",
            severity=None if (is_sure or read.growing) and not is_top else Severity.HINT,
        )
