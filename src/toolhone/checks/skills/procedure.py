"""A skill's body read as a procedure: its triggers, its loop, when it stops and its edge cases."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from itertools import groupby, islice, pairwise
from operator import attrgetter

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import read
from toolhone.checks.skills import cues
from toolhone.checks.skills.clauses import MOST_ORDERS, Clauses, Order
from toolhone.checks.skills.library import Library
from toolhone.checks.skills.markdown import Block, Page
from toolhone.checks.skills.openings import Opening, without
from toolhone.checks.wording.language import language
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.skills import Skill

SHELLS = ("", "bash", "sh", "shell", "console", "zsh", "powershell", "shell-session")

_FEW_BLOCKS = 20
_TOOL = re.compile(
    r"`(?:mcp__[\w-]{1,64}__)?([a-z]{2,20}(?:[_A-Z][a-z0-9]{1,30}){1,6}|(?<=__)[a-z]+)(?:\(\))?`"
    r"|(?<= )([a-z]{2,20}(?:_[a-z0-9]{1,30}){1,6})(?=[ ,]|\.?$|\. )"
)


@dataclass(frozen=True)
class Parts:
    """The line of SKILL.md on which each part is first met, if it is."""

    triggers: int | None
    loop: int | None
    stop: int | None
    edge_cases: int | None

    def to_json(self) -> dict[str, int | None]:
        return asdict(self)


class Procedure:
    """Of a skill in a language that is not judged, it finds nothing."""

    def __init__(self, skill: Skill, page: Page) -> None:
        self.skill = skill
        prose = [block for block in page.blocks if block.kind != "code"]
        self.language = language(" ".join(block.text for block in prose[:30]))
        self.blocks = page.blocks if self.language != "other" else []
        self.prose = prose if self.blocks else []
        sections = groupby(self.blocks, attrgetter("headings"))
        self._sections = [(_role(headings), list(blocks)) for headings, blocks in sections]
        # Examples, lists of pitfalls and tables describe. They give no orders.
        self.directions = [
            block
            for role, blocks in self._sections
            if role != "aside"
            for block in blocks
            if block.kind in ("text", "item", "step")
        ]
        self._orders: dict[Opening, list[Order]] = {}

    def orders(self, opening: Opening) -> list[Order]:
        """Those in steps and paragraphs. Outside a procedure, a bullet is advice."""
        if opening not in self._orders:
            self._orders[opening] = self._clauses.orders(opening)
        return self._orders[opening]

    def advice(self, opening: Opening, *signs: str) -> list[Order]:
        """Orders in bullets too. An English block can have one only if it has one of the signs."""
        blocks = self.directions
        if signs and self.language == "en":
            met = list(filter(self.mentions, signs))
            blocks = [b for b in blocks if any(map(b.text.lower().count, met))] if met else []
        return Clauses(blocks, self.language == "zh").orders(opening) if blocks else []

    def mentions(self, sign: str) -> bool:
        """A cheap test that spares a search."""
        return sign in self._lower

    @cached_property
    def _lower(self) -> str:
        return " ".join([block.text for block in self.prose]).lower()

    @cached_property
    def _clauses(self) -> Clauses:
        blocks = [b for b in self.directions if b.kind != "item" or self.is_acted_on(b)]
        return Clauses(blocks, self.language == "zh")

    def find(self, phrases: Phrases, blocks: Iterable[Block] | None = None) -> Block | None:
        """The first block that has one of the phrases, of those given or of all the prose."""
        among = self.prose if blocks is None else blocks
        return next((block for block in among if phrases.search(block.text)), None)

    def around(self, block: Block) -> list[Block]:
        """The block, with the two before it and the one after it in its section."""
        at = self.prose.index(block)
        return [b for b in self.prose[max(0, at - 2) : at + 2] if b.headings == block.headings]

    def is_step(self, block: Block) -> bool:
        return block.line in self._step_lines

    @cached_property
    def _step_lines(self) -> set[int]:
        return {block.line for block in self.steps}

    def is_acted_on(self, block: Block) -> bool:
        """A step, or any direction of a short skill that is written as plain prose."""
        return self.is_step(block) or (self._is_plain and block in self.directions)

    @cached_property
    def _is_plain(self) -> bool:
        return len(self.blocks) <= _FEW_BLOCKS and self.blocks == self.prose and not self.steps

    @cached_property
    def steps(self) -> list[Block]:
        found: list[Block] = []
        for role, blocks in self._sections:
            if role == "steps":
                found += blocks
            elif not role:
                # Authors often leave a step's code unindented.
                found += [
                    block
                    for before, block in pairwise([blocks[0], *blocks])
                    if block.kind == "step"
                    or (block.kind == "code" and (block.depth or before.kind == "step"))
                ]
        return found

    @cached_property
    def tools(self) -> list[Order]:
        """Names of the form `verb_noun` in the directions, which need no toolset to be known."""
        coded = (block for block in self.directions if "`" in block.text or "_" in block.text)
        found = (Order(m[1] or m[2], block) for block in coded for m in _TOOL.finditer(block.text))
        return list(islice((order for order in found if _is_action(order.clause)), MOST_ORDERS))

    @cached_property
    def commands(self) -> list[Order]:
        """The first line of each block of shell commands among the steps."""
        return [
            Order(next(iter(re.findall(r"(?m)^[^#\n].*", block.text)), "").lower(), block)
            for block in self.steps
            if block.kind == "code" and block.language in SHELLS[1:]
        ]

    @cached_property
    def stop(self) -> Block | None:
        """What ends the work. What ends the retries of a failed call does not."""
        for block in filter(lambda block: cues.STOP.search(block.text), self.prose):
            if cues.STOP.search(without(cues.RECOVERY, without(cues.NEVER_STOP, block.text))):
                return block
        return None

    @cached_property
    def foresees_failure(self) -> bool:
        return self.mentions(" error") or self.mentions(" fail") or bool(self.find(cues.FAILURE))

    @cached_property
    def parts(self) -> Parts:
        headings = [block for block in self.prose if block.kind == "heading"]
        loops = [order.block for order in (*self.orders(cues.LOOP), *self.orders(cues.RETRY))]
        branches = [order.block for order in self.advice(cues.BRANCH)]
        triggers = _line(self.find(cues.TRIGGER_HEADING, headings))
        if states_trigger(self.skill):
            triggers = self.skill.locate(("description",)).line
        return Parts(
            triggers=triggers,
            loop=_line(next(iter(loops or self.steps), None)),
            stop=_line(self.find(cues.END, loops) or self.stop),
            edge_cases=_line(
                self.find(cues.EDGE_HEADING, headings)
                or self.find(cues.FAILURE, branches)
                or self.find(cues.VAGUE_FEEDBACK, branches)
            ),
        )


def procedures(corpus: Corpus) -> dict[Skill, Procedure]:
    bundles = corpus.derive(Library).bundles
    return {skill: Procedure(skill, bundle.main.page) for skill, bundle in bundles.items()}


def four_parts(corpus: Corpus) -> dict[Skill, Parts]:
    return {skill: procedure.parts for skill, procedure in corpus.derive(procedures).items()}


def states_trigger(skill: Skill) -> bool:
    if skill.fields.get("when_to_use") or skill.fields.get("paths"):
        return True
    return bool(cues.TRIGGER.search(without(cues.EMPTY_TRIGGER, skill.description)))


def _is_action(name: str) -> bool:
    first = read(name)[0]
    return bool(first.verbs) and (not first.is_noun or first.verbs[0].effect == "read")


def _line(block: Block | None) -> int | None:
    return block.line if block else None


def _role(headings: tuple[str, ...]) -> str:
    """What the nearest telling heading makes of a section. The title names only the topic."""
    for heading in headings[:0:-1]:
        if role := _heading_role(heading):
            return role
    return "steps" if headings and _heading_role(headings[0]) == "steps" else ""


@cache
def _heading_role(heading: str) -> str:
    if cues.STEP_HEADING.match(heading):
        return "steps"
    if cues.ASIDE.search(heading):
        return "aside"
    return "steps" if cues.PROCEDURE_HEADING.search(heading) else ""
