"""What a script's command line takes, and what is wrong with one use of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from toolhone.core.findings import Location
from toolhone.scripts.shell import flag_of

Scalar = str | int | float | bool
Kind = Literal["string", "integer", "number", "boolean", "count"]

_PLACEHOLDER = re.compile(r"[$`{}<>*…]|\.\.\.|^[A-Z][A-Z_\d]*$")
# It may stand for any number of words.
_AND_SO_ON = re.compile(
    r"…|\.\.\.$|^\$\{?[@*]|\[@\]|^[${].*(?:arg|opt|flag|param|command|cmd|参数|选项)|^ARGS$|^OPTIONS$",
    re.I,
)


@dataclass
class Argument:
    name: str
    at: Location
    flags: tuple[str, ...] = ()  # none for a positional one
    negations: tuple[str, ...] = ()  # such as --no-round
    help: str = ""
    kind: Kind = "string"
    least: int = 1  # values
    most: int | None = 1
    repeats: bool = False  # the flag may be given again
    takes_rest: bool = False  # flags included
    choices: tuple[Scalar, ...] = ()
    bounds: dict[str, int | float] = field(default_factory=dict)  # by JSON Schema's keywords
    is_converted: bool = False  # before it is compared with the choices
    default: Scalar | None = None
    required: bool = False
    is_hidden: bool = False
    ends: bool = False  # like --version, so that nothing else is required

    @property
    def label(self) -> str:
        return max(self.flags, key=len, default=self.name)


@dataclass(eq=False)
class Parser:
    at: Location
    library: Literal["argparse", "click"] = "argparse"  # typer is built on click
    help: str = ""
    arguments: list[Argument] = field(default_factory=list)
    one_of: list[list[Argument]] = field(default_factory=list)  # each needs one of its arguments
    subcommands: dict[str, "Parser"] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    needs_subcommand: bool = False
    runs_alone: bool = True  # whether it is a command with no subcommand given
    abbreviates: bool = False
    file_prefixes: str = ""  # a word that starts with one names a file of arguments
    has_unread_arguments: bool = False
    has_unread_subcommands: bool = False

    @property
    def flags(self) -> dict[str, Argument]:
        return {flag: each for each in self.arguments for flag in (*each.flags, *each.negations)}

    @property
    def positionals(self) -> list[Argument]:
        return [each for each in self.arguments if not each.flags]

    @property
    def is_whole(self) -> bool:
        """Whether all of it could be read, its subcommands included."""
        parsers = (chain.parsers[-1] for chain in self.chains())
        return not any(p.has_unread_arguments or p.has_unread_subcommands for p in parsers)

    def chains(self, above: tuple["Parser", ...] = ()) -> Iterator["Chain"]:
        """Itself and every subcommand under it."""
        parsers = (*above, self)
        yield Chain((), parsers)
        for name, parser in self.subcommands.items():
            if parser not in parsers:
                for chain in parser.chains(parsers):
                    yield chain._replace(words=(name, *chain.words))


class Chain(NamedTuple):
    words: tuple[str, ...]  # the subcommands
    parsers: tuple[Parser, ...]  # one more, since the script's own comes first


class Mistake(NamedTuple):
    kind: Literal["flag", "abbreviation", "subcommand", "choice", "missing", "surplus"]
    word: str
    known: tuple[str, ...] = ()  # what could stand in its place
    under: str = ""  # the subcommands before it
    flag: str = ""  # that of a choice


def is_placeholder(word: str) -> bool:
    return bool(_PLACEHOLDER.search(word))


def mistakes(parser: Parser, words: Sequence[str]) -> list[Mistake]:
    """What the script would refuse. Words may be placeholders, and `a¦b` gives alternatives."""
    found = list(_Use(parser, list(words), "").mistakes())
    if any(word in ("-h", "--help") or _AND_SO_ON.search(word) for word in words):
        return [each for each in found if each.kind not in ("missing", "surplus")]
    return found


class _Use:
    """The words that one parser is given."""

    def __init__(self, parser: Parser, words: list[str], under: str) -> None:
        self.parser, self.words, self.under = parser, words, under
        self.flags = parser.flags
        self.given: list[Argument] = []
        self.values: list[str] = []
        self.is_lost = parser.has_unread_arguments  # which word is what can no longer be told

    def mistakes(self) -> Iterator[Mistake]:
        parser, words = self.parser, self.words
        positionals = parser.positionals
        rest = next((at for at, each in enumerate(positionals) if each.takes_rest), None)
        while words:
            word = words.pop(0)
            if word == "--" or (rest and len(self.values) >= rest):
                self.values += words
                self.is_lost = True
                break
            if flag_of(word.partition("¦")[0]):
                yield from self._flags(word)
            elif parser.subcommands and len(self.values) == len(positionals):
                yield from self._subcommand(word)
                break
            elif rest == 0:
                return
            else:
                self.values.append(word)
        else:
            if parser.needs_subcommand and not self._is_excused:
                yield Mistake("missing", "a subcommand", tuple(parser.subcommands), self.under)
        if not self._is_excused:
            yield from self._positionals(positionals)
            yield from self._required()

    @property
    def _is_excused(self) -> bool:
        return self.is_lost or any(each.ends for each in self.given)

    def _flags(self, word: str) -> Iterator[Mistake]:
        flag, equals, value = word.partition("=")
        for each in filter(flag_of, flag.split("¦")[1:]):
            if each not in self.flags and not self.parser.has_unread_arguments:
                yield Mistake("flag", each, tuple(self.flags), self.under)
        flag = flag.partition("¦")[0]
        longer = [name for name in self.flags if name.startswith(flag) and flag.startswith("--")]
        if flag in self.flags:
            argument = self.flags[flag]
        elif self.parser.abbreviates and len(longer) == 1:
            argument = self.flags[longer[0]]
            yield Mistake("abbreviation", flag, tuple(longer), self.under)
        else:
            is_joined = flag[:2] in self.flags  # such as -n5 or -vv
            if not (is_joined or flag in ("-h", "--help") or self.parser.has_unread_arguments):
                yield Mistake("flag", flag, tuple(self.flags), self.under)
            self.is_lost = True
            return
        self.given.append(argument)
        values = [value] if equals else self._take(argument)
        if len(values) < argument.least:
            yield Mistake("missing", f"a value for `{flag}`", under=self.under)
        for each in values:
            yield from self._choice(argument, each)

    def _take(self, argument: Argument) -> list[str]:
        taken: list[str] = []
        takes_flags = argument.takes_rest or self.parser.library == "click"
        while self.words and len(taken) != argument.most:
            if not takes_flags and (flag_of(self.words[0]) or self.words[0] == "--"):
                break
            taken.append(self.words.pop(0))
        return taken

    def _choice(self, argument: Argument, value: str) -> Iterator[Mistake]:
        known = tuple(map(str, argument.choices))
        # Among choices in capitals, a word in capitals is a value, unless it names the argument.
        is_value = value.isalpha() and any(map(str.isupper, known))
        is_value &= value.lower() not in argument.label.lower() + argument.name.lower()
        if not known or argument.is_converted or (is_placeholder(value) and not is_value):
            return
        for each in value.split("¦"):
            if each not in known and not (argument.kind == "number" and each[:1].isdigit()):
                yield Mistake("choice", each, known, self.under, argument.label)

    def _subcommand(self, word: str) -> Iterator[Mistake]:
        parser = self.parser
        names = [parser.aliases.get(each, each) for each in word.split("¦")]
        if len(names) == 1 and names[0] in parser.subcommands:
            under = f"{self.under} {word}".strip()
            yield from _Use(parser.subcommands[names[0]], self.words, under).mistakes()
            return
        if not (self.is_lost or parser.has_unread_subcommands or is_placeholder(word)):
            for name in names:
                if "/" in name or "." in name:
                    yield Mistake("missing", "a subcommand", tuple(parser.subcommands), self.under)
                elif name not in parser.subcommands:
                    yield Mistake("subcommand", name, tuple(parser.subcommands), self.under)
        self.is_lost = True

    def _positionals(self, positionals: list[Argument]) -> Iterator[Mistake]:
        values = list(self.values)
        spare = len(values) - sum(each.least for each in positionals)
        for each in positionals:
            more = (
                max(spare, 0) if each.most is None else min(max(spare, 0), each.most - each.least)
            )
            spare -= more
            taken, values = values[: each.least + more], values[each.least + more :]
            if len(taken) < each.least:
                yield Mistake("missing", f"`{each.name}`", under=self.under)
            for value in taken:
                yield from self._choice(each, value)
        if values and not self.parser.has_unread_subcommands:
            yield Mistake("surplus", values[0], tuple(self.flags), self.under)

    def _required(self) -> Iterator[Mistake]:
        groups = [[each] for each in self.parser.arguments if each.flags and each.required]
        for group in groups + self.parser.one_of:
            is_given = any(each in self.given or (self.values and not each.flags) for each in group)
            if group and not is_given:
                labels = " or ".join(f"`{each.label}`" for each in group)
                yield Mistake("missing", labels, under=self.under)
