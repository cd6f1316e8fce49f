"""A folder of scripts as a source of tools: one for each script or subcommand."""

import ast
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import not_found
from toolhone.core.findings import Location
from toolhone.core.text import did_you_mean, listing, shorten, show
from toolhone.core.tools import Origin, ServerInfo, ToolResult, ToolSpec
from toolhone.core.validation import Validator
from toolhone.core.walk import walk
from toolhone.scripts.reading import Script, Scripts
from toolhone.scripts.usage import Argument, Chain, Parser

TIMEOUT = 60.0  # seconds
MAX_OUTPUT = 200_000  # bytes of each stream

_INTERPRETERS = {
    **dict.fromkeys((".sh", ".bash"), "bash"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts"), "node"),
    ".rb": "ruby",
    ".pl": "perl",
    ".ps1": "pwsh",
}
_NOT_A_TOOL = re.compile(
    r"(?:^|/)(?:[._]|tests?/|evals?/|test[_-]|conftest|setup\.py)|[._]test\.\w+$"
)
_IS_RUN = re.compile(r"\A#!|__main__|\bargv\b|\bARGV\b|\$\{?1\b")
_USAGE = re.compile(r"\A[Uu]sage: .*\n(?:(?: .*|Try .*)?\n)*(?=\S+(?: \S+)*?: error: |Error: )")
_FREE = "arguments"  # the one parameter of a script whose parser was not read


class _RefusedError(ValueError):
    pass


@dataclass(eq=False)
class _Tool:
    name: str
    label: str  # of the source
    script: Script
    chain: Chain | None

    @cached_property
    def parameters(self) -> list[dict[str, Argument]]:
        """Those of each parser, by names that are distinct across all of them."""
        taken: set[str] = set()
        levels: list[dict[str, Argument]] = []
        for parser in self.chain.parsers if self.chain else ():
            levels.append({})
            for each in parser.arguments:
                if not (each.is_hidden or (each.ends and each.most == 0)):
                    name = (
                        each.label.lstrip("-").replace("-", "_")
                        if len(each.label) > 2
                        else each.name
                    )
                    levels[-1][_distinct(name, taken)] = each
        return levels

    @cached_property
    def spec(self) -> ToolSpec:
        every = {name: each for level in self.parameters for name, each in level.items()}
        properties = {name: _schema(each) for name, each in every.items()}
        if not self.chain:
            words = "The words of its command line, in order, flags included."
            properties[_FREE] = {"type": "array", "items": {"type": "string"}, "description": words}
        schema: dict[str, Any] = {"type": "object", "properties": properties}
        if required := [name for name, each in every.items() if each.required]:
            schema["required"] = required
        schema["additionalProperties"] = False
        parser = self.chain.parsers[-1] if self.chain else None
        home = parser.at if parser else Location(str(self.script.path), 1)

        def place(at: Pointer) -> tuple[str, int]:
            argument = every.get(str(at[2])) if len(at) > 2 else None
            found = argument.at if argument else home
            return os.path.relpath(found.path), found.line or 1

        description = parser.help if parser else ""
        if not (description or (self.chain and self.chain.words)):
            description = _header(self.script)
        definition = {"name": self.name, "description": description, "inputSchema": schema}
        return ToolSpec(definition, Origin(self.label, place=place))

    def words(self, values: Mapping[str, Any]) -> list[str]:
        if not self.chain:
            return list(values.get(_FREE, ()))
        words: list[str] = []
        following = [*self.chain.words, None]
        for parser, level, then in zip(self.chain.parsers, self.parameters, following, strict=True):
            words += _level(parser, level, values, then)
        return words


class ScriptFolder:
    """A `ToolSource`. Listing the tools reads the scripts, and runs none of them."""

    def __init__(
        self,
        folder: Path,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        timeout: float | None = None,
    ) -> None:
        self._folder, self._env, self._cwd = folder, env or {}, cwd
        self._timeout = timeout or TIMEOUT
        self.info = ServerInfo(folder.absolute().name)

    @property
    def tools(self) -> list[ToolSpec]:
        return [tool.spec for tool in self._tools.values()]

    async def list_tools(self) -> Sequence[ToolSpec]:
        return self.tools

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if not (tool := self._tools.get(name)):
            advice = did_you_mean(name, self._tools) or f" Call {listing(self._tools, 'or', 20)}."
            return ToolResult.of_error(
                "UNKNOWN_TOOL", f"There is no tool `{shorten(name)}`.{advice}"
            )
        validator = Validator(tool.spec.input_schema, whole="The input")
        faults = [each.message for each in validator.violations(dict(arguments))]
        try:
            words = [] if faults else tool.words(arguments)
            if any("\0" in word for word in words):
                raise _RefusedError("A command line cannot hold a NUL character.")
        except _RefusedError as error:
            faults = [str(error)]
        if faults:
            last = f"`{name}` was not run. Correct that and call again."
            return ToolResult.of_error("INVALID_PARAMS", "\n".join([*faults[:50], last]))
        return await self._run(tool.script, words)

    async def _run(self, script: Script, words: list[str]) -> ToolResult:
        from toolhone.core import processes

        command = [*_interpreter(script), str(script.path.absolute()), *words]
        env = {**processes.environment(), "PYTHONUNBUFFERED": "1", **self._env}
        try:
            done = await processes.run(
                command, cwd=self._cwd, env=env, timeout=self._timeout, max_bytes=MAX_OUTPUT
            )
        except OSError as error:
            return ToolResult.of_error(
                "NOT_STARTED",
                f"`{command[0]}` could not be started for {script.name}: {error.strerror}. "
                "Check that it is installed, and that the arguments are not too long.",
            )
        output = "\n".join(filter(None, (done.stdout.rstrip("\n"), done.stderr.rstrip("\n"))))
        if done.status is None:
            stopped = f"{script.name} was stopped after {self._timeout:g} seconds."
            advice = "It may have done part of its work. Check that before you call it again."
            return ToolResult.of_error("TIMEOUT", f"{output}\n{stopped} {advice}".lstrip("\n"))
        if done.status:
            # The usage lists flags, which a caller of the tool cannot give, and hides the error.
            output = _USAGE.sub("", output) if script.parser else output
            return ToolResult.of_error("SCRIPT_FAILED", output or f"Exit code {done.status}")
        return ToolResult.of_text(output)

    @cached_property
    def _tools(self) -> dict[str, _Tool]:
        folder = self._folder
        if not folder.exists():
            raise not_found(folder)
        root, paths = (folder, walk(folder)) if folder.is_dir() else (folder.parent, iter([folder]))
        scripts = Scripts(root, (path.relative_to(root).as_posix() for path in paths))
        taken: set[str] = set()
        found: dict[str, _Tool] = {}
        declared: set[object] = set()
        for script in scripts.by_name.values():
            # A thin script and the module behind it have one parser, and are one tool.
            if _NOT_A_TOOL.search(script.name) or _declaration(script) in declared:
                continue
            declared.add(_declaration(script))
            for chain in _commands(script):
                name = _distinct(
                    "_".join([script.path.stem, *(chain.words if chain else ())]), taken
                )
                found[name] = _Tool(name, f"scripts:{folder}", script, chain)
        if not found:
            raise ToolhoneError(
                "NO_TOOLS",
                f"{folder} holds no script that can be run.",
                "Name a folder of Python, shell or JavaScript scripts, such as a skill's scripts/.",
            )
        return found


def _declaration(script: Script) -> object:
    """Equal for scripts whose command lines are declared by the same lines of code."""
    places = [script.parser.at, *(each.at for each in script.arguments)] if script.parser else []
    return tuple((Path(at.path).absolute(), at.line) for at in places) or script


def _commands(script: Script) -> Iterator[Chain | None]:
    """None stands for a script whose parser was not read."""
    if script.parser:
        yield from (chain for chain in script.parser.chains() if chain.parsers[-1].runs_alone)
    elif _IS_RUN.search(script.text) and not script.is_module:
        yield None


def _distinct(wanted: str, taken: set[str]) -> str:
    """A name that every provider accepts, and that is not in use."""
    name = base = re.sub(r"\W", "_", wanted, flags=re.ASCII)[:60]
    while name in taken:
        name = f"{base}_{int(name[len(base) + 1 :] or 1) + 1}"
    taken.add(name)
    return name


def _header(script: Script) -> str:
    """The docstring or the comment that a script opens with."""
    if script.name.endswith(".py"):
        opening = re.match(r"""(?:\s*#.*\n)*\s*(("{3}|'{3})[\s\S]*?\2)""", script.text)
        with suppress(SyntaxError, ValueError):
            return str(ast.literal_eval(opening[1])).strip() if opening else ""
    found = re.match(r"(?:#!.*\n)?\s*((?:(?:#|//).*\n)+|/\*[\s\S]*?\*/)", script.text)
    marks = r"(?m)^[ \t]*(?:#+|//|/\*+|\*(?!/)) ?|\*/"
    return re.sub(marks, "", found[1]).strip() if found else ""


def _schema(argument: Argument) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": argument.kind, **argument.bounds}
    if argument.kind == "count":
        schema = {"type": "integer", "minimum": 0, "maximum": 20}
    elif argument.choices:
        is_text = argument.kind == "string"
        schema["enum"] = [str(each) if is_text else each for each in argument.choices]
    if argument.most not in (0, 1):
        schema = {"type": "array", "items": schema}
        schema |= {"minItems": argument.least} if argument.least else {}
        schema |= {"maxItems": argument.most} if argument.most else {}
    elif argument.repeats:
        schema = {"type": "array", "items": schema}
    elif argument.default is not None and (argument.negations or argument.most):
        default = str(argument.default) if schema["type"] == "string" else argument.default
        if Validator(schema).accepts(default):
            schema["default"] = default
    return schema | ({"description": argument.help} if argument.help else {})


def _level(
    parser: Parser, level: dict[str, Argument], values: Mapping[str, Any], then: str | None
) -> list[str]:
    """The words for one parser, up to its subcommand `then`."""
    options: list[str] = []
    positionals: list[str] = []
    skipped = ""
    for name, argument in level.items():
        if name not in values:
            skipped = skipped if argument.flags else name
        elif argument.flags:
            options += _option(parser, name, argument, values[name])
        elif skipped:
            raise _RefusedError(f"`{name}` can be given only together with `{skipped}`.")
        else:
            positionals += _texts(values[name], argument)
    for word in (*options, *positionals):
        if word.startswith(tuple(parser.file_prefixes)):
            raise _RefusedError(f"The script would read {show(word)} as a file of arguments.")
    has_dash = any(word.startswith("-") for word in positionals)
    has_list = any(
        each.flags and each.most is None and name in values for name, each in level.items()
    )
    if "--" in positionals or (then and (has_dash or has_list)):
        raise _RefusedError("The script could not tell these values from its flags or subcommand.")
    fence = ["--"] if positionals and (has_dash or has_list) else []
    return [*options, *fence, *positionals, *([then] if then else [])]


def _option(parser: Parser, name: str, argument: Argument, value: Any) -> list[str]:
    flag = argument.label
    if argument.kind == "count":
        return [flag] * int(value)
    if argument.most == 0:
        return [flag] if value else list(argument.negations[:1])
    texts = _texts(value, argument)
    if argument.most == 1:
        if parser.library == "click" and not flag.startswith("--"):
            return [word for text in texts for word in (flag, text)]
        if "--" not in texts:  # argparse drops it
            return [f"{flag}={text}" for text in texts]
    if dashed := [text for text in texts if re.match(r"-(?!\d*\.?\d+$)", text)]:
        raise _RefusedError(f"The script would take {show(dashed[0])} in `{name}` for a flag.")
    return [flag, *texts]


def _texts(value: Any, argument: Argument) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(int(each) if argument.kind == "integer" else each) for each in items]


def _interpreter(script: Script) -> list[str]:
    """What an agent's shell would use, since a script's packages are installed there."""
    if not script.name.endswith(".py"):
        named = re.match(r"#!\S*[/ ](?:env )?(zsh|bun|tsx)\n", script.text)
        return [named[1] if named else _INTERPRETERS[script.path.suffix]]
    if re.search(r"(?m)^# /// script$", script.text) and shutil.which("uv"):
        return ["uv", "run", "--quiet", "--script"]
    return [(os.name == "posix" and shutil.which("python3")) or sys.executable]
