from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import Field, Reading, fold, quoted, reading
from toolhone.core.effects import verbs_of
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.words import words

_Uses = list[tuple[Reading, Field]]
_GENERATED = 100  # tools


@rule(Category.NAMING, Severity.WARNING, step="use the list's name for it")
def mixed_parameter_names(corpus: Corpus) -> Iterator[Problem]:
    """One thing has two parameter names in one list.

    A model carries a name over from the tool that it called last. The call is then refused, or the
    value is dropped in silence. It is a hint for a bare `id`, which is often a convention, and in a
    very long list, whose names are usually those of an API that it was generated from.

    Fix: Use one name for it in every tool, and go on accepting the old one for a while.
    """
    for tools in corpus.lists.values():
        alike: dict[tuple[str, str], dict[str, _Uses]] = {}
        for read in (reading(tool, corpus) for tool in tools):
            for field in read.top:
                for key in _keys(field):
                    alike.setdefault(key, {}).setdefault(field.name, []).append((read, field))
        yield from _bare_ids([reading(tool, corpus) for tool in tools])
        told: set[str] = set()
        for (why, _), uses in alike.items():
            if not 1 < len(uses) < 4:
                continue  # a text that fits more names is a general one
            usual, *others = sorted(uses, key=lambda name: (-len(uses[name]), -len(name)))
            for name in others:
                if name not in told and _is_one_thing(uses[name], uses[usual], why):
                    told.add(name)
                    level = Severity.HINT if len(tools) > _GENERATED else None
                    yield _problem(uses[name], uses[usual], level)


def _bare_ids(reads: list[Reading]) -> Iterator[Problem]:
    """`id` in `get_order_items`, where `get_order_status` takes `order_id`."""
    full: dict[tuple[str, ...], _Uses] = {}
    bare: dict[tuple[str, ...], _Uses] = {}
    for read in reads:
        ids = [field for field in read.top if field.head == "id"]
        if len(ids) != 1 or not ids[0].required:
            continue
        [field] = ids
        if len(field.words) == 2 and field.words[0] in read.name:
            full.setdefault(field.words[:1], []).append((read, field))
        elif len(field.words) == 1:
            # In `get_order`, nothing else could be meant.
            for word in {*read.name[:-1]} & {*words(field.plain)}:
                bare.setdefault((word,), []).append((read, field))
    for noun in sorted(full.keys() & bare.keys()):
        yield _problem(bare[noun], full[noun], Severity.HINT)


def _keys(field: Field) -> Iterator[tuple[str, str]]:
    """What two names for one thing have in common."""
    yield "spelling", fold(field.name)
    if len(field.words) == 2 and not {"id", "gid"}.isdisjoint(
        field.words
    ):  # `idBoard`, `board_gid`
        yield "spelling", " ".join(sorted({*field.words, "id"} - {"gid"}))
    if field.words in (("cursor",), ("next", "cursor")):
        yield "spelling", "a cursor"
    if field.plain.count(" ") >= 3:
        yield "text", f"{field.schema.get('type')} {field.plain}"
    elif field.words and field.required and not field.about and field.is_a("string"):
        yield "opening", field.words[0]


def _is_one_thing(odd: _Uses, usual: _Uses, why: str) -> bool:
    (read, mine), theirs = odd[0], usual[0][1]
    if any(theirs.name in other.names for other, _ in odd):
        return False
    if why == "spelling":
        return True
    if _products(odd) and _products(usual) and _products(odd).isdisjoint(_products(usual)):
        return False  # each follows its own API
    if sum(theirs.words[-1:] == field.words[-1:] for field in read.top) > 1:
        return False  # `start_ref` and `end_ref` cannot both be `ref`
    if why == "opening":  # `ticker_symbol` once, and `ticker` everywhere else
        return len(theirs.words) == 1 and mine.head.isalpha() and len(odd) == 1 and len(usual) >= 4
    return set(mine.words) < set(theirs.words) or set(theirs.words) < set(mine.words)


def _products(uses: _Uses) -> set[str]:
    """What stands before the verb, as `wiki` does in `wiki_get_page`."""
    return {read.name[0] for read, _ in uses if verbs_of(read.tool)[0] in read.name[1:2]}


def _problem(odd: _Uses, usual: _Uses, severity: Severity | None) -> Problem:
    (first, field), name = odd[0], usual[0][1].name
    tools, others = ([read.tool.name for read, _ in uses] for uses in (odd, usual))
    where = f"`{others[0]}` takes" if len(others) == 1 else f"{len(others):,} other tools take"
    return Problem(
        subject=first.tool,
        at=field.pointer,
        related=tools[1:],
        parts=[field.name],
        message=f"It takes `{field.name}` where {where} `{name}`.",
        fix=f"Rename `{field.name}` to `{name}` in {quoted(tools)}, and accept both for a while.",
        step=f"rename `{field.name}` to `{name}`",
        severity=severity,
        evidence={"used_by": others},
    )
