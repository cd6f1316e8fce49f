"""JSON, JSON with comments, JSONL, YAML and TOML, as data that can name its own lines."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text

MAX_DEPTH = 100

Pointer = tuple[str | int, ...]
"""The keys and indices that lead to a value."""

T = TypeVar("T")

_LOOK_ALIKES = (("\xa0", " ", "a no-break space"), ("[\u201c\u201d]", '"', "a curly quote"))
_DECODER = json.JSONDecoder()
_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str)
_SPACE = re.compile(r"[ \t\n\r]*")
_SEPARATOR = re.compile(r"[ \t\n\r]*[,:]?[ \t\n\r]*")
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_FENCED = re.compile(r"\s*```\w*[ \t]*\n")
_STARTS_AS_JSON = re.compile(r"\s*(?:[\[{]|//|/\*)")


@dataclass(frozen=True)
class Document:
    """One parsed value. `line(pointer)` is where a part of it starts, or its nearest parent."""

    name: str
    data: Any
    line: Callable[[Sequence[str | int]], int]


def read_document(path: Path) -> Document:
    """Read a file that holds one value."""
    first, *more = parse_documents(read_text(path), str(path))
    if more:
        raise ToolhoneError(
            "PARSE_ERROR",
            f"{path}:{more[0].line(())} starts a second document.",
            "Keep one document in the file.",
        )
    return first


def as_written(path: Path) -> Any:
    """The data of a file that `read_document` accepts, with each number as its text: `1.10`."""
    return _parse_any(read_text(path), str(path), numbers_as_text=True)[0].data


def parse_documents(text: str, name: str) -> list[Document]:
    """Every value in `text`, at least one. The content decides the format, then the name."""
    return _minding_look_alikes(_parse_any, text, name)


def _minding_look_alikes(parse: Callable[[str, str], T], text: str, name: str) -> T:
    """A parser's own message would point at a line that looks right."""
    try:
        return parse(text, name)
    except ToolhoneError as error:
        if error.code != "PARSE_ERROR":
            raise
        for odd, plain, called in _LOOK_ALIKES:
            if (repaired := re.sub(odd, plain, text)) != text and _parses(parse, repaired, name):
                message = f"{error.message} The cause is {called}, as in pasted text."
                raise ToolhoneError(error.code, message, "Replace each with a plain one.") from None
        raise


def _parses(parse: Callable[[str, str], object], text: str, name: str) -> bool:
    with suppress(ToolhoneError):
        parse(text, name)
        return True
    return False


def _parse_any(text: str, name: str, numbers_as_text: bool = False) -> list[Document]:
    suffix = Path(name).suffix.lower()
    if fenced := _FENCED.match(text):  # pasted from a chat or a README; its lines stay in place
        text = "\n" * fenced[0].count("\n") + text[fenced.end() :].rstrip().removesuffix("```")
    documents = None
    if suffix != ".toml" and _STARTS_AS_JSON.match(text):
        try:
            documents = _parse_json(text, name, _AS_WRITTEN if numbers_as_text else _DECODER)
        except ToolhoneError:
            if suffix not in (".yaml", ".yml"):
                raise
    if suffix == ".toml":
        documents = [_parse_toml(text, name, str if numbers_as_text else float)]
    elif documents is None:
        from toolhone.core.yaml_text import parse_yaml

        parsed = parse_yaml(text, name, MAX_DEPTH, numbers_as_text)
        documents = [Document(name, *each) for each in parsed]
    if not documents:
        raise ToolhoneError("EMPTY_INPUT", f"{name} is empty.", "Check what wrote it.")
    return documents


def depth_exceeds(value: Any, limit: int = MAX_DEPTH) -> bool:
    level = [value]
    for _ in range(limit + 1):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def too_deep(place: str) -> ToolhoneError:
    return ToolhoneError(
        "TOO_DEEP",
        f"{place} is nested more than {MAX_DEPTH} levels deep.",
        "Flatten it. In a schema, use `$ref` for recursion.",
    )


def json_pointer(pointer: Sequence[str | int]) -> str:
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in pointer)


def parse_toml(text: str, name: str) -> Document:
    return _minding_look_alikes(_parse_toml, text, name)


def _parse_toml(text: str, name: str, number: Callable[[str], Any] = float) -> Document:
    import tomllib

    try:
        loaded = tomllib.loads(text, parse_float=number)
        data = json.loads(json.dumps(loaded, default=str))  # dates become text
        return Document(name, data, lambda pointer: 1)  # tomllib keeps no positions
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        message = f"{name} is not valid TOML: {error}."
        raise ToolhoneError("PARSE_ERROR", message, "Correct the syntax there.") from None


def _parse_json(text: str, name: str, decoder: json.JSONDecoder) -> list[Document]:
    try:
        return _JsonText(text).documents(name, decoder)
    except json.JSONDecodeError:
        pass
    try:
        return _JsonText(_blank(_LAST_COMMA, _blank(_COMMENT, text))).documents(name, decoder)
    except json.JSONDecodeError as error:
        raise _explain(error, name) from None


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Turn matches into spaces, so that every line and column stays where it was."""
    return pattern.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


def _explain(error: json.JSONDecodeError, name: str) -> ToolhoneError:
    place = f"{name}:{error.lineno}:{error.colno}"
    rest = error.doc[error.pos :].strip()
    in_string = "\n" not in rest and (
        error.msg.startswith(("Unterminated", "Invalid control"))
        or (error.msg.startswith("Invalid \\u") and len(rest) <= 5)
    )
    cut_word = any(
        word.startswith(rest) for word in ("true", "false", "null", "-", ".", "e+", "e-")
    )
    if in_string or cut_word:
        return ToolhoneError(
            "PARSE_ERROR",
            f"{place} ends {'inside a string' if in_string else 'before its brackets close'}, "
            "so the file may have been cut off.",
            "Save it again.",
        )
    cause = error.msg.removesuffix(" at")
    return ToolhoneError(
        "PARSE_ERROR",
        f"{place} is not valid JSON: {cause[0].lower()}{cause[1:]}.",
        "Correct the syntax there.",
    )


class _JsonText:
    """Positions are looked up only for the few values that a message points to."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.children = cache(self._children)

    def documents(self, name: str, decoder: json.JSONDecoder) -> list[Document]:
        found, at = [], 0
        while (at := self._skip(_SPACE, at)) < len(self.text):
            try:
                data, end = decoder.raw_decode(self.text, at)
            except RecursionError:
                raise too_deep(name) from None
            except json.JSONDecodeError:
                raise
            except ValueError:
                raise json.JSONDecodeError("A number is too long", self.text, at) from None
            if depth_exceeds(data):
                raise too_deep(name)
            found.append(Document(name, data, self._locator(at)))
            at = end
        return found

    def _locator(self, start: int) -> Callable[[Sequence[str | int]], int]:
        def line(pointer: Sequence[str | int]) -> int:
            named_at = value_at = start
            for key in pointer:
                if key not in (children := self.children(value_at)):
                    break
                named_at, value_at = children[key]
            return bisect_left(self._line_ends, named_at) + 1

        return line

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def _children(self, start: int) -> dict[str | int, tuple[int, int]]:
        """Where each member of the container at `start` is named, and where its value starts."""
        found: dict[str | int, tuple[int, int]] = {}
        if self.text[start] not in "{[":
            return found
        at = self._skip(_SPACE, start + 1)
        while self.text[at] not in "}]":
            key, named_at = len(found), at
            if self.text[start] == "{":
                key, at = _DECODER.raw_decode(self.text, at)
                at = self._skip(_SEPARATOR, at)
            found[key] = (named_at, at)
            at = self._skip(_SEPARATOR, _DECODER.raw_decode(self.text, at)[1])
        return found

    def _skip(self, pattern: re.Pattern[str], at: int) -> int:
        found = pattern.match(self.text, at)
        return found.end() if found else at
