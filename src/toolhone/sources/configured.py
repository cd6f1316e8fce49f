"""The project's own server, as `[server]` in the configuration names it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from toolhone.core.clients import ConfiguredServer
from toolhone.core.config import Config
from toolhone.core.errors import ToolhoneError
from toolhone.core.parameters import Schema
from toolhone.sources.parsing import Source, parse_source, split_command

_TEXT: Schema = {"type": "string", "minLength": 1}
_WORDS: Schema = {"type": ["string", "array"], "items": {"type": "string"}, "minItems": 1}
_TABLE: Schema = {"type": "object", "additionalProperties": {"type": "string"}}
_SERVER: Schema = {
    "properties": {
        "command": _WORDS,
        "url": _TEXT,
        "source": _TEXT,
        "env": _TABLE,
        "headers": _TABLE,
        "timeout": {"type": "number", "exclusiveMinimum": 0},
        "build": _WORDS,
        "saved": _TEXT,
    },
    "additionalProperties": False,
}
_EXAMPLE = 'Add to toolhone.toml:\n[server]\ncommand = ["python", "server.py"]'


@dataclass(frozen=True)
class ProjectServer:
    config: Config
    entry: dict[str, Any]

    @property
    def saved(self) -> Path:
        """The tool list that `check --save` wrote."""
        return Path(os.path.relpath(self.config.root / self.entry.get("saved", "tools.json")))

    @property
    def build(self) -> str | list[str]:
        """A line for the shell, or a command's words."""
        build: str | list[str] = self.entry.get("build", [])
        return build

    def source(self) -> Source:
        entry, root = self.entry, self.config.root.absolute()
        if "source" in entry:
            return parse_source(entry["source"], timeout=entry.get("timeout"), base=root)
        if "command" in entry:
            program, *args = split_command(entry["command"])
            entry = entry | {"command": program, "args": args}
        # Variables are filled in as in a client's file, so that no secret need be committed.
        launch = ConfiguredServer("server", entry, self.config.path or root).launch()
        return replace(parse_source(launch), timeout=entry.get("timeout"))


def project_server(config: Config) -> ProjectServer | None:
    if (entry := config.section("server", _SERVER)) is None:
        return None
    if len(entry.keys() & {"command", "url", "source"}) != 1:
        raise config.error("`server` needs exactly one of `command`, `url` and `source`.")
    return ProjectServer(config, entry)


def require_project_server(config: Config) -> ProjectServer:
    if server := project_server(config):
        return server
    message = "--connect starts the configuration's server, and it names none."
    raise ToolhoneError("USAGE", message, _EXAMPLE)
