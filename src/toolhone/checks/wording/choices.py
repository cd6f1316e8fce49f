"""Find the closed list of values that a parameter's description gives."""

import re
from functools import cache

from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.prose import Prose

_OPEN = Phrases(
    r"""
    e\.? ?g|such as|for example|for instance|examples?|etc|like|including|and so on|and more|
    others?|custom|common|separated|format:|an? (?:\w{1,20} )?(?:id|name|url|path|number|date)|
    or (?:an?|any) (?!one )\w{1,20}|or (?:above|higher|later|newer|more|less)|
    (?<=['"`], )or (?:string|text|number|integer)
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
_TYPES = word_set("number string text integer")
_NEEDED_FOR = (" for ", " by ", " with ", "when ", "if ")
# The shape of a value, and no value: `<width>x<height>`, `#RRGGBB`, `YYYY-MM`, `image/png`.
_LAYOUT = (
    r"""#[\w,#]|<\w{1,30}>[^\s,]|YYYY|[`'"]\w{1,9}:\w{1,9}[`'"]|"""
    r"(?<![`'\"])\b(?:image|audio|video|application)/\w{1,30}\)"
)
# A quoted word that says when, and not what: `on "update"`, `used by "add" and "update"`.
_OCCASION = (
    r"""(?i)(?:\b(?:on|(?:used|needed|required|ignored) (?:by|for|with))\s|\w=)"""
    r"""[`'"][\w-]{1,40}[`'"](?:(?:,|,? and|,? or) [`'"][\w-]{1,40}[`'"]){0,9}"""
)
_DEFAULTS = r"\([Dd]efaults?(?::| to| is) [^()]{1,80}\)"
_LONGEST = 1500
_LEAD = 120  # further on, a list with no cue is about something else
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
    return values if is_closed and not _compiled(_LAYOUT).search(about.text[:_LONGEST]) else []


def _values(about: Prose, is_choice: bool) -> list[str]:
    text = " ".join(about.text[:_LONGEST].split())
    cue = about.find(_CLOSED)
    # Blanked and not cut out, so that the cue keeps its place.
    text = _compiled(_OCCASION).sub(lambda found: "_" * len(found[0]), text)
    quoted = list(dict.fromkeys(_compiled(_QUOTED).findall(text)))
    if len(quoted) > 1 and (cue or is_choice or _are_alternatives(text)):
        return quoted
    if cue and (values := _row(text[cue.end() :], most_words=2)):
        return values
    text = _compiled(_DEFAULTS).sub("", text)
    for opener in ":：(（":
        values = _row(text.partition(opener)[2]) if opener in text[:_LEAD] else []
        # Two words in brackets are mostly an aside, as in "the owner (user or organization)".
        if len(values) > 2 or (values and (is_choice or opener in ":：")):
            return values
    if is_choice and (last := _compiled(r"\w{1,40}(?:,| or )").search(text)):
        return _row(text[last.start() :])
    values = _row(text) if " or " in text or "|" in text else []
    return values if _TYPES.isdisjoint(map(str.lower, values)) else []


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
    is_mixed = "(" in row or ("," in row and re.search(r"\w/\w", row))  # prose, or paths
    return values if is_row and is_alternatives and not is_mixed else []


def _are_alternatives(text: str) -> bool:
    """Quoted values in a row, unless they are what the parameter is needed for."""
    row = _compiled(rf"""[`'"”’」](?:{_GLOSS})?(?:{_BETWEEN}|，)[`'"“‘「]""").search(text)
    if row is None or any(word in text[: row.start()].lower() for word in _NEEDED_FOR):
        return False
    if " and " in row[0] and "," not in row[0]:
        return False
    # `"on" or "off" for switches` leaves the other cases open.
    return not _compiled(r"""[^`'"]{1,40}[`'"] for """).match(text, row.end())


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source)
