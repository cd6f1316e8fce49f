"""An overlay: reading one, what it shows, and what a shown call stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from toolhone.core.documents import Document, Pointer, parse_documents, read_document
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.parameters import properties
from toolhone.core.text import did_you_mean, listing, show
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec, Wrapper
from toolhone.core.validation import Validator, refuse, require_valid
from toolhone.core.yaml_text import dump_yaml
from toolhone.toolset.arguments import require_arguments, validator_if_usable
from toolhone.toolset.errors import ToolError, error_result, invalid_params, unknown_tool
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
        overlaid = _Overlaid(source, self)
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
        yield from self._merge_misfits(by_name, uses)

    def _merge_misfits(
        self, by_name: Mapping[str, ToolSpec], uses: Counter[str]
    ) -> Iterator[Misfit]:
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


class _Overlaid(Wrapper):
    """It enforces what the overlay changes, and passes every other call on as it came."""

    def __init__(self, source: ToolSource, overlay: Overlay) -> None:
        super().__init__(source)
        self._overlay = overlay
        self._shown: dict[str, _Tool] = {}
        self._edited: dict[str, _Tool] = {}  # by original name

    async def list_tools(self) -> Sequence[ToolSpec]:
        specs = await self._source.list_tools()
        shown = self._overlay.rewrite(specs)
        self._shown = {spec.name: _Tool(spec) for spec in shown}
        self._edited = {spec.name: _Tool(self._overlay.edited(spec)) for spec in specs}
        return shown

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if name not in self._shown:
            return error_result(unknown_tool(name, list(self._shown)))
        tool, original = self._overlay.original_call(name, arguments)
        try:
            self._require(name, tool, dict(arguments))
        except ToolError as error:
            return error_result(error)
        result = await self._source.call(tool, original)
        return self._in_shown_names(result, tool) if result.is_error else result

    def _require(self, name: str, tool: str, given: dict[str, Any]) -> None:
        edit = self._overlay.tools.get(tool, {})
        barred = set(edit.get("parameters", ()))
        if name in self._overlay.merges:
            require_arguments(name, self._shown[name].validator, given)
            if tool not in self._edited:
                actions = ", ".join(self._overlay.merges[name]["actions"])
                raise invalid_params(name, [f"`{ACTION}` must be one of {actions}."])
            barred |= set(self._shown[name].names)
            name = f"{name}({ACTION}={given.pop(ACTION)})"
        elif not edit.keys() & {"parameters", "schema", "remove"}:
            return
        # An open schema would let a hidden or an old name through, round the narrowing.
        known = self._edited[tool].names
        strays = [key for key in given if key in barred and key not in known]
        problems = [
            f"`{key}` is not known. It takes {', '.join(known) or 'nothing'}." for key in strays
        ]
        rest = {key: value for key, value in given.items() if key not in strays}
        require_arguments(name, self._edited[tool].validator, rest, also=problems)

    def _in_shown_names(self, result: ToolResult, tool: str) -> ToolResult:
        """The server's advice names things as it knows them."""
        parameters = self._overlay.tools.get(tool, {}).get("parameters", {})

        def rename(found: re.Match[str]) -> str:
            word = found[0].strip("`")
            if word in parameters and "`" in found[0]:
                return found[0].replace(word, str(self._overlay.shown_name(tool, word)[1]))
            if word in self._edited and re.search(r"[`_]", found[0]):  # not a plain word
                return found[0].replace(word, self._overlay.shown_name(word)[0])
            return found[0]

        return replace(
            result,
            content=[
                block
                | {"text": re.sub(r"`[\w.-]+`|(?<![/.-])\b\w+\b(?!\.\w)", rename, block["text"])}
                if isinstance(block.get("text"), str)
                else block
                for block in result.content
            ],
        )


class _Tool:
    def __init__(self, spec: ToolSpec) -> None:
        self._schema = spec.input_schema
        self.names = list(properties(self._schema))

    @cached_property
    def validator(self) -> Validator | None:
        return validator_if_usable(self._schema, "The arguments")
