"""The ways to write a source of tools. This is the one place that says what typed text means."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from toolhone.core.errors import ToolhoneError
from toolhone.core.tools import ToolSpec

T = TypeVar("T")
Kind = Literal["file", "url", "python", "kit", "scripts", "command"]

FORMS = (
    "A source is a file or folder, an http(s) URL, `file.py:object`, `module:object`, `kit:NAME`, "
    "`scripts:FOLDER`, or `-- COMMAND ARGS...` at the end of the line."
)
_PYTHON = re.compile(r"(?i)(?:.+\.py|[^\W\d][\w.]*):[^\W\d][\w.]*")
_PROGRAMS = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), "node"),
    **dict.fromkeys((".ts", ".mts", ".tsx"), "npx tsx"),
    ".py": "python",
    ".sh": "sh",
    ".go": "go run",
    ".rb": "ruby",
    ".php": "php",
    ".jar": "java -jar",
}
_SCALAR = {"type": ["string", "number", "boolean"]}
_MAPPING = {
    "properties": {
        "command": {"type": ["string", "array"], "items": _SCALAR, "minItems": 1},
        "args": {"type": "array", "items": _SCALAR},
        "url": {"type": "string"},
        "env": {"type": "object"},
        "headers": {"type": "object"},
        "cwd": {"type": "string"},
        "timeout": {"type": "number", "exclusiveMinimum": 0},
    },
    "additionalProperties": False,
}


@dataclass(frozen=True, repr=False)
class Source:
    """Where tools come from. Nothing is read or started until `open_source`."""

    kind: Kind
    target: str | tuple[str, ...]  # a command's words; for the other kinds, the text
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    headers: Mapping[str, str] = field(default_factory=dict, hash=False)
    cwd: Path | None = None  # where relative paths start
    timeout: float | None = None  # seconds

    @property
    def label(self) -> str:
        """A name for it that holds no secret."""
        if self.kind in ("url", "command"):
            from toolhone.mcp.address import Address

            return Address(self.target, self.env, self.headers).label
        return str(self.target)

    def mask(self, said: T, names: Iterable[str] = ()) -> T:
        """Text or data from it, less the secrets that it was given. No part of `names` is one."""
        from toolhone.core.secrets import mask_given, secrets_given

        words = [self.target] if isinstance(self.target, str) else self.target
        given = secrets_given({**self.env, **self.headers}, words)
        known = " ".join(names)
        return mask_given(said, (secret for secret in given if secret not in known))

    def masked(self, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
        """Servers put their settings in descriptions and defaults, which are saved and shown."""
        definitions = self.mask([tool.definition for tool in tools], (tool.name for tool in tools))
        return [replace(t, definition=d) for t, d in zip(tools, definitions, strict=True)]

    def command_line(self, command: str, *words: str) -> str:
        """A toolhone command on this source, to paste. The values of secrets are left out."""
        options = secrets_by_name(self.env, self.headers)
        if self.kind == "command":
            return f"{shlex.join(['toolhone', command, *words, *options])} -- {self.label}"
        return shlex.join(["toolhone", command, self.label, *words, *options])

    def __repr__(self) -> str:
        return f"Source({self.kind}, {self.label!r})"


def secrets_by_name(env: Iterable[str], headers: Iterable[str]) -> list[str]:
    """As options. A variable is then taken from the shell, and a header is left to fill in."""
    return [*(f"--env={name}" for name in env), *(f"--header={name}: ..." for name in headers)]


def parse_source(
    value: Source | str | os.PathLike[str] | Sequence[str] | Mapping[str, Any],
    *,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
    base: Path | None = None,
) -> Source:
    """Text never starts a program: a command is a list of words, or a mapping's `command`."""
    if isinstance(value, Source):
        source = value
    elif isinstance(value, Mapping):
        source = _from_mapping(value, base)
    elif isinstance(value, str | os.PathLike):
        source = _from_text(value, base)
    elif isinstance(value, Sequence) and value:
        source = Source("command", tuple(map(_word, value)), cwd=base)
    else:
        raise _bad(f"A {type(value).__name__} is not a source of tools.")
    return Source(
        source.kind,
        source.target,
        {**source.env, **(env or {})},
        {**source.headers, **(headers or {})},
        source.cwd and source.cwd.absolute(),
        timeout or source.timeout,
    )


def one_source(
    text: str | None,
    command: Sequence[str],
    *,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Source:
    """The source of a command line, which names it or ends with `-- COMMAND`."""
    if bool(text) == bool(command):
        raise ToolhoneError("USAGE", "Give one source of tools.", FORMS)
    source = parse_source(text or command, env=env, headers=headers, timeout=timeout)
    for flag, given, kinds, whose in (
        ("env", source.env, ("command", "python", "scripts"), "what toolhone starts"),
        ("header", source.headers, ("url",), "a URL"),
    ):
        if given and source.kind not in kinds:
            message = f"--{flag} is only for {whose}, and would not reach {source.label}."
            raise ToolhoneError("USAGE", message, "Leave it out.")
    return source


def _from_text(value: str | os.PathLike[str], base: Path | None) -> Source:
    if not (text := os.fspath(value)):
        raise _bad("The source is empty.")
    path = os.path.expanduser(text)  # noqa: PTH111
    path = os.path.join(base, path) if base else path  # noqa: PTH118
    if not isinstance(value, str) or os.path.exists(path):  # noqa: PTH110
        return Source("file", path, cwd=base)
    if re.match(r"(?i)https?://", text):
        return Source("url", text)
    if text.startswith("kit:"):
        return Source("kit", text, cwd=base)
    if text.startswith("scripts:") and text != "scripts:":
        return Source("scripts", text, cwd=base)
    if _PYTHON.fullmatch(text):
        return Source("python", text, cwd=base)
    if "://" in text or re.match(r"(?:localhost|[\d.]+):\d+", text):
        raise _bad(f"{Source('url', text).label} does not start with http:// or https://.")
    return Source("file", path, cwd=base)


def _from_mapping(given: Mapping[str, Any], base: Path | None) -> Source:
    from toolhone.core.validation import Validator

    # Values are not quoted back, as they may be secrets.
    for wrong in Validator(_MAPPING).violations(_plain(given)):
        known = wrong.keyword == "additionalProperties"
        raise _bad(wrong.message if known else f"`{wrong.at[0]}` of the source has the wrong form.")
    if ("command" in given) == ("url" in given):
        raise _bad("A server needs either `command` or `url`.")
    env, headers = (
        {str(name): _word(value) for name, value in given.get(key, {}).items()}
        for key in ("env", "headers")
    )
    if "url" in given:
        return Source("url", given["url"], env, headers, None, given.get("timeout"))
    words = given["command"]
    if isinstance(words, str):
        words = [words] if "args" in given else split_command(words)
    cwd = (base or Path()) / Path(given["cwd"]).expanduser() if "cwd" in given else base
    target = tuple(map(_word, [*words, *given.get("args", ())]))
    return Source("command", target, env, headers, cwd, given.get("timeout"))


def split_command(command: str | Sequence[str]) -> list[str]:
    """Quotes group words, as in a shell. A backslash is part of a path, unless it escapes."""
    if not isinstance(command, str):
        return list(command)
    kept = re.sub(r"""'[^']*'|\\[\s"']|(\\)""", lambda m: "\\\\" if m[1] else m[0], command)
    try:
        return shlex.split(kept) or [command]
    except ValueError as error:
        raise _bad(f"`command` could not be split into words: {error}.") from None


def refuse_program(source: Source) -> None:
    """A path is only ever read. One that names a server gets the line that would start it."""
    path = Path(str(source.target))
    if path.is_file() and (runner := _PROGRAMS.get(path.suffix.lower())):
        fix = f"To start it as a server, end the line with `-- {runner} {shlex.quote(str(path))}`."
        if runner == "python":
            fix += f" For a Toolset in it, write `{path}:OBJECT`."
        raise ToolhoneError("BAD_SOURCE", f"{path} is a program, and a path is only read.", fix)
    if not os.path.exists(path):  # noqa: PTH110
        from shutil import which

        written = str(source.target).removeprefix(f"{source.cwd}{os.sep}")
        if which(program := next(iter(written.split()), "")):
            fix = (
                f"To start a server, end the line with `-- {program} ...`, unquoted. "
                f"In a suite, write `tools: {{command: [{program}, ...]}}`."
            )
            raise ToolhoneError("NOT_FOUND", f"`{program}` is a program, and not a file here.", fix)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if value is None or isinstance(value, int | float) else str(value)


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _bad(message: str) -> ToolhoneError:
    return ToolhoneError("BAD_SOURCE", message, FORMS)
