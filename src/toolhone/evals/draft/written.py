"""Have tasks written by a model or the user's agent, and keep those that fit the schemas."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from toolhone.core.asking import Answer, Brief, Form
from toolhone.core.errors import ToolhoneError
from toolhone.core.parameters import Schema, properties
from toolhone.core.text import did_you_mean, listing, printable, shorten, show
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator
from toolhone.core.words import words
from toolhone.evals.draft.text import Draft
from toolhone.evals.tasks import MODEL_WRITTEN, TO_WRITE
from toolhone.review import excerpts
from toolhone.review.briefs import in_neighbourly_order
from toolhone.review.items import Item, Scope

_TASKS_IN_A_PART = 48  # for single tools; so many fit in one reply of a hosted model
_TEXT: Schema = {"type": "string"}
_CALL: Schema = {
    "type": "object",
    "required": ["tool"],
    "properties": {"tool": _TEXT, "args": {"type": "object"}},
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d$")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")

_FOR_TOOLS = """\
Write tasks that test whether an agent picks the right tool of these and passes the right \
arguments. Each `prompt` is what a real user would type, in the language of the descriptions: \
everyday words and concrete details, never a tool's or a parameter's name, nor a sentence of its \
description. It must be the whole conversation, so it gives every value that the call needs, with \
dates in full, and leaves one right first call and nothing to ask. A question never expects a \
tool that writes.

Write:
- {count} for each tool under "Write tasks for", varied in wording and in the options that they \
need. Skip a tool that no request could need in preference to another.
- For each two tools that could be confused, one for each that sounds like the other but has only \
one right answer. Put the other's name in `not`.
- {few} that sound near to these tools but that none of them can serve, with `"calls": []`.
- {few} that need two to four calls in a set order, if the tools allow that.

`args` has only the values that the prompt settles. Leave out free text that the agent must word \
itself, and what comes from an earlier call's result."""
_FOR_SKILLS = """\
Write tasks that test whether an agent loads the right one of these skills. Each `prompt` is what \
a real user would type, in the language of the descriptions: everyday words and concrete details, \
never a skill's name, nor a sentence of its description.

Write:
- {count} for each skill under "Write tasks for", varied in wording.
- For each two skills that could be confused, one for each that sounds like the other but has only \
one right answer. Put the other's name in `not`.
- {few} that sound near to these skills but that need none of them, with `"skill": null`."""


class _UnfitError(Exception):
    """With the reason."""


def _form(key: str, schema: Schema, example: str) -> Form:
    fields = {"prompt": _TEXT, "not": {"type": ["string", "null"]}, key: schema}
    task = {"type": "object", "required": ["prompt", key], "properties": fields}
    return Form(
        {"required": ["tasks"], "properties": {"tasks": {"type": "array", "items": task}}},
        f'{{"tasks": [{{"prompt": "", "{key}": {example}, "not": null}}]}}',
    )


def form_for(scope: Scope) -> Form:
    if scope.has_skills:
        return _form("skill", {"type": ["string", "null"]}, '"NAME"')
    return _form("calls", {"type": "array", "items": _CALL}, '[{"tool": "NAME", "args": {}}]')


def briefs_for(scope: Scope, count: int, about: Sequence[str]) -> list[Brief]:
    """`about` has what is known of the server, such as its command."""
    mains = list(scope.mains.values())
    parts = -(-len(mains) * count // _TASKS_IN_A_PART)
    size = -(-len(mains) // parts)
    if parts > 1:
        mains = [item for family in in_neighbourly_order(scope, mains) for item in family]
    groups = [mains[start : start + size] for start in range(0, len(mains), size)]
    task = _FOR_SKILLS if scope.has_skills else _FOR_TOOLS
    return [
        Brief(
            task.format(count=count, few=2 + len(group) // 8),
            "\n\n".join([*about, *_shown(scope, group)]),
            form_for(scope),
        )
        for group in groups
    ]


def add_written(draft: Draft, scope: Scope, answers: Sequence[Answer], author: str) -> None:
    dropped, seen, numbers = draft.dropped, set[str](), Counter[str]()
    for given in (task for answer in answers for task in answer["tasks"]):
        prompt = printable(given["prompt"].strip())
        try:
            _require_fair(prompt, scope, seen)
            meant, expect = _expectation(given, prompt, scope)
        except _UnfitError as reason:
            dropped.append(printable(f"{show(prompt)}: {reason}"))
            continue
        seen.add(" ".join(words(prompt)))
        name, tag = _kind(meant, given.get("not"), scope)
        numbers[name] += 1
        task = {"id": f"{name[:190]}-{numbers[name]}", "prompt": prompt}
        draft.tasks.append((task | {"tags": [tag, MODEL_WRITTEN], "expect": expect}, []))
    if not draft.tasks:
        message = "\n".join(["No task could be used, so nothing was written.", *dropped[:20]])
        raise ToolhoneError("NO_TASKS", message, "Correct them, or name a stronger model.")
    draft.notes[:0] = [f"These tasks are {MODEL_WRITTEN}, by {author}. Read them before a run."]
    expected = [task["expect"] for task, _ in draft.tasks]
    tested = {call["tool"] for expect in expected for call in expect.get("calls", ())}
    tested |= {expect.get("skill") for expect in expected}
    draft.untested = [name for name in scope.mains if name not in tested]


def _shown(scope: Scope, group: Sequence[Item]) -> Iterator[str]:
    yield "# Write tasks for"
    for item in group:
        yield excerpts.outline(item, 1500) if scope.has_skills else excerpts.full(item)
    # A request that "none can serve" must not be served by a tool of another part.
    if others := [item for item in scope.mains.values() if item not in group]:
        yield "# Also offered"
        yield "\n".join(excerpts.outline(item, 100) for item in others[:500])


def _require_fair(prompt: str, scope: Scope, seen: set[str]) -> None:
    if not words(prompt) or prompt.startswith(TO_WRITE):
        raise _UnfitError("It is no request.")
    if " ".join(words(prompt)) in seen:
        raise _UnfitError("It repeats another.")
    for name, item in scope.mains.items():
        # A name of one word, such as `search`, is also an ordinary word.
        shown = re.escape(name if len(words(name)) > 1 else f"`{name}`")
        if re.search(rf"(?ai)(?<![\w-]){shown}(?![\w-])", prompt):
            raise _UnfitError(f"It gives away the name {name}.")
        if " ".join(words(prompt)) == " ".join(words(item.owner.description)):
            raise _UnfitError(f"It is the description of {name}.")


def _expectation(given: Answer, prompt: str, scope: Scope) -> tuple[list[str], dict[str, Any]]:
    """The names that the task needs, and its `expect`."""
    meant = [given["skill"]] if scope.has_skills else [call["tool"] for call in given["calls"]]
    meant = [name for name in meant if name is not None]
    for name in meant:
        if name not in scope.mains:
            raise _UnfitError(f"There is no {show(name)}.{did_you_mean(name, scope.mains)}")
    if scope.has_skills:
        return meant, {"skill": given["skill"] or False}
    calls = []
    for call in given["calls"]:
        tool = scope.mains[call["tool"]].owner
        assert isinstance(tool, ToolSpec)
        _require_valid(tool, call.get("args", {}))
        args = _fields(call.get("args", {}), tool.input_schema, prompt, tool)
        calls.append({"tool": tool.name, "args": args} if args else {"tool": tool.name})
    return meant, {"calls": calls}


def _require_valid(tool: ToolSpec, args: dict[str, Any]) -> None:
    known = properties(tool.input_schema)
    if unknown := [name for name in args if name not in known]:
        raise _UnfitError(f"{tool.name} has no parameter {listing(map(show, unknown))}.")
    try:
        violations = Validator(tool.input_schema, formats=True).violations(args)
    except InvalidSchemaError:
        return  # `check` reports that
    for violation in violations:
        if violation.keyword != "required":  # a task need not settle every argument
            raise _UnfitError(f"In {tool.name}, {shorten(violation.message, 200)}")


def _fields(args: dict[str, Any], schema: Any, prompt: str, tool: ToolSpec) -> dict[str, Any]:
    """What a right call is sure to have, so that no task fails one for its wording."""
    fields, declared = {}, properties(schema) if isinstance(schema, dict) else {}
    for name, value in args.items():
        own = declared.get(name)
        if (wanted := _matcher(value, own, prompt, tool)) is not None:
            is_default = isinstance(own, dict) and own.get("default") == value
            fields[name] = {"one_of": [wanted, {"absent": True}]} if is_default else wanted
    return fields


def _matcher(value: Any, schema: Any, prompt: str, tool: ToolSpec) -> Any:
    """None where the prompt does not settle the value."""
    if isinstance(value, dict):
        return _fields(value, schema, prompt, tool) or None
    if isinstance(value, list):
        each = schema.get("items") if isinstance(schema, dict) else None
        items = [_matcher(item, each, prompt, tool) for item in value]
        if not items or None in items:
            return None
        # No further item may pass, and the order of a short list is seldom meant.
        return {"one_of": [*map(list, permutations(items))]} if 1 < len(items) <= 3 else items
    if not isinstance(value, str):
        return value
    if _DATE.match(value):  # where the parameter takes a time too, midnight is as right
        is_date = isinstance(schema, dict) and schema.get("format") == "date"
        return value if is_date else {"matches": f"^{value}([T ]00:00|$)"}
    if moment := _MOMENT.match(value):  # its seconds and zone can be written in several ways
        return {"contains": moment[0]}
    if any(value in _choices(inner) for _, inner in tool.subschemas):
        return value
    if not value or value.casefold() not in prompt.casefold():
        return None
    return {"contains": value} if " " in value or value not in prompt else value


def _choices(schema: Schema) -> list[Any]:
    listed = schema.get("enum")
    return listed if isinstance(listed, list) else [schema.get("const")]


def _kind(meant: Sequence[str], other: str | None, scope: Scope) -> tuple[str, str]:
    """The start of a task's id, and its tag."""
    noun = "skill" if scope.has_skills else "tool"
    if not meant:
        return f"no-{noun}-fits", f"no-{noun}"
    if len(meant) > 1:
        return "several-steps", "several-steps"
    if other in scope.mains and other != meant[0]:
        return f"{meant[0]}-not-{other}", "confusable"
    return meant[0], f"one-{noun}"
