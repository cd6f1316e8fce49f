"""Find skills whose descriptions claim the same requests."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import Word, read
from toolhone.checks.skills.hosts import CLAUDE_CODE_ENTRY, advertised, is_listed
from toolhone.checks.wording.language import language
from toolhone.checks.wording.phrases import word_set
from toolhone.core.skills import Skill
from toolhone.core.words import has_cjk, stem, words

SURE, LIKELY = 0.6, 0.4  # the share of their topics that two descriptions have in common
_WINDOW = 20  # a skill meets only so many others for each topic, which keeps the time linear
_SHORT = range(4, 9)  # the topics of a description of one or two plain sentences

# What nearly any description says, whatever it is about.
_BOILERPLATE = word_set(
    """use used using skill skills user users ask asks asked asking want wants need needs help helps
    when whenever someone request requests mention mentions say says should must give gives turn
    turns share shares paste pastes provide provides including include includes best practices
    master implement implementing pattern patterns build building create creates creating make makes
    guide comprehensive production ready work working trigger triggers like such also covers
    用户 使用 使用者 需要 想要 要求 请求 帮助 技能 适用 用于 时使用 提供"""
)
_DOERS = word_set("assistant builder creator generator helper maker tool writer")
_ZH_SMALL = re.compile("[把将成为时要需的和或与及当请给]")
_PROPER_NAME = re.compile(r"(?<![.!?:] )(?<!^)\b[A-Za-z]*[A-Z][\w+#]*", re.ASCII)


@dataclass(eq=False)
class Claim:
    """The requests that a skill asks for."""

    skill: Skill
    text: str

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each topic of the name and the description, with a word that stands for it."""
        name = self.skill.name * (language(self.text) == "en")  # in Chinese it is often pinyin
        return _topics(name) | _topics(self.text)

    @cached_property
    def senses(self) -> set[str]:
        every = read(self.text) + read(self.skill.name)
        return {_key(sense) for word in every for sense in word.senses} | set(self.topics)

    @cached_property
    def parts(self) -> list[str]:
        return re.findall(r"[^\W_]+", self.skill.name.lower())

    def own_words(self, other: "Claim") -> list[Word]:
        """Words that both its name and its description have, and that the other skill lacks."""
        ours, theirs = self.text.lower(), f"{other.skill.name} {other.text}".lower()
        parts = [part for part in self.parts if part[:5] in ours and part[:5] not in theirs]
        own = [word for part in parts for word in read(part) if not word.is_small]
        return [word for word in own if _key(word.concept) not in other.senses]

    @cached_property
    def products(self) -> set[str]:
        return set(_topics(" ".join(_PROPER_NAME.findall(self.text))))


@dataclass
class Rivals:
    skills: list[Skill]
    shared: list[str]
    sure: bool


def rivals(corpus: Corpus) -> list[Rivals]:
    """Groups around their first skill, so that n copies are one finding."""
    groups: dict[tuple[Claim, bool], Rivals] = {}
    claimants: dict[str, list[Claim]] = defaultdict(list)
    for claim in _claims(corpus):
        met = Counter(chain.from_iterable(claimants[key][-_WINDOW:] for key in claim.topics))
        close = [other for other, count in met.most_common(5) if _may_compete(other, claim, count)]
        score, first = max(((_rivalry(o, claim), o) for o in close), key=_score, default=(0, claim))
        if score >= LIKELY:
            shared = _shared_words(first, claim)
            sure = score >= SURE
            group = groups.setdefault((first, sure), Rivals([first.skill], shared, sure))
            group.skills.append(claim.skill)
        else:
            for key in claim.topics:
                claimants[key].append(claim)
    return list(groups.values())


def _may_compete(a: Claim, b: Claim, shared: int) -> bool:
    """Two topics are enough for short descriptions, unless the names show one family."""
    are_short = len(a.topics) in _SHORT and len(b.topics) in _SHORT
    return shared > 2 or (shared == 2 and are_short and set(a.parts).isdisjoint(b.parts))


def _shared_words(a: Claim, b: Claim) -> list[str]:
    written = set(words(a.text))
    common = (word for key, word in a.topics.items() if key in b.senses)
    return [word for word in common if word in written or not word.isascii()]


def _score(pair: tuple[float, Claim]) -> float:
    return pair[0]


def _claims(corpus: Corpus) -> list[Claim]:
    """One for each name: a skill is often installed once for each host."""
    named = {skill.name: skill for skill in corpus.skills if is_listed(skill)}
    texts = {skill: advertised(skill)[:CLAUDE_CODE_ENTRY] for skill in named.values()}
    return [Claim(skill, text) for skill, text in texts.items() if language(text) != "other"]


def _rivalry(a: Claim, b: Claim) -> float:
    common = len(a.topics.keys() & b.senses) + len(b.topics.keys() & a.senses)
    share = common / (len(a.topics) + len(b.topics))
    if share < LIKELY or _names(a, b) or _names(b, a) or _are_opposed(a, b):
        return 0
    products = [a.products - b.senses, b.products - a.senses]
    own = [a.own_words(b), b.own_words(a)]
    is_family = not set(a.parts).isdisjoint(b.parts)
    insist = _insists(a, own[0]) and _insists(b, own[1])
    if all(products) or ((is_family or insist) and _are_siblings(*own)):
        return 0
    # A general skill beside a special one is often meant.
    is_special = (
        any(products)
        or len(set(a.parts) & set(b.parts)) > 1
        or set(a.parts) < set(b.parts)
        or set(b.parts) < set(a.parts)
    )
    if is_special:
        return LIKELY if share >= SURE else 0
    return LIKELY if all(own) else share


def _insists(claim: Claim, own: list[Word]) -> bool:
    """A word in both what the skill does and when to use it is its subject."""
    return any(claim.text.lower().count(word.text) > 1 for word in own)


def _are_siblings(first: list[Word], second: list[Word]) -> bool:
    """Each has its own subject, or each its own action. A name for a doer tells nothing."""
    kinds = [
        {bool(word.verbs) and not word.is_noun for word in own if word.text not in _DOERS}
        for own in (first, second)
    ]
    return bool(kinds[0] & kinds[1])


def _names(claim: Claim, other: Claim) -> bool:
    if other.skill.name not in claim.text:
        return False
    name = re.escape(other.skill.name)
    pattern = name if "-" in name else rf"(?:use|see) (?:the )?`?{name}|{name}`? skill"
    return re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", claim.text, re.ASCII) is not None


def _are_opposed(a: Claim, b: Claim) -> bool:
    """Such as `import` and `export`, or `csv-to-json` and `json-to-csv`."""
    if sorted(a.skill.name.split("-to-")) == sorted(b.skill.name.split("-to-")):
        return True
    first, second = ([v for w in read(c.skill.name) for v in w.verbs[:1]] for c in (a, b))
    if a.parts[1:] == b.parts[1:] and {v.name for v in first[:1] + second[:1]} == {
        "create",
        "update",
    }:
        return True
    return any(x.name in y.opposites or y.name in x.opposites for x in first for y in second)


def _topics(text: str) -> dict[str, str]:
    return {key: word.text for word in read(text) for key in _keys(word)}


@cache
def _keys(word: Word) -> tuple[str, ...]:
    if word.is_small or word.text in _BOILERPLATE or len(word.text) < 2:
        return ()
    if has_cjk(word.concept):  # a run that the vocabulary lacks
        runs = _ZH_SMALL.split(word.text)
        return tuple(run[at : at + 2] for run in runs for at in range(len(run) - 1))
    return (_key(word.concept),)


@cache
def _key(concept: str) -> str:
    """Short enough that `summarise` meets `summary`."""
    return stem(concept)[:6]
