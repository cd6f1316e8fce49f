from collections import Counter
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import name_words
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural


@rule(Category.NAMING, Severity.HINT, step="follow the list's naming")
def mixed_naming(corpus: Corpus) -> Iterator[Problem]:
    """A tool's name is not in the case that the rest of its list uses.

    A model that has seen `list_orders` and `get_order` writes `cancel_order`, and misses
    `cancelOrder`.

    Fix: Use one case for every name in a list.
    """
    for tools in corpus.lists.values():
        styles = Counter(filter(None, (_style(tool.name) for tool in tools)))
        usual = max(styles, key=styles.__getitem__, default="")
        for tool in tools:
            if (style := _style(tool.name)) and style != usual:
                yield Problem(
                    subject=tool,
                    at=("name",),
                    message=f"It is in {style}, beside {plural(styles[usual], 'name')} in {usual}.",
                    fix=f"Rename it `{_written(name_words(tool.name), usual)}`.",
                )


def _style(name: str) -> str:
    if "_" in name:
        return "snake_case"
    if "-" in name:
        return "kebab-case"
    is_camel = name.isalnum() and name[1:] != name[1:].lower() and not name.isupper()
    return "camelCase" if is_camel else ""


def _written(parts: tuple[str, ...], style: str) -> str:
    if style == "camelCase":
        return "".join([*parts[:1], *map(str.capitalize, parts[1:])])
    return ("_" if style == "snake_case" else "-").join(parts)
