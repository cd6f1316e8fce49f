import atexit
import gc
import shlex
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, wants_colour

if TYPE_CHECKING:
    from toolhone.checks.report import CheckReport
    from toolhone.sources.gather import Gathered, Inputs


@click.command("check", cls=options.TakesServerCommand)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.format_option("markdown", "sarif", "github")
@options.detail_option
@options.fail_on_option
@options.repeatable(
    "--target",
    "targets",
    metavar="NAME",
    help="Make its refusals errors: openai, anthropic, gemini, bedrock, claude-code, cursor, "
    "vscode, chatgpt or agentskills.",
)
@options.select_option
@options.ignore_option
@options.only_option
@click.option("--baseline", type=options.PATH, metavar="FILE", help="Report only what is new.")
@click.option("--update-baseline", is_flag=True, help="Record today's findings in the baseline.")
@click.option("--require-review", is_flag=True, help="Fail where the stored review is out of date.")
@click.option("--init-budget", is_flag=True, help="Write token ceilings to the configuration.")
@click.option("--save", type=options.PATH, metavar="FILE", help="Keep the tools for offline use.")
@options.overlay_option
@options.input_options
def command(
    inputs: "Inputs", output_format: str, detail: str, init_budget: bool, **chosen: Any
) -> int:
    """Audit tool definitions, skills and context budgets. No tool is called.

    A SOURCE is a file, a folder, `-` for stdin, a URL, file.py:object, kit:NAME, scripts:FOLDER,
    or a command after `--`. With none, the working folder is checked.

    \b
    Example:
      toolhone check tools.json skills/
      toolhone check --target openai -- python server.py
    """
    # Nearly all that a check allocates lives until it ends, so collecting it is wasted time.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    from toolhone.api.check import CheckOptions, run_check
    from toolhone.report.check import render

    report, found = run_check(inputs, CheckOptions(**chosen))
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
            text += _next(report, found, inputs)
        emit(text)
    return 0 if report.ok else 1


def _next(report: "CheckReport", found: "Gathered", inputs: "Inputs") -> str:
    """A live server with no errors is ready to be probed. Else the worst finding comes first."""
    from toolhone.core.findings import Severity
    from toolhone.core.text import printable

    worst = report.findings[0] if report.findings else None
    is_broken = worst and worst.severity is Severity.ERROR
    if not is_broken and len(found.live) == len(found.labels) == 1 and not found.files:
        from toolhone.cli.typed import as_typed

        again = as_typed(["overlay", "timeout"])
        if not inputs.sources:
            return printable(f"\nNext: {shlex.join(['toolhone', 'probe', '--connect', *again])}")
        return printable(f"\nNext: {found.live[0].command_line('probe', *again)}")
    return f"\nNext: toolhone explain {worst.rule}" if worst else ""
