"""Open a source of any kind, and close it again."""

import os
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.toolfiles import read_tools
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec
from toolhone.sources.parsing import Source, parse_source, refuse_program

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay

SourceLike = ToolSource | Source | str | os.PathLike[str] | Sequence[str] | Mapping[str, Any]

TIMEOUT = 30.0
SERVED_CALL_TIMEOUT = 600.0  # behind a proxy, it is for the client to give up

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh")
_NOT_DATA = (".jar", ".dll", ".env", ".toml", ".ini", ".conf", ".yaml", ".yml", ".pem")
_LAUNCHER_OPTIONS = ("--directory", "--project", "--from", "--with", "--prefix", "--config")


@dataclass(frozen=True)
class Definitions:
    """Tools from a file, with nothing behind them."""

    path: Path
    tools: Sequence[ToolSpec]

    async def list_tools(self) -> Sequence[ToolSpec]:
        return self.tools

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        raise not_callable(str(self.path))


def not_callable(path: str) -> ToolhoneError:
    return ToolhoneError(
        "NOT_CALLABLE",
        f"{path} is only read, so there is nothing to call.",
        "Name the server: its URL, `file.py:object`, `kit:NAME`, or its command after `--`. "
        "For the scripts in a folder, write `scripts:FOLDER`.",
    )


@asynccontextmanager
async def open_source(
    source: SourceLike,
    overlay: "Overlay | str | os.PathLike[str] | None" = None,
    workdir: Path | None = None,
    *,
    served: bool = False,
    isolated: bool = False,
) -> AsyncIterator[ToolSource]:
    """With a `workdir`, the source starts from fresh state and works in that folder.

    A `ToolSource` is used as it is. `served` says that clients will come and go while it is open.
    `isolated` gives a Python source a process of its own.
    """
    if isinstance(overlay, str | os.PathLike):
        from toolhone.toolset.overlay import Overlay

        overlay = Overlay.read(Path(overlay))
    async with AsyncExitStack() as stack:
        if isinstance(source, ToolSource):
            tools = source
        else:
            tools = _build(parse_source(source), workdir, served, isolated)
            if isinstance(tools, AbstractAsyncContextManager):
                await stack.enter_async_context(tools)
        yield await overlay.wrap(tools) if overlay else tools


def _build(source: Source, workdir: Path | None, served: bool, isolated: bool) -> ToolSource:
    base, text = source.cwd or Path.cwd(), str(source.target)
    if source.kind == "file":
        refuse_program(source)
        return Definitions(Path(text), read_tools(Path(text)))
    if source.kind == "scripts":
        from toolhone.scripts.source import ScriptFolder

        folder = (source.cwd or Path()) / Path(text.removeprefix("scripts:")).expanduser()
        return ScriptFolder(folder, env=source.env, cwd=workdir, timeout=source.timeout)
    from toolhone.sources.isolated import Isolated
    from toolhone.sources.python import load_kit, load_object

    if source.kind == "python":
        if isolated or workdir or source.timeout or source.env:
            return Isolated(text, base, source.timeout or TIMEOUT, workdir, source.env)
        return load_object(text, base, workdir)
    if source.kind == "kit":
        return load_kit(text, workdir or base, served)
    from toolhone.mcp.address import Address
    from toolhone.mcp.connection import Connection

    target, env = source.target, source.env
    if workdir and isinstance(target, tuple):
        target = _anchored(target, base, workdir)
        if "-m" in target:  # Python looks for the module in the working folder
            env = {"PYTHONPATH": str(base), **env}
    return Connection(
        Address(target, env, source.headers, workdir or source.cwd),
        source.timeout or TIMEOUT,
        source.timeout or (SERVED_CALL_TIMEOUT if served else TIMEOUT),
    )


def outside_data(source: Source, own: Iterable[str] = ()) -> list[str]:
    """The files and folders that a command is told to work on, and that no work folder replaces.

    `own` has the files that the work folder starts with.
    """
    if not isinstance(source.target, tuple):
        return []
    base, words = source.cwd or Path.cwd(), source.target
    start = max((at for at, word in enumerate(words) if word.endswith(_SCRIPTS)), default=0)
    found = []
    for before, word in pairwise(words[start:]):
        name = _path_in(before, word)
        is_data = not name.endswith(_NOT_DATA) and before not in _LAUNCHER_OPTIONS
        if name not in ("", ".", *own) and is_data and os.path.exists(base / name):  # noqa: PTH110
            found.append(name)
    return found


def _path_in(before: str, word: str) -> str:
    """A bare word may be a program, a module or a subcommand that shares a folder's name."""
    _, equals, path = word.rpartition("=") if word.startswith("-") else ("", "", word)
    is_path = "/" in path or (before not in ("", "-m") and "." in path)
    return path if is_path or equals or before.startswith("--") else ""


def _anchored(words: tuple[str, ...], base: Path, workdir: Path) -> tuple[str, ...]:
    """The command, with paths that only `base` has made absolute. So `.` is the work folder."""

    def anchor(before: str, word: str) -> str:
        path = _path_in(before, word)
        if path and os.path.exists(base / path) and not os.path.exists(workdir / path):  # noqa: PTH110
            return f"{word.removesuffix(path)}{base / path}"
        return word

    return tuple(map(anchor, ("", *words), words))
