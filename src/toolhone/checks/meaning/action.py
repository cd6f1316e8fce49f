"""What a tool does and to what, going by its name and the first sentence of its description."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from toolhone.checks.meaning.vocabulary import Consequence, Verb, Word, read
from toolhone.core.tools import ToolSpec

_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?:\s|$)|[。！？；\n]")
_LEADING_TAG = re.compile(r"^\s*(?:\[[^\]]*\]|【[^】]*】)?\s*")
_LONGEST_SENTENCE = 240
_NEVER_NOUNS_FIRST = frozenset({"start", "stop", "set"})
_PLAINEST = frozenset({"get", "list", "create", "add", "update", "delete"})


@dataclass(eq=False)
class Action:
    name_words: tuple[Word, ...]
    opening: str  # the first sentence of the description
    sentence: tuple[Word, ...]  # its words
    named: Word | None  # the verb of the name
    described: Word | None  # the verb that the description opens with

    @cached_property
    def verb(self) -> Verb | None:
        """The name's verb, in the sense that the description bears out; else the description's."""
        said = self.described.verbs if self.described else ()
        verbs = self.named.verbs if self.named else said
        return next((verb for verb in verbs if verb in said), verbs[0] if verbs else None)

    @property
    def effect(self) -> Consequence | None:
        """Whether it reads, writes or destroys. None where the words do not tell."""
        verb = self.verb
        return verb.effect if verb else None

    @property
    def object(self) -> tuple[str, ...]:
        """The concepts that the name holds beside its verb."""
        return tuple(w.concept for w in self.name_words if w is not self.named and not w.is_small)


def action_of(tool: ToolSpec) -> Action:
    return _action(tool.name[:_LONGEST_SENTENCE], tool.description[: 2 * _LONGEST_SENTENCE])


@lru_cache(maxsize=50_000)
def _action(name: str, description: str) -> Action:
    opening = _SENTENCE_END.split(_LEADING_TAG.sub("", description), maxsplit=1)[0]
    name_words, sentence = read(name), read(opening[:_LONGEST_SENTENCE])
    described = _opening_verb(sentence)
    return Action(name_words, opening, sentence, _name_verb(name_words, described), described)


def _opening_verb(sentence: tuple[Word, ...]) -> Word | None:
    if not all(word.text.isascii() for word in sentence[:3]):
        # Chinese puts the means first: 按关键词搜索笔记.
        verbs = [w for w in sentence if w.verbs and w.verbs[0].name != "apply"]
        return next((word for word in verbs if len(word.text) > 1), verbs[0] if verbs else None)
    for at, word in enumerate(sentence):
        is_preamble = word.text == "use" or word.is_small or word.text.endswith("ly")
        if word.verbs and word.text != "use" and not (at and sentence[at - 1].text in ("a", "the")):
            return word
        if not is_preamble:
            break
    return None


def _name_verb(name: tuple[Word, ...], described: Word | None) -> Word | None:
    """Many nouns are verbs too (`order_status`, `label_write`), so the description has a say."""
    verbs = [word for word in name if word.verbs and word.text != "new"]
    said = described.verbs[0] if described else None
    sure = [word for word in verbs if not (word.is_noun or word.is_small or word.is_plural)]
    agreed = [word for word in (*sure, *verbs) if said in word.verbs]
    first = name[0] if verbs and verbs[0] is name[0] and not name[0].is_plural else None
    if first and (first is described or first.text in _NEVER_NOUNS_FIRST):
        return first
    if first and first in sure and first.verbs[0].name in _PLAINEST:
        return first
    if sure:
        return agreed[0] if agreed and agreed[0] in sure else sure[0]
    if agreed:
        return agreed[0]
    if described and any(word.text.startswith(described.text) for word in name[1:]):
        return None  # `text_splitter` splits, and texts nobody
    reads = said is not None and said.effect == "read"
    is_borne_out = first and said and any((v.effect == "read") == reads for v in first.verbs)
    return first if is_borne_out else None
