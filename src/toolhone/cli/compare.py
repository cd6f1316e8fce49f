from pathlib import Path

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, say, wants_colour


@click.command()
@click.argument("dir_a", type=options.PATH)
@click.argument("dir_b", type=options.PATH)
@click.option("--fail-on-worse", is_flag=True, help="Exit 1 if B is worse, or trials are missing.")
@click.option("--out", type=options.PATH, metavar="FILE", help="Also write an HTML page.")
@options.format_option()
def command(
    dir_a: Path, dir_b: Path, fail_on_worse: bool, out: Path | None, output_format: str
) -> int:
    """Say whether B is better than A, from two results folders of `toolhone eval`.

    \b
    Example:
      toolhone compare results/before results/after --out compare.html
    """
    from toolhone.evals.compare import compare_results
    from toolhone.evals.store import read_results
    from toolhone.report.compare import compare_text

    a, b = read_results(dir_a), read_results(dir_b)
    comparison = compare_results(a, b)
    if out:
        from toolhone.report.eval_html import write_comparison

        write_comparison(out, comparison, a, b)
    if output_format == "json":
        emit_json(comparison.to_json())
    else:
        emit(compare_text(comparison, str(dir_a), str(dir_b), wants_colour()))
    if out:
        say(f"Wrote {out}, with the transcripts side by side.")
    if fail_on_worse and comparison.missing_trials:
        say(
            f"--fail-on-worse needs both runs whole. Trials missing: {comparison.missing_trials:,}."
        )
        return 1
    return int(fail_on_worse and comparison.verdict == "worse")
