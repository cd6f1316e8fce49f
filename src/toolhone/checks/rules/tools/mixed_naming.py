from collections import Counter
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import read
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.core.tools import ToolSpec


@rule(Category.NAMING, Severity.HINT, step="follow the list's naming")
def mixed_naming(corpus: Corpus) -> Iterator[Problem]:
    """A tool's name breaks the convention of its list, in its case or its prefix.

    A model that has seen `list_orders` and `get_order` writes `cancel_order`, and misses
    `cancelOrder`.

    Fix: Use one case for every name in a list, and give all or none of them the prefix.
    """
    for tools in corpus.lists.values():
        styles = Counter(filter(None, (_style(tool.name) for tool in tools)))
        usual = max(styles, key=styles.__getitem__, default="")
        prefix = _namespace(tools, corpus)
        for tool in tools:
            if (style := _style(tool.name)) and style != usual:
                message = f"It is in {style}, beside {plural(styles[usual], 'name')} in {usual}."
            elif prefix and tool.name and prefix not in reading(tool, corpus).name:
                message = f"It lacks the prefix `{prefix}` that most of the list has."
            else:
                continue
            yield Problem(subject=tool, at=("name",), message=message)


def _style(name: str) -> str:
    if "_" in name:
        return "snake_case"
    if "-" in name:
        return "kebab-case"
    is_camel = name.isalnum() and name[1:] != name[1:].lower() and not name.isupper()
    return "camelCase" if is_camel else ""


def _namespace(tools: list[ToolSpec], corpus: Corpus) -> str:
    """The word, other than a verb, that all names begin with but for a stray or two."""
    firsts = Counter(word for tool in tools for word in reading(tool, corpus).name[:1])
    for word, count in firsts.most_common(1):
        if count >= max(3, 0.75 * len(tools), len(tools) - 2) and not any(
            w.verbs for w in read(word)
        ):
            return word
    return ""
