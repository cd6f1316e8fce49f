"""A file of JSON or JSONL that may be compressed, torn or far larger than memory."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import msgspec

from toolhone.core.documents import parse_documents
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import decode, encoding_of, read_bytes, too_large, unreadable

MAX_VALUE_BYTES = 512 * 2**20  # of one line, or of a file that is one JSON document
MAX_SWELLING = 500  # real logs unpack to about ten times their size, and a bomb to a thousand

_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_CALL = rb"(?:tool|function|mcp)[_.-]?(?:call|use|invocation|request|execution)"
# Only JSON's own keys can match: inside a string, the quotes have backslashes.
_LOOKS_LIKE_CALL = re.compile(
    rb'(?i)"(?:type|kind|event|sessionUpdate)": ?"[\w.-]*(?:%b|_call|tool)"' % _CALL
    + rb'|"[a-z_]*%bs?": ?(?:\[ ?)?\{ ?"' % _CALL
    + rb'|"(?:call_?id|tool_?name)": ?"'
)

T = TypeVar("T")


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = 0  # lines and entries that were torn or unknown
        self.unread_calls = 0  # those of them that look like tool calls
        self.is_array = False  # its rows were saved as one JSON list
        self._row: Any = None

    def skip(self, value: Any = None) -> None:
        """Count what a reader does not know: `value`, or else the row that it was last given."""
        self.skipped += 1
        self.unread_calls += looks_like_call(self._row if value is None else value)

    def release(self) -> None:
        """Let go of a parsed document. It is parsed again if it is asked for."""
        vars(self).pop("_documents", None)

    def rows(self, kind: type[T]) -> Iterator[T]:
        """Each line, or the one document, as `kind`. What does not fit is skipped and counted."""
        if self.is_array or not self._has_lines:
            for value in self._held():
                self._row = value
                yield from self.each([value], kind)
            return
        decode = _decoder(kind).decode  # type: ignore[arg-type]
        for line in self._lines():
            self._row = line
            try:
                row = decode(line)
            except (ValueError, RecursionError):
                row = parse(line, kind)
            if row is None:
                self.skip()
            else:
                yield row

    def each(self, values: list[Any], kind: type[T]) -> Iterator[T]:
        """The same for the entries of a list, so that one bad entry does not lose the rest."""
        for value in values:
            try:
                yield msgspec.convert(value, kind, strict=False)
            except msgspec.ValidationError:
                self.skip(value or "")

    def first_rows(self, count: int = 2000) -> Iterator[Any]:
        """Enough to tell the format by."""
        if self.is_array or not self._has_lines:
            return iter(self._held()[:count])
        return filter(None, (parse(line, object) for line in islice(self._lines(), count)))

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read1(4096)

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """The file's bytes, unpacked. A stream that was cut off ends early."""
        try:
            with self._raw() as raw:
                packed = raw.read(4).startswith((_GZIP, _ZSTANDARD))
                raw.seek(0)
                yield io.BufferedReader(_Unpacked(raw, str(self.path))) if packed else raw
        except OSError as error:
            raise unreadable(self.path, error) from None
        except EOFError as error:
            raise unreadable(self.path, OSError(f"its packed data is damaged ({error})")) from None

    def _held(self) -> list[Any]:
        return self._documents[0] if self.is_array else self._documents

    @cached_property
    def _start(self) -> str:
        return self.head.decode(encoding_of(self.head), "ignore").lstrip()

    def _raw(self) -> io.BufferedIOBase:
        if not self.path.is_file():
            return io.BytesIO(self._piped)
        return io.BufferedReader(io.FileIO(self.path), 2**18)

    @cached_property
    def _piped(self) -> bytes:
        return read_bytes(self.path, MAX_VALUE_BYTES)  # a pipe can be read only once

    def _lines(self) -> Iterator[bytes]:
        encoding = encoding_of(self.head)
        with self.open() as stream:
            try:
                for line in _utf8_lines(cast(IO[bytes], stream), encoding):
                    if len(line) >= MAX_VALUE_BYTES:
                        raise too_large(f"A line of {self.path}", MAX_VALUE_BYTES)
                    if not line.isspace():
                        yield line
            except EOFError:
                self.skipped += 1

    @cached_property
    def _has_lines(self) -> bool:
        """Whether lines are values. The first one may be torn, so the next have a say."""
        first, ended, _ = self._start.partition("\n")
        if "\0" in self._start[:100] or (ended and first.strip() in ("{", "[")):
            return False  # not text, or indented
        runs_on = ended and first.startswith(("{", "[")) and first.rstrip()[-1] in "{[,:"
        whole = (
            line
            for line in islice(self._lines(), 5)
            if line[:1] in b"{[" and parse(line, msgspec.Raw) is not None
        )
        return next(islice(whole, bool(runs_on), None), None) is not None

    @cached_property
    def _documents(self) -> list[Any]:
        if not self._start.startswith(("{", "[", "//", "/*")) or "\0" in self._start[:100]:
            return []
        if self.path.stat().st_size > MAX_VALUE_BYTES:
            raise too_large(str(self.path), MAX_VALUE_BYTES)
        with self.open() as stream:
            data = b"".join(islice(iter(lambda: stream.read(2**20), b""), MAX_VALUE_BYTES >> 20))
            if stream.read(1):
                raise too_large(str(self.path), MAX_VALUE_BYTES)
        if (value := parse(data, object)) is not None:
            return [value]
        name = str(self.path)
        return [document.data for document in parse_documents(decode(data, name), name)]


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: io.BufferedIOBase, name: str) -> None:
        self._packed, self._name = packed, name
        is_gzip = packed.read(2) == _GZIP
        packed.seek(0)
        self._damage: tuple[type[Exception], ...]
        if is_gzip:
            self._plain: io.BufferedIOBase = gzip.GzipFile(fileobj=packed)
            self._damage = (zlib.error, gzip.BadGzipFile)
        else:
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd
            self._plain, self._damage = zstd.ZstdFile(packed), (zstd.ZstdError,)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._plain.readinto1(buffer)
        except self._damage as error:
            raise EOFError(error) from None
        refuse_bomb(self._name, self._packed.tell(), self._plain.tell())
        return size


def refuse_bomb(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(MAX_SWELLING * packed, 4 * 2**20):
        raise ToolhoneError(
            "TOO_LARGE",
            f"{name} unpacks to over {MAX_SWELLING} times its size.",
            "Check that it is a log. If it is, unpack it first.",
        )


def looks_like_call(value: Any) -> bool:
    """Whether a line, or a parsed value, has a tool call in any notation."""
    text = value if isinstance(value, bytes) else json.dumps(value).encode()
    return bool(_LOOKS_LIKE_CALL.search(text))


def parse(data: bytes | str, kind: type[T]) -> T | None:
    """One JSON value as `kind`, or None."""
    try:
        return cast(T, _decoder(kind).decode(data))  # type: ignore[arg-type]
    except (msgspec.ValidationError, RecursionError):
        return None
    except (msgspec.DecodeError, UnicodeError):
        pass
    try:
        # Real logs hold NaN, stray bytes, marks and halves of emoji, all of which msgspec refuses.
        value = json.loads(data if isinstance(data, str) else data.decode("utf-8-sig", "replace"))
        repaired = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        if kind is msgspec.Raw:
            return cast(T, msgspec.Raw(repaired))
        wanted: Any = Any if kind is object else kind
        return cast(T, msgspec.convert(json.loads(repaired), wanted, strict=False))
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(Any if kind is object else kind, strict=False)


def _utf8_lines(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    if encoding == "utf-8":
        return iter(partial(stream.readline, MAX_VALUE_BYTES), b"")
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    return iter(lambda: text.readline(MAX_VALUE_BYTES).encode(), b"")
