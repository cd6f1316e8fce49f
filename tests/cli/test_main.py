import json
import os
import subprocess
from pathlib import Path

import click
import pytest

from tests.support import TOOLHONE, invoke, invoke_json, toolhone
from toolhone.cli.group import cli
from toolhone.cli.options import TakesServerCommand


def commands(group=cli, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_an_option_reads_the_same_in_every_command():
    # What these write, seed or allow is the command's own, so each says which.
    own = {"--out", "--apply", "--seed", "--allow-writes"}
    texts = {}
    for _, command in commands():
        for option in (p for p in command.params if isinstance(p, click.Option)):
            assert option.help, option.opts
            texts.setdefault(option.opts[0], set()).add(
                (option.help.partition(" Repeat")[0], option.metavar)
            )
    assert {name for name, found in texts.items() if len(found) > 1} == own


def test_a_command_that_starts_a_server_can_configure_it():
    for path, command in commands():
        if isinstance(command, TakesServerCommand):
            flags = {flag for option in command.params for flag in option.opts}
            assert {"--env", "--header", "--timeout"} <= flags, path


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
    done = invoke("chekc")
    assert (done.returncode, "Did you mean `check`?" in done.stderr) == (2, True)


def test_explain_gives_a_rule_or_the_nearest_name():
    assert "Fix: Add the element type" in invoke("explain", "array-without-items").stdout
    status, document = invoke_json("explain", "array-without-item")
    assert (status, "`array-without-items`" in document["error"]["message"]) == (2, True)


def test_every_rule_has_its_own_id_a_reason_and_a_fix():
    from toolhone.report.rules import all_rules

    rules = [rule for group in all_rules().values() for rule in group]
    assert len({rule.id for rule in rules}) == len(rules)
    assert [rule.id for rule in rules if not rule.why or "Fix: " not in rule.check.__doc__] == []


@pytest.mark.parametrize("words", [["--help"], ["explain", "same-job"]])
def test_a_reader_that_has_left_is_no_finding_and_no_error(words):
    unread, pipe = os.pipe()
    os.close(unread)
    done = subprocess.run([*TOOLHONE, *words], stdout=pipe, stderr=subprocess.PIPE, check=False)
    os.close(pipe)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("redirected", "status"), [(">/dev/full 2>&1", 2), (">&- 2>&-", 0)])
def test_streams_that_take_nothing_leave_the_status_right(redirected, status):
    command = ["sh", "-c", f'"$@" {redirected}', "sh", *TOOLHONE, "--version"]
    assert subprocess.run(command, check=False).returncode == status


def status_when_terminated(process):
    process.terminate()
    try:
        status = process.wait(60)
    finally:
        process.kill()
    assert b"Traceback" not in process.stderr.read()
    return status


def test_sigterm_unwinds_outside_the_loop_too(tmp_path):
    os.mkfifo(pipe := tmp_path / "tools.json")
    command = [*TOOLHONE, "check", pipe]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, pipe.open("w"):
        assert status_when_terminated(process) == 130


def test_sigterm_ends_a_server_whose_client_does_not_read(tmp_path):
    tools = [{"name": "look", "description": "tea " * 2**18, "inputSchema": {"type": "object"}}]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*TOOLHONE, "serve", tmp_path / "tools.json"], **pipes) as process:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/list", {})]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            answer = process.stdout.readline(1000)
        assert b"tea tea" in answer
        assert status_when_terminated(process) == 130


@pytest.mark.parametrize(("launcher", "kept"), [({"UV": "uv"}, False), ({}, True)])
def test_under_uvx_a_server_starts_with_the_users_own_programs(tmp_path, launcher, kept):
    ours = str(Path(TOOLHONE[0]).parent)
    env = {"PATH": os.pathsep.join([ours, "/usr/bin", "/bin"])} | launcher
    toolhone("check", "--", "sh", "-c", "echo $PATH > seen", env=env, cwd=tmp_path)
    assert (ours in (tmp_path / "seen").read_text().split(":")) is kept
