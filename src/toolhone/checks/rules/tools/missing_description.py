from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.DESCRIPTION, Severity.WARNING, step="describe it")
def missing_description(tool: ToolSpec) -> Iterator[Problem]:
    """A tool has no description.

    The description is what a model chooses a tool by. With only a name, it guesses what the tool
    does, when it applies and what comes back.

    Fix: Say in two or three sentences what the tool does, when to use it and what it returns.
    """
    given = tool.definition.get("description")
    # Any other type breaks the specification, and is reported as that.
    if given is None or (isinstance(given, str) and not given.strip()):
        yield Problem(message="It has no description.")
