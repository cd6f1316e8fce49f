import inspect
from importlib.metadata import entry_points
from pathlib import Path

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json
from toolhone.core.errors import ToolhoneError


@click.command("kit", context_settings={"allow_interspersed_args": False})
@click.option(
    "--root",
    type=options.PATH,
    metavar="DIR",
    help="The kit's folder.  [default: the working folder]",
)
@options.format_option()
@click.argument("name", required=False, metavar="[KIT[?OPTION=VALUE]]")
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[TOOL] [ARGS]...")
def command(root: Path | None, output_format: str, name: str | None, words: tuple[str, ...]) -> int:
    """Run a ready-made toolset from the shell. With no KIT, list the kits.

    \b
    Example:
      toolhone kit convert report.pdf
      toolhone kit --root talks deck init launch
      toolhone kit deck --help
    """
    if name is None:
        return _list(output_format)
    from toolhone.sources.python import load_kit
    from toolhone.toolset.toolset import Toolset

    tools = load_kit(name, root or Path.cwd(), served=False)
    if not isinstance(tools, Toolset):
        message = f"The kit `{name}` is not a Toolset, so it has no command line."
        raise ToolhoneError("BAD_SOURCE", message, f"Use `toolhone call kit:{name}`.")
    group = tools._commands()
    chosen: click.Command = group
    if len(group.commands) == 1 and not (words and words[0].replace("_", "-") in group.commands):
        (chosen,) = group.commands.values()  # an only tool need not be named
    arguments = [*words, "--format", "json"] if output_format == "json" and words else [*words]
    with chosen.make_context(f"toolhone kit {name}", arguments) as context:
        return int(chosen.invoke(context) or 0)


def _list(output_format: str) -> int:
    from toolhone.report.terminal import table

    kits = sorted(entry_points(group="toolhone.kits"), key=lambda kit: kit.name)
    rows = [(kit.name, (inspect.getdoc(kit.load()) or "").partition("\n")[0]) for kit in kits]
    if output_format == "json":
        emit_json({"kits": [{"name": name, "description": about} for name, about in rows]})
    else:
        then = "Next: toolhone kit KIT --help, or toolhone serve kit:KIT"
        emit("\n".join([*table(("kit", ""), rows), "", then]))
    return 0
