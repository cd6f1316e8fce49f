"""What calls to argparse, click and typer declare."""

import ast
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from toolhone.core.findings import Location
from toolhone.scripts.modules import Modules
from toolhone.scripts.python import (
    UNKNOWN,
    Function,
    LibraryCall,
    Native,
    Object,
    Outside,
    Reader,
    is_scalar,
    parameters,
)
from toolhone.scripts.usage import Argument, Kind, Parser, Scalar

# A function with none of these, and which calls none that has one, is not even parsed.
MATTERS = re.compile(
    r"add_argument|ArgumentParser|add_(?:sub)?parser|parse_(?:known_|intermixed_)?args|click\."
    r"|[tT]yper|input\(|getpass\(|^(?:async )?def _?(?:main|cli)\("
)

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("int", "click.INT", "click.IntRange"), "integer"),
    **dict.fromkeys(("float", "click.FLOAT", "click.FloatRange"), "number"),
}
_COUNTS: dict[Any, tuple[int, int | None]] = {
    None: (1, 1),
    "?": (0, 1),
    "*": (0, None),
    "+": (1, None),
    -1: (0, None),
}
_PROMPTS = (
    "input",
    "getpass.getpass",
    "click.prompt",
    "click.confirm",
    "typer.prompt",
    "typer.confirm",
)


class Program(NamedTuple):
    parser: Parser | None  # None where there is none, or no one that always applies
    prompt: Location | None  # where it is sure to wait for typing


def read_program(path: Path, folders: list[Path], modules: Modules) -> Program:
    """`folders` are those in which its imports are looked for."""
    heard = _Heard(modules, folders)
    if not heard.reader.run(path):
        return Program(None, None)
    if not heard.parsed:
        return Program(None, heard.prompt)
    *earlier, parser = heard.parsed
    # A first parser may pick out a few flags, and leave the rest to the second.
    if not all(each.has_unread_arguments for each in earlier):
        return Program(None, heard.prompt)
    parser.arguments += [each for first in earlier for each in first.arguments if each.flags]
    lost = heard.reader.unknown_calls
    for chain in parser.chains():
        chain.parsers[-1].has_unread_arguments |= "add_argument" in lost
        chain.parsers[-1].has_unread_subcommands |= bool(lost & {"add_parser", "add_command"})
    return Program(parser, heard.prompt)


class _Heard:
    """The libraries' functions, and what a script has told them."""

    def __init__(self, modules: Modules, folders: list[Path]) -> None:
        self.parsed: list[Parser] = []
        self.prompt: Location | None = None
        self.options: dict[ast.AST, list[Argument | None]] = {}  # of click's functions
        click: dict[str, Callable[[LibraryCall], Any]] = {
            "command": lambda call: _decorator(lambda f: self.click_command(f, call, False), call),
            "group": lambda call: _decorator(lambda f: self.click_command(f, call, True), call),
            "option": lambda call: _Then(lambda f: self._add(f, _click_option(call))),
            "argument": lambda call: _Then(lambda f: self._add(f, _click_argument(call))),
            "version_option": lambda call: _Then(lambda f: self._add(f, _version(call))),
            "help_option": lambda call: _Then(lambda f: self._add(f, _preset(call, "--help"))),
            "confirmation_option": lambda call: _Then(lambda f: self._add(f, _yes(call))),
            "password_option": lambda call: _Then(lambda f: self._add(f, None)),
            "Choice": _Declared,
            "IntRange": lambda call: _Range(call, "integer"),
            "FloatRange": lambda call: _Range(call, "number"),
        }
        natives: dict[str, Callable[[LibraryCall], Any]] = {
            **{f"{lib}.{name}": f for name, f in click.items() for lib in ("click", "rich_click")},
            **dict.fromkeys(_PROMPTS, self._ask),
            "argparse.ArgumentParser": lambda call: _Argparse(self, call),
            "typer.Typer": lambda call: _Typer(self, call),
            "typer.Option": lambda call: _Declared(call, is_option=True),
            "typer.Argument": _Declared,
            "typer.run": self._run_typer,
        }
        self.reader = Reader(modules, folders, natives)

    def parse(self, parser: Parser, call: LibraryCall) -> Any:
        if parser not in self.parsed:
            self.parsed.append(parser)
        self.reader.is_satisfied |= not (call.depth or parser.has_unread_arguments)
        return UNKNOWN

    def click_command(self, function: Any, call: LibraryCall, is_group: bool) -> Any:
        if not isinstance(function, Function):
            return UNKNOWN
        parser = _click_parser(function, call)
        options = self.options.get(function.node, [])
        parser.arguments = [each for each in reversed(options) if each]
        # Click passes each argument by name, so one that is not declared came from elsewhere.
        taken = {each.arg for each, _ in parameters(function)[1:]}
        is_short = not taken <= {each.name for each in parser.arguments}
        if function.node.args.kwarg:  # which hides that
            decorators = function.node.decorator_list
            is_short |= any(self._is_unread(each, function) for each in decorators)
        parser.has_unread_arguments |= None in options or is_short
        if is_group:
            parser.runs_alone = call.kwargs.get("invoke_without_command") is True
            parser.needs_subcommand = not parser.runs_alone
            parser.has_unread_subcommands = "cls" in call.kwargs or "chain" in call.kwargs
        return _Click(self, parser, _names(function, call))

    def _is_unread(self, decorator: ast.expr, function: Function) -> bool:
        named = decorator.func if isinstance(decorator, ast.Call) else decorator
        value = self.reader.value(named, function.frame)
        is_clicks = _dotted(value).startswith(("click.", "rich_click."))
        return not (is_clicks or isinstance(value, Function | Native))

    def _add(self, function: Any, argument: Argument | None) -> Any:
        if isinstance(function, Function):
            self.options.setdefault(function.node, []).append(argument)
        elif isinstance(function, _Click) and argument:
            function.parser.arguments.append(argument)
        return function

    def _ask(self, call: LibraryCall) -> Any:
        if call.args and not (self.prompt or call.depth or self.reader.may_have_left):
            self.prompt = call.at
        return UNKNOWN

    def _run_typer(self, call: LibraryCall) -> Any:
        if call.args and isinstance(call.args[0], Function):
            self.parse(_typer_command(self.reader, call.args[0], replace(call, args=[])), call)


@dataclass
class _Then(Native):
    """A decorator."""

    apply: Callable[[Any], Any]

    def call(self, method: str, call: LibraryCall) -> Any:
        return self.apply(call.args[0]) if call.args else UNKNOWN


def _decorator(apply: Callable[[Any], Any], call: LibraryCall) -> Any:
    """One that may also be used with no parentheses."""
    return apply(call.args[0]) if call.args and isinstance(call.args[0], Function) else _Then(apply)


@dataclass
class _Declared(Native):
    """A `click.Choice`, a `typer.Option` or a `typer.Argument`."""

    declaration: LibraryCall
    is_option: bool = False


@dataclass
class _Range(Native):
    declaration: LibraryCall
    kind: Kind

    @property
    def bounds(self) -> dict[str, int | float]:
        named = dict(zip(("min", "max"), self.declaration.args, strict=False))
        named |= self.declaration.kwargs
        return {
            f"exclusive{end.title()}imum" if named.get(f"{end}_open") else f"{end}imum": named[end]
            for end in ("min", "max")
            if type(named.get(end)) in (int, float) and not named.get("clamp")
        }


# argparse


class _Argparse(Native):
    """A parser, one of its groups, or its set of subcommands."""

    def __init__(self, heard: _Heard, call: LibraryCall, parser: Parser | None = None) -> None:
        self._heard, self._depth = heard, call.depth
        self._group: list[Argument] = []
        self.parser = parser or _new_parser(call)
        if not parser:
            parents = call.kwargs.get("parents", [])
            for parent in parents if isinstance(parents, list) else [UNKNOWN]:
                if isinstance(parent, _Argparse):
                    self.parser.arguments += parent.parser.arguments
                    self.parser.has_unread_arguments |= parent.parser.has_unread_arguments
                else:
                    self.escape()

    def escape(self) -> None:
        self.parser.has_unread_arguments = self.parser.has_unread_subcommands = True

    def call(self, method: str, call: LibraryCall) -> Any:
        parser = self.parser
        if method == "add_argument":
            self._add(call)
        elif method == "add_parser":
            return self._add_parser(call)
        elif method == "add_subparsers":
            parser.needs_subcommand, parser.runs_alone = call.kwargs.get("required") is True, False
            return _Argparse(self._heard, call, parser)
        elif method in ("add_argument_group", "add_mutually_exclusive_group"):
            group = _Argparse(self._heard, call, parser)
            if call.kwargs.get("required") is True:
                parser.one_of.append(group._group)
            return group
        elif method == "set_defaults":
            for each in parser.arguments:
                if each.name in call.kwargs:
                    each.default = _scalar(call.kwargs[each.name])
        elif method.startswith("parse_"):
            for chain in parser.chains() if "known" in method else ():
                chain.parsers[-1].has_unread_arguments = True
            self._heard.parse(parser, call)
        return UNKNOWN

    def _add(self, call: LibraryCall) -> None:
        if argument := _argparse_argument(call):
            argument.required &= call.depth <= self._depth
            self.parser.arguments.append(argument)
            self._group.append(argument)
        else:
            self.parser.has_unread_arguments = True

    def _add_parser(self, call: LibraryCall) -> "_Argparse":
        child = _Argparse(self._heard, call)
        name, aliases = [*call.args, call.kwargs.get("name")][0], call.kwargs.get("aliases", [])
        if type(name) is str:
            self.parser.subcommands[name] = child.parser
            self.parser.aliases |= dict.fromkeys(map(str, _choices(aliases)), name)
        self.parser.has_unread_subcommands |= type(name) is not str or aliases is UNKNOWN
        return child


def _new_parser(call: LibraryCall) -> Parser:
    named = call.kwargs
    return Parser(
        call.at,
        help=_text(named.get("description")) or _text(named.get("help")),
        abbreviates=named.get("allow_abbrev") is not False,
        file_prefixes=_text(named.get("fromfile_prefix_chars")),
        has_unread_arguments="prefix_chars" in named,
    )


def _argparse_argument(call: LibraryCall) -> Argument | None:
    named, action = call.kwargs, call.kwargs.get("action", "store")
    nargs = _constant(named.get("nargs"))
    if not (call.is_whole and _are_names(call.args) and (counts := _counts(nargs))):
        return None
    flags = tuple(name for name in call.args if name.startswith("-"))
    argument = _described(_text(named.get("dest")) or _name(call.args), flags, call)
    argument.least, argument.most = counts
    argument.takes_rest = nargs == "..."
    argument.choices = _choices(named.get("choices"))
    argument.is_converted = "type" in named and _dotted(named["type"]) not in (
        "str",
        "int",
        "float",
    )
    argument.is_hidden = _dotted(named.get("help")) == "argparse.SUPPRESS"
    argument.required = named.get("required") is True or (not flags and argument.least > 0)
    argument.repeats = action in ("append", "extend")
    if _dotted(action) == "argparse.BooleanOptionalAction":
        argument.negations = tuple(f"--no-{flag[2:]}" for flag in flags if flag.startswith("--"))
    elif type(action) is not str:  # the script's own, which may take nothing and end the run
        argument.least, argument.ends, argument.required = 0, True, False
        return argument
    elif action in ("store", "append", "extend"):
        return argument
    argument.ends = action in ("help", "version")
    if action in ("store_false", "store_const", "append_const"):
        argument.default = None  # that of the variable, and not of the flag
    return _as_switch(argument, "count" if action == "count" else "boolean")


def _constant(nargs: Any) -> Any:
    values = {"REMAINDER": "...", "OPTIONAL": "?", "ZERO_OR_MORE": "*", "ONE_OR_MORE": "+"}
    return values.get(_dotted(nargs).removeprefix("argparse."), nargs)


# click


@dataclass
class _Click(Native):
    heard: _Heard
    parser: Parser
    names: list[str]  # the first is its own, and the rest are aliases

    def escape(self) -> None:
        self.parser.has_unread_subcommands = True

    def call(self, method: str, call: LibraryCall) -> Any:
        if method in ("command", "group"):
            make = self.heard.click_command
            return _decorator(lambda f: self._adopt(make(f, call, method == "group"), None), call)
        if method == "add_command" and call.args:
            self._adopt(call.args[0], [*call.args[1:], call.kwargs.get("name")][0])
        elif method in ("", "main"):
            self.heard.parse(self.parser, call)
        return UNKNOWN

    def _adopt(self, child: Any, name: Any) -> Any:
        names = (child.names if name is None else [name]) if isinstance(child, _Click) else []
        if _are_names(names):
            self.parser.subcommands[names[0]] = child.parser
            self.parser.aliases |= dict.fromkeys(names[1:], names[0])
        else:
            self.escape()
        return child


def _click_parser(function: Function, call: LibraryCall) -> Parser:
    settings = call.kwargs.get("context_settings", {})
    loosens = {"ignore_unknown_options", "allow_extra_args", "token_normalize_func"}
    return Parser(
        Location(str(function.frame.path), function.node.lineno),
        "click",
        _text(call.kwargs.get("help")) or ast.get_docstring(function.node) or "",
        has_unread_arguments=not isinstance(settings, dict) or not loosens.isdisjoint(settings),
    )


def _names(function: Function, call: LibraryCall) -> list[str]:
    given = next((each for each in call.args if each is not function), call.kwargs.get("name"))
    if given is not None:
        return [given]
    name = function.node.name.lower().replace("_", "-")
    return [re.sub("-(?:command|cmd|group|grp)$", "", name), name]  # click 8.2 drops the ending


def _click_option(call: LibraryCall) -> Argument | None:
    named = call.kwargs
    if not (call.is_whole and _are_names(call.args) and (counts := _counts(named.get("nargs")))):
        return None
    pairs = [name.replace(" ", "").partition("/") for name in call.args if not name.isidentifier()]
    flags = tuple(on for on, _, _ in pairs if on)
    if not flags:
        return None
    argument = _click_typed(next(filter(str.isidentifier, call.args), _name(flags)), flags, call)
    argument.negations = tuple(off for _, _, off in pairs if off)
    argument.least, argument.most = counts
    argument.repeats = named.get("multiple") is True
    argument.ends = named.get("is_eager") is True
    argument.is_hidden = named.get("hidden") is True
    is_supplied = named.keys() & {"prompt", "envvar", "default"}
    argument.required = named.get("required") is True and not is_supplied
    if named.get("is_flag") is False or isinstance(named.get("type"), list):
        argument.least, argument.most = 0, len(_listed(named.get("type")))
    elif named.get("count") is True:
        return _as_switch(argument, "count")
    elif argument.negations or named.get("is_flag") or "flag_value" in named:
        return _as_switch(argument, "boolean")
    return argument


def _click_argument(call: LibraryCall) -> Argument | None:
    named = call.kwargs
    if not (call.is_whole and _are_names(call.args) and (counts := _counts(named.get("nargs")))):
        return None
    argument = _click_typed(_name(call.args).lower(), (), call)
    is_usual = bool(counts[0]) and not named.keys() & {"default", "envvar"}
    argument.required = named.get("required", is_usual) is True
    argument.least, argument.most = max(counts[0], 1) if argument.required else 0, counts[1]
    return argument


def _click_typed(name: str, flags: tuple[str, ...], call: LibraryCall) -> Argument:
    argument, kind = _described(name, flags, call), call.kwargs.get("type")
    if isinstance(kind, _Declared):
        choice = kind.declaration
        argument.choices = _choices([*choice.args, choice.kwargs.get("choices")][0])
        argument.is_converted = choice.kwargs.get("case_sensitive") is False
    elif isinstance(kind, _Range):
        argument.kind, argument.bounds = kind.kind, kind.bounds
    elif kind is None:
        argument.kind = _KINDS.get(type(argument.default).__name__, "string")
    return argument


def _version(call: LibraryCall) -> Argument:
    return _preset(replace(call, args=call.args[1:]), "--version")


def _yes(call: LibraryCall) -> Argument:
    return replace(_preset(call, "--yes"), ends=False, help="Go on without asking.")


def _preset(call: LibraryCall, flag: str) -> Argument:
    """A switch that the library provides."""
    flags = tuple(each for each in call.args if type(each) is str) or (flag,)
    return _as_switch(Argument(_name(flags), call.at, flags, ends=True), "boolean")


# typer


@dataclass
class _Typer(Native):
    heard: _Heard
    made: LibraryCall
    callback: Parser | None = None
    children: dict[str, "Parser | _Typer"] = field(default_factory=dict)
    merged: list["_Typer"] = field(default_factory=list)  # added with no name
    is_whole: bool = True

    def escape(self) -> None:
        self.is_whole = False

    def call(self, method: str, call: LibraryCall) -> Any:
        if method in ("command", "callback"):
            return _Then(lambda function: self._add(function, call, method))
        if method == "add_typer":
            child = next(iter(call.args), None)
            name = call.kwargs.get("name")
            if (
                isinstance(child, _Typer)
                and type(name := name or child.made.kwargs.get("name")) is str
            ):
                self.children[name] = child
            elif isinstance(child, _Typer) and name is None:
                self.merged.append(child)
            else:
                self.escape()
        elif not method:
            parser = self._parser(is_root=True)
            if self.made.kwargs.get("add_completion") is not False:
                flags = ("--install-completion", "--show-completion")
                parser.arguments += [_preset(replace(call, args=[]), flag) for flag in flags]
            self.heard.parse(parser, call)
        return UNKNOWN

    def _add(self, function: Any, call: LibraryCall, method: str) -> Any:
        if not isinstance(function, Function):
            return self.escape()
        parser = _typer_command(self.heard.reader, function, call)
        if method == "callback":
            self.callback = parser
            self.made.kwargs |= call.kwargs
        elif type(name := _names(function, call)[-1]) is str:
            self.children[name] = parser
        else:
            self.escape()
        return function

    def _parser(self, *, is_root: bool = False) -> Parser:
        only = next(iter(self.children.values())) if len(self.children) == 1 else None
        is_plain = self.is_whole and not (self.callback or self.merged)
        if is_root and isinstance(only, Parser) and is_plain:
            return only
        parser = self.callback or Parser(self.made.at, "click", _text(self.made.kwargs.get("help")))
        parser.subcommands = {
            name: child if isinstance(child, Parser) else child._parser()
            for name, child in self.children.items()
        }
        parser.runs_alone = self.made.kwargs.get("invoke_without_command") is True
        parser.needs_subcommand = not parser.runs_alone
        parser.has_unread_subcommands = not self.is_whole
        for other in (each._parser() for each in self.merged):
            parser.subcommands |= other.subcommands
            parser.has_unread_subcommands |= other.has_unread_subcommands
        return parser


def _typer_command(reader: Reader, function: Function, call: LibraryCall) -> Parser:
    parser = _click_parser(function, call)
    for parameter, default_node in parameters(function):
        hints = _hints(reader, parameter.annotation, function)
        if "typer.Context" not in map(_dotted, hints):
            default = reader.value(default_node, function.frame) if default_node else ...
            at = Location(parser.at.path, parameter.lineno)
            argument = _typer_argument(parameter.arg, hints, default, at)
            parser.arguments += [argument] if argument else []
            parser.has_unread_arguments |= not argument
    return parser


def _hints(reader: Reader, node: ast.expr | None, function: Function) -> list[Any]:
    """Everything in an annotation, as one flat list."""
    if isinstance(node, ast.BinOp):
        return _hints(reader, node.left, function) + _hints(reader, node.right, function)
    if isinstance(node, ast.Subscript):
        inner = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return [each for part in (node.value, *inner) for each in _hints(reader, part, function)]
    value = reader.value(node, function.frame) if node else []
    return [each for part in _listed(value) for each in _listed(part)]  # an alias gives a list


def _typer_argument(name: str, hints: list[Any], default: Any, at: Location) -> Argument | None:
    """Typer's declaration is turned into click's."""
    declared = next((each for each in (*hints, default) if isinstance(each, _Declared)), None)
    named = dict(declared.declaration.kwargs) if declared else {}
    flags = list(declared.declaration.args) if declared else []
    if declared and declared is default:
        default = flags.pop(0) if flags else named.get("default", ...)
    named.pop("default", None)
    named |= (
        {"required": "default_factory" not in named} if default is ... else {"default": default}
    )
    named |= _typer_type(hints, LibraryCall([], dict(named), at, 0))
    types = {_dotted(each).rpartition(".")[2].lower() for each in hints}
    if UNKNOWN in hints or "tuple" in types:
        return None
    if not (declared.is_option if declared else default is not ...):
        return _click_argument(
            LibraryCall([name], named | {"nargs": -1 if "list" in types else 1}, at, 0)
        )
    flag = name.replace("_", "-")
    is_switch = "bool" in types or (not hints and isinstance(default, bool))
    flags = flags or [f"--{flag}/--no-{flag}" if is_switch else f"--{flag}"]
    named |= {"is_flag": is_switch or None, "multiple": "list" in types}
    return _click_option(LibraryCall([*flags, name], named, at, 0))


def _typer_type(hints: list[Any], declared: LibraryCall) -> dict[str, Any]:
    enums = (each.members for each in hints if isinstance(each, Object) and each.members)
    literals = list(filter(is_scalar, hints)) if "typing.Literal" in map(_dotted, hints) else []
    if choices := next(enums, literals):
        return {"type": _Declared(replace(declared, args=[choices]))}
    kinds = filter(None, map(_KINDS.get, map(_dotted, hints)))
    return next(({"type": _Range(declared, kind)} for kind in kinds), {})


# What they share


def _described(name: str, flags: tuple[str, ...], call: LibraryCall) -> Argument:
    named = call.kwargs
    default = _scalar(named.get("default"))
    help = _text(named.get("help")).replace(
        "%(default)s", "..." if default is None else str(default)
    )
    kind = _KINDS.get(_dotted(named.get("type")), "string")
    return Argument(name, call.at, flags, help=help.replace("%%", "%"), kind=kind, default=default)


def _as_switch(argument: Argument, kind: Kind) -> Argument:
    argument.kind, argument.least, argument.most = kind, 0, 0
    return argument


def _name(declared: Any) -> str:
    first: str = next((each for each in declared if each.startswith("--")), declared[0])
    return first.lstrip("-").replace("-", "_")


def _are_names(values: list[Any]) -> bool:
    return bool(values) and all(type(each) is str and each.strip("-") for each in values)


def _counts(nargs: Any) -> tuple[int, int | None] | None:
    if type(nargs) is int and nargs >= 0:
        return nargs, nargs
    return (
        _COUNTS.get("*" if nargs == "..." else nargs) if is_scalar(nargs) or nargs is None else None
    )


def _choices(value: Any) -> tuple[Scalar, ...]:
    is_known = isinstance(value, list | dict) and all(map(is_scalar, value))
    return tuple(dict.fromkeys(value)) if is_known else ()


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _scalar(value: Any) -> Scalar | None:
    return value if is_scalar(value) else None


def _dotted(value: Any) -> str:
    return value.name if isinstance(value, Outside) else ""


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return ""
    return inspect.cleandoc(value).strip() if "\n" in value else value.strip()
