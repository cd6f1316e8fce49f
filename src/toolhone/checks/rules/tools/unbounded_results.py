import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.effects import seems_to_read
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_EVERYTHING = Phrases(r"all|every|entire|whole|full", "所有|全部")
_NO_END = Phrases(
    r"recursive(?:ly)?|(?:entire|whole) (?:\w+ )?(?:graph|database|table|history|collection|tree)",
    "递归|遞迴",
)
_ALL_BY_DEFAULT = Phrases(
    r"""
    (?:defaults?(?::| is| to)|omit (?:for|to \w+)|
    if (?:omitted|not (?:set|specified|provided|given)),?(?: returns?| fetches| gets)?)
    (?: the)? (?:all|everything|full|entire|unlimited|no limit)
    """
)
_LISTS = word_set("list search query")
_SIZES = word_set("limit max count size top num n last first lines tail days hours ids")
_CONTAINERS = word_set("project workspace org organization owner repo team account channel board")
_CAPPED = Phrases(
    r"recent|latest|last|top|up to|first|limit\w*|pagina\w+|today|current(?! user)|active|\d+"
)
_LARGE_PAGE = 1000


@rule(Category.RESULTS, Severity.WARNING, step="add a limit and a cursor")
def unbounded_results(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool returns a whole collection, with no paging or limit.

    The reply grows with the data until it floods the context or the client cuts it. A default page
    of 1,000 records or more is a fact, as is a limit whose default is "all", a recursive listing, a
    query of records with no default limit, and a list of records that pile up, such as issues or
    messages. Any other tool that says it returns everything is a lead.

    Question: Would an ordinary call return far more than a model can read, such as a whole document
    or history, with no limit, filter or paging, or cut its results without saying so? A list that
    merely could grow is fine.

    Fix: Add a filter, a `limit` with a small default, and a cursor for the next page.
    """
    read = reading(tool, corpus)
    sizes = [field for field in read.top if field.is_page_size]
    if endless := [field for field in read.top if _is_off_by_default(field)]:
        yield fault_of(
            endless[:1],
            "lets everything through when it is left out.",
            "",
            fix=f"Give `{endless[0].name}` a default, and say in the result when there is more.",
        )
        return
    if read.is_paged:
        return
    for field in sizes if not _LISTS.isdisjoint(read.name) else ():
        told = re.search(r"default(?:s to|:| is)? (\d{1,9})\b", field.plain)
        default = field.schema.get("default", int(told[1]) if told else 0)
        if isinstance(default, int) and default >= _LARGE_PAGE:
            yield fault_of(
                [field],
                f"lets {default:,} records through by default.",
                "",
                fix=f"Lower the default of `{field.name}` to about 50, and offer the next page.",
            )
        elif _lets_table_through(field, read):
            yield fault_of(
                [field],
                "may be left out and has no stated default, and there is no paging.",
                "",
                fix=f"Give `{field.name}` a default of about 50, and offer the next page.",
            )
    if not sizes and _is_whole_tree(read):
        yield Problem(
            message="It returns a whole tree or database, with no limit on its depth or size.",
            fix="Add a `depth` that defaults to about 2, or a `limit` that defaults to about 50.",
        )
        return
    if not sizes and _lists_everything(read, corpus):
        yield Problem(
            message=f"It returns {read.growing} with no limit or paging, however many there are.",
            fix="Add a `limit` that defaults to about 50, and a `cursor` for the next page.",
        )
        return
    can_narrow = sizes or not all(field.required for field in read.top)
    if can_narrow or not seems_to_read(tool):
        return
    if found := _NO_END.search(read.plain[:80]):
        yield Problem(
            message=f'It is described as "{found[0]}", and nothing limits how much it returns.'
        )
    elif _EVERYTHING.search(read.plain[:50]):
        yield Problem(message="Nothing limits how much it returns.", basis=Basis.LEAD)


def _is_off_by_default(field: Field) -> bool:
    is_limit = field.is_page_size or field.words in (("max", "chars"), ("max", "length"))
    is_unset = not field.required and not field.schema.get("default")
    return is_limit and is_unset and any(_ALL_BY_DEFAULT.scan(field.plain))


def _lets_table_through(size: Field, read: Reading) -> bool:
    """A search engine has a cap of its own. A query of the user's records has none."""
    told = f"{size.schema} {size.plain}".lower()
    if size.required or re.search(r"\d|default", told) or "default" in read.plain:
        return False
    has_own_query = not read.names.isdisjoint(("sql", "query"))
    is_table = re.search(r"\b(?:records|rows|documents)\b", f"{size.plain} {read.plain[:60]}")
    return bool(is_table) and not has_own_query


def _lists_everything(read: Reading, corpus: Corpus) -> bool:
    """A search engine has a cap of its own, and an open object may hold a limit."""
    if not (read.growing and read.plain) or not {"search", "find", "query"}.isdisjoint(read.name):
        return False
    # What belongs to one thing, as the tasks of one review, may well be few.
    is_wide = all(_CONTAINERS.intersection(f.words) for f in read.top if f.required)
    says_all = "list" in read.name or _EVERYTHING.search(read.plain[:50])
    is_odd = read.tool.origin.label in corpus.derive(_paged_lists)
    if is_wide + bool(says_all) + is_odd < 2 or (read.growing == "notes" and not is_wide):
        return False
    if _CAPPED.search(f"{' '.join(read.name)} {read.plain}"):
        return False
    return not any(
        not _SIZES.isdisjoint(field.words)
        or field.name in ("query", "q", "jql")
        or field.is_a("object")
        for field in read.fields
    )


def _is_whole_tree(read: Reading) -> bool:
    is_whole = read.name[-1:] == ("tree",) or {"dump", "database"} <= {*read.name}
    if not is_whole or not seems_to_read(read.tool) or _CAPPED.search(read.plain):
        return False
    limits = _SIZES | {"depth", "level", "levels", "recursive"}
    return "depth" not in read.plain and all(limits.isdisjoint(f.words) for f in read.fields)


def _paged_lists(corpus: Corpus) -> set[str]:
    reads = (reading(tool, corpus) for tool in corpus.tools)
    return {read.tool.origin.label for read in reads if any(f.is_page_size for f in read.top)}
