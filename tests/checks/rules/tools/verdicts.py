"""Short ways to write a tool, and to ask what a rule makes of it."""

from tests.support import findings_of, tool
from toolhone.core.tools import ToolSpec
from toolhone.report.findings import level
from toolhone.toolset.overlay.editing import edited, misfits


def verdict(rule_id, definition, *others, **corpus):
    """The severity of the rule's one finding on `definition`, "lead", or None."""
    found = findings_of(rule_id, definition, *others, **corpus)
    severities = [level(f) for f in found if f.subject == definition["name"]]
    assert len(severities) < 2
    return severities[0] if severities else None


def fixed(rule_id, definition, *others):
    """The tool after the edit of the rule's one finding, which must fit and end the finding."""
    [found] = findings_of(rule_id, definition, *others)
    assert list(misfits(ToolSpec(definition), found.edit)) == []
    after = edited(ToolSpec(definition), found.edit)
    assert findings_of(rule_id, after, *others) == []
    return after


def taking(name, schema, description="Look after one greenhouse bench."):
    """A tool with one required parameter."""
    return tool("tend_bench", description, required=[name], **{name: schema})


def hinted(name, description, parameters=None, **hints):
    annotations = {f"{hint}Hint": value for hint, value in hints.items()}
    return tool(name, description, extra={"annotations": annotations}, **parameters or {})


def typed(kind, description="", **keywords):
    return {"type": kind, **({"description": description} if description else {}), **keywords}
