import argparse
import contextlib
import random
import runpy
import sys

import pytest

from tests.scripts.samples import ARGPARSE, COMMON, WAYS, read
from toolhone.scripts.usage import mistakes

PARSER = "import argparse\np = argparse.ArgumentParser()\n"


@pytest.mark.parametrize("way", WAYS)
def test_each_library_gives_the_same_command_line(tmp_path, way):
    parser = read(tmp_path, WAYS[way]).parser
    assert (list(parser.subcommands), parser.is_whole) == (["weigh", "ring"], True)
    weigh = parser.subcommands["weigh"]
    assert (weigh.help, [each.name for each in weigh.positionals]) == ("Weigh a bird.", ["bird"])
    assert set(weigh.flags) == {"-u", "--unit", "--times", "--round", "--no-round"}
    unit, times = weigh.flags["--unit"], weigh.flags["--times"]
    assert (unit.choices, unit.default, times.kind, times.default) == (
        ("g", "kg"),
        "g",
        "integer",
        3,
    )
    assert parser.subcommands["ring"].flags["--id"].required


def test_a_use_is_faulted_exactly_where_argparse_refuses_it(tmp_path, monkeypatch, capsys):
    parser = read(tmp_path, ARGPARSE).parser
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "common", raising=False)
    real = runpy.run_path(str(tmp_path / "loft.py"))["build"]()
    assert isinstance(real, argparse.ArgumentParser)
    pieces = ["tam", "-u kg", "--unit=g", "--unit lb", "--times 2", "--ti 2", "--round"]
    pieces += ["--no-round", "--id 7", "--fast"]
    chance = random.Random(2)
    verdicts = set()
    for _ in range(600):
        line = [
            chance.choice(["weigh", "weigh", "ring", "fly"]),
            *chance.choices(pieces, k=chance.randrange(4)),
        ]
        words, is_taken = " ".join(line).split(), False
        with contextlib.suppress(SystemExit):
            is_taken = bool(real.parse_args(words))
        faults = [each for each in mistakes(parser, words) if each.kind != "abbreviation"]
        assert is_taken == (not faults), words
        verdicts.add(is_taken)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    "code",
    [
        "import plugins\nplugins.extend(p)\np.parse_args()",
        "for name in load():\n    p.add_argument(f'--{name}')\np.parse_args()",
        "p.add_argument('--a', **load())\np.parse_args()",
        "registry()['x'].add_argument('--other')\np.parse_args()",
        "p.parse_known_args()",
    ],
)
def test_a_parser_that_unread_code_may_extend_refuses_no_flag(tmp_path, code):
    parser = read(tmp_path, PARSER + code).parser
    assert (parser.is_whole, mistakes(parser, ["--other"])) == (False, [])


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nprint(sys.argv[1])",
        "def broken(:",
        PARSER + "q = argparse.ArgumentParser()\nif x: p.parse_args()\nelse: q.parse_args()",
        "def main():\n    main()\n    main()\nmain()",
        "a = 'x' + 'y'\n" + "a = a + a\n" * 200,
        "for a in range(999):\n for b in range(999):\n  for c in range(999):\n   pass",
        "x = " + "(" * 5000,
        "x = " + "1 + " * 20_000 + "1",
    ],
    ids=lambda code: code[-20:],
)
def test_a_script_with_no_one_parser_is_unread(tmp_path, code):
    assert read(tmp_path, code).parser is None


def test_reading_runs_nothing(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')\n{PARSER}p.parse_args()"
    assert read(tmp_path, code).parser
    assert not (tmp_path / "ran").exists()


def test_a_script_with_lines_shuffled_or_cut_can_be_read(tmp_path):
    chance = random.Random(3)
    tokens = ["None", "[]", "{}", "x", "3", "''", "*x", "'--a'", "[[]]", "int", "True", "-1"]
    parsers = 0
    for _ in range(400):
        text = chance.choice([*WAYS.values(), ARGPARSE.replace("from common", COMMON + "#")])
        pieces = text.split('"')
        at = chance.randrange(1, len(pieces) - 1, 2)
        text = '"'.join(pieces[:at]) + chance.choice(tokens) + '"'.join(pieces[at + 1 :])
        lines = text.split("\n")
        lines.pop(chance.randrange(len(lines)))
        parsers += read(tmp_path, "\n".join(lines)).parser is not None
    assert parsers > 50


@pytest.mark.parametrize(
    ("name", "code", "line"),
    [
        ("a.py", "def ask():\n    return input('Name? ')\nname = ask().strip()", 2),
        ("a.py", "import click\nwhile True:\n    click.confirm('Sure?')", 3),
        ("a.py", "if not args.yes and input('Sure? ') != 'y':\n    exit()", None),
        ("a.py", "def ask():\n    if yes:\n        return\n    input('Sure? ')\nask()", None),
        ("a.py", "def unused():\n    input('Sure? ')", None),
        ("a.sh", "set -e\nread -rp 'Litres? ' n", 2),
        ("a.sh", "echo 'Litres?'\nread n", 2),
        ("a.sh", "if [ -z $1 ]; then read -p 'Litres? ' n; fi", None),
        ("a.sh", "while read -r line; do echo $line; done < $1", None),
        ("a.sh", "read -r a b <<< $1", None),
    ],
)
def test_only_a_prompt_on_every_run_counts(tmp_path, name, code, line):
    prompt = read(tmp_path, code, name).prompt
    assert (prompt and prompt.line) == line


def test_click_options_that_a_factory_adds_are_read_with_their_ranges(tmp_path):
    code = """import click
def add_options(*options):
    def inner(f):
        for option in options:
            f = option(f)
        return f
    return inner
common = add_options(click.option("--laps", type=click.IntRange(1, 9, max_open=True)))
@click.command()
@common
@click.confirmation_option()
def fly(**options): ...
fly()
"""
    parser = read(tmp_path, code).parser
    assert (set(parser.flags), parser.is_whole) == ({"--laps", "--yes"}, True)
    assert parser.flags["--laps"].bounds == {"minimum": 1, "exclusiveMaximum": 9}


def test_an_unknown_decorator_may_add_options_that_kwargs_hide(tmp_path):
    code = "import click, far\n@click.command()\n@far.options\ndef fly(**options): ...\nfly()"
    assert not read(tmp_path, code).parser.is_whole


def test_a_typer_app_with_no_name_lends_its_commands(tmp_path):
    code = """import typer
app, more = typer.Typer(), typer.Typer()
@more.command()
def fly(laps: int = typer.Option(1, max=9)): ...
app.add_typer(more)
app()
"""
    parser = read(tmp_path, code).parser
    assert parser.subcommands["fly"].flags["--laps"].bounds == {"maximum": 9}
    assert mistakes(parser, ["--install-completion"]) == []
