"""Find the Python modules near a script, and parse the parts of them that matter."""

import ast
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path


class Modules:
    """Finds and parses modules, once for all the scripts that share them."""

    def __init__(self, read: Callable[[Path], str], matters: re.Pattern[str]) -> None:
        self._read, self._matters = read, matters
        self._trees: dict[Path, ast.Module | None] = {}
        self._found: dict[tuple[Path, str], Path | None] = {}

    def find(self, folders: Iterable[Path], name: str) -> Path | None:
        for folder in folders:
            if (folder, name) not in self._found:
                stem = folder.joinpath(*name.split("."))
                places = (stem / "__init__.py", Path(f"{stem}.py"), stem)
                self._found[folder, name] = next(filter(_exists, places), None)
            if found := self._found[folder, name]:
                return found
        return None

    def tree(self, path: Path) -> ast.Module | None:
        if path not in self._trees:
            text = self._read(path) if path.suffix == ".py" else ""
            self._trees[path] = _parse(self._pruned(text)) or _parse(text)
        return self._trees[path]

    def registers(self, path: Path) -> bool:
        """Whether importing it may add a subcommand."""
        return path.suffix == ".py" and ".command(" in self._read(path)

    def _pruned(self, text: str) -> str:
        """Parsing is most of the cost, so definitions that cannot matter become blank lines."""
        if re.search(r"(?m)^(?:import|from) (?:(?:rich_)?click|typer)\b", text):
            return text  # any function may be a decorator, and any class a type
        chunks: list[str] = []
        is_open = False  # the last chunk ends in a string or a decorator
        for piece in re.split(r"\n(?=[\w@])", text):
            if is_open:
                chunks[-1] += f"\n{piece}"
            else:
                chunks.append(piece)
            last = chunks[-1]
            is_open = piece.startswith("@") or bool(last.count('"""') % 2 or last.count("'''") % 2)
        idle = {
            at: found[1]
            for at, chunk in enumerate(chunks)
            if (found := re.match(r"(?:async def|def|class) (\w+)\b(?!.*Enum)", chunk))
        }
        needed = [at for at in idle if self._matters.search(chunks[at])]
        for at in needed:  # it grows by their callers
            if name := idle.pop(at, None):
                needed += [other for other in idle if f"{name}(" in chunks[other]]
        return "\n".join("\n" * c.count("\n") if at in idle else c for at, c in enumerate(chunks))


def _exists(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() if path.suffix == ".py" else path.is_dir()
    return False


def _parse(text: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, MemoryError):
        return ast.parse(text)
    return None
