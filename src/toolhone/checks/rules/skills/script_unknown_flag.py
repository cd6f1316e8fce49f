import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    Manual,
    Place,
    Section,
    found_mistakes,
    instead,
    is_quoted,
    manuals,
    named,
    problem,
    says_it_is_wrong,
)
from toolhone.checks.skills.markdown import SHELLS, Block
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.scripts.shell import base_name
from toolhone.scripts.usage import Mistake

if TYPE_CHECKING:
    from toolhone.scripts.reading import Script

_FLAG = re.compile(r"`(?:-\w,? |-\w/)?(--[a-z][a-z0-9_-]*[a-z0-9])(?:[ =][^`]*)?`")
_ENTRY = re.compile(
    r"(?m)^[ \t`]*(?:-\w+(?: [A-Z]+)?[`,/| ]+)?(--[a-z][a-z0-9_-]*[a-z0-9])(?![\w*-])(?!.*[;\\]$)"
)
_IS_TEST = re.compile(r"(?:^|/)(?:tests?/|test[_-])|[._]test\.\w+$")
_ABSENT = re.compile(r"(?i)\b(?:no|not|without)\b|没有")


@rule(Category.LINKS, Severity.WARNING)
def script_unknown_flag(corpus: Corpus) -> Iterator[Problem]:
    """A skill's page gives one of its scripts a flag that the script does not have.

    The agent runs the command as it is written, and gets a usage error. For a script that does not
    use argparse, click or typer, only a flag that occurs nowhere in its code is reported.

    Fix: Remove the flag from the page, or add it to the script.
    """
    said = set()
    for name, mistakes, places in found_mistakes(corpus, "flag", "abbreviation"):
        flags = [each.word for each in mistakes]
        said |= {(places[0].page.skill, flag) for flag in flags}
        message, fix = f"`{name}` has no flag {named(mistakes)}.", instead(mistakes)
        if mistakes[0].kind == "abbreviation":
            full = listing(f"`{each.known[0]}`" for each in mistakes)
            message += f" It is taken as short for {full}, until another flag starts so."
            fix = f"Write {full}."
        yield problem(message, fix, flags, places)
    for skill, manual in corpus.derive(manuals).items():
        offered = defaultdict(list)
        for section in manual.sections:
            for flag, line, owners in _offered(section, manual):
                if (skill, flag) not in said:
                    offered[owners].append((flag, Place(section.page, line)))
        for scripts, found in offered.items():
            known = tuple(sorted({flag for each in scripts for flag in each.flags}))
            mistakes = [Mistake("flag", flag, known) for flag, _ in found]
            names = listing((f"`{base_name(each.name)}`" for each in scripts), "or", most=3)
            message = f"The text offers {named(mistakes, 'and')}, but {names} has no such flag."
            yield problem(message, instead(mistakes), dict(found), [place for _, place in found])


def _offered(section: Section, manual: Manual) -> list[tuple[str, int, tuple["Script", ...]]]:
    """(a flag outside any command, its line, the scripts that lack it)."""
    found = [(flag, line, tuple(section.scripts)) for flag, line in _in_prose(section, manual)]
    return found or list(_in_list(section, manual))


def _in_list(section: Section, manual: Manual) -> Iterator[tuple[str, int, tuple["Script"]]]:
    """A list of options is that of the script which has most of them, whatever its heading."""
    entries = {
        found[1]: block.line_at(found.start())
        for block in section.blocks
        if "--" in block.text and (block.kind != "code" or block.language in (*SHELLS, "text"))
        for found in _ENTRY.finditer(block.text)
        if block.kind == "code" or not (found.start() or says_it_is_wrong(block.text))
        if block.kind != "code" or re.match(r".*\S {2,}\S", block.text[found.start(1) :])
    }
    entries.pop("--help", None)
    if len(entries) < 3 or not manual.used:
        return
    script = max(manual.used, key=lambda each: len(each.flags & entries.keys()))
    if 3 * len(script.flags & entries.keys()) >= 2 * len(entries):
        for flag, line in entries.items():
            if not (_may_take(script, flag) or _is_anywhere(flag, manual)):
                yield flag, line, (script,)


def _in_prose(section: Section, manual: Manual) -> Iterator[tuple[str, int]]:
    """Flags that stand alone in a section whose commands are all the skill's own."""
    has_code = any(block.kind == "code" for block in section.blocks)
    for block, found in _unknown(section) if section.scripts and not section.runs_others else ():
        flag, before = found[1], block.text[: found.start()]
        is_entry = block.kind in ("row", "item") and not before
        if not is_entry:
            is_denied = _ABSENT.search(before[-30:]) or says_it_is_wrong(block.text)
            if is_denied or block.kind == "row" or not (has_code or section.page.given):
                continue
        # It may be another script's, or that of a program which one runs.
        if (is_entry and len(section.scripts) == 1) or not _is_anywhere(flag, manual):
            yield flag, block.line_at(found.start())


def _unknown(section: Section) -> list[tuple[Block, re.Match[str]]]:
    """Its flags that its scripts lack. Where they lack most, the flags are another program's."""
    every = [(b, m) for b in section.blocks if b.kind != "code" for m in _FLAG.finditer(b.text)]
    unknown = [(b, m) for b, m in every if not any(_may_take(s, m[1]) for s in section.scripts)]
    is_alone = len(every) == 1 and every[0][0].kind != "row"
    declared = sum(any(m[1] in s.flags for s in section.scripts) for _, m in every)
    return unknown if is_alone or len(unknown) <= declared else []


def _is_anywhere(flag: str, manual: Manual) -> bool:
    naming = (each for each in manual.scripts.values() if flag in each.text)
    naming = (each for each in naming if not _IS_TEST.search(each.name))
    return any(is_quoted(flag, each.text) or not each.parser for each in naming)


def _may_take(script: "Script", flag: str) -> bool:
    if flag in (*script.flags, "--help") or is_quoted(flag, script.text) or not script.text:
        return True
    return not script.parser.is_whole if script.parser else script.forwards or script.mentions(flag)
