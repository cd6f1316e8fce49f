"""The values and the bounds that a parameter's description states."""

import re
from functools import cache

from toolhone.checks.wording.phrases import Phrases, word_set

CHOICE_NAMES = word_set("""
    mode type kind status state action operation method format order direction sort level priority
    severity style strategy unit units visibility role category
""")

_OPEN = Phrases(
    r"e\.? ?g|such as|for instance|examples?|etc|like|includ\w+|and so on|and more|others?|"
    r"custom|common|separated|any|typically|usually",
    "例如|比如|[（(，,：]如|示例|等|分隔|多[个個]",
)
_CUE = (
    r"(?i:one of|(?:option|value|choice)s(?: are|(?=:))|"
    r"(?:valid|allowed|possible|supported|accepted|available)(?: \w{1,20})?(?: are|(?=:)))"
    r"|可[选選]值?[为為是有]?|取值[为為]?|只能[为為是]?|必[须須][为為是]"
)
_WEAK_CUE = r"(?i:either|(?:must|can|should) be)|^|^[^.]{0,100}?(?:[:：(（]| \[)"
_QUOTED = r"""[`'"“‘]{1,2}([\w.+-][\w .+/-]{0,39})[`'"”’]{1,2}"""
_BARE = r"([A-Za-z0-9](?:[A-Za-z0-9_+-]|\.(?=\w)){0,39})"
_GLOSS = r"(?: ?[(（][^()（）]{1,80}[)）])?"
_BETWEEN = r"(?:, (?:or|and) | or | ?[,|/、，] ?| ?或者? ?)"
_END = r"(?= ?(?:$|\.(?: |$)|[)\];。；）]|[,，]? ?(?:[Dd]efault|默认)))"
_EXPLAINED = r"""(?<![\w`])[`'"]([\w-]{1,40})[`'"](?: ?[:=]| [-–—] | (?:for|to) | \()"""
_FORMAT = r"(?i)(?:image|audio|video|text|application|yyyy|mm)/|/.*,|,.*/|^\w+,\w+$"  # or "lat,lon"
_NOT_VALUES = word_set("id name url path email string number integer null omitted empty")

_NUMBER = r"-?\d{1,3}(?:,\d{3})+(?!\d)|-?\d+(?:\.\d+)?"
_MAXIMUM = Phrases(
    rf"""
    (?:(?:max|maximum)(?: value| allowed)?(?: is| of|:|\.| ?=)?|at most|up to|
    (?:between|range:?|from) (?:{_NUMBER}) ?(?:and|to|-)|(?<=\()(?:{_NUMBER}) ?(?:to|-|–)) ?
    (?P<top>{_NUMBER})(?![,.]?\d|[%π])(?: (?P<unit>[a-z]+))?
    """,
    rf"(?:最[大多]值?[为為：:]?|[范範][围圍][为為：:]? ?\d+ ?[-~到]) ?(?P<top>{_NUMBER})(?P<unit>)",
)
_HEDGE = Phrases(r"e\.? ?g|example|recommend\w*|typical\w*|usually|suggest\w*|if|unless|for \w+,")


def listed_choices(text: str, *, name: str = "") -> list[str]:
    """The closed list of values that `text` gives: two or more, or none.

    A bare row of words counts after a cue such as "one of", or where the parameter's last word,
    `name`, is one such as `mode`. A row of examples does not.
    """
    if not any(sign in text for sign in (",", " or ", "|", "/", "、", "，", "或", "\n")):
        return []
    text = " ".join(text[:1500].split())
    weak = f"{_CUE}|{_WEAK_CUE}"
    is_choice = name in CHOICE_NAMES
    for opening, value in (
        (weak if is_choice or " or " in text or "|" in text else _CUE, _QUOTED),
        (weak if is_choice else _CUE, _BARE),
    ):
        if value is _QUOTED and not any(quote in text for quote in "`'\"“‘"):
            continue
        if row := _row(opening, value).search(text):
            values = re.findall(value + _GLOSS, re.sub(r" (?:or|and) |或者?", ",", row[1]))
            is_prose = value is _BARE and not _NOT_VALUES.isdisjoint(map(str.lower, values))
            is_format = value is _BARE and re.search(_FORMAT, row[1])
            return [] if is_prose or is_format or _is_open(text) else list(dict.fromkeys(values))
    # Each value may be followed by what it does, as in a bulleted list.
    values = list(dict.fromkeys(re.findall(_EXPLAINED, text))) if is_choice else []
    return values if len(values) > 1 and not _is_open(text) else []


def _is_open(text: str) -> bool:
    return "..." in text or "…" in text or _OPEN.search(text) is not None


def has_cue(text: str) -> bool:
    """Whether `text` says that its list is whole, as "one of" does."""
    return re.search(_CUE, text[:1500]) is not None


def stated_maximum(text: str) -> tuple[int | float, str] | None:
    """The one upper bound that lower-case `text` states outright, and the word after it."""
    if not any(digit in text for digit in "123456789"):
        return None
    found = list(_MAXIMUM.scan(text))
    if len({match["top"] for match in found}) != 1 or _HEDGE.search(text):
        return None
    top = found[0]["top"].replace(",", "")[:30]
    return (float(top) if "." in top else int(top)), found[0]["unit"] or ""


@cache
def _row(opening: str, value: str) -> re.Pattern[str]:
    item = value.replace("(", "(?:", 1) + _GLOSS
    return re.compile(rf"(?:{opening})[:：]? ?\[?({item}(?:{_BETWEEN}{item}){{1,60}}){_END}")
