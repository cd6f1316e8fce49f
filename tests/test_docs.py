"""The docs' commands and snippets run, and their links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.support import EXAMPLES, ROOT, toolhone
from toolhone.checks.skills.markdown import parse
from toolhone.cli.group import cli

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *EXAMPLES.glob("*/README.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, *languages):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(language, text) for language, text in fenced if language in languages]


def runnable(page):
    for language, text in blocks(page, "console", "python"):
        if language == "python":
            yield [sys.executable, "-c", text], 0
            continue
        # A command that is meant to fail says so in a comment.
        for line in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.M):
            expected = re.search(r"# exits (\d)", line)
            yield ["bash", "-c", line], int(expected[1]) if expected else 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(runnable(page))], ids=lambda p: str(p.relative_to(ROOT))
)
def test_commands_and_snippets_run(page, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("*.db"))
    folder = tmp_path if page.parent == ROOT else tmp_path / "examples"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, status in runnable(page):
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, f"{command[-1]}\n{done.stdout}\n{done.stderr}"


def unknown_options(words):
    command, context = cli, click.Context(cli)
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        if (command := command.get_command(context, words[0])) is None:
            return words[:1]
        words = words[1:]
    if command.name == "kit":  # a kit makes its own options
        return []
    known = {name for parameter in command.get_params(context) for name in parameter.opts}
    own = words[: words.index("--")] if "--" in words else words
    return [word for word in own if word.startswith("--") and word.partition("=")[0] not in known]


def test_commands_that_need_a_model_or_a_server_have_real_options():
    lines = [
        line
        for page in PAGES
        for _, text in blocks(page, "sh")
        for line in re.findall(r"^toolhone (.*)", text.replace("\\\n", ""), re.M)
    ]
    assert len(lines) > 10
    faults = {line: unknown_options(shlex.split(line, comments=True)) for line in lines}
    assert {line: fault for line, fault in faults.items() if fault} == {}


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.M | re.S)
    dead = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (
            anchor and not parse(target.read_text("utf-8")).has_anchor(anchor)
        ):
            dead.append(link)
    assert dead == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme
    ] == []


def test_the_readme_shows_the_real_output():
    (_, shown), *_ = blocks(ROOT / "README.md", "console")
    command, *lines = shown.splitlines()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"COLUMNS": "100", "PATH": path}
    real = toolhone(*command.split()[2:], cwd=ROOT, env=env).stdout
    assert [line for line in lines if line.strip() != "..." and line not in real.splitlines()] == []


def test_the_rule_reference_is_current():
    made = toolhone("explain", "--format", "markdown").stdout
    assert (ROOT / "docs/rules.md").read_text("utf-8") == made
