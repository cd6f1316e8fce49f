import os

import click
import pytest

from tests.support import toolhone, toolhone_json
from toolhone.cli.group import cli


def commands(group=cli, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_command_has_an_example_in_its_help():
    assert [path for path, command in commands() if "Example" not in command.help] == []


@pytest.mark.parametrize(
    ("typed", "offered"), [("toolhone ch", "check"), ("toolhone check --format s", "sarif")]
)
def test_the_shell_completes_commands_and_choices(typed, offered):
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = toolhone(env=os.environ | words | {"_TOOLHONE_COMPLETE": "bash_complete"})
    assert done.stdout.split() == [f"plain,{offered}"]


def test_a_mistyped_command_names_the_right_one():
    done = toolhone("chekc")
    assert (done.returncode, "Did you mean `check`?" in done.stderr) == (2, True)


def test_explain_gives_a_rule_or_the_nearest_name():
    assert "Fix: Add the element type" in toolhone("explain", "array-without-items").stdout
    status, document = toolhone_json("explain", "array-without-item")
    assert (status, "`array-without-items`" in document["error"]["message"]) == (2, True)


def test_every_rule_has_its_own_id_a_reason_and_a_fix():
    from toolhone.report.rules import all_rules

    rules = [rule for group in all_rules().values() for rule in group]
    assert len({rule.id for rule in rules}) == len(rules)
    assert [rule.id for rule in rules if not rule.why or "Fix: " not in rule.check.__doc__] == []
