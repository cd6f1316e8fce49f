"""One command line, with the subcommands `weigh` and `ring`, declared in several ways."""

import textwrap

from toolhone.scripts.reading import Scripts

ARGPARSE = '''
"""Keep the loft's books."""
import argparse, json, sys
from common import UNITS, add_unit

COMMANDS = {"weigh": "Weigh a bird.", "ring": "Ring a bird."}

def unrelated(text):
    return """
def not_a_function(:
"""

def build():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    made = {}
    for name, help in COMMANDS.items():
        made[name] = commands.add_parser(name, help=help)
    weigh = made["weigh"]
    weigh.add_argument("bird")
    add_unit(weigh, default=UNITS[0])
    weigh.add_argument("--times", type=int, default=3, help="Readings (default: %(default)s).")
    weigh.add_argument("--round", action=argparse.BooleanOptionalAction)
    made["ring"].add_argument("--id", required=True)
    return parser

def main(argv=None):
    print(json.dumps(vars(build().parse_args(argv))))

if __name__ == "__main__":
    sys.exit(main())
'''
COMMON = """
UNITS = ("g", "kg")

def add_unit(parser, **more):
    parser.add_argument("-u", f"--{'unit'}", choices=sorted(UNITS), **more)
"""
CLASSES = """
import argparse as ap, json

class Strict(ap.ArgumentParser):
    def error(self, message):
        raise SystemExit(message)

class Cli:
    def __init__(self):
        self.parser = Strict()
        shared = ap.ArgumentParser(add_help=False)
        shared.add_argument("-u", "--unit", choices=["g", "kg"], default="g")
        commands = self.parser.add_subparsers(required=True)
        self._weigh(commands.add_parser("weigh", parents=[shared], help="Weigh a bird."))
        commands.add_parser("ring").add_argument("--id", required=True)

    def _weigh(self, parser):
        parser.add_argument("bird")
        group = parser.add_argument_group("tuning")
        group.add_argument("--times", type=int)
        group.add_argument("--round", action=ap.BooleanOptionalAction)
        parser.set_defaults(times=3)

print(json.dumps(vars(Cli().parser.parse_args())))
"""
CLICK = '''
import click, json

def with_unit(function):
    return click.option("-u", "--unit", type=click.Choice(["g", "kg"]), default="g")(function)

@click.group()
def cli():
    pass

@cli.command
@click.argument("bird")
@with_unit
@click.option("--times", default=3)
@click.option("--round/--no-round", "rounded")
def weigh(bird, unit, times, rounded):
    """Weigh a bird."""
    print(json.dumps({"bird": bird, "unit": unit, "times": times, "round": rounded}))

@click.command()
@click.option("--id", required=True)
def put_ring(id):
    print(json.dumps({"id": id}))

cli.add_command(put_ring, "ring")
if __name__ == "__main__":
    cli()
'''
TYPER = '''
import json
from enum import Enum
from typing import Annotated
import typer

app = typer.Typer()

class Unit(str, Enum):
    grams = "g"
    kilos = "kg"

@app.command()
def weigh(
    bird: str,
    unit: Annotated[Unit, typer.Option("-u", "--unit")] = Unit.grams,
    times: int = typer.Option(3, help="Readings."),
    round: bool = False,
):
    """Weigh a bird."""
    print(json.dumps({"bird": bird, "unit": unit, "times": times, "round": round}))

@app.command("ring")
def put_ring(id: Annotated[str, typer.Option()]):
    print(json.dumps({"id": id}))

if __name__ == "__main__":
    app()
'''
WAYS = {"argparse": ARGPARSE, "classes": CLASSES, "click": CLICK, "typer": TYPER}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return folder


def read(folder, text, name="loft.py"):
    files = {name: text, "common.py": COMMON}
    return Scripts(write(folder, files), files).by_name[name]
