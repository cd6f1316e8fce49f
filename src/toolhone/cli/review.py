from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolhone.cli import options
from toolhone.cli.asking import asking_options, chosen_parts, emit_briefs, nobody_asked, part_option
from toolhone.cli.output import emit, emit_json, progress, say, wants_colour
from toolhone.core.asking import Asking
from toolhone.core.text import plural, printable
from toolhone.core.tokens import count_tokens

if TYPE_CHECKING:
    from toolhone.api.review import Review
    from toolhone.sources.gather import Inputs

_SOURCE = ("sources", "connect", "config", "source_dir", "env", "headers", "timeout")


@click.command("review", cls=options.TakesServerCommand)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@asking_options
@part_option
@options.only_option
@click.option("--again", is_flag=True, help="Also ask about what has not changed.")
@click.option(
    "--probed",
    type=options.PATH,
    metavar="FILE",
    help="Show the reviewer this output of `probe --format json`.",
)
@options.format_option()
@options.overlay_option
@options.input_options
def command(
    inputs: "Inputs",
    asking: Asking,
    part: int | None,
    only: tuple[str, ...],
    again: bool,
    probed: Path | None,
    output_format: str,
) -> int:
    """Have your coding agent, or a model, judge what a program cannot. No tool is called.

    Its findings are verified and kept in toolhone-review.json, from which `check` repeats them
    offline. A later review asks only about what has changed. SOURCE is as for `check`.

    \b
    Example:
      toolhone review --model agent:codex -- python server.py
      toolhone review skills/ --brief > brief.md
      toolhone review skills/ --replies replies.json
    """
    from toolhone.api.review import Review, ReviewOptions
    from toolhone.review.briefs import count_of

    review = Review(inputs, ReviewOptions(only, again, probed))
    chosen = chosen_parts(review.parts, part)
    asked = {number: one for number, one in chosen.items() if one.asked}
    if asking.brief:
        emit_briefs({number: review.brief(one) for number, one in asked.items()}, output_format)
        return 0
    if asking.replies:
        review.take(asking.replies, list(chosen.values()))
    elif asked and asking.model:
        tokens = sum(count_tokens(review.brief(one).text) for one in asked.values())
        say(f"Asking {asking.model}: {plural(len(asked), 'part')}, {plural(tokens, 'token')}.")
        with progress("Reviewing") as advance:
            review.ask(asking, list(asked.values()), advance)
    elif asked:
        items = (item for one in asked.values() for item in one.asked)
        raise nobody_asked(f"Not reviewed: {count_of(items)}.")
    elif output_format == "text":
        say("Nothing has changed since the last review. --again asks all the same.")
    return _report(review, output_format)


def _report(review: "Review", output_format: str) -> int:
    from toolhone.cli.typed import again
    from toolhone.report.check import render

    report = review.report()
    if output_format == "json":
        emit_json(report.to_json())
    else:
        text = render(report, colour=wants_colour())
        has_edits = any(finding.edit for finding in report.findings)
        then = again(without=click.get_current_context().params.keys() - set(_SOURCE))
        then = then.replace("review", "fix" if has_edits else "check", 1)
        emit(f"{text}\nNext: {printable(then)}")
    return 0 if report.ok else 1
