import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    Manual,
    Place,
    Section,
    manuals,
    problem,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten, show
from toolhone.scripts.shell import base_name

if TYPE_CHECKING:
    from toolhone.scripts.usage import Argument, Scalar

_VALUE = r"""(`[^`]+`|"[^"]+"|'[^']+'|(?>-?[\w./:-]{0,80}\w))"""
_STATED = re.compile(
    rf"""(?:[Dd]efault(?:s to| is|s?:| =)?|默认(?:值?[为是：:])?) ?{_VALUE}"""
    r"""(?= ?(?:[^\w\s%/=*+-]|$))"""
    rf"""|{_VALUE} \((?:the )?default\)""",
    re.ASCII,
)
_FLAG = re.compile(r"(?<![\w-])(--[a-z][\w-]*)", re.ASCII)


@rule(Category.LINKS, Severity.WARNING)
def script_default_differs(corpus: Corpus) -> Iterator[Problem]:
    """A page, or a script's own help, states another default than the script has.

    The agent leaves the flag out and trusts the page, and nothing fails to tell it otherwise.

    Fix: State the script's default, or change the script.
    """
    for skill, manual in corpus.derive(manuals).items():
        yield from _in_pages(manual)
        for argument in (each for script in manual.used for each in script.arguments):
            if (stated := _stated(argument.help)) and _differs(stated, argument):
                yield Problem(
                    subject=skill,
                    at=argument.at,
                    message=f"`{argument.label}` defaults to {show(argument.default)}, but its "
                    f"help says {shorten(stated)}.",
                    fix=f"Write {show(argument.default)} in the help, or change the default.",
                    parts=[argument.label],
                )


def _in_pages(manual: Manual) -> Iterator[Problem]:
    found = defaultdict(list)
    whole = [script for script in manual.used if script.parser and script.parser.is_whole]
    for section in manual.sections:
        for flag, stated, line in _statements(section):
            scripts = section.scripts or (() if section.runs_others else whole)
            owners = [(s, each) for s in scripts for each in s.arguments if flag in each.flags]
            if owners and all(_differs(stated, each) for _, each in owners):
                script, argument = owners[0]
                key = (
                    base_name(script.name),
                    flag,
                    stated.strip("`\"'"),
                    show(_default(argument)),
                )
                found[key].append(Place(section.page, line))
    for (name, flag, stated, actual), places in found.items():
        message = f"`{flag}` of `{name}` defaults to {actual}, but the page says {shorten(stated)}."
        yield problem(message, f"Write {actual}, or change the script.", [flag], places)


def _statements(section: Section) -> Iterator[tuple[str, str, int]]:
    """(flag, default, line), from what follows a line's first flag and from a table's column."""
    column = None
    for block in section.blocks:
        text = block.text
        cells = text.split(" | ")
        if block.kind != "row":
            heads = (at for at, c in enumerate(cells) if c.lower().startswith(("default", "默认")))
            column = next(heads, None) if text.endswith(" | ") else None
        if "--" not in text or (column is None and "efault" not in text and "默认" not in text):
            continue
        if block.kind == "row" and column is not None:
            cell, flags = "".join(cells[column : column + 1]).strip(), _FLAG.findall(cells[0])
            if len(flags) == 1 and re.fullmatch(_VALUE, cell):
                yield flags[0], cell, block.line
            continue
        for number, line in enumerate(text.split("\n"), block.line):
            _, *pieces = _FLAG.split(line)
            # After the first flag, a default may be that of an earlier one.
            if pieces and (stated := _stated(pieces[1])):
                yield pieces[0], stated, number


def _stated(text: str) -> str:
    found = _STATED.findall(text[:1000])
    return "".join(found[0]) if len(found) == 1 else ""


def _default(argument: "Argument") -> "Scalar | None":
    """Where the script fills the value in later, its help is all that tells."""
    if argument.default is None and re.fullmatch(
        r"\d{1,12}(\.\d+)?", said := _stated(argument.help)
    ):
        return float(said) if "." in said else int(said)
    return argument.default


def _differs(stated: str, argument: "Argument") -> bool:
    """Only a value of the default's own kind counts. "All" or "current folder" describe one."""
    value, actual = stated.strip("`\"'"), _default(argument)
    if not actual or isinstance(actual, bool):  # 0 and "" often stand for "work it out"
        return False
    if re.fullmatch(r"-?\d+(?:\.\d+)?", value) and re.fullmatch(r"-?\d+(?:\.\d+)?", str(actual)):
        return float(value) != float(actual)
    if not isinstance(actual, str) or value.casefold().strip("./") == actual.casefold().strip("./"):
        return False
    if argument.choices:
        return value in argument.choices
    is_literal = value != stated or bool(re.search(r"[\d./_-]", value))
    return is_literal and actual != "." and not re.search(r"[<{$ ]|\.\.\.", value)
