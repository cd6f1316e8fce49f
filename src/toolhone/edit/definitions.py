"""Which code defines a tool that a server lists, and each of its parameters."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from toolhone.core.tools import ToolSpec
from toolhone.edit.checkout import DATA, Checkout
from toolhone.edit.code import Code, Definition, Entry, File, fold

_TELLING = 15  # characters of text, below which a match could be chance
# Which arguments of a call hold parameters, where it is not the first.
_SCHEMA_ARGUMENTS = {
    **dict.fromkeys(("pick", "omit", "partial", "required", "default", "meta"), slice(0)),
    **dict.fromkeys(("refine", "superRefine", "transform", "catch"), slice(0)),
    **dict.fromkeys(("preprocess", "discriminatedUnion"), slice(1, 2)),
    **dict.fromkeys(("intersection", "assign"), slice(None)),
}
_SECTION = re.compile(r"\n\s*(?:(?:Args|Arguments|Parameters|Params|Returns|Raises)\b|:param)")


class Match(IntEnum):
    """How source text stands to what the server lists."""

    DIFFERS = 0
    UNKNOWN = 1  # it is computed
    PARTLY = 2
    SAME = 3


class Finder:
    def __init__(self, checkout: Checkout, tools: Sequence[ToolSpec]) -> None:
        self.checkout = checkout
        self._mentions = checkout.mentioning(form for t in tools for form in name_forms(t.name))
        self._parsed: dict[File, list[tuple[list[str | None], Definition]]] = {}
        self._aliases: dict[str, list[Path]] | None = None
        self._tools = tools

    def files_naming(self, tool: ToolSpec) -> list[File]:
        paths = (path for form in name_forms(tool.name) for path in self._mentions.get(form, ()))
        return [self.checkout.files[path] for path in dict.fromkeys(paths)]

    def in_code(self, tool: ToolSpec) -> list[Definition]:
        """The best definitions. More than one means that it is not sure."""
        files = self.checkout.files
        found = self._best(
            tool, filter(_is_code, map(files.__getitem__, self._mentions.get(tool.name, ())))
        )
        if not any(_is_beyond_doubt(definition, tool) for definition in found):
            wider = [*self.files_naming(tool), *self._using_constant(tool)]
            found = self._best(tool, filter(_is_code, wider))
        return found

    def forget(self) -> None:
        """After a change to the checkout's files."""
        self._parsed.clear()
        for file in self.checkout.files.values():
            file.memo.clear()

    def in_data(self, tool: ToolSpec) -> list[Definition]:
        """Only in files that the code names, since a saved list of tools looks just the same."""
        code = [file for file in self.checkout.files.values() if file.path.suffix not in DATA]
        files = [
            file
            for file in self.files_naming(tool)
            if file.path.suffix in DATA and any(file.path.name.encode() in c.data for c in code)
        ]
        return self._best(tool, files)

    def _using_constant(self, tool: ToolSpec) -> list[File]:
        """The files that use a constant whose value is the tool's name."""
        if self._aliases is None:
            constants = {t.name: set(self._constants(t)) for t in self._tools}
            users = self.checkout.mentioning(c for names in constants.values() for c in names)
            self._aliases = {n: [p for c in cs for p in users[c]] for n, cs in constants.items()}
        files = (self.checkout.files[path] for path in self._aliases.get(tool.name, ()))
        return [file for file in files if b"escription" in file.data]

    def _constants(self, tool: ToolSpec) -> Iterator[str]:
        name = re.compile(re.escape(tool.name.encode(errors="replace")) + rb"""["'`]""")
        for file in self.files_naming(tool):
            for found in name.finditer(file.data):
                before = file.data[max(found.start() - 100, 0) : found.start()]
                word = re.search(rb"""\b(\w+)(?:: *[\w\[\]]+)? *[=:] *["'`]$""", before)
                if word and word[1].lower() != b"name":
                    yield word[1].decode()

    def _best(self, tool: ToolSpec, files: Iterable[File]) -> list[Definition]:
        ranked: dict[tuple[object, ...], dict[Code, Definition]] = {}
        for file in dict.fromkeys(files):
            if file not in self._parsed:
                self._parsed[file] = list(definitions_in(file))
            for name, found in self._parsed[file]:
                if not (named := _name_match(name, tool.name)):
                    continue
                with suppress(RecursionError):
                    found = _settled(found, tool)
                    if rank := _rank(tool, named, found):
                        is_typed = "js" not in file.path.suffix  # the other may be built from it
                        key = (*rank, is_typed, self.checkout.nearness(found.place.file.path))
                        same = found.function or found.record or found.place
                        ranked.setdefault(key, {}).setdefault(same, found)
        return list(ranked[max(ranked)].values()) if ranked else []


def _is_code(file: File) -> bool:
    return file.language is not None and file.path.suffix not in DATA


def _is_beyond_doubt(found: Definition, tool: ToolSpec) -> bool:
    text = found.description
    return found.registers and text is not None and match(text, tool.description) is Match.SAME


def definitions_in(file: File) -> Iterator[tuple[list[str | None], Definition]]:
    """Each with the parts of its name."""
    for code in file.root.select(file.root.CANDIDATES):
        with suppress(RecursionError, IndexError):  # names in a circle; code that does not parse
            for found in code.definitions():
                yield [found.name] if isinstance(found.name, str) else found.name.texts(), found


def name_forms(name: str) -> list[str]:
    """As it may be written: in another case, or without the prefix that a server adds."""
    words = re.split(r"(?<=[^\W_])[_./:-]+", name)
    short = name[len(words[0]) :].lstrip("_./:-")
    shorter = name.rpartition("__")[2]
    return [form for form in (name, fold(name), "_".join(words), short, shorter) if form]


def _settled(found: Definition, tool: ToolSpec) -> Definition:
    """Of `a if ... else b`, the branch that the server's list shows to be taken."""
    names = {parameter.name for parameter in tool.parameters()}
    texts = [b for b in _branches(found.description) if match(b, tool.description) is Match.SAME]
    schemas = [b for b in _branches(found.schema) if members(b).keys() == names]
    if len(texts) == 1:
        found = replace(found, description=texts[0])
    return replace(found, schema=schemas[0]) if len(schemas) == 1 else found


def _branches(code: Code | None) -> list[Code]:
    code = code and code.resolved()
    if code and code.kind == "ternary_expression":
        return code.children[1:]
    return code.children[::2] if code and code.kind == "conditional_expression" else []


def _rank(tool: ToolSpec, named: Match, found: Definition) -> tuple[int, ...] | None:
    described = _described(found, tool)
    if not described:
        return None
    served = {parameter.name for parameter in tool.parameters()}
    declared = members(found.schema).keys() if found.schema else set()
    if served and not served & declared and (declared or found.function) and described < Match.SAME:
        return None
    is_telling = described > Match.UNKNOWN and len(tool.description) >= _TELLING
    is_plain = found.registers and described is Match.SAME
    is_sure = {
        Match.SAME: is_telling or found.registers,
        Match.PARTLY: is_telling or (is_plain and served <= declared),
        Match.UNKNOWN: is_telling and is_plain,
    }[named]
    rank = (found.registers, described > Match.UNKNOWN, named, described, len(served & declared))
    return rank if is_sure else None


def _described(found: Definition, tool: ToolSpec) -> Match:
    if found.description:
        return match(found.description, tool.description)
    return Match.UNKNOWN if tool.description else Match.SAME


def _name_match(written: list[str | None], name: str) -> Match:
    parts = [part for part in written if part]
    if not parts:
        return Match.UNKNOWN
    if None in written:
        return Match.PARTLY if _in_order(parts, name) else Match.DIFFERS
    if (text := "".join(parts)) == name:
        return Match.SAME
    has_prefix = name.endswith(text) and not name[-len(text) - 1].isalnum()
    return Match.PARTLY if has_prefix or fold(text) == fold(name) else Match.DIFFERS


def match(code: Code, served: str) -> Match:
    """White space apart, since servers strip and wrap what they are given."""
    texts, whole = code.texts(), squeeze(served)
    parts = [squeeze(text) for text in texts if text]
    written = "".join(parts)
    if None in texts:
        if not _in_order(parts, whole):
            return Match.DIFFERS
        return Match.PARTLY if len(written) >= _TELLING else Match.UNKNOWN
    if written == whole:
        return Match.SAME
    opening = squeeze(_SECTION.split("".join(filter(None, texts)))[0])  # of a docstring
    if opening == whole:
        return Match.SAME
    shorter, longer = sorted((opening, whole), key=len)
    is_part = shorter in longer if len(shorter) >= _TELLING else whole.startswith(opening or " ")
    return Match.PARTLY if is_part else Match.DIFFERS


def squeeze(text: str) -> str:
    return "".join(text.split())


def _in_order(parts: Iterable[str], whole: str) -> bool:
    at = 0
    for part in parts:
        if (at := whole.find(part, at)) < 0:
            return False
        at += len(part)
    return True


def parameter(definition: Definition, path: str) -> Entry | None:
    """Where a parameter such as `filters[].field` is declared."""
    if definition.schema is None:
        return None
    root = definition.schema.resolved()
    known = members(root, root)
    while path not in known:
        outer = next((key for key in known if re.match(rf"{re.escape(key)}[.\[]", path)), None)
        if outer is None:
            return None
        path = re.sub(r"^(?:\[\])*\.", "", path[len(outer) :])
        declared = known[outer].code.child("type") or known[outer].value
        known = members(declared, root) if declared else {}
    return known[path]


def is_json_schema(code: Code) -> bool:
    """Whether a record is a schema, and not a map from the names of parameters to theirs."""
    if code.as_call() or code.own_entries() is None or "definition" in code.kind:
        return False
    entries = code.entries()
    if (kind := entries.get("type")) and kind.value:
        return bool(kind.value.text or kind.value.resolved().items())
    inner = entries.get("properties")
    has_properties = inner and inner.value and not inner.value.resolved().as_call()
    return bool(has_properties or entries.keys() & {"$ref", "anyOf", "oneOf", "allOf"})


def members(
    code: Code, root: Code | None = None, seen: set[Code] | None = None
) -> dict[str, Entry]:
    """The parameters that a schema, a model, a signature or a zod type may declare.

    It errs on the side of more, as it is only asked for names that the server lists.
    """
    code, seen = code.resolved(), set() if seen is None else seen
    if code in seen:
        return {}
    seen.add(code)
    found: dict[str, Entry] = {}
    if is_json_schema(code):
        for inner in inner_schemas(code, root or code, "items", "anyOf", "oneOf", "allOf"):
            found = members(inner, root or code, seen) | found
        listed = code.get("properties")
        return found | (_declared(listed.resolved(), root, seen) if listed else {})
    if not code.as_call() and code.own_entries() is not None:
        return _declared(code, root, seen)
    for part in parts_of(code):
        found |= members(part, root, seen)
    return found


def _declared(code: Code, root: Code | None, seen: set[Code]) -> dict[str, Entry]:
    if code.as_call() or (entries := code.own_entries()) is None:
        return members(code, root, seen)
    seen.add(code)
    found: dict[str, Entry] = {}
    for entry in entries:
        if entry.key is None:
            found |= _declared(entry.value.resolved(), root, seen) if entry.value else {}
        else:
            alias = entry.value.get("alias") if entry.value and entry.value.as_call() else None
            found[(alias and alias.text) or entry.key] = entry
    return found


def parts_of(code: Code) -> list[Code]:
    """What a call, a member or a type is made from. Later parts override earlier ones."""
    if member := code.as_member():
        return [member[0]]
    if call := code.as_call():
        made = call[0].resolved().returned()
        owner = call[0].as_member()
        given = call[1][_SCHEMA_ARGUMENTS.get(code.called, slice(1))]
        return [*filter(None, [made, owner and owner[0]]), *given]
    if branches := [branch for branch in _branches(code) if members(branch)]:
        return branches if len(branches) == 1 else []  # else either could be the one served
    if any(word in code.kind for word in ("type", "subscript", "binary", "array")):
        return code.children
    return []


def inner_schemas(schema: Code, root: Code, *keys: str) -> Iterator[Code]:
    """The schemas under these keys, and the one that `$ref` names."""
    for key in keys:
        if value := schema.get(key):
            yield from (item.resolved() for item in value.resolved().items() or [value])
    if (reference := schema.get("$ref")) and (reference.text or "").startswith("#/"):
        target: Code | None = root
        for step in (reference.text or "").split("/")[1:]:
            target = target and target.resolved().get(step)
        if target:
            yield target.resolved()
