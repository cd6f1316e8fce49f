"""Find and read `toolhone.toml`, or `[tool.toolhone]` in `pyproject.toml`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolhone.core.documents import parse_toml
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import may_read, read_text
from toolhone.core.parameters import Schema

CONFIG_VERSION = 1
REVIEW_FILE = "toolhone-review.json"

_TOP_LEVEL: Schema = {
    "properties": {
        "version": {"const": CONFIG_VERSION},
        "server": {"type": "object"},
        "check": {"type": "object"},
        "suppress": {"type": "array"},
        "budget": {"type": "object"},
        "prices": {"type": "object"},
    },
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        """The folder that paths in the configuration start from."""
        return self.path.parent if self.path else Path.cwd()

    def section(self, key: str, schema: Schema) -> Any:
        """One top-level entry, checked against `schema`, or None if it is absent."""
        if key in self.data:
            self.require({"properties": {key: schema}})
        return self.data.get(key)

    def require(self, schema: Schema) -> None:
        from toolhone.core.validation import Validator  # slow to load, and often not needed

        if violations := Validator(schema).violations(self.data):
            raise self.error(" ".join(violation.message for violation in violations))

    def error(self, message: str, fix: str = "") -> ToolhoneError:
        fix = fix or "Correct that key; docs/configuration.md lists them all."
        return ToolhoneError("AUDIT_SETUP_ERROR", f"{self.path}: {message}", fix)


def load_config(path: Path | None = None) -> Config:
    """The named file, or the nearest one from the working folder up, or an empty configuration."""
    if path:
        return _read(path) or Config(path)
    for folder in (Path.cwd(), *Path.cwd().parents):
        for name in ("toolhone.toml", "pyproject.toml"):
            file = folder / name
            if file.is_file() and may_read(file) and (config := _read(file)):
                return config
    return Config()


def _read(path: Path) -> Config | None:
    shared = path.name.lower() == "pyproject.toml"
    try:
        text = read_text(path)
        if shared and "toolhone" not in text:
            return None
        data = parse_toml(text, str(path)).data
    except ToolhoneError as error:
        raise ToolhoneError("AUDIT_SETUP_ERROR", error.message, error.fix) from None
    if shared:
        tool = data.get("tool")
        if not isinstance(tool, dict) or "toolhone" not in tool:
            return None
        data = tool["toolhone"]
    config = Config(path, data)
    config.require({"type": "object", **_TOP_LEVEL})
    return config
