from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.STATE, Severity.WARNING, step="name the target in an argument")
def answer_changed(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """The same read answered differently after an unrelated call.

    It answered alike twice before that call and twice after it. So the answer depends on state
    that no argument names, which a model loses track of and which parallel calls share.

    Fix: Take what it acts on as an argument, and keep no "current" choice in the server.
    """
    for attempt in attempts:
        if attempt.changed_from:
            before, between = attempt.changed_from
            other = between.call.tool.name
            problem = attempt.problem(
                f"it answered {before.quote(60)}, and after `{other}`, {attempt.quote(60)}.",
                after={"tool": other, "arguments": between.call.arguments},
            )
            yield replace(problem, related=[other])
