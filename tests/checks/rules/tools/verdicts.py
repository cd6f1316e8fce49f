"""Short ways to write a tool, and to ask what a rule makes of it."""

from tests.support import findings_of, tool


def verdict(rule_id, definition, *others, **corpus):
    """The severity of the rule's one finding on `definition`, or None."""
    found = findings_of(rule_id, definition, *others, **corpus)
    severities = [f.severity.value for f in found if f.subject == definition["name"]]
    assert len(severities) < 2
    return severities[0] if severities else None


def taking(name, schema, description="Look after one greenhouse bench."):
    """A tool with one required parameter."""
    return tool("tend_bench", description, required=[name], **{name: schema})


def hinted(name, description, parameters=None, **hints):
    annotations = {f"{hint}Hint": value for hint, value in hints.items()}
    return tool(name, description, extra={"annotations": annotations}, **parameters or {})


def typed(kind, description="", **keywords):
    return {"type": kind, **({"description": description} if description else {}), **keywords}
