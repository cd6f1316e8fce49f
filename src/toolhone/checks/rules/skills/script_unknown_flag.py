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
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.scripts.shell import base_name
from toolhone.scripts.usage import Mistake

if TYPE_CHECKING:
    from toolhone.scripts.reading import Script

_FLAG = re.compile(r"`(?:-\w,? |-\w/)?(--[a-z][a-z0-9_-]*[a-z0-9])(?:[ =][^`]*)?`")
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
            for flag, line in _in_prose(section, manual):
                if (skill, flag) not in said:
                    offered[tuple(section.scripts)].append((flag, Place(section.page, line)))
        for scripts, found in offered.items():
            known = tuple(sorted({flag for each in scripts for flag in each.flags}))
            mistakes = [Mistake("flag", flag, known) for flag, _ in found]
            names = listing((f"`{base_name(each.name)}`" for each in scripts), "or", most=3)
            message = f"The text offers {named(mistakes, 'and')}, but {names} has no such flag."
            yield problem(message, instead(mistakes), dict(found), [place for _, place in found])


def _in_prose(section: Section, manual: Manual) -> Iterator[tuple[str, int]]:
    """Flags that stand alone in a section whose commands are all the skill's own."""
    if not section.scripts or section.runs_others:
        return
    every = [
        (b, found) for b in section.blocks if b.kind != "code" for found in _FLAG.finditer(b.text)
    ]
    unknown = [(b, f) for b, f in every if not any(_may_take(s, f[1]) for s in section.scripts)]
    # A list of flags is the script's if most of them are.
    is_listed = len(unknown) * 2 <= len(every) or (len(every) == 1 and every[0][0].kind != "row")
    is_manual = section.page is manual.bundle.main or any(b.kind == "code" for b in section.blocks)
    for block, found in unknown if is_listed else ():
        flag, before = found[1], block.text[: found.start()]
        is_entry = block.kind in ("row", "item") and not before
        if not is_entry and (
            not is_manual
            or block.kind == "row"
            or _ABSENT.search(before[-30:])
            or says_it_is_wrong(block.text)
        ):
            continue
        # In a sentence it may be another script's, or that of a program which one runs.
        others = () if is_entry and len(section.scripts) == 1 else manual.scripts.values()
        naming = (each for each in others if flag in each.text)
        if not any(is_quoted(flag, each.text) or not each.parser for each in naming):
            yield flag, block.line_at(found.start())


def _may_take(script: "Script", flag: str) -> bool:
    if flag in (*script.flags, "--help") or is_quoted(flag, script.text) or not script.text:
        return True
    return not script.parser.is_whole if script.parser else script.forwards or script.mentions(flag)
