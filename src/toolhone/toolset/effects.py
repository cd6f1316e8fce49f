"""Each effect as MCP annotations, from the mildest to the gravest."""

from collections.abc import Iterable

from toolhone.core.tools import ToolSpec

EFFECT_HINTS: dict[str, dict[str, bool]] = {
    "read": {"readOnlyHint": True, "destructiveHint": False},
    "idempotent": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True},
    "write": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": False},
    "destructive": {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False},
}


def gravest(specs: Iterable[ToolSpec]) -> str:
    """The effect of one tool that stands for all of these."""
    return max((spec.effect for spec in specs), key=list(EFFECT_HINTS).index, default="read")
