"""Hold what a skill's pages say of its scripts against the scripts' own code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Bundle, Library, TextFile
from toolhone.checks.skills.markdown import SHELLS, Block
from toolhone.core.findings import Location
from toolhone.core.rule import Problem
from toolhone.core.skills import Skill
from toolhone.core.text import listing, nearest, shorten
from toolhone.scripts.shell import ENDINGS, Command, ScriptCall, base_name, commands, script_call

if TYPE_CHECKING:
    from toolhone.scripts.reading import Script
    from toolhone.scripts.usage import Mistake

_SCRIPT = re.compile(rf"\.(?:{'|'.join(ending[1:] for ending in ENDINGS)})\b| -m \w+\.\w")
_ORDER = re.compile(r"(?:\b[Rr]un|运行|执行)[:：]? ?$")
_CI_STEP = re.compile(r"(?m)^[ \t]*(?:- )?(?:run: )?((?:python3?|uv run|node|bash) .*|--.*)$|^.*$")
_SPAN = re.compile(r"`([^`]+)`")
_QUOTED = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*')""")
_ANGLES = re.compile(r"(?<!<)<(?![\s<(])([^<>\n]{0,100}[^\s<>])>")
_BRACKETS = re.compile(r"(?<![\w$=\[])\[(?![\s\[])([^\[\]]{1,300})\]|(?<!\S)\((-[^()\n]{1,200})\)")
# A page may show a wrong command on purpose.
_IS_WRONG = re.compile(
    r"(?i)❌|✗|\b(?:wrong|incorrect|bad|never|don't|do not|no longer|removed|deprecated|invalid"
    r"|fails|future|planned|proposed)\b|错误|不要|禁止|已移除|不支持"
)
# Beside a command, "don't write" says what a command does, and "don't run" that it is wrong.
_WHAT_IT_SKIPS = re.compile(r"(?i)\b(?:never|don't|do not) (?!run|use|do\b|call|pass|.*this)\w+")


class Place(NamedTuple):
    page: TextFile
    line: int

    @property
    def location(self) -> Location:
        return self.page.locate(self.line)

    def of(self, word: str) -> "Place":
        """The line that has a word, of a command that is continued over several."""
        for number, line in enumerate(self.page.content.split("\n")[self.line - 1 :], self.line):
            if word in re.split(r"[\s=\[\]]", line):
                return self._replace(line=number)
            if not line.endswith("\\"):
                break
        return self


class ScriptUse(NamedTuple):
    """A command of a page that runs a script."""

    place: Place
    call: ScriptCall
    script: "Script | None"  # None if the skill has no such file
    is_code: bool  # it stands in a block of code
    is_whole: bool  # it is there to be run, so nothing is left out for brevity


@dataclass
class Section:
    """The blocks under one heading."""

    page: TextFile
    blocks: list[Block]
    scripts: list["Script"] = field(default_factory=list)  # that it is about
    runs_others: bool = False  # it has commands with flags that run other programs


class Manual:
    """What the pages of one skill say of its scripts."""

    def __init__(self, bundle: Bundle) -> None:
        from toolhone.scripts.reading import Scripts

        self.bundle = bundle
        self.scripts = Scripts(bundle.skill.folder, bundle.files).by_name
        self.uses: list[ScriptUse] = []
        self.sections: list[Section] = []
        self._by_base: dict[str, list[Script]] = defaultdict(list)
        for name, script in self.scripts.items():
            self._by_base[base_name(name)].append(script)
        for page in bundle.pages:
            if _SCRIPT.search(page.content) and "changelog" not in page.path.name.lower():
                self._read(page)

    def find(self, path: str) -> "Script | None":
        """The script that a path stands for, from whichever folder it is written."""
        parts = re.split(r"[/\\]", path)
        if len(parts) > 1 and re.search(r"[${<]|^\.\.?$", parts[-2]):
            parts = parts[-1:]
        written = "/" + "/".join(parts)
        fitting = [
            script
            for script in self._by_base.get(parts[-1], ())
            if f"/{script.name}".endswith(written) or self._is_under(written, script)
        ]
        exact = [script for script in fitting if written.endswith(f"/{script.name}")]
        return (
            max(exact, key=lambda s: len(s.name))
            if exact
            else fitting[0]
            if len(fitting) == 1
            else None
        )

    @cached_property
    def used(self) -> dict["Script", list[ScriptUse]]:
        """The scripts that have some text, each with the commands that run it."""
        found = defaultdict(list)
        for use in self.uses:
            if use.script and use.script.text:
                found[use.script].append(use)
        return found

    @cached_property
    def mistakes(self) -> dict[tuple["Script", "Mistake"], list[Place]]:
        found = defaultdict(list)
        for script, uses in self.used.items():
            for use, mistake in _parsed(script, uses) if script.parser else _unparsed(script, uses):
                found[script, mistake].append(use.place.of(mistake.word))
        return found

    def _is_under(self, written: str, script: "Script") -> bool:
        """Whether it ends in the script's path, and is not that of another skill."""
        above = written.removesuffix(f"/{script.name}")
        other = re.search(r"/(?:skills|\.\.)/([\w/-]+)$", above)
        own = {self.bundle.skill.name, self.bundle.skill.folder.absolute().name}
        return above != written and not (other and own.isdisjoint(other[1].split("/")))

    def _read(self, page: TextFile) -> None:
        variables: dict[str, str] = {}
        for headings, run in groupby(page.page.blocks, attrgetter("headings")):
            section, before = Section(page, list(run)), ""
            for block in section.blocks:
                text, is_code = block.text, block.kind == "code"
                if _SCRIPT.search(text) or ("$" in text and variables):
                    for command in _lines(block, before, variables) if is_code else _spans(block):
                        self._note(command, block, section)
                elif " -" in text and block.language in SHELLS:
                    pattern = r"(?m)^[ $]*\w.* --?\w" if is_code else r"(?<!\S)`\w[^`]* --?\w"
                    section.runs_others |= bool(re.search(pattern, text))
                before = text
            titles = " ".join(headings)
            titled = map(self.find, re.findall(r"[\w./-]+\.\w+", titles) if "." in titles else ())
            section.scripts = list(dict.fromkeys(filter(None, [*titled, *section.scripts])))
            self.sections.append(section)

    def _note(self, command: Command, block: Block, section: Section) -> None:
        call = script_call(command)
        script = self.find(call.script) if call else None
        if call:
            is_code = block.kind == "code"
            # With no interpreter, it may only be named, as in a diagram.
            is_named = call.is_direct and not (block.language or (is_code and "/" in call.script))
            place = Place(section.page, command.line)
            self.uses.append(
                ScriptUse(place, call, script, is_code, command.is_sound and not is_named)
            )
        if script:
            section.scripts.append(script)
        elif not (command.words[0].startswith("-") or command.has_input):
            section.runs_others |= any(word.startswith("-") for word in command.words)


def manuals(corpus: Corpus) -> dict[Skill, Manual]:
    """Those of the skills that bring scripts."""
    bundles = corpus.derive(Library).bundles.items()
    return {
        skill: Manual(bundle)
        for skill, bundle in bundles
        if any(n.endswith(ENDINGS) and (t.content or t.error) for n, t in bundle.files.items())
    }


def found_mistakes(
    corpus: Corpus, *kinds: str
) -> Iterator[tuple[str, list["Mistake"], list[Place]]]:
    """For each command, such as `loft.py weigh`, its mistakes of one kind and their places."""
    for manual in corpus.derive(manuals).values():
        groups: dict[tuple[str, str], dict[Mistake, list[Place]]] = defaultdict(dict)
        for (script, mistake), places in manual.mistakes.items():
            if mistake.kind in kinds:
                name = f"{base_name(script.name)} {mistake.under}".strip()
                groups[name, mistake.kind][mistake] = places
        for (name, _), group in groups.items():
            yield name, list(group), [place for places in group.values() for place in places]


def named(mistakes: list["Mistake"], joiner: str = "or") -> str:
    return listing(dict.fromkeys(f"`{shorten(each.word)}`" for each in mistakes), joiner)


def problem(message: str, fix: str, parts: Iterable[str], places: list[Place]) -> Problem:
    """One problem for one cause, however many commands have it."""
    first, *others = places = list(dict.fromkeys(places))
    more = listing((f"{each.page.path.name}:{each.line}" for each in others), most=3)
    return Problem(
        subject=first.page.subject,
        at=first.location,
        message=f"{message} Also at {more}." if others else message,
        fix=fix,
        parts=dict.fromkeys(parts),
        evidence={"places": [str(each.location) for each in places]} if others else {},
    )


def instead(mistakes: list["Mistake"]) -> str:
    """Advice that names the likely words, or else all that would do."""
    meant = {each.word: nearest(each.word, each.known, cutoff=0.7) for each in mistakes}
    if all(meant.values()):
        changes = listing(f"`{new}` for `{shorten(old)}`" for old, new in meant.items())
        return f"You may mean {changes}. Correct the page, or change the script."
    known = [word for word in mistakes[0].known if len(word) > 2 or not word.startswith("-")]
    takes = listing((f"`{word}`" for word in known), most=12)
    return f"It has {takes}. Use those, or change the script." if known else ""


def _parsed(script: "Script", uses: list[ScriptUse]) -> Iterator[tuple[ScriptUse, "Mistake"]]:
    from toolhone.scripts.usage import mistakes

    for use in uses:
        for mistake in mistakes(script.parser, use.call.arguments) if script.parser else ():
            if mistake.kind in ("missing", "surplus"):
                is_bare = not use.call.arguments and (use.call.is_direct or not use.is_code)
                if use.is_whole and not (is_bare or script.looks_at_argv):
                    yield use, mistake
            elif not (script.looks_at_argv and is_quoted(mistake.word, script.text)):
                is_fragment = not use.is_whole and mistake.kind == "flag"
                if not (is_fragment and mistake.word in script.flags and not mistake.under):
                    yield use, mistake


def _unparsed(script: "Script", uses: list[ScriptUse]) -> Iterator[tuple[ScriptUse, "Mistake"]]:
    """With no parser to go by, only a word that occurs nowhere in the code is wrong."""
    from toolhone.scripts.usage import Mistake

    if not any(use.call.arguments for use in uses) or script.forwards:
        return
    flags = tuple(dict.fromkeys(re.findall(r"--[a-z][\w-]+", script.text)))
    labels = re.findall(r"""(?m)(?:case |== ?)["']([\w-]+)["']|^\s*([\w|-]+)\)""", script.text)
    cases = {word for pair in labels for word in "".join(pair).split("|")}
    subcommands = tuple(sorted(cases & {use.call.subcommand for use in uses}))
    for use in uses:
        for flag in use.call.flags:
            if flag.startswith("--") and flag != "--help" and not script.mentions(flag):
                yield use, Mistake("flag", flag, flags)
        if subcommands and not script.mentions(use.call.subcommand):
            yield use, Mistake("subcommand", use.call.subcommand, subcommands)


def is_quoted(word: str, code: str) -> bool:
    return f'"{word}"' in code or f"'{word}'" in code


def says_it_is_wrong(text: str) -> bool:
    return bool(_IS_WRONG.search(text))


def _spans(block: Block) -> Iterator[Command]:
    """The commands in a paragraph's code spans, each with its line in the page."""
    for span in _SPAN.finditer(block.text):
        code, before = span[1], block.text[max(0, span.start() - 40) : span.start()]
        if (" -" in code or _SCRIPT.search(code)) and not says_it_is_wrong(before):
            found = commands(_as_shell(code)) if " " in code else [Command((code,), 0)]
            line = block.line_at(span.start())
            is_whole = " " in code and bool(_ORDER.search(before))
            yield from (
                each._replace(line=line, is_sound=each.is_sound and is_whole) for each in found
            )


def _lines(block: Block, before: str, variables: dict[str, str]) -> Iterator[Command]:
    """The commands in a block of code, each with its line in the page."""
    text = _CI_STEP.sub(r"\1", block.text) if block.language in ("yaml", "yml") else block.text
    if block.language in (*SHELLS, "text", "yaml", "yml"):
        lines = text.split("\n")
        # Only words that introduce the block can disown it.
        label = before[-40:] if len(before) <= 40 or before.endswith((":", "：")) else ""
        for each in _block_commands(_as_shell(text), variables):
            near = lines[max(0, each.line - 1) : each.line + 1]
            remarks = [label, *(line.partition("#")[2] for line in near)]
            if not any(says_it_is_wrong(_WHAT_IT_SKIPS.sub("", remark)) for remark in remarks):
                yield each._replace(line=block.line + each.line)


def _block_commands(text: str, variables: dict[str, str]) -> list[Command]:
    found = commands(text, variables)
    if not all(each.is_sound for each in found):  # output or prose among them spoils the rest
        found = [
            each._replace(line=text.count("\n", 0, line.start()) + each.line)
            for line in re.finditer(r"(?:.*\\\n)*.+", text)
            for each in commands(line[0], variables)
        ]
    joined: list[Command] = []
    for each in found:  # authors go on in the next line with no backslash, or after a comment
        if joined and re.match(r"--?[a-zA-Z]", each.words[0]):
            joined[-1] = joined[-1]._replace(is_sound=False)
        joined.append(each)
    return joined


def _as_shell(text: str) -> str:
    """Turn the notation of manuals into words that a shell parser takes. Lines stay as they are."""
    text = re.sub(r"(?m)^[ \t]*\$ ", "", text)
    text = re.sub(r"(?m)(?:\\[ \t]+(?:#.*)?| [`^])$", r" \\", text)
    text = _ANGLES.sub(lambda found: _placeholder(found[1]), text)
    pieces = _QUOTED.split(text)
    for _ in range(3 if "[" in text or "(-" in text else 0):  # they nest
        text = _BRACKETS.sub(_optional, "\0".join(pieces[::2]))
        if text.count("\0") == len(pieces) // 2:
            pieces[::2] = text.split("\0")
    pieces[::2] = [re.sub(r"(?<=[\w}])\|(?=[\w{-])", "¦", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _optional(found: re.Match[str]) -> str:
    """Optional flags are checked like any other. An optional value may be any number of words."""
    inner = found[1] or found[2]
    follows_flag = re.search(
        r"\s--[\w-]+ $", found.string[max(0, found.start() - 60) : found.start()]
    )
    if follows_flag and re.fullmatch(r"\w[\w|-]*", inner):  # `--date [YYYY-MM-DD]` is one value
        return _placeholder(inner)
    if not inner.startswith("-"):
        return "…" + "\0" * inner.count("\0")
    plain, alternatives = re.subn(r"\s\|\s|\|(?=-)", " ", inner)
    return f"{plain} …" if alternatives else plain


def _placeholder(name: str) -> str:
    return "{" + re.sub(r"\W", "_", name) + "}" + ("…" if "..." in name else "")
