"""What the text of a folder's scripts tells of each one's command line."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.findings import Location
from toolhone.scripts.libraries import MATTERS, Program, read_program
from toolhone.scripts.modules import Modules
from toolhone.scripts.shell import ENDINGS, nodes, text_of
from toolhone.scripts.usage import Argument, Parser

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_SCRIPT_BYTES = 2**20

_LOOKS_AT_ARGV = re.compile(
    r"argv(?:\[-?[1-9]\]|\.(?:insert|append|remove|pop|extend)|\[0\] (?:not |in |==|!=))"
    r"|in (?:sys\.)?argv\b"
)
_FORWARDS = re.compile(
    r"""^(?![ \t]*(?:main|for|parse\w*|set|\#)\b).*\S[ ("]+\$\{?[@*]  # shell
    |\.\.\.(?:process\.)?(?:arg[sv]|rest)|[*+][ ]?sys\.argv
    |(?:subprocess|os\.exec|spawn|execFile).{0,200}arg[sv]|runpy
    |import[ ].{0,200}\b(?:main|cli|app)\b|\w\.main\(""",
    re.MULTILINE | re.VERBOSE,
)
_UNSURE = ("if_statement", "case_statement", "function_definition", "list", "pipeline")


class Scripts:
    """The scripts among some files, each read when it is first asked about."""

    def __init__(self, root: Path, names: Iterable[str]) -> None:
        self.root = root
        self.by_name = {name: Script(name, self) for name in names if name.endswith(ENDINGS)}
        self.modules = Modules(self.text, MATTERS)
        self._texts: dict[Path, str] = {}

    def text(self, path: Path) -> str:
        """Empty where it cannot be read."""
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(ToolhoneError):
                self._texts[path] = read_text(path, MAX_SCRIPT_BYTES)
        return self._texts[path]


class Script:
    def __init__(self, name: str, among: Scripts) -> None:
        self.name, self._among = name, among  # its path from the root
        self.path = among.root / name

    @property
    def text(self) -> str:
        return self._among.text(self.path)

    @property
    def parser(self) -> Parser | None:
        """None unless it uses argparse, click or typer in a way that could be followed."""
        return self._program.parser

    @cached_property
    def arguments(self) -> list[Argument]:
        """Those of all its subcommands too."""
        chains = self.parser.chains() if self.parser else ()
        return list({id(each): each for c in chains for each in c.parsers[-1].arguments}.values())

    @cached_property
    def flags(self) -> set[str]:
        return {flag for each in self.arguments for flag in (*each.flags, *each.negations)}

    @cached_property
    def prompt(self) -> Location | None:
        """Where every run of it waits for typing."""
        if self.name.endswith(".py"):
            copes = "EOFError" in self.text or "isatty" in self.text
            return None if copes else self._program.prompt
        if not self.name.endswith((".sh", ".bash")) or "read " not in self.text:
            return None
        asks = next(filter(_always_asks, nodes(self.text, "command")), None)
        return Location(str(self.path), asks.start_point.row + 1) if asks else None

    @cached_property
    def looks_at_argv(self) -> bool:
        """Whether it may act on a word before its parser does."""
        return bool(_LOOKS_AT_ARGV.search(self.text))

    @cached_property
    def forwards(self) -> bool:
        """Whether it may hand its arguments to another program."""
        return bool(_FORWARDS.search(self.text))

    @property
    def is_module(self) -> bool:
        """Whether it is there for other scripts to load."""
        if self.name.endswith(".py"):
            return "__main__" not in self.text and "argv" not in self.text
        loads = re.compile(rf"(?m)^\s*(?:source|\.) .*{re.escape(self.path.name)}")
        return any(loads.search(each.text) for each in self._among.by_name.values())

    def mentions(self, word: str) -> bool:
        """Whether its code has a flag or a subcommand, also as `dry_run` or `dryRun`."""
        return _folded(word.removeprefix("--no-")) in self._code

    @cached_property
    def _code(self) -> str:
        """Its text, and that of the scripts and modules that it leads to."""
        reached, left = [self], [each for each in self._among.by_name.values() if each is not self]
        for script in reached:  # it grows
            said = set(re.findall(r"[\w-]+", script.text))
            reached += [each for each in left if each._stem in said]
            left = [each for each in left if each._stem not in said]
        return _folded("\n".join(each.text for each in reached))

    @cached_property
    def _stem(self) -> str:
        is_index = self.path.stem in ("__init__", "index")
        return self.path.parent.name if is_index else self.path.name.partition(".")[0]

    @cached_property
    def _program(self) -> Program:
        if not self.name.endswith(".py"):
            return Program(None, None)
        # Scripts often put a folder near them on `sys.path`.
        home = self.path.absolute().parent
        folders = [home, *list(home.parents)[: self.name.count("/")], home / "lib"]
        return read_program(self.path, folders, self._among.modules)


def _folded(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")


def _always_asks(command: "Node") -> bool:
    words = [text_of(each) for each in command.named_children]
    has_prompt = any(re.fullmatch(r"-\w*p", word) for word in words)
    if words[:1] != ["read"] or any(re.fullmatch(r"-\w*[tu]\w*|<.*", word) for word in words):
        return False
    node = command
    while node.parent:
        node = node.parent
        is_loop = node.type in ("while_statement", "for_statement") and not has_prompt
        if is_loop or node.type in (*_UNSURE, "redirected_statement"):
            return False
    return has_prompt or "?" in text_of(command.prev_named_sibling)
