"""Everything that one `check` looks at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from toolhone.core.config import Config
from toolhone.core.errors import ToolhoneError
from toolhone.core.skills import Skill
from toolhone.core.tools import ToolSpec

T = TypeVar("T")


class Server(NamedTuple):
    """What a server said about itself, beside its tools."""

    label: str
    instructions: str = ""
    protocol_version: str = ""
    noise: Sequence[str] = ()  # lines on its stdout that were not JSON-RPC


@dataclass(eq=False)
class Corpus:
    tools: list[ToolSpec] = field(default_factory=list)
    skills: list[Skill] = field(default_factory=list)
    instructions: dict[Path, str] = field(default_factory=dict)  # AGENTS.md, CLAUDE.md
    walked: list[Path] = field(default_factory=list)  # every file met in the named folders
    servers: list[Server] = field(default_factory=list)
    unread: list[tuple[str, ToolhoneError]] = field(default_factory=list)  # by path or label
    targets: frozenset[str] = frozenset()
    config: Config = field(default_factory=Config)
    old_budgets: Mapping[str, Any] = field(default_factory=dict)  # as the baseline recorded them
    _derived: dict[Callable[["Corpus"], Any], Any] = field(default_factory=dict, repr=False)

    @cached_property
    def lists(self) -> dict[str, list[ToolSpec]]:
        """The tools of each file or server."""
        found: dict[str, list[ToolSpec]] = {}
        for tool in self.tools:
            found.setdefault(tool.origin.label, []).append(tool)
        return found

    @cached_property
    def tool_names(self) -> frozenset[str]:
        return frozenset(tool.name for tool in self.tools)

    def derive(self, analysis: Callable[["Corpus"], T]) -> T:
        """Run an analysis that several rules share, once."""
        if analysis not in self._derived:
            self._derived[analysis] = analysis(self)
        result: T = self._derived[analysis]
        return result
