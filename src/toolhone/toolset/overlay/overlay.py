"""An overlay: reading one, what it shows, and what a shown call stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolhone.core.documents import Document, Pointer, parse_documents, read_document
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.text import did_you_mean, listing, show
from toolhone.core.tools import ToolSource, ToolSpec
from toolhone.core.validation import refuse, require_valid
from toolhone.core.yaml_text import dump_yaml
from toolhone.toolset.overlay import editing, merging
from toolhone.toolset.overlay.form import ACTION, OVERLAY_SCHEMA, VERSION, Edit, Misfit, is_withheld

_CODE = "INVALID_OVERLAY"


@dataclass(frozen=True)
class Overlay:
    """Plain data, so that it can be sent to a worker. `text` is kept for its line numbers."""

    data: dict[str, Any]
    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "Overlay":
        return cls._checked(read_document(path), read_text(path))

    @classmethod
    def from_data(cls, data: Mapping[str, Any], name: str = "overlay") -> "Overlay":
        text = dump_yaml(dict(data))
        return cls._checked(Document(name, dict(data), parse_documents(text, name)[0].line), text)

    @classmethod
    def _checked(cls, document: Document, text: str) -> "Overlay":
        version = document.data.get("version") if isinstance(document.data, dict) else None
        if isinstance(version, int) and version > VERSION:
            message = f"{document.name} has version {version}, and this toolhone reads {VERSION}."
            raise ToolhoneError(_CODE, message, "Upgrade toolhone.")
        require_valid(document, OVERLAY_SCHEMA, _CODE, "Correct it; docs/overlays.md has the form.")
        return cls(document.data, document.name, text)

    @property
    def tools(self) -> dict[str, Edit]:
        return self.data.get("tools") or {}

    @property
    def merges(self) -> dict[str, Edit]:
        return self.data.get("merge") or {}

    def rewrite(self, specs: Sequence[ToolSpec]) -> list[ToolSpec]:
        """What a model sees. Raises if the overlay does not fit `specs`."""
        by_name = {spec.name: spec for spec in specs}
        if problems := list(self._misfits(by_name)):
            fix = "Correct or remove those entries. The server may have changed since."
            refuse(parse_documents(self.text, self.name)[0], problems, _CODE, fix)
        shown, pending = [], dict(self.merges)
        for spec in specs:
            if (group := self._group_of(spec.name)) is None:
                if not self.tools.get(spec.name, {}).get("hide"):
                    shown.append(self.edited(spec))
            elif entry := pending.pop(group, None):  # in the place of its first member
                members = self._members(entry, by_name)
                shown.append(merging.merged(group, entry.get("description"), members))
        return shown

    def edited(self, spec: ToolSpec) -> ToolSpec:
        """One tool with its entry applied, before any merging."""
        return editing.edited(spec, self.tools[spec.name]) if spec.name in self.tools else spec

    async def wrap(self, source: ToolSource) -> ToolSource:
        """`source` as the overlay shows it. Raises at once if the overlay does not fit."""
        from toolhone.toolset.overlay.overlaid import Overlaid

        overlaid = Overlaid(source, self)
        await overlaid.list_tools()
        return overlaid

    def shown_name(self, tool: str, parameter: str | None = None) -> tuple[str, str | None]:
        """What a model calls an original tool, and one of its parameters."""
        edit = self.tools.get(tool, {})
        renamed = edit.get("parameters", {}).get(parameter, {}).get("name", parameter)
        return self._group_of(tool) or edit.get("name", tool), renamed

    def original_call(self, name: str, arguments: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """The call that a shown one stands for. A wrong call never maps to a right one."""
        given = dict(arguments)
        if name in self.merges:
            tool = self.merges[name]["actions"].get(str(given.pop(ACTION, None)))
        else:
            named = (t for t in (*self.tools, name) if not self.tools.get(t, {}).get("hide"))
            tool = next((t for t in named if self.shown_name(t)[0] == name), None)
        if tool is None:
            return f"{name} (not offered)", dict(arguments)
        edits: dict[str, Edit] = self.tools.get(tool, {}).get("parameters", {})
        back = {edit.get("name", old): old for old, edit in edits.items() if not is_withheld(edit)}
        return tool, {
            **{old: edit["default"] for old, edit in edits.items() if "default" in edit},
            **{back.get(k, k): value for k, value in given.items() if k in back or k not in edits},
            **{old: edit["value"] for old, edit in edits.items() if "value" in edit},
        }

    def _group_of(self, tool: str) -> str | None:
        return next(
            (n for n, entry in self.merges.items() if tool in entry["actions"].values()), None
        )

    def _members(self, entry: Edit, by_name: Mapping[str, ToolSpec]) -> dict[str, ToolSpec]:
        return {a: self.edited(by_name[t]) for a, t in entry["actions"].items() if t in by_name}

    def _misfits(self, by_name: Mapping[str, ToolSpec]) -> Iterator[Misfit]:
        alone = [t for t in by_name if not (self._group_of(t) or self.tools.get(t, {}).get("hide"))]
        uses = Counter([*(self.shown_name(tool)[0] for tool in alone), *self.merges])
        for tool, edit in self.tools.items():
            at = ("tools", tool)
            if tool not in by_name:
                yield at, _no_tool(tool, by_name)
                continue
            if "name" in edit:
                yield from _name_misfits((*at, "name"), edit["name"])
            if tool in alone and uses[edit.get("name", "")] > 1:
                yield (*at, "name"), f"`{tool}` would share the name `{edit['name']}` with another."
            yield from (((*at, *on), why) for on, why in editing.misfits(by_name[tool], edit))
        merges = Counter(t for entry in self.merges.values() for t in entry["actions"].values())
        for group, entry in self.merges.items():
            at = ("merge", group)
            yield from _name_misfits(at, group)
            if uses[group] > 1:
                yield at, f"The merged tool `{group}` would share its name with another."
            for action, tool in entry["actions"].items():
                if tool not in by_name:
                    yield (*at, "actions", action), _no_tool(tool, by_name)
                elif merges[tool] > 1 or self.tools.get(tool, {}).get("hide"):
                    yield (*at, "actions", action), f"`{tool}` is hidden, or is merged twice."
            members = self._members(entry, by_name)
            yield from (((*at, *on), why) for on, why in merging.misfits(members))


def _name_misfits(at: Pointer, name: str) -> Iterator[Misfit]:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", name):
        yield at, f"MCP allows no tool named {show(name)}. Use letters, digits, `_`, `-` and `.`."


def _no_tool(name: str, known: Mapping[str, ToolSpec]) -> str:
    advice = did_you_mean(name, known) or f" It has {listing(known, most=12) or 'none'}."
    return f"The source has no tool `{name}`.{advice}"
