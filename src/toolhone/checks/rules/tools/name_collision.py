from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import fold
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.NAMING, Severity.WARNING, step="give it a prefix")
def name_collision(corpus: Corpus) -> Iterator[Problem]:
    """Two servers or files have a tool of the same name, or two names differ only in spelling.

    A client that joins the lists keeps one of the two, or refuses both. One that adds prefixes
    leaves the model to choose between tools that read alike.

    Fix: Put the service in each name, such as `github_search` and `jira_search`, or load only one.
    """
    groups: dict[str, dict[tuple[str, str], ToolSpec]] = {}
    for tool in corpus.tools:
        if tool.name:
            groups.setdefault(fold(tool.name), {}).setdefault((tool.origin.label, tool.name), tool)
    for first, *rest in (group.values() for group in groups.values()):
        place = first.origin.server or first.origin.label
        for tool in rest:
            if tool.origin.label != first.origin.label:
                message, fix = f"{place} also has a tool called `{first.name}`.", ""
            else:
                message = f"It differs from `{first.name}` only in case or punctuation."
                fix = "Remove one, or name each for what sets it apart."
            yield Problem(
                subject=tool, at=("name",), related=[first.name], message=message, fix=fix
            )
