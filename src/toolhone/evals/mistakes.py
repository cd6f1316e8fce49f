"""Mistakes in a task that show only beside its tools and skills."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.events import ASK_USER, LOAD_SKILL, READ_SKILL_FILE
from toolhone.core.text import did_you_mean, listing
from toolhone.core.tools import ToolSpec
from toolhone.evals.matchers import misspellings
from toolhone.evals.suite import Problems
from toolhone.evals.tasks import CallPattern, Fault, FixedCall, Task

_Mention = CallPattern | FixedCall | Fault


def mistakes_beside(
    task: Task, tools: Mapping[str, ToolSpec], skills: Collection[str], *, definitions: bool
) -> Problems:
    expect = task.expect
    built_in = [LOAD_SKILL, READ_SKILL_FILE] if skills else []
    built_in += [] if task.user is None else [ASK_USER]
    for at, mention in _mentions(task):
        known = [*tools, *(built_in if isinstance(mention, CallPattern) else ())]
        if mention.tool not in known:
            yield (*at, "tool"), _no_tool(mention.tool, known)
        elif mention.tool in tools and not isinstance(mention, Fault):
            yield from _argument_mistakes(mention.args, tools[mention.tool], (*at, "args"))
            if isinstance(mention, FixedCall):
                yield from _unquoted(mention.args, tools[mention.tool], (*at, "args"))
    if isinstance(expect.skill, str) and expect.skill not in skills:
        advice = (
            did_you_mean(expect.skill, skills) or f" It has {listing(skills) or 'no `skills`'}."
        )
        yield ("expect", "skill"), f"`{task.id}` has no skill `{expect.skill}`.{advice}"
    if expect.skill is False and not skills:
        yield ("expect", "skill"), f"`{task.id}` has no `skills`, so none could be loaded."
    if not tools and not skills and expect.calls == []:
        yield ("expect", "calls"), f"`{task.id}` has no `tools`, so none could be called."
    if definitions and not expect.verifies_first_step:
        yield (
            ("expect",),
            f"`{task.id}` is graded on the final state, and definitions alone run nothing.",
        )


def _mentions(task: Task) -> Iterator[tuple[Pointer, _Mention]]:
    for index, entry in enumerate(task.expect.calls or ()):
        for option, pattern in enumerate(entry):
            inner = ("any_of", option) if len(entry) > 1 else ()
            yield ("expect", "calls", index, *inner), pattern
    yield from ((("expect", "forbidden", n), p) for n, p in enumerate(task.expect.forbidden))
    yield from ((("expect", "state", n), read) for n, read in enumerate(task.expect.state))
    yield from ((("setup", n), call) for n, call in enumerate(task.setup))
    yield from ((("faults", n), fault) for n, fault in enumerate(task.faults))


def _unquoted(args: dict[str, Any], tool: ToolSpec, at: Pointer) -> Problems:
    """These arguments are sent, and `1.10` would arrive as 1.1."""
    for parameter in tool.parameters():
        is_number = type(args.get(parameter.name)) in (int, float)
        if is_number and set(parameter.types) - {"null"} == {"string"}:
            yield (*at, parameter.name), f"`{parameter.name}` takes text. Put its value in quotes."


def _no_tool(name: str, known: list[str]) -> str:
    if name == ASK_USER:
        return f"`{ASK_USER}` is offered only to a task that has `user`, a list of answers."
    others = f" The tools are {listing(known, most=12)}." if known else " No `tools` are named."
    return f"There is no tool `{name}`.{did_you_mean(name, known) or others}"


def _argument_mistakes(args: dict[str, Any], tool: ToolSpec, at: Pointer) -> Problems:
    parameters = {parameter.name: parameter for parameter in tool.parameters()}
    takes_others = tool.input_schema.get("additionalProperties", False) is not False
    for name, wanted in args.items():
        if name in parameters:
            if (types := parameters[name].types) and "object" not in types:
                yield from (((*at, name), why) for why in misspellings(wanted))
        elif parameters and not takes_others:
            advice = did_you_mean(name, parameters) or f" It has {listing(parameters, most=12)}."
            yield (*at, name), f"{tool.name} has no parameter `{name}`.{advice}"
