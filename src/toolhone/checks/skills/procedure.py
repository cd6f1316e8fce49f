"""A skill's body read as a procedure: its triggers, its loop, when it stops and its edge cases.

These are the plain wordings only, in English and Chinese, and what they find is a lead for
`review`. Where one is wrong, do not add an exception.
"""

import re
from bisect import bisect_right
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Library
from toolhone.checks.skills.markdown import Block, Page
from toolhone.checks.wording.language import language
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.skills import Skill
from toolhone.core.text import shorten

_CLAUSE_STARTS = (". ", ", ", "; ", ": ", " and ", "\nand ", " then ", "\nthen ")


class Orders:
    """Phrases that count only where they open a clause. Chinese ones count anywhere."""

    def __init__(self, english: str, chinese: str) -> None:
        self._sources = [re.sub(r"\n\s*", "", source) for source in (english, chinese)]

    def search(self, clauses: str, chinese: bool) -> re.Match[str] | None:
        """In text that has one clause a line, where a leading line break makes the scan fast."""
        found = re.search(rf"(?m)\n(?:{self._sources[0]})(?![a-z])", clauses)
        return found or (re.search(self._sources[1], clauses) if chinese else None)


TRIGGER = Phrases(
    r"""when(?:ever)?(?! (?:needed|necessary))|if|triggers?|triggered|before|after|during|asks?
    |asked|wants?|needs?|mentions?|requests?|questions?|any ?time|(?:used?|useful|ideal|best|invoke
    |load|apply)(?: \w+){0,2} (?:for|to|on|in|as|while)""",
    r"[当當].{1,80}[时時]|[时時](?:候|使用|[，,。])|用[于於]|[适適][用合]|[触觸][发發]|如果|用[户戶]",
)
TRIGGER_HEADING = Phrases(
    r"when to (?:use|apply|invoke)|triggers?|use (?:this skill )?when",
    r"何[时時]使用|[触觸][发發]|[适適]用[场場]景",
)
LOOP = Orders(
    r"""repeat(?=\W*$| (?:steps?|this|it|until|from|for))|(?:go back|return|loop back) to step
    |iterate(?=\W*$| on| until)|start (?:again|over)|keep (?:(?:refin|improv|revis|polish|try|go|do
    |generat|check|poll|iterat)ing)|continue \w+ing it|retry|try again|poll""",
    r"""重[复複覆](?:[执執]行|以上|上述|第|步[骤驟]|直|[。，])|(?:回到|返回)(?:第|步[骤驟])|重[试試]
    |(?:反[复複覆]|不[断斷]|循[环環]|[继繼][续續])(?:修改|[优優]化|[调調]整|[执執]行|迭代)""",
)
STOP = Phrases(
    r"""until|stop|done|finish(?:ed)?|at most|no more than|up to \w+|max(?:imum)?|give up|once|twice
    |enough|for (?:each|every)|\w+ (?:times|rounds|attempts|tries|iterations)""",
    r"直[到至]|[为為]止|最多|至多|不超[过過]|停止|[结結]束|每[个個]|[一二两兩三四五\d][次轮輪]",
)
FAILURE = Phrases(
    r"""fail\w{0,4}|errors?|troubleshoot\w*|fall ?back|unavailable|time[sd]? ?out|retry|otherwise
    |edge cases?|not found|no results?|empty""",
    r"失[败敗]|[错錯][误誤]|[报報出][错錯]|[异異]常|超[时時]|找不到|[为為]空|否[则則]|[边邊]界",
)
VAGUE = Phrases(r"vague|unclear|ambiguous|clarif\w+", r"模糊|含糊|不明[确確]|不清楚|澄清")
BRANCH = Orders(r"if|unless|otherwise|when|depending on|prefer", r"如果|若|否[则則]|除非")
_FINISH = Orders(
    r"(?:stop|finish|end|you are done|done) (?:when|once|after|if)",
    r"[为為]止|[时時就即](?:停止|[结結]束)",
)


class Said(NamedTuple):
    """A clause, in lower case."""

    text: str
    line: int

    def __str__(self) -> str:
        return f'"{shorten(self.text, 70)}"'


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
    """Of a skill in another language, it finds nothing."""

    def __init__(self, skill: Skill, page: Page) -> None:
        self.skill = skill
        prose = [block for block in page.blocks if block.kind != "code"]
        self.language = language(" ".join(block.text for block in prose[:30]))
        self.prose = prose if self.language != "other" else []
        self.headings = [block for block in self.prose if block.kind == "heading"]
        self.steps = [block for block in self.prose if block.kind == "step"]
        # Bullets and tables mostly describe. Steps and paragraphs give the orders.
        self._directions = [block for block in self.prose if block.kind in ("step", "text")]

    def order(self, orders: Orders) -> Said | None:
        """The first of them in a step or a paragraph."""
        text, ends = self._clauses
        if not (found := orders.search(text, self.language == "zh")):
            return None
        start = text.rfind("\n", 0, found.start() + 1) + 1
        block = self._directions[bisect_right(ends, start)]
        return Said(text[start : start + 200].partition("\n")[0], block.line)

    def line(self, phrases: Phrases, blocks: list[Block] | None = None) -> int | None:
        """That of the first block with one of the phrases, of those given or of all the prose."""
        among = self.prose if blocks is None else blocks
        return next((block.line for block in among if phrases.search(block.text)), None)

    @cached_property
    def parts(self) -> Parts:
        loop = self.order(LOOP)
        start = loop.line if loop else self.steps[0].line if self.steps else None
        rest = [block for block in self.prose if loop and block.line >= loop.line]
        stop = self.order(_FINISH)
        conditions = [
            b for b in self.prose if "If " in b.text or "如果" in b.text or "若" in b.text
        ]
        triggers = self.skill.locate(("description",)).line if states_trigger(self.skill) else None
        return Parts(
            triggers=triggers or self.line(TRIGGER_HEADING, self.headings),
            loop=start,
            stop=self.line(STOP, rest) or (stop.line if stop else None),
            edge_cases=self.line(FAILURE, self.headings)
            or self.line(FAILURE, conditions)
            or self.line(VAGUE, conditions),
        )

    @cached_property
    def _clauses(self) -> tuple[str, list[int]]:
        """The directions with one clause a line, and where each block ends in that."""
        texts = ["\n" + block.text.lower().replace("\n", " ") for block in self._directions]
        text = "".join(texts)
        for start in _CLAUSE_STARTS:  # each keeps its length, and so the offsets hold
            text = text.replace(start, start[:-1] + "\n")
        return text, list(accumulate(map(len, texts)))


def procedures(corpus: Corpus) -> dict[Skill, Procedure]:
    bundles = corpus.derive(Library).bundles
    return {skill: Procedure(skill, bundle.main.page) for skill, bundle in bundles.items()}


def four_parts(corpus: Corpus) -> dict[Skill, Parts]:
    return {skill: procedure.parts for skill, procedure in corpus.derive(procedures).items()}


def states_trigger(skill: Skill) -> bool:
    fields = skill.fields
    return bool(
        fields.get("when_to_use") or fields.get("paths") or TRIGGER.search(skill.description)
    )
