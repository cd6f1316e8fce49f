"""YAML, read as the JSON that it stands for: dates, `no` and `007` stay text."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import yaml

from toolhone.core.errors import ToolhoneError

if TYPE_CHECKING:
    from yaml import SafeLoader as _Base
else:
    _Base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

MAX_ALIAS_GROWTH = 5_000_000  # characters that aliases may add

_TAG = "tag:yaml.org,2002:"
_SCALARS = (
    ("null", r"~|null|Null|NULL|", [*"~nN", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"[-+]?(?:0|[1-9][0-9]{0,99})", "-+0123456789"),
    (
        "float",
        r"[-+]?(?:[0-9]+\.[0-9]+|\.[0-9]+|[0-9]+(?=[eE][-+]))(?:[eE][-+]?[0-9]{1,3})?",
        "-+.0123456789",
    ),
    ("merge", r"<<", "<"),
)


class _Loader(_Base):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012
    yaml_constructors = {  # noqa: RUF012
        tag: build
        for tag, build in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.removeprefix(_TAG) in "null bool int float str seq map".split()  # noqa: SIM905
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


class _AsWritten(_Loader):
    yaml_constructors = _Loader.yaml_constructors | {
        _TAG + kind: yaml.SafeLoader.construct_yaml_str for kind in ("int", "float")
    }


class _Dumper(yaml.SafeDumper):
    """It quotes text that this module, or any other reader, would take for something else."""

    def analyze_scalar(self, scalar: str) -> Any:
        analysis = super().analyze_scalar(scalar)
        if "\x85" in scalar:  # a line end that only double quotes preserve
            analysis.allow_single_quoted = False
        return analysis


for _kind, _pattern, _starts in _SCALARS:
    for _side in (_Loader, _Dumper):
        _side.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), list(_starts))


def parse_yaml(
    text: str, name: str, max_depth: int, numbers_as_text: bool = False
) -> list[tuple[Any, Callable[[Sequence[str | int]], int]]]:
    """Each document's data, with a function that gives the line of a part of it."""
    try:
        _hold_limits(text, name, max_depth)
        loader, found = (_AsWritten if numbers_as_text else _Loader)(text), []
        while loader.check_node():
            node = loader.get_node()
            _hold_keys(node, set())
            if node and (data := loader.construct_document(node)) is not None:
                found.append((data, partial(_line, node)))
    except (yaml.YAMLError, ValueError, KeyError) as error:  # a wrong tag raises the last two
        mark = getattr(error, "problem_mark", None)
        place = f"{name}:{mark.line + 1}:{mark.column + 1}" if mark else name
        cause = getattr(error, "problem", None) or getattr(error, "reason", None) or error
        raise ToolhoneError(
            "PARSE_ERROR",
            f"{place} is not valid YAML: {cause}.",
            "Indent with spaces, and quote a value that holds `: ` or starts with a symbol.",
        ) from None
    return list(found)


def dump_yaml(data: Any) -> str:
    """YAML in block style, with keys in their given order."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _hold_limits(text: str, name: str, max_depth: int) -> None:
    """Measure from the event stream, before anything recursive or expanded is built."""
    sizes: dict[str | None, tuple[int, int]] = {}  # by anchor: characters, levels
    open_nodes: list[tuple[str | None, int]] = []  # anchor, total at its start
    levels = [0]  # the deepest level so far within each open node
    total = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            sizes.pop(event.anchor, None)
            open_nodes.append((event.anchor, total))
            levels.append(len(open_nodes))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, start), deepest = open_nodes.pop(), levels.pop()
            sizes[anchor] = (total - start, deepest - len(open_nodes))
            levels[-1] = max(levels[-1], deepest)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = (len(event.value) + 1, 0)
            total += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            inside_itself = any(anchor == event.anchor for anchor, _ in open_nodes)
            size, height = (0, max_depth + 1) if inside_itself else sizes.get(event.anchor, (0, 0))
            total += size
            levels[-1] = max(levels[-1], len(open_nodes) + height)
        if levels[-1] > max_depth:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise ToolhoneError(
                "TOO_DEEP",
                f"{name}:{line} is nested more than {max_depth} levels deep.",
                "Flatten it. In a schema, use `$ref` for recursion.",
            )
        if total > 2 * len(text) + MAX_ALIAS_GROWTH:
            raise ToolhoneError(
                "TOO_LARGE",
                f"The aliases in {name} add more than {MAX_ALIAS_GROWTH:,} characters.",
                "Use fewer aliases of aliases.",
            )


def _hold_keys(node: yaml.Node | None, seen: set[int]) -> None:
    """PyYAML would keep the last of two equal keys and say nothing."""
    if id(node) in seen or not isinstance(node, yaml.CollectionNode):
        return
    seen.add(id(node))
    keys: set[str] = set()
    for child in node.value:
        if isinstance(node, yaml.MappingNode):
            key, child = child
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(None, None, "a key is not text", key.start_mark)
            if key.value in keys and key.value != "<<":
                problem = f"the key `{key.value}` is there twice"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            keys.add(key.value)
        _hold_keys(child, seen)


def _line(node: Any, pointer: Sequence[str | int]) -> int:
    named = node
    for step in pointer:
        if isinstance(node, yaml.MappingNode):
            named, node = next(
                (pair for pair in reversed(node.value) if pair[0].value == step), (named, None)
            )
        elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
            named = node = node.value[step]
        else:
            break
    return int(named.start_mark.line) + 1
