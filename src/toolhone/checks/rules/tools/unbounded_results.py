import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases
from toolhone.checks.wording.reading import fault_of, reading
from toolhone.core.effects import seems_to_read
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_EVERYTHING = Phrases(r"all|every|entire|whole|full", "所有|全部")
_LARGE_PAGE = 1000


@rule(Category.RESULTS, Severity.WARNING, step="add a limit and a cursor")
def unbounded_results(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool returns a whole collection, with no paging or limit.

    The reply grows with the data until it floods the context or the client cuts it. A default page
    of 1,000 records or more is a fact. A tool that says it returns everything is a lead.

    Question: Can a tool return far more than a model can read, with no limit, filter or paging, or
    cut its results without saying so?

    Fix: Add a filter, a `limit` with a small default, and a cursor for the next page.
    """
    read = reading(tool, corpus)
    if read.is_paged:
        return
    sizes = [field for field in read.top if field.is_page_size]
    for field in sizes if "list" in read.name or "search" in read.name else ():
        told = re.search(r"default(?:s to|:| is)? (\d{1,9})\b", field.plain)
        default = field.schema.get("default", int(told[1]) if told else 0)
        if isinstance(default, int) and default >= _LARGE_PAGE:
            yield fault_of(
                [field],
                f"lets {default:,} records through by default.",
                "",
                fix=f"Lower the default of `{field.name}` to about 50, and offer the next page.",
            )
    can_narrow = sizes or not all(field.required for field in read.top)
    if not can_narrow and seems_to_read(tool) and _EVERYTHING.search(read.plain[:50]):
        yield Problem(message="Nothing limits how much it returns.", basis=Basis.LEAD)
