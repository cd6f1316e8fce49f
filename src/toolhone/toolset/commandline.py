"""A command line for a Toolset, with a subcommand for each tool."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from toolhone.core.aio import run_sync
from toolhone.core.parameters import Parameter, Schema, declared_types
from toolhone.core.text import printable, shorten
from toolhone.core.tools import ServerInfo, ToolResult, ToolSpec, compact_json
from toolhone.toolset.errors import ERROR
from toolhone.toolset.overflow import READER
from toolhone.toolset.pipeline import Pipeline, is_marked

_FORMAT = "output_format"


def command_group(info: ServerInfo, tools: Pipeline) -> click.Group:
    """Each subcommand exits 0, or 1 if the tool failed, or 2 if it was called wrongly."""
    group = _Group(
        info.name,
        help=info.instructions or None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for spec in tools.specs:
        if not is_marked(spec, READER):
            group.add_command(_command(tools, spec))
    return group


class _Group(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, _dashed(cmd_name))


def _command(tools: Pipeline, spec: ToolSpec) -> click.Command:
    parameters = spec.parameters()
    required = [parameter for parameter in parameters if parameter.required]

    def call(words: tuple[str, ...] = (), **options: Any) -> None:
        typed = {p.name: options[f"p{index}"] for index, p in enumerate(parameters)}
        _place(list(words), [p for p in required if typed[p.name] in (None, ())], typed)
        arguments = {
            p.name: _value(typed[p.name], p) for p in parameters if typed[p.name] not in (None, ())
        }
        with contextlib.redirect_stdout(sys.stderr):  # a handler's `print` is not the result
            result = run_sync(tools.call(spec.name, arguments, cut=False))
        with _writing():
            _show(result, as_json=options.get(_FORMAT) == "json")
        status = 2 if result.code == "INVALID_PARAMS" else int(result.is_error)
        click.get_current_context().exit(status)

    params: list[click.Parameter] = [_option(f"p{i}", p) for i, p in enumerate(parameters)]
    if required:
        usage = " ".join(p.name.upper() + ("..." if _is_list(p) else "") for p in required)
        params.append(click.Argument(["words"], nargs=-1, metavar=usage))
    if all(parameter.name != "format" for parameter in parameters):
        forms = click.Choice(["text", "json"])
        params.append(click.Option(["--format", _FORMAT], type=forms, help="The output's form."))
    return click.Command(
        _dashed(spec.name),
        callback=call,
        params=params,
        help=spec.description.replace("\n", "\n\n"),
        short_help=shorten(spec.description.split(". ")[0], 200),
    )


def _option(key: str, parameter: Parameter) -> click.Option:
    flag, schema = _dashed(parameter.name), parameter.schema
    notes = [
        parameter.description,
        "Repeatable." if _is_list(parameter) else "",
        "[required]" if parameter.required else "",
        f"[default: {compact_json(schema['default'])}]" if "default" in schema else "",
    ]
    about = " ".join(filter(None, notes))
    if parameter.types == {"boolean"}:
        return click.Option([f"--{flag}/--no-{flag}", key], default=None, help=about)
    one = _item(parameter) if _is_list(parameter) else schema
    kinds = one.get("enum") or sorted(declared_types(one)) or ["value"]
    metavar = "|".join(map(str, kinds)) if "enum" in one else "|".join(kinds).upper()
    return click.Option(
        [f"--{flag}", key], multiple=_is_list(parameter), metavar=metavar, help=about
    )


def _place(words: list[str], open_places: list[Parameter], typed: dict[str, Any]) -> None:
    """Bare words fill the required parameters in order. A list takes what the others leave."""
    for done, parameter in enumerate(open_places, 1):
        if words and _is_list(parameter):
            count = max(len(words) - (len(open_places) - done), 1)
            typed[parameter.name], words = tuple(words[:count]), words[count:]
        elif words:
            typed[parameter.name] = words.pop(0)
    if words:
        raise click.UsageError(f"`{words[0]}` has no place. Give it after its option's name.")


def _value(typed: Any, parameter: Parameter) -> Any:
    """Only the schema's type decides, so `007` stays text. The pipeline judges the value."""
    if not isinstance(typed, tuple):
        return _parse(typed, parameter.types) if isinstance(typed, str) else typed
    kinds = declared_types(_item(parameter))
    whole = _parse(typed[0], frozenset())
    if len(typed) == 1 and isinstance(whole, list) and "array" not in kinds:
        return whole
    return [_parse(text, kinds) for text in typed]


def _parse(text: str, kinds: frozenset[str]) -> Any:
    if "string" not in kinds:
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text, parse_constant=str)
    return text


def _show(result: ToolResult, *, as_json: bool) -> None:
    if as_json:
        fields = result.meta.get(ERROR, {"code": result.code, "message": result.text})
        failure = {"error": {**fields, "fix": " ".join(fields.get("fixes", ()))}}
        body = failure if result.is_error else {"text": result.text, "data": result.data}
        click.echo(json.dumps({"version": 1, **body}))
    else:
        stream = sys.stderr if result.is_error else sys.stdout
        text = printable(result.text) if stream.isatty() else result.text
        encoding = stream.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextlib.contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly on it
    except OSError as error:
        # Python flushes again as it exits, and would print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        message = f"The tool ran, but its result could not be written: {error.strerror}."
        raise click.ClickException(message) from None


def _dashed(name: str) -> str:
    return name.replace("_", "-")


def _is_list(parameter: Parameter) -> bool:
    return parameter.types == {"array"}


def _item(parameter: Parameter) -> Schema:
    items = parameter.schema.get("items")
    return items if isinstance(items, dict) else {}
