import atexit
import gc
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, wants_colour

if TYPE_CHECKING:
    from toolhone.checks.report import CheckReport


@click.command("check", cls=options.TakesServerCommand)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.format_option("markdown", "sarif", "github")
@options.detail_option
@options.fail_on_option
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="NAME",
    help="Make its refusals errors: openai, anthropic, gemini, bedrock, claude-code, cursor, "
    "vscode, chatgpt or agentskills. Repeatable.",
)
@click.option("--select", multiple=True, metavar="RULE", help="Run only these rules or categories.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Skip these rules or categories.")
@click.option("--only", multiple=True, metavar="SUBJECT", help="Report only this tool or skill.")
@click.option("--baseline", type=options.PATH, metavar="FILE", help="Report only what is new.")
@click.option("--update-baseline", is_flag=True, help="Record today's findings in the baseline.")
@click.option("--init-budget", is_flag=True, help="Write token ceilings to the configuration.")
@click.option("--config", type=options.PATH, metavar="FILE", help="Use this configuration.")
@click.option("--connect", is_flag=True, help="Start the servers of a client's configuration.")
@click.option("--save", type=options.PATH, metavar="FILE", help="Keep the tools for offline use.")
@options.overlay_option
@options.connection_options
def command(
    sources: tuple[str, ...],
    server_command: list[str],
    output_format: str,
    detail: str,
    init_budget: bool,
    **settings: Any,
) -> int:
    """Audit tool definitions, skills and context budgets. No tool is called.

    A SOURCE is a file, a folder, `-` for stdin, an http(s) URL, `file.py:object` or `kit:NAME`.
    With none, the working folder is checked.

    \b
    Example:
      toolhone check tools.json skills/
      toolhone check --target openai -- python server.py
    """
    # Nearly all that a check allocates lives until it ends, so collecting it is wasted time.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    from toolhone.api.check import check
    from toolhone.report.check import render

    report = check(*sources, *filter(None, [server_command]), **settings)
    if init_budget:
        from toolhone.checks.budgets.init import init_budget as write_ceilings
        from toolhone.report.skills import init_lines

        written = write_ceilings(report.corpus)
        if output_format == "json":
            emit_json(written.to_json())
        else:
            emit("\n".join(init_lines(written)))
        return 0
    if output_format == "json":
        emit_json(report.to_json())
    else:
        text = render(report, output_format, detailed=detail == "detailed", colour=wants_colour())
        if output_format == "text" and "\n" in text:  # a clean run is one line
            text += _next(report, sources, server_command, settings)
        emit(text)
    return 0 if report.ok else 1


def _next(
    report: "CheckReport", sources: tuple[str, ...], command: list[str], settings: dict[str, Any]
) -> str:
    """A live server with no errors is ready to be probed. Else the worst finding comes first."""
    from toolhone.core.findings import Severity
    from toolhone.core.text import printable

    worst = report.findings[0] if report.findings else None
    is_broken = worst and worst.severity is Severity.ERROR
    if not is_broken and len(sources) + bool(command) == 1 and (command or ":" in sources[0]):
        from toolhone.cli.typed import as_typed
        from toolhone.sources import parse_source

        connection = {key: settings[key] for key in ("env", "headers")}
        source = parse_source(command or sources[0], **connection)
        if source.kind != "file":
            again = as_typed(["overlay", "timeout"])
            return printable(f"\nNext: {source.command_line('probe', *again)}")
    return f"\nNext: toolhone explain {worst.rule}" if worst else ""
