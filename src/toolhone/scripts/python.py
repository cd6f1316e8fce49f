"""Follow a Python program as far as its text tells, without running any of it.

It knows constants, containers, functions, classes and the modules beside the script. All else is
`UNKNOWN`, and where a test is unknown both branches are followed.
"""

import ast
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toolhone.core.findings import Location
from toolhone.scripts.modules import Modules

UNKNOWN: Any = type("Unknown", (), {})()

_MOST_STEPS = 200_000
_MOST_CALLS = 12  # deep
_MOST_ITEMS = 5000  # of a container or a text
_DATA = (str, int, float, bool, type(None), list, dict)
_BUILTINS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("list", "tuple", "set", "frozenset"), list),
    "sorted": sorted,
    "reversed": lambda items: items[::-1],
    "dict": dict,
    "str": lambda value: str(value) if is_scalar(value) else UNKNOWN,
    "range": lambda *ends: list(range(*ends)[: _MOST_ITEMS + 1]),
    "pathlib.Path": lambda text: text,
    "textwrap.dedent": lambda text: text,
}
_METHODS: dict[type, tuple[str, ...]] = {
    str: ("lower", "upper", "strip", "split", "splitlines", "replace", "join"),
    dict: ("keys", "values", "items", "get"),
}


class Vague(str):
    """Text with a part that is not known. It does for help, and not for a name."""


@dataclass
class LibraryCall:
    args: list[Any]
    kwargs: dict[str, Any]
    at: Location
    depth: int  # how many unknown tests it stands under
    is_whole: bool = True  # false where `*args` or `**kwargs` were unknown


class Native:
    """An object of a library whose calls the reader wants to hear of."""

    def call(self, method: str, call: LibraryCall) -> Any:
        """`method` is empty where the object itself is called."""
        return UNKNOWN

    def escape(self) -> None:
        """It was handed to code that cannot be followed."""


@dataclass
class _Method(Native):
    owner: Native
    name: str

    def call(self, method: str, call: LibraryCall) -> Any:
        return UNKNOWN if method else self.owner.call(self.name, call)


@dataclass
class Outside:
    """A name from a library or a builtin, such as `click.option`."""

    name: str


@dataclass(eq=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef
    frame: "Frame"
    bound: tuple[Any, ...] = ()


@dataclass(eq=False)
class Object:
    """A class, an instance or a module."""

    attributes: dict[str, Any]
    bases: list[Any] = field(default_factory=list)
    is_class: bool = False

    @property
    def outside_bases(self) -> list[str]:
        own = [base.name for base in self.bases if isinstance(base, Outside)]
        return own + [n for b in self.bases if isinstance(b, Object) for n in b.outside_bases]

    @property
    def members(self) -> list[Any] | None:
        """The values of an enumeration."""
        if not any(name.endswith("Enum") for name in self.outside_bases):
            return None
        return [value for value in self.attributes.values() if not isinstance(value, Function)]


@dataclass
class _Member:
    """An attribute that is looked up only when it is needed."""

    owner: Any
    name: str


@dataclass
class Frame:
    path: Path
    names: ChainMap[str, Any]
    depth: int = 0  # of the reader when the frame began
    returned: list[Any] = field(default_factory=list)


class _Return(Exception):
    pass


def is_scalar(value: Any) -> bool:
    return type(value) in (str, int, float, bool)


class Reader:
    """Follows one script. `natives` are called in place of the library functions that they name."""

    def __init__(
        self,
        modules: Modules,
        folders: list[Path],
        natives: Mapping[str, Callable[[LibraryCall], Any]],
    ) -> None:
        self._modules, self._folders, self._natives = modules, folders, natives
        self._loaded: dict[Path, Object] = {}
        self._running: list[ast.AST] = []
        self._begun: set[ast.AST] = set()
        self._steps = 0
        self.depth = 0
        self.may_have_left = False  # a function on the way here has perhaps returned
        self.is_satisfied = False  # no further module need be opened
        self.unknown_calls: set[str] = set()  # methods that were called on unknown objects

    def run(self, path: Path) -> bool:
        """Whether it could be followed to its end."""
        with suppress(RecursionError, TimeoutError):
            main = self._load(path, "__main__").attributes.get("main")
            if isinstance(main, Function) and main.node not in self._begun:  # as by `guard(main)`
                self._invoke(main, LibraryCall([], {}, Location(str(path)), 0))
            return self._modules.tree(path) is not None
        return False

    def value(self, node: ast.expr | None, frame: Frame) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TimeoutError
        if type(node) is ast.Constant:
            return node.value
        if type(node) is ast.Name:
            return self._forced(frame.names.get(node.id, Outside(node.id)))
        read = getattr(self, f"_read_{type(node).__name__.lower()}", None)
        found = read(node, frame) if read else UNKNOWN
        return (
            UNKNOWN if isinstance(found, list | dict | str) and len(found) > _MOST_ITEMS else found
        )

    def _load(self, path: Path, name: str = "") -> Object:
        if path not in self._loaded:
            tree = self._modules.tree(path)
            doc = ast.get_docstring(tree) if tree else None
            module = self._loaded[path] = Object({"__name__": name, "__doc__": doc, "": path})
            self._enter(tree.body if tree else [], Frame(path, ChainMap(module.attributes)))
        return self._loaded[path]

    def _enter(self, body: list[ast.stmt], frame: Frame) -> Any:
        frame.depth, may_have_left = self.depth, self.may_have_left
        with suppress(_Return):
            self._block(body, frame)
        self.may_have_left = may_have_left
        if len(frame.returned) == 1:
            return frame.returned[0]
        return next((each for each in frame.returned if isinstance(each, Native)), UNKNOWN)

    @contextmanager
    def _perhaps(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    def _block(self, body: list[ast.stmt], frame: Frame) -> None:
        self._steps += 1
        for node in body:
            if run := getattr(self, f"_run_{type(node).__name__.lower()}", None):
                run(node, frame)

    # Statements

    def _run_expr(self, node: ast.Expr, frame: Frame) -> None:
        self.value(node.value, frame)

    def _run_raise(self, node: ast.Raise, frame: Frame) -> None:
        self.value(node.exc, frame)

    def _run_return(self, node: ast.Return, frame: Frame) -> None:
        frame.returned.append(self.value(node.value, frame))
        if self.depth == frame.depth:
            raise _Return
        self.may_have_left = True

    def _run_assign(self, node: ast.Assign, frame: Frame) -> None:
        value = self.value(node.value, frame)
        for target in node.targets:
            self._bind(target, value, frame)

    def _run_annassign(self, node: ast.AnnAssign, frame: Frame) -> None:
        self._bind(node.target, self.value(node.value, frame), frame)

    def _run_augassign(self, node: ast.AugAssign, frame: Frame) -> None:
        self._bind(node.target, UNKNOWN, frame)

    def _run_if(self, node: ast.If | ast.While, frame: Frame) -> None:
        test = self.value(node.test, frame)
        if is_scalar(test) or test is None:
            self._block(node.body if test else node.orelse, frame)
        else:
            with self._perhaps():
                self._block(node.body + node.orelse, frame)

    _run_while = _run_if

    def _run_match(self, node: ast.Match, frame: Frame) -> None:
        with self._perhaps():
            self._block([each for case in node.cases for each in case.body], frame)

    def _run_for(self, node: ast.For, frame: Frame) -> None:
        items = _items(self.value(node.iter, frame))
        for item in items or ():
            self._bind(node.target, item, frame, is_fresh=True)
            self._block(node.body, frame)
        if not items:  # an empty one is filled somewhere that was not followed
            with self._perhaps():
                self._bind(node.target, UNKNOWN, frame, is_fresh=True)
                self._block(node.body, frame)

    def _run_with(self, node: ast.With, frame: Frame) -> None:
        for item in node.items:
            self._bind(item.optional_vars, self.value(item.context_expr, frame), frame)
        self._block(node.body, frame)

    def _run_try(self, node: ast.Try, frame: Frame) -> None:
        self._block(node.body + node.orelse, frame)
        for name in (n for h in node.handlers for n in h.body if isinstance(n, ast.Assign)):
            for target in name.targets:  # a handler may give a constant another value
                if isinstance(target, ast.Name) and isinstance(frame.names.get(target.id), _DATA):
                    frame.names[target.id] = UNKNOWN

    def _run_functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef, frame: Frame) -> None:
        made: Any = Function(node, frame)
        for decorator in reversed(node.decorator_list):
            at = Location(str(frame.path), node.lineno)
            wrapped = self._call(
                self.value(decorator, frame), LibraryCall([made], {}, at, self.depth)
            )
            made = wrapped if isinstance(wrapped, Native) else made
        frame.names[node.name] = made

    _run_asyncfunctiondef = _run_functiondef

    def _run_classdef(self, node: ast.ClassDef, frame: Frame) -> None:
        inner = Frame(frame.path, frame.names.new_child())
        self._enter(node.body, inner)
        bases = [self.value(base, frame) for base in node.bases]
        frame.names[node.name] = Object(dict(inner.names.maps[0]), bases, is_class=True)

    def _run_import(self, node: ast.Import, frame: Frame) -> None:
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            frame.names[alias.asname or name] = self._module(self._folders, name)

    def _run_importfrom(self, node: ast.ImportFrom, frame: Frame) -> None:
        folders = list(frame.path.absolute().parents)[node.level - 1 : node.level]
        module = self._module(folders if node.level else self._folders, node.module or "")
        for alias in node.names:
            if alias.name != "*":
                frame.names[alias.asname or alias.name] = _Member(module, alias.name)
            elif isinstance(module, Path):
                public = self._load(module).attributes.items()
                frame.names.update({k: v for k, v in public if k[:1].isalpha()})

    def _module(self, folders: list[Path], name: str) -> Path | Outside:
        """A path stands for a module that is not opened yet."""
        path = self._modules.find(folders, name) if name else next(iter(folders), None)
        if path and self._modules.registers(path):
            self._load(path)
        return path or Outside(name)

    def _bind(
        self, target: ast.expr | None, value: Any, frame: Frame, is_fresh: bool = False
    ) -> None:
        if isinstance(target, ast.Name):
            is_doubtful = self.depth > frame.depth and target.id in frame.names and not is_fresh
            frame.names[target.id] = UNKNOWN if is_doubtful and isinstance(value, _DATA) else value
        elif isinstance(target, ast.Tuple | ast.List):
            fits = isinstance(value, list) and len(value) == len(target.elts)
            for at, part in enumerate(target.elts):
                self._bind(part, value[at] if fits else UNKNOWN, frame, is_fresh)
        elif isinstance(target, ast.Attribute):
            owner = self.value(target.value, frame)
            if isinstance(owner, Object):
                owner.attributes[target.attr] = value
        elif isinstance(target, ast.Subscript):
            owner, key = self.value(target.value, frame), self.value(target.slice, frame)
            if isinstance(owner, dict):
                owner[key if is_scalar(key) else UNKNOWN] = value

    # Expressions

    def _read_list(self, node: ast.List | ast.Tuple | ast.Set, frame: Frame) -> list[Any]:
        return self._spread(node.elts, frame)

    _read_tuple = _read_set = _read_list

    def _spread(self, nodes: list[ast.expr], frame: Frame) -> list[Any]:
        found: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items = _items(self.value(node.value, frame))
                found += [UNKNOWN] if items is None else items
            else:
                found.append(self.value(node, frame))
        return found

    def _read_dict(self, node: ast.Dict, frame: Frame) -> dict[Any, Any]:
        found: dict[Any, Any] = {}
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key, value = self.value(key_node, frame), self.value(value_node, frame)
            is_spread = key_node is None and isinstance(value, dict)
            found |= value if is_spread else {key if is_scalar(key) else UNKNOWN: value}
        return found

    def _read_listcomp(self, node: ast.ListComp | ast.GeneratorExp, frame: Frame) -> Any:
        loop, inner = node.generators[0], replace(frame, names=frame.names.new_child())
        items = _items(self.value(loop.iter, frame))
        if not items or loop.ifs or node.generators[1:]:
            return UNKNOWN
        found = []
        for item in items:
            self._bind(loop.target, item, inner, is_fresh=True)
            found.append(self.value(node.elt, inner))
        return found

    _read_generatorexp = _read_listcomp

    def _read_joinedstr(self, node: ast.JoinedStr, frame: Frame) -> str:
        parts = (
            each.value if isinstance(each, ast.FormattedValue) else each for each in node.values
        )
        return _joined([self.value(part, frame) for part in parts])

    def _read_binop(self, node: ast.BinOp, frame: Frame) -> Any:
        left, right = self.value(node.left, frame), self.value(node.right, frame)
        if isinstance(node.op, ast.Add) and isinstance(left, list) and isinstance(right, list):
            return left + right
        if isinstance(node.op, ast.Add) and isinstance(left, str):
            return _joined([left, right])
        return UNKNOWN

    def _read_unaryop(self, node: ast.UnaryOp, frame: Frame) -> Any:
        value = self.value(node.operand, frame)
        if isinstance(node.op, ast.Not) and is_scalar(value):
            return not value
        return -value if isinstance(node.op, ast.USub) and type(value) in (int, float) else UNKNOWN

    def _read_compare(self, node: ast.Compare, frame: Frame) -> Any:
        left, right = self.value(node.left, frame), self.value(node.comparators[0], frame)
        if not (is_scalar(left) and isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.In)):
            return UNKNOWN
        if isinstance(node.ops[0], ast.In):
            is_known = isinstance(right, list) and right and all(map(is_scalar, right))
            return left in right if is_known else UNKNOWN
        return (left == right) == isinstance(node.ops[0], ast.Eq) if is_scalar(right) else UNKNOWN

    def _read_boolop(self, node: ast.BoolOp, frame: Frame) -> Any:
        first = self.value(node.values[0], frame)
        with self._perhaps():
            values = [first, *self._spread(node.values[1:], frame)]
        return next((each for each in values if isinstance(each, Native)), UNKNOWN)

    def _read_ifexp(self, node: ast.IfExp, frame: Frame) -> Any:
        if is_scalar(test := self.value(node.test, frame)):
            return self.value(node.body if test else node.orelse, frame)
        with self._perhaps():
            self._spread([node.body, node.orelse], frame)
        return UNKNOWN

    def _read_await(self, node: ast.Await | ast.NamedExpr, frame: Frame) -> Any:
        return self.value(node.value, frame)

    _read_namedexpr = _read_await

    def _read_subscript(self, node: ast.Subscript, frame: Frame) -> Any:
        owner, key = self.value(node.value, frame), self.value(node.slice, frame)
        if isinstance(owner, Outside):  # a type, such as Annotated[int, ...]
            return [owner, *(key if isinstance(node.slice, ast.Tuple) else [key])]
        if isinstance(owner, list | dict) and is_scalar(key):
            with suppress(LookupError, TypeError):
                return owner[key]
        return UNKNOWN

    def _read_attribute(self, node: ast.Attribute, frame: Frame) -> Any:
        return self._attribute(self.value(node.value, frame), node.attr)

    def _forced(self, value: Any) -> Any:
        return self._attribute(value.owner, value.name) if isinstance(value, _Member) else value

    def _attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Path):
            is_closed = self.is_satisfied and owner not in self._loaded
            owner = UNKNOWN if is_closed else self._load(owner)
        if isinstance(owner, Outside):
            return Outside(f"{owner.name}.{name}")
        if isinstance(owner, Native):
            return _Method(owner, name)
        if not isinstance(owner, Object):
            return owner if name == "value" and is_scalar(owner) else UNKNOWN  # an enum's member
        if name in owner.attributes:
            return self._forced(owner.attributes[name])
        if path := owner.attributes.get(""):  # a package's submodule
            return self._modules.find([path.parent if path.suffix else path], name) or UNKNOWN
        for base in owner.bases:
            if isinstance(base, Object) and (found := self._attribute(base, name)) is not UNKNOWN:
                binds = isinstance(found, Function) and not (owner.is_class or _is_static(found))
                return replace(found, bound=(owner,)) if binds else found
        return UNKNOWN

    def _read_call(self, node: ast.Call, frame: Frame) -> Any:
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        owner = self.value(
            node.func.value if isinstance(node.func, ast.Attribute) else node.func, frame
        )
        at = Location(str(frame.path), node.lineno)
        call = LibraryCall(self._spread(node.args, frame), {}, at, self.depth)
        for keyword in node.keywords:
            value = self.value(keyword.value, frame)
            named = {keyword.arg: value} if keyword.arg else value
            call.is_whole &= isinstance(named, dict) and UNKNOWN not in named
            call.kwargs |= named if isinstance(named, dict) else {}
        if not method:
            return self._call(owner, call)
        if type(owner) in (str, dict, list):
            return _method(owner, method, call)
        if (called := self._attribute(owner, method)) is UNKNOWN:
            self.unknown_calls.add(method)
        return self._call(called, call)

    def _call(self, called: Any, call: LibraryCall) -> Any:
        if isinstance(called, Native):
            return called.call("", call)
        if isinstance(called, Function) and called.node not in self._running:
            return self._invoke(called, call)
        if isinstance(called, Object) and called.is_class:
            return self._instantiate(called, call)
        if isinstance(called, Outside) and called.name in self._natives:
            return self._natives[called.name](call)
        if isinstance(called, Outside) and called.name in _BUILTINS:
            return _builtin(called.name, call)
        for value in (*call.args, *call.kwargs.values()):
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Native):
                    each.escape()
        return UNKNOWN

    def _instantiate(self, kind: Object, call: LibraryCall) -> Any:
        start = self._attribute(kind, "__init__")
        if base := next(filter(self._natives.__contains__, kind.outside_bases), None):
            made = self._natives[base](call)
            if isinstance(start, Function) and "add_argument" in ast.dump(start.node):
                made.escape()
            return made
        instance = Object({}, [kind])
        if isinstance(start, Function):
            self._call(replace(start, bound=(instance,)), call)
        return instance

    def _invoke(self, function: Function, call: LibraryCall) -> Any:
        if len(self._running) >= _MOST_CALLS:
            return self._call(UNKNOWN, call)
        signature, args = function.node.args, [*function.bound, *call.args]
        names = {each.arg: self.value(d, function.frame) for each, d in parameters(function)}
        ordered = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        if signature.kwarg:
            names[signature.kwarg.arg] = {k: v for k, v in call.kwargs.items() if k not in names}
        if signature.vararg:
            names[signature.vararg.arg] = args[len(ordered) :]
        names |= dict(zip(ordered, args, strict=False)) | call.kwargs
        self._running.append(function.node)
        self._begun.add(function.node)
        frame = Frame(function.frame.path, function.frame.names.new_child(names))
        result = self._enter(function.node.body, frame)
        self._running.pop()
        return result


def parameters(function: Function) -> list[tuple[ast.arg, ast.expr | None]]:
    """Each with its default."""
    signature = function.node.args
    ordered = [*signature.posonlyargs, *signature.args]
    defaults = [*[None] * (len(ordered) - len(signature.defaults)), *signature.defaults]
    every = [*ordered, *signature.kwonlyargs]
    return list(zip(every, [*defaults, *signature.kw_defaults], strict=True))


def _is_static(function: Function) -> bool:
    return any(getattr(each, "id", "") == "staticmethod" for each in function.node.decorator_list)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, Object):
        return value.members
    return list(value) if isinstance(value, list | dict) else None


def _joined(parts: list[Any]) -> str:
    text = "".join(str(part) if is_scalar(part) or type(part) is Vague else "..." for part in parts)
    return text if all(map(is_scalar, parts)) else Vague(text)


def _builtin(name: str, call: LibraryCall) -> Any:
    args = [each.members if isinstance(each, Object) else each for each in call.args]
    if all(isinstance(each, _DATA) for each in args):
        with suppress(TypeError, ValueError, OverflowError):
            return _BUILTINS[name](*args, **(call.kwargs if name == "dict" else {}))
    return UNKNOWN


def _method(owner: Any, name: str, call: LibraryCall) -> Any:
    if name in _METHODS.get(type(owner), ()):
        with suppress(TypeError, ValueError):
            found = getattr(owner, name)(*call.args)
            if name in ("keys", "values", "items"):
                return [list(each) if name == "items" else each for each in found]
            return UNKNOWN if name == "get" and not is_scalar(call.args[0]) else found
    elif name == "format" and isinstance(owner, str):
        return Vague(owner)
    elif name in ("append", "add", "extend", "insert") and isinstance(owner, list):
        owner.append(call.args[0] if name == "append" and call.args else UNKNOWN)
    elif name in ("update", "setdefault") and isinstance(owner, dict):
        owner[UNKNOWN] = UNKNOWN
    return UNKNOWN
