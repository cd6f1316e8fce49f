from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import nearest, show
from toolhone.core.tools import ToolSpec

_FIELDS = {
    "description": (str, "a string"),
    "title": (str, "a string"),
    "annotations": (dict, "an object"),
    "outputSchema": (dict, "an object"),
}
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")


@rule(Category.SPEC, Severity.ERROR)
def malformed_tool(tool: ToolSpec) -> Iterator[Problem]:
    """A tool lacks a mandatory field, or a field has the wrong type.

    The official SDKs validate the whole list at once, so one malformed tool can cost a client
    every tool of the server.

    Fix: Give the tool a `name` and an `inputSchema` object, and each field its proper type.
    """
    written = tool.definition
    if not written and not isinstance(tool.origin.entry, dict | None):
        yield Problem(message=f"The entry {show(tool.origin.entry)} is not a tool definition.")
        return
    if not tool.name:
        name = written.get("name")
        message = "A tool has no name." if name is None else f"A tool's name is {show(name)}."
        yield Problem(message=message, parts=["name"], fix="Give it a name, as a string.")
    if written.get("inputSchema") is None:
        slip = nearest("inputSchema", written.keys() - {"inputSchema", "outputSchema"})
        yield Problem(
            message="It has no input schema.",
            parts=["inputSchema"],
            fix=f"Rename `{slip}` to `inputSchema`."
            if slip
            else 'Add one. With no parameters it is {"type": "object", "properties": {}}.',
        )
    for key, (kind, called) in _FIELDS.items():
        # Null is how many libraries write a field that was not set.
        if not isinstance(written.get(key), kind | None):
            message = f"`{key}` is {show(written[key])}, which is not {called}."
            yield Problem(at=(key,), message=message, parts=[key], fix=f"Make it {called}.")
    for hint in _HINTS:
        if not isinstance(tool.annotations.get(hint), bool | None):
            yield Problem(
                at=("annotations", hint),
                message=f"`{hint}` is {show(tool.annotations[hint])}, which is not a boolean.",
                parts=[hint],
                fix="Write true or false, with no quotes.",
            )
