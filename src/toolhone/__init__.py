"""Find, measure and repair what makes LLM agents misuse your tools and skills.

The public API is `__all__`. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolhone.agent.result import RunResult as RunResult
    from toolhone.api.check import check as check
    from toolhone.api.evaluate import compare as compare
    from toolhone.api.evaluate import evaluate as evaluate
    from toolhone.api.run import run as run
    from toolhone.api.serve import connect as connect
    from toolhone.api.serve import serve as serve
    from toolhone.checks.report import CheckReport as CheckReport
    from toolhone.core.errors import ToolhoneError as ToolhoneError
    from toolhone.core.events import Event as Event
    from toolhone.core.findings import Finding as Finding
    from toolhone.core.tools import ToolResult as ToolResult
    from toolhone.core.tools import ToolSource as ToolSource
    from toolhone.core.tools import ToolSpec as ToolSpec
    from toolhone.evals.compare import Comparison as Comparison
    from toolhone.evals.results import EvalResults as EvalResults
    from toolhone.toolset.errors import ToolError as ToolError
    from toolhone.toolset.toolset import Toolset as Toolset

__version__ = "0.2.0"

# Names load on first use, so that `toolhone check` does not pay for the SDKs.
_HOMES = {
    "CheckReport": "checks.report",
    "Comparison": "evals.compare",
    "EvalResults": "evals.results",
    "Event": "core.events",
    "Finding": "core.findings",
    "RunResult": "agent.result",
    "ToolError": "toolset.errors",
    "ToolResult": "core.tools",
    "ToolSource": "core.tools",
    "ToolSpec": "core.tools",
    "ToolhoneError": "core.errors",
    "Toolset": "toolset.toolset",
    "check": "api.check",
    "compare": "api.evaluate",
    "connect": "api.serve",
    "evaluate": "api.evaluate",
    "run": "api.run",
    "serve": "api.serve",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'toolhone' has no attribute {name!r}")
    return getattr(import_module(f"toolhone.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
