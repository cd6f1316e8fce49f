"""Find the closed list of values that a parameter's description gives."""

import re
from functools import cache

from toolhone.audit.wording.phrases import Phrases, word_set
from toolhone.audit.wording.prose import Prose

_OPEN = Phrases(
    r"""
    e\.? ?g|such as|for example|for instance|examples?|etc|like|including|and so on|and more|
    others?|custom|common|separated|format:|an? (?:\w{1,20} )?(?:id|name|url|path|number|date)
    """,
    "例如|比如|譬如|[（(，,：]如|示例|[范範]例|等[。）)，]|等$|等等|分隔|分割|多[个個]",
)
_CLOSED = Phrases(
    r"""
    one of|either|(?:must|can|may|should) be(?: either| one of)?|choose(?: from| between)?|accepts|
    (?:option|value|choice)s(?: are|(?=:))|
    (?:valid|allowed|possible|supported|accepted|available|permitted)(?: \w{1,20})?(?: are|(?=:))
    """,
    """
    (?:可[选選](?:值|[项項]|[标標][志誌]|(?=[：:]))|取值|只能|[必][须須]|[枚列][举舉]值?|可以|支[持援])
    [为為是有]?
    """,
)
_SEPARATORS = (",", " or ", "|", "/", "、", "或", '"', "'", "，")
_NOT_VALUES = word_set("a an the valid yyyy dd to be is it if not and id name email url path slug")
_NEEDED_FOR = (" for ", " by ", " with ", "when ", "if ")
_LONGEST = 1500
_QUOTED = (
    r"""(?<![A-Za-z0-9`])(?<!via )(?<!use )[`'"“‘「]{1,3}([\w.+-][\w ./+-]{0,39})[`'"”’」]{1,3}"""
)
_GLOSS = r" ?[(（][^()（）]{1,40}[)）]"
_BETWEEN = r",? (?:or|and) | ?[,|/、] ?| ?或者? ?"


def listed_choices(about: Prose, *, is_choice: bool) -> list[str]:
    """Two values or more, or none. `is_choice` says that the name suggests a closed set."""
    if not any(sign in about.plain for sign in _SEPARATORS):
        return []
    values = _values(about, is_choice)
    is_closed = values and "..." not in about.plain and not about.find(_OPEN) and about.judged
    return values if is_closed else []


def _values(about: Prose, is_choice: bool) -> list[str]:
    text = " ".join(about.text[:_LONGEST].split())
    cue = about.find(_CLOSED)
    quoted = list(dict.fromkeys(_compiled(_QUOTED).findall(text)))
    if len(quoted) > 1 and (cue or is_choice or _are_alternatives(text)):
        return quoted
    if cue and (values := _row(text[cue.end() :], most_words=2)):
        return values
    for opener in ":：(（":
        values = _row(text.partition(opener)[2]) if opener in text else []
        # Two words in brackets are mostly an aside, as in "the owner (user or organization)".
        if len(values) > 2 or (values and (is_choice or opener in ":：")):
            return values
    if is_choice and (last := _compiled(r"\w{1,40}(?:,| or )").search(text)):
        return _row(text[last.start() :])
    return _row(text) if " or " in text or "|" in text else []


def _row(text: str, most_words: int = 1) -> list[str]:
    """The values that `text` begins with, if they run to the end of their sentence."""
    text = _compiled(_GLOSS).sub("", text.lstrip(":： ["))
    row = _compiled(r"\.(?: |$)|,? [Dd]efault|[;)\]。，；）]").split(text, maxsplit=1)[0]
    values = [value.strip() for value in _compiled(_BETWEEN).split(row)]
    is_row = all(
        0 < len(value.split()) <= most_words
        and len(value) <= (40 if value.isascii() else 6)
        and _NOT_VALUES.isdisjoint(value.lower().split())
        for value in values
    )
    is_alternatives = len(values) > 2 or (len(values) == 2 and " and " not in row)
    return values if is_row and is_alternatives else []


def _are_alternatives(text: str) -> bool:
    """Quoted values in a row, unless they are what the parameter is needed for."""
    row = _compiled(rf"""[`'"”’」](?:{_GLOSS})?(?:{_BETWEEN}|，)[`'"“‘「]""").search(text)
    return row is not None and not any(word in text[: row.start()].lower() for word in _NEEDED_FOR)


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source)
