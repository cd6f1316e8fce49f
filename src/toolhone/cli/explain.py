import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json


@click.command("explain")
@click.argument("name", required=False, metavar="[RULE]")
@options.format_option("markdown")
def command(name: str | None, output_format: str) -> int:
    """Say what a rule means and how to fix it. With a category, or nothing, list the rules.

    \b
    Example:
      toolhone explain array-without-items
      toolhone explain limits    # what providers and clients accept, with sources
    """
    from toolhone.report import rules as reference

    if name == "limits":
        if output_format == "json":
            from toolhone.checks.targets import LIMITS

            emit_json({"limits": [limit._asdict() for limit in LIMITS]})
        else:
            emit(reference.limits_text(as_markdown=output_format == "markdown"))
        return 0
    groups = reference.find_rules(name)
    rules = [rule for group in groups.values() for rule in group]
    if output_format == "json":
        emit_json({"rules": [reference.rule_json(rule) for rule in rules]})
    elif output_format == "markdown":
        emit(reference.rules_markdown(groups))
    else:
        emit(reference.rule_text(rules[0]) if len(rules) == 1 else reference.rules_text(groups))
    return 0
