import re
from collections import defaultdict
from collections.abc import Iterator
from math import isclose
from typing import TYPE_CHECKING, NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    Manual,
    Place,
    Section,
    manuals,
    problem,
)
from toolhone.checks.skills.markdown import Block
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten, show
from toolhone.scripts.shell import base_name

if TYPE_CHECKING:
    from toolhone.scripts.reading import Script
    from toolhone.scripts.usage import Argument, Scalar

_NUMBER = r"-?\d{1,12}(?:,\d{3})*(?:\.\d+)?"
_VALUE = r"""`[^`]+`|"[^"]+"|'[^']+'|(?>-?(?:[\w.~/-]|(?<=\d)[:,](?=\d)){0,80}[\w/])"""
_UNIT = r"(?:%| ?(?:[a-z]+ )?(?:s|px|pt|dpi|fps|sec|min|[a-z]{2,}s))"
_STATED = re.compile(
    r"(?:\b[Dd]efault(?:s to|(?: value)? is|(?: value|s)?:| ?=)?|默认(?:值?[为是：:])?) ?"
    rf"(?:({_NUMBER}){_UNIT}|({_VALUE}))(?= ?(?:[^\w\s%/=*+\x80-\xff-]|- |$))",
    re.ASCII,
)
_MARKED = re.compile(
    rf"({_VALUE})`? ?[(（](?:(?:the )?default|默认)[)）,]|(`[^`]+`) (?:by |is the )?default\b",
    re.ASCII,
)
_FLAG = re.compile(r"(?<![\w-])(--[a-z][\w-]*)", re.ASCII)
_OPENS_ENTRY = re.compile(r"[\s#`*-]*(?:-\w+(?: [A-Z<]\S*)?[`,/| ]*)?")
# These describe a default, and are not its value.
_DESCRIBES = re.compile(
    r"(?i)none|all|any|auto\S*|std\w+|cwd|current|today|now|empty|same|on|off|yes|no|true|false"
    r"|required|optional|latest|random|system|unset|varies|n/a|\w+ed"
)
_SCALES = (1, 0.01, 60, 1000)  # "30 seconds" may well be 30000


class _Stated(NamedTuple):
    text: str
    has_unit: bool = False
    is_outright: bool = True  # false for "json (default)", where any word may stand first

    @property
    def value(self) -> str:
        return self.text.strip("`\"'")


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
                    f"help says {shorten(stated.text)}.",
                    fix=f"Write {show(argument.default)} in the help, or change the default.",
                    parts=[argument.label],
                )


def _in_pages(manual: Manual) -> Iterator[Problem]:
    found = defaultdict(list)
    for section in manual.sections:
        for flags, stated, line in _statements(section):
            groups = [_owners(flag, section, manual) for flag in flags]
            owners = [(s, each) for group in groups for s, each in group if each.most != 0]
            if all(groups) and owners and all(_differs(stated, each) for _, each in owners):
                script, argument = owners[0]
                flag = next(flag for flag in flags if flag in argument.flags)
                key = base_name(script.name), flag, stated.value, show(_default(argument))
                found[key].append(Place(section.page, line))
    for (name, flag, said, actual), places in found.items():
        message = f"`{flag}` of `{name}` defaults to {actual}, but the page says {shorten(said)}."
        yield problem(message, f"Write {actual}, or change the script.", [flag], places)


def _owners(flag: str, section: Section, manual: Manual) -> list[tuple["Script", "Argument"]]:
    """The arguments that a flag may mean: those of the section's scripts, or else any."""
    text = " ".join(block.text for block in section.blocks)
    scopes = [section.scripts or [each for each in manual.used if each.path.name in text]]
    if not (section.scripts or section.runs_others):
        scopes.append([s for s in manual.used if s.parser and s.parser.is_whole])
    found = ([(s, a) for s in scope for a in s.arguments if flag in a.flags] for scope in scopes)
    return next(filter(None, found), [])


def _statements(section: Section) -> Iterator[tuple[list[str], _Stated, int]]:
    """(the flags of which it may be said, the default, the line)."""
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
            flags = next(filter(None, map(_FLAG.findall, cells[: min(column, 2)])), [])
            if flags and (stated := _stated(f"default: {''.join(cells[column : column + 1])}")):
                yield flags, stated, block.line
            continue
        for passage in _passages(block):
            for flags, stated, offset in _in_passage(passage[0].replace("\n", " ")):
                yield flags, stated, block.line_at(passage.start() + offset)


def _passages(block: Block) -> Iterator[re.Match[str]]:
    """Each line, with those that it was wrapped into."""
    if block.kind == "code":
        return re.finditer(r".+(?:\n {12,}[^\s-].*)*", block.text)
    return re.finditer(r".+(?:\n(?:[a-z(]|Default).*|(?<=default)\n.+)*", block.text)


def _in_passage(text: str) -> Iterator[tuple[list[str], _Stated, int]]:
    found = list(_FLAG.finditer(text))
    is_entry = bool(found and _OPENS_ENTRY.fullmatch(text[: found[0].start()]))
    waiting: list[str] = []  # a default may be that of an earlier flag
    for flag, end in zip(found, [*(each.start() for each in found[1:]), None], strict=False):
        said = " ".join(text[flag.end() : end].split())
        waiting.append(flag[0])
        if not is_entry:  # prose goes on to other matters
            said = re.split(r"\. (?!Default)|。", said)[0]
        if stated := _stated(said) or _marked(said):
            is_close = not is_entry and re.match(r"[^`]*`[ ,(（]*(?:default|默认)", said)
            yield waiting[-1:] if is_close else waiting, stated, flag.start()
            waiting = []


def _stated(text: str) -> _Stated | None:
    found = _STATED.findall(text[:1000].strip())
    return _Stated("".join(found[0]), bool(found[0][0])) if len(found) == 1 else None


def _marked(text: str) -> _Stated | None:
    """As in "text (default) or json", and in "`--format text`: for people (default)"."""
    found = _MARKED.findall(text[:1000])
    if len(found) != 1:
        return None
    own = re.fullmatch(r"([a-z][\w-]*)`[^`,]*\(default\)\W*", text)
    return _Stated(own[1] if own else "".join(found[0]), is_outright=False)


def _default(argument: "Argument") -> "Scalar | None":
    """Where the script fills the value in later, its help is all that tells."""
    said = _stated(argument.help) if argument.default is None else None
    if said and re.fullmatch(r"\d{1,12}(\.\d+)?", said.text):
        return float(said.text) if "." in said.text else int(said.text)
    return argument.default


def _differs(stated: _Stated, argument: "Argument") -> bool:
    """Only a value of the default's own kind counts. "All" or "current folder" describe one."""
    value, actual = stated.value, _default(argument)
    if not actual or isinstance(actual, bool):  # 0 and "" often stand for "work it out"
        return False
    if re.fullmatch(_NUMBER, value) and re.fullmatch(r"-?\d+(?:\.\d+)?", str(actual)):
        scales = _SCALES if stated.has_unit else (1,)
        return not any(isclose(float(value.replace(",", "")) * n, float(actual)) for n in scales)
    return isinstance(actual, str) and _is_other_text(stated, actual, argument)


def _is_other_text(stated: _Stated, actual: str, argument: "Argument") -> bool:
    value = stated.value
    if stated.has_unit or value.casefold().strip("./") == actual.casefold().strip("./"):
        return False
    if argument.choices:
        return value in argument.choices
    if actual == "." or re.search(r"[<{$ ~]|\.\.\.", value) or _DESCRIBES.fullmatch(value):
        return False
    if value != stated.text or re.search(r"[\d./_-]", value):
        return True
    # A bare word may also be the name of a code, as "English" is of "en".
    return stated.is_outright and actual.isalpha() and value.istitle() == actual.istitle()
