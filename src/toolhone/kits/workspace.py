"""The four atomic tools: read, write, search and shell."""

import codecs
import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from itertools import islice, product
from pathlib import Path
from typing import Annotated, Any

from pathspec import GitIgnoreSpec
from pydantic import Field
from pydantic_core import SchemaError, SchemaValidator, core_schema

from toolhone.core import processes
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import decode, encoding_of, read_bytes, write_atomic
from toolhone.core.text import nearest, plural, shorten, show
from toolhone.kits.root import Root
from toolhone.toolset.errors import ToolError
from toolhone.toolset.toolset import Toolset

PAGE_LINES = 2_000
LARGEST_SEARCHED = 8 * 2**20

Line = Annotated[int, Field(ge=1)]


def toolset(root: Path, *, served: bool = False, shell: bool = False) -> Toolset:
    """Read, write and search the files of one folder, and run commands there if asked."""
    tools = Toolset("workspace", instructions="Paths are relative to the workspace's root.")
    home, writing = Root(root), threading.Lock()

    @tools.tool(effect="read", use_when="you know the path; search_files finds one")
    def read_file(path: str, start_line: Line = 1, end_line: Line | None = None) -> str:
        """Read a text file, and return its lines, each after its number and a tab.

        Args:
            path: The file, such as "docs/notes.md".
            start_line: The first line to read, counted from 1.
            end_line: The last line to read. By default, 2,000 lines are read.
        """
        lines = _lines(_text(_content(home, path), path))
        end = min(end_line or start_line + PAGE_LINES - 1, len(lines))
        if start_line > end and (lines or start_line > 1):
            raise ToolError(
                f"{path} has {plural(len(lines), 'line')}, and that range holds none of them.",
                fix="Give a `start_line` that is past neither `end_line` nor the last line.",
                code="INVALID_PARAMS",
            )
        shown = [f"{number}\t{lines[number - 1]}" for number in range(start_line, end + 1)]
        if end < len(lines):
            shown.append(f"[{len(lines):,} lines in all. Read on with start_line={end + 1}.]")
        return "\n".join(shown) or "[The file is empty.]"

    @tools.tool(effect="destructive", use_when="a file must be created, overwritten or edited")
    def write_file(
        path: str, content: str, old_text: Annotated[str, Field(min_length=1)] | None = None
    ) -> dict[str, Any]:
        """Write a whole text file, or replace one exact passage of it. Missing folders are made.

        If it fails, the file is unchanged. Returns the size and SHA-256 as read back from disk.

        Args:
            path: The file, such as "docs/notes.md".
            content: The whole new text, or with `old_text`, what takes that passage's place.
            old_text: The passage to replace. It must occur exactly once.
        """
        with writing:  # two edits of one file must not undo each other
            file = home.target(path)
            _require_place(home, file, path)
            before = _content(home, path) if old_text or file.exists() else None
            evidence: dict[str, Any] = {"action": "created" if before is None else "overwritten"}
            if old_text and before is not None:
                data, line = _edited(before, old_text, content, path)
                evidence = {"action": "edited", "line": line}
            write_atomic(file, data if old_text else content)
            saved = file.read_bytes()
        digest = hashlib.sha256(saved).hexdigest()
        return {"path": home.label(file), **evidence, "bytes": len(saved), "sha256": digest}

    @tools.tool(effect="read", use_when="you do not know which file or line to read")
    def search_files(
        pattern: str = "",
        glob: str = "",
        folder: str = ".",
        limit: Annotated[int, Field(ge=1, le=1000)] = 100,
    ) -> str:
        """Find files by name, by content or both. Returns `path:line: text`, or with no `pattern`
        the paths. What .gitignore and .ignore name is passed over.

        Args:
            pattern: A regular expression to find in a line. Start it with (?i) to ignore case.
            glob: Which files, written as in .gitignore, such as "*.{py,md}" or "src/**/test_*".
            folder: The folder to look in.
            limit: The most matches to return.
        """
        start, named = home.existing(folder), _glob(glob)
        files = (f for f in home.files(start) if named(home.label(f), os.path.relpath(f, start)))
        skipped: list[Path] = []
        found: list[str] = []
        for match in _grep(home, files, pattern, skipped) if pattern else map(home.label, files):
            if len(found) == limit:
                return "\n".join([*found, "[There are more. Narrow the search, or raise `limit`.]"])
            found.append(match)
        wider = f'the `glob` "*{glob}*"' if glob.isalnum() else "a wider `pattern` or `glob`"
        found = found or [f"Nothing in {show(folder)} matches. Try {wider}."]
        note = f"[Not searched: {plural(len(skipped), 'file')}, binary or over 8 MB.]"
        return "\n".join([*found, note] if skipped else found)

    async def run_shell(
        command: Annotated[str, Field(pattern=r"^[^\x00]+$")],
        timeout_seconds: Annotated[float, Field(gt=0, le=600)] = 60,
    ) -> str:
        """Run a shell command in the root, and return its exit status and output.

        It can change or delete anything that the user can, so a repeat is not safe. Each call has
        a new shell and no input. Background jobs end with it. Long output keeps its two ends.
        It fails on a time-out or a status other than 0, and what it changed until then stays.

        Args:
            command: The command line, such as "ls -l".
            timeout_seconds: How long it may run before it is killed.
        """
        words = ["/bin/sh", "-c"] if os.name == "posix" else ["cmd", "/c"]
        output = await processes.run(
            [*words, command],
            cwd=home.path,
            timeout=timeout_seconds,
            max_bytes=24_000,
            merge_stderr=True,
        )
        if output.status is None:
            message = f"Killed after {timeout_seconds:g} s, perhaps part done.\n{output.stdout}"
            fix = "Check what it changed, then raise `timeout_seconds` or do less at once."
            raise ToolError(message.rstrip(), fix=fix, code="TIMEOUT")
        report = f"Exit status {output.status}.\n{output.stdout}".rstrip()
        if output.status:
            fix = "Read the output, and correct the command or what it reports."
            raise ToolError(report, fix=fix, code="COMMAND_FAILED")
        return report

    if shell:
        tools.tool(run_shell, effect="destructive", use_when="no file tool does the job")
    return tools


def _content(home: Root, path: str) -> bytes:
    if (file := home.existing(path)).is_dir():
        fix = "Name a file. search_files lists those in a `folder`."
        raise ToolhoneError("BAD_PATH", f"{show(path, 200)} is a folder.", fix)
    return read_bytes(file)


def _require_place(home: Root, file: Path, path: str) -> None:
    if path.endswith("/"):
        fix = "Name a file in it. Folders are made as they are needed."
        raise ToolhoneError("BAD_PATH", f"{show(path, 200)} names a folder.", fix)
    if blocker := next(filter(os.path.isfile, file.parents), None):
        message = f"{home.label(blocker)} is a file, so nothing can go in it."
        raise ToolhoneError("BAD_PATH", message, "Give another path.")


def _text(data: bytes, name: str) -> str:
    if encoding_of(data) == "utf-8" and b"\0" in data[:8192]:
        fix = "If it is a document, convert it to Markdown first."
        raise ToolhoneError("NOT_TEXT", f"{name} is a binary file.", fix)
    return decode(data, name)


def _lines(text: str) -> list[str]:
    # Not `splitlines`: editors do not count a form feed as a line's end.
    return text.removesuffix("\n").split("\n") if text else []


def _edited(data: bytes, old: str, new: str, name: str) -> tuple[bytes, int]:
    """The file with its encoding and line ends as they were, and the line of the change."""
    lines = _lines(_text(data, name))
    encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else encoding_of(data)
    text = data.decode(encoding)
    if "\r\n" in text and not ("\n" in old and old in text):
        old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
    if (at := text.find(old)) < 0:
        close = nearest(old.strip().split("\n")[0], [line[:200] for line in lines[:20_000]])
        raise ToolError(
            f"`old_text` is not in {name}, which is unchanged."
            + (f" The nearest line is {show(close, 200)}." if close else ""),
            fix="Copy the passage from read_file, with its spaces and without the line numbers.",
            code="NO_MATCH",
        )
    if (last := text.rfind(old)) != at:
        first, final = (text.count("\n", 0, place) + 1 for place in (at, last))
        raise ToolError(
            f"`old_text` occurs more than once in {name}, first on line {first} and last on line "
            f"{final}. The file is unchanged.",
            fix="Add the lines around it to `old_text` and to `content`, so that it occurs once.",
            code="MANY_MATCHES",
        )
    return text.replace(old, new).encode(encoding, "replace"), text.count("\n", 0, at) + 1


def _glob(glob: str) -> Callable[..., bool]:
    # Git has no {a,b}, but models write it.
    parts = re.split(r"\{([^{}]*)\}", glob.removeprefix("./") or "*", maxsplit=3)
    choices = (part.split(",") if odd % 2 else [part] for odd, part in enumerate(parts))
    try:
        spec = GitIgnoreSpec.from_lines(map("".join, islice(product(*choices), 1000)))
    except ValueError:
        message = f"`glob` was {show(glob)}, which is malformed."
        raise ToolError(message, fix='Write it like "*.py".', code="INVALID_PARAMS") from None
    return lambda *names: any(map(spec.match_file, names))


def _grep(home: Root, files: Iterator[Path], pattern: str, skipped: list[Path]) -> Iterator[str]:
    try:
        # Pydantic's engine takes linear time. One pattern in `re` could stall the whole server.
        matches = SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except (SchemaError, UnicodeError) as error:
        raise ToolError(
            f"`pattern` is not a regular expression: {str(error).rpartition('error: ')[2]}.",
            fix="Put a backslash before a literal ( [ or *. Look-around is not supported.",
            code="INVALID_PARAMS",
        ) from None
    for file in files:
        try:
            data = read_bytes(file, LARGEST_SEARCHED)
            text = _text(data.decode(encoding_of(data), "replace").encode(), file.name)
        except ToolhoneError:
            skipped.append(file)
            continue
        for number, line in enumerate(_lines(text), 1):
            if matches(line):
                yield f"{home.label(file)}:{number}: {shorten(line, 240)}"
