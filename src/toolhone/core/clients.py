"""Read the servers out of a client's configuration. Nothing is started here."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text

_NAMES = (".mcp.json", "mcp.json", "claude_desktop_config.json", ".codex/config.toml")
_KEYS = ("mcpServers", "servers", "mcp_servers")
_VARIABLE = re.compile(r"\$\{([^}]+)\}")


@dataclass(frozen=True)
class ConfiguredServer:
    name: str
    entry: dict[str, Any] = field(repr=False)  # it may hold secrets
    file: Path

    @property
    def workspace(self) -> Path:
        folder = self.file.absolute().parent
        return folder.parent if folder.name in (".vscode", ".cursor", ".codex") else folder

    def launch(self) -> dict[str, Any]:
        """`{command, env}` or `{url, headers}`, with the client's variables filled in."""
        entry = self.entry
        if entry.get("type") in ("sse", "ws"):
            raise self._error(
                f"uses the {entry['type']} transport", "Use stdio or streamable HTTP."
            )
        if url := entry.get("url") or entry.get("serverUrl"):
            headers = self._table("headers") | self._table("http_headers")
            headers |= {k: self._variable(v) for k, v in self._table("env_http_headers").items()}
            if variable := entry.get("bearer_token_env_var"):
                headers["Authorization"] = f"Bearer {self._variable(str(variable))}"
            return {"url": self._expand(url), "headers": headers}
        arguments = entry.get("args") or []
        if not isinstance(entry.get("command"), str) or not isinstance(arguments, list):
            raise self._error("has no `url`, and no `command` with a list of `args`", "Add one.")
        command = [self._expand(word) for word in (entry["command"], *arguments)]
        cwd = self.workspace / self._expand(entry.get("cwd") or ".")
        return {"command": command, "env": self._env_file() | self._table("env"), "cwd": str(cwd)}

    def offers(self, tool: str) -> bool:
        """Whether the client lets a model see this tool."""
        enabled, disabled = self.entry.get("enabled_tools"), self.entry.get("disabled_tools")
        is_disabled = isinstance(disabled, list) and tool in disabled
        return not is_disabled and (not isinstance(enabled, list) or tool in enabled)

    def _table(self, key: str) -> dict[str, str]:
        table = self.entry.get(key) or {}
        if not isinstance(table, dict):
            raise self._error(
                f"has an `{key}` that is not an object", "Write it as names and values."
            )
        return {name: self._expand(value) for name, value in table.items() if value is not None}

    def _env_file(self) -> dict[str, str]:
        if not self.entry.get("envFile"):
            return {}
        text = read_text(self.workspace / self._expand(self.entry["envFile"]))
        lines = re.findall(r"^[ \t]*(?:export )?(\w+)[ \t]*=(.*)$", text, re.MULTILINE)
        return {name: value.strip().strip("\"'") for name, value in lines}

    def _expand(self, value: Any) -> str:
        return _VARIABLE.sub(lambda found: self._variable(found[1]), str(value))

    def _variable(self, written: str) -> str:
        if written in ("workspaceFolder", "userHome"):
            return str(self.workspace if written == "workspaceFolder" else Path.home())
        name, has_default, default = written.removeprefix("env:").partition(":-")
        if name.startswith("input:"):  # VS Code would ask for it
            name = re.sub(r"\W", "_", name.removeprefix("input:")).upper()
        if name not in os.environ and not has_default:
            raise self._error(f"needs the variable {name}, which is not set", f"Set {name}.")
        return os.environ.get(name) or default

    def _error(self, state: str, fix: str) -> ToolhoneError:
        return ToolhoneError("BAD_CLIENT_CONFIG", f"`{self.name}` in {self.file} {state}.", fix)


def is_client_file(path: Path) -> bool:
    """Whether a file met in a folder has the name of a client's configuration."""
    return any(f"/{path.as_posix().lower()}".endswith(f"/{name}") for name in _NAMES)


def configured_servers(data: Any, file: Path) -> list[ConfiguredServer] | None:
    """The enabled servers, or None if `data` is not a client's configuration."""
    if not isinstance(data, dict):
        return None
    # VS Code's settings nest them under `mcp`, and Claude Code's under each project's folder.
    projects = data.get("projects")
    here = projects.get(str(Path.cwd())) if isinstance(projects, dict) else None
    holders = [holder for holder in (data, data.get("mcp"), here) if isinstance(holder, dict)]
    tables = [h[key] for h in holders for key in _KEYS if isinstance(h.get(key), dict)]
    if not tables or isinstance(data.get("tools"), list):
        return None
    entries = {name: entry for table in tables for name, entry in table.items()}
    return [
        ConfiguredServer(name, entry, file)
        for name, entry in entries.items()
        if isinstance(entry, dict)
        and entry.get("enabled") is not False
        and entry.get("disabled") is not True
    ]
