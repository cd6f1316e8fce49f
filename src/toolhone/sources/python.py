"""Sources that are Python objects: the user's own, and kits."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import not_found
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import did_you_mean, listing, shorten
from toolhone.core.tools import ToolSource

_OWN = Path(__file__).parent.parent
_loaded: set[str] = set()  # the user's modules, which may hold state


def load_object(target: str, base: Path, workdir: Path | None) -> ToolSource:
    """`file.py:object` or `module:object`. A function is called, with `workdir` if it takes one."""
    with _users_code(target):
        found = _find(target, base, _is_source, fresh=workdir is not None)
        if callable(found) and not _is_source(found):
            takes_folder = "workdir" in inspect.signature(found).parameters
            found = found(workdir=workdir or base) if takes_folder else found()
    if not _is_source(found):
        raise ToolhoneError(
            "BAD_SOURCE",
            f"{target} is a {type(found).__name__}, not a Toolset or another ToolSource.",
            "Name a Toolset, or a function that returns one. For a server written with an MCP "
            "SDK, put the command that starts it after `--`.",
        )
    tools: ToolSource = found
    return tools


def load_function(target: str, base: Path) -> Callable[..., Any]:
    """`file.py:name` or `module:name`."""
    with _users_code(target):
        found: Callable[..., Any] = _find(target, base, inspect.isfunction, fresh=False)
    if not callable(found):
        message = f"{target} is a {type(found).__name__}."
        raise ToolhoneError("BAD_SOURCE", message, "Name a function after the colon.")
    return found


def load_kit(target: str, base: Path, served: bool) -> ToolSource:
    """`kit:NAME?root=DIR&OPTION=VALUE`. The options are the keywords of the kit's function."""
    from importlib.metadata import entry_points

    name, _, query = target.removeprefix("kit:").partition("?")
    kits = entry_points(group="toolhone.kits")
    if name not in kits.names:
        raise ToolhoneError(
            "BAD_SOURCE",
            f"There is no kit `{name}`.{did_you_mean(name, kits.names)}",
            f"Choose {listing(sorted(kits.names), 'or')}.",
        )
    pairs = (pair.partition("=") for pair in query.split("&") if pair)
    given = {key.replace("-", "_"): unquote(text) if eq else "true" for key, eq, text in pairs}
    root = base / Path(given.pop("root", ".")).expanduser()
    if not root.is_dir():
        raise not_found(root)
    with _users_code(target):
        make: Callable[..., ToolSource] = kits[name].load()
        return make(root, served=served, **_options(name, make, given))


def _options(kit: str, make: Callable[..., Any], given: dict[str, str]) -> dict[str, Any]:
    from pydantic import TypeAdapter, ValidationError

    _, *parameters = inspect.signature(make, eval_str=True).parameters.values()
    kinds = {p.name: p.annotation for p in parameters if p.name != "served"}
    fix = f"Write kit:{kit}?NAME=VALUE&..., with {listing(['root', *kinds], 'or')}."
    options = {}
    for name, text in given.items():
        if name not in kinds:
            message = f"The {kit} kit has no option `{name}`.{did_you_mean(name, ['root', *kinds])}"
            raise ToolhoneError("BAD_SOURCE", message, fix)
        kind = str if kinds[name] is inspect.Parameter.empty else kinds[name]
        try:
            options[name] = TypeAdapter(kind).validate_python(text)
        except ValidationError as error:
            message = f"`{name}` of the {kit} kit was `{text}`. {error.errors()[0]['msg']}."
            raise ToolhoneError("BAD_SOURCE", message, fix) from None
    return options


def _find(target: str, base: Path, is_wanted: Callable[[object], bool], fresh: bool) -> Any:
    place, _, name = target.rpartition(":")
    found: Any = _import(place, base, fresh)
    for part in name.split("."):
        if not hasattr(found, part):
            members = getattr(found, "__dict__", {})
            fitting = [f"{place}:{key}" for key, value in members.items() if is_wanted(value)]
            raise ToolhoneError(
                "BAD_SOURCE",
                f"{place} has no `{part}`.{did_you_mean(part, members)}",
                f"Write {listing(fitting, 'or')}."
                if fitting
                else "Check the name after the colon.",
            )
        found = getattr(found, part)
    return found


def _import(place: str, base: Path, fresh: bool) -> ModuleType:
    path = base / Path(place).expanduser() if place.lower().endswith(".py") else None
    if path and not path.is_file():
        raise not_found(path)
    folder = path.parent if path else base
    if str(folder) not in sys.path:  # as `python file.py` and `python -m` do
        sys.path.insert(0, str(folder))
    if fresh:
        for name in {*_loaded, *([] if path else [place])}:
            sys.modules.pop(name, None)
    before = set(sys.modules)
    module = _run_file(path) if path else import_module(place)
    _loaded.update(name for name in set(sys.modules) - before if _is_under(name, folder))
    return module


def _run_file(path: Path) -> ModuleType:
    name = f"_toolhone_source_{path.stem}"
    spec = util.spec_from_file_location(name, path)
    if not (spec and spec.loader):
        raise ImportError(f"{path.name} must end in lower-case .py")
    module = sys.modules[name] = util.module_from_spec(spec)  # annotations are looked up there
    spec.loader.exec_module(module)
    return module


def _is_under(module: str, folder: Path) -> bool:
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    foreign = any(file.is_relative_to(place) for place in (_OWN, sys.prefix, sys.base_prefix))
    return file.is_relative_to(folder) and not foreign and "site-packages" not in file.parts


def _is_source(value: object) -> bool:
    return isinstance(value, ToolSource) and not isinstance(value, type)


@contextmanager
def _users_code(target: str) -> Iterator[None]:
    """What it prints stays out of our output, and what it raises names its line."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except ToolhoneError:
        raise
    except (Exception, SystemExit) as error:
        places = [
            f" at {frame.filename}:{frame.lineno}"
            for frame in traceback.extract_tb(error.__traceback__)
            if not frame.filename.startswith(("<", str(_OWN), sys.prefix, sys.base_prefix))
        ]
        cause = shorten(mask_secrets(f"{type(error).__name__}: {error}"), 400).rstrip(".")
        raise ToolhoneError(
            "SOURCE_FAILED",
            f"{target} could not be loaded{''.join(places[-1:])}: {cause}.",
            "Correct that. It is imported by toolhone's own Python, so its packages must be "
            "installed there.",
        ) from error
