"""What Python knows of a function: its open parameters, their types and its docstring."""

import functools
import inspect
import operator
import re
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

import docstring_parser
import typing_extensions

# What is for the schema or for Python callers. Any other section was written to be read, and the
# parser would drop those that it does not know.
_TITLES = r"(?:Args|Arguments|Parameters|Params|Raises)"
_NOT_FOR_THE_MODEL = re.compile(
    rf"^{_TITLES}:[ ]*\n(?:[ ].*\n|\n)*"
    rf"|^{_TITLES}\n-+\n(?:(?!.+\n-+\n).*\n)*"
    r"|^:(?:param|type|raises?|rtype)\b.*\n(?:[ ].*\n)*",
    re.MULTILINE,
)
_LISTS_PARAMETERS = re.compile(r"^(?:Args|Arguments|Parameters|Params):? *$", re.MULTILINE)


def docstring_of(function: Callable[..., Any]) -> str:
    return _underlying(function).__doc__ or ""


def tool_description(docstring: str) -> str:
    rest = inspect.cleandoc(docstring) + "\n"
    # Parameters in a form that the parser cannot read stay in the text, rather than being lost.
    if not _LISTS_PARAMETERS.search(rest) or parameter_descriptions(docstring):
        rest = _NOT_FOR_THE_MODEL.sub("\n", rest)
    paragraphs = re.split(r"\n{2,}", re.sub(r"(?m)^:returns?:", "Returns:", rest).strip())
    return "\n".join(map(_unwrapped, paragraphs))


def parameter_descriptions(docstring: str) -> dict[str, str]:
    documented = docstring_parser.parse(docstring).params
    return {entry.arg_name: _unwrapped(entry.description or "") for entry in documented}


def _unwrapped(paragraph: str) -> str:
    """Prose goes on one line. Lists, tables and indented blocks keep theirs."""
    is_prose = not re.search(r"(?m)^(?:[ |]|[-*] |---|\d+\. )", paragraph)
    return paragraph.replace("\n", " ") if is_prose else paragraph


def open_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those that a caller sets, with their types. Raises `TypeError` or `NameError`."""
    # What a `partial` has bound, such as a connection or a key, is not for the model.
    bound = function.keywords if isinstance(function, functools.partial) else {}
    found = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            raise TypeError(f"`{name}` cannot be passed by name")
        if name not in bound:
            hint = _resolved(parameter.annotation, function)
            hint = typing.Optional[hint] if _is_implicitly_optional(parameter, hint) else hint  # noqa: UP045
            found.append(parameter.replace(annotation=hint))
    return found


def return_type(function: Callable[..., Any]) -> Any:
    """`Any` where it is not given, or is a name that only a type checker sees."""
    try:
        return _resolved(inspect.signature(function).return_annotation, function)
    except (NameError, AttributeError):
        return Any


def is_unbound_method(function: Callable[..., Any]) -> bool:
    first = next(iter(inspect.signature(function).parameters.values()), None)
    return bool(first and first.name in ("self", "cls") and first.annotation is first.empty)


def _is_implicitly_optional(parameter: inspect.Parameter, hint: Any) -> bool:
    return parameter.default is None and isinstance(hint, type) and hint is not Any


def _underlying(function: Callable[..., Any]) -> Any:
    while isinstance(function, functools.partial):
        function = function.func
    is_plain = inspect.isroutine(function) or hasattr(function, "__wrapped__")
    return function if is_plain else type(function).__call__


def _resolved(annotation: Any, function: Callable[..., Any]) -> Any:
    if annotation is inspect.Parameter.empty:
        return Any
    module = getattr(inspect.unwrap(_underlying(function)), "__globals__", {})
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        hint = typing.get_type_hints(holder, module, include_extras=True)["it"]
    except NameError:
        hint = typing.get_type_hints(holder, module, _locals_in(module), include_extras=True)["it"]
    return hint if sys.version_info >= (3, 12) else _backport(hint)


def _locals_in(module: dict[str, Any]) -> dict[str, Any]:
    """Annotations that are text can name what the function that is building the tools defined."""
    names: dict[str, Any] = {}
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals is module:
            names = {**frame.f_locals, **names}
        frame = frame.f_back
    return names


def _backport(hint: Any, inside: tuple[Any, ...] = ()) -> Any:
    """Before Python 3.12, pydantic takes only the `TypedDict` of typing_extensions."""
    if typing.is_typeddict(hint) and hint not in inside:
        fields = {
            name: _backport(inner, (*inside, hint))
            for name, inner in typing.get_type_hints(hint, include_extras=True).items()
        }
        build: Any = typing_extensions.TypedDict
        for name in hint.__required_keys__:
            if typing.get_origin(fields[name]) not in (typing.Required, typing.NotRequired):
                fields[name] = typing.Required[fields[name]]
        return build(hint.__name__, fields, total=False)
    written = getattr(hint, "__args__", ())
    ported = tuple(_backport(inner, inside) for inner in written)
    if ported == written:
        return hint
    if isinstance(hint, types.UnionType):
        return functools.reduce(operator.or_, ported)
    return hint.copy_with(ported) if hasattr(hint, "copy_with") else hint.__origin__[ported]
