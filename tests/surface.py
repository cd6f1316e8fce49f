"""The public surface, one line for each thing. `python -m tests.surface` pins what is new."""

import inspect
import json
import re
import shutil
import tempfile
from pathlib import Path

import click

import toolhone
from tests.mock_provider import MockProvider
from tests.scripted import call
from tests.support import EXAMPLES, ROOT, toolhone_json
from toolhone.cli.group import cli
from toolhone.report.rules import all_rules

PINNED = ROOT / "tests/released/surface.txt"
RELEASED = ROOT / "tests/released/v1"
# Under these keys, the keys are the user's own.
OPEN_ENDED = {"data", "meta", "evidence", "arguments", "content", "setup", "predicted", "expect"}


def python_names():
    page = (ROOT / "docs/reference.md").read_text("utf-8").partition("## Python")[2]
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*?)\|", page.partition("\n## ")[0], re.M))
    assert sorted(rows) == sorted(toolhone.__all__)
    for name, attributes in rows.items():
        thing = getattr(toolhone, name)
        yield f"python {name}"
        if not inspect.isclass(thing) or name in ("Toolset", "ToolError", "ToolResult"):
            yield from arguments(name, thing)
        for attribute in re.findall(r"`(\w+)`", attributes):
            holder = thing("CODE", "", "") if name == "ToolhoneError" else thing
            assert hasattr(holder, attribute) or attribute in thing.__annotations__, attribute
            yield f"python {name}.{attribute}"
            if callable(method := getattr(thing, attribute, None)):
                yield from arguments(f"{name}.{attribute}", method)


def arguments(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for index, parameter in enumerate(parameters):
        place = "*" if parameter.kind is parameter.KEYWORD_ONLY else index
        yield f"python {name}({place} {parameter.name})"


def options(group=cli, path="toolhone"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        for option in (p for p in command.params if isinstance(p, click.Option)):
            for choice in getattr(option.type, "choices", [""]):
                yield from (f"flag {path} {name} {flag} {choice}".strip() for flag in option.opts)
        if isinstance(command, click.Group):
            yield from options(command, f"{path} {name}")


def rules_and_kits():
    yield from (f"rule {rule.id}" for group in all_rules().values() for rule in group)
    for kit in ("workspace?shell=true", "convert", "deck", "toolhone"):
        for tool in toolhone.check(f"kit:{kit}").tools:
            yield from (f"kit {kit} {tool.name} {p.name}" for p in tool.parameters())


def json_fields():
    shop, log = "shop.py:tools", EXAMPLES / "transcripts/shop.jsonl"
    with (
        tempfile.TemporaryDirectory() as folder,
        MockProvider(call("get_price", item="tea")) as mock,
    ):
        shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
        model = ("--model", "openai:scripted", "--base-url", mock.url)
        for name, *words in (
            (
                "check",
                "check",
                EXAMPLES / "planner.json",
                EXAMPLES / "director",
                "--baseline",
                "baseline.json",
            ),
            ("diff", "diff", shop, EXAMPLES / "planner.json"),
            ("fix", "fix", EXAMPLES / "planner.json"),
            ("review", "review", shop, "--brief"),
            ("error", "check", "gone.json"),
            ("explain", "explain", "same-job"),
            ("probe", "probe", f"{EXAMPLES}/planner/v1.py:toolset"),
            ("call", "call", shop, "get_price", "item=tea"),
            ("run", "run", "What is tea?", "--tools", shop, *model),
            ("draft", "draft", shop),
            ("eval", "eval", "suite.yaml", "--out", "again", "--allow-writes", *model),
            ("compare", "compare", "results", "again"),
            (
                "tune",
                "tune",
                EXAMPLES / "tune/depot.yaml",
                "--out",
                "tuned",
                "--max-trials",
                "150",
                *model,
            ),
            ("trace stats", "trace", "stats", log),
            ("trace blame", "trace", "blame", log),
            ("trace show", "trace", "show", "run.jsonl"),
        ):
            status, document = toolhone_json(*words, cwd=folder)
            assert (status == 2) == (name == "error"), json.dumps(document)
            yield from (f"json {name} {field}" for field in fields(document))


def fields(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            if key not in OPEN_ENDED:
                yield from fields(inner, f"{path}.{key}")


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    lines = {*pinned(), *python_names(), *options(), *rules_and_kits(), *json_fields()}
    Path(PINNED).write_text("\n".join(sorted(lines)) + "\n", "utf-8")
