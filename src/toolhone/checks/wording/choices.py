"""The values and the bounds that a parameter's description states."""

import re
from functools import cache, lru_cache

from toolhone.checks.wording.phrases import Phrases, word_set

CHOICE_NAMES = word_set("""
    mode type kind status state action operation method format order direction dir sort level
    priority severity style strategy unit units visibility role category
    period interval granularity timeframe quality scheme theme ordering by runtime alignment
    verbosity
""")

_OPEN = Phrases(
    r"e\.? ?g|such as|for instance|examples?|etc|like|includ\w+|and so on|and more|others?|"
    r"custom|common|separated|any|typically|usually",
    "例如|比如|[(,:]如|示例|等|分隔|多[个個]",
)
# With its punctuation in ASCII, Chinese needs few patterns of its own, and all compile quickly.
_TO_ASCII = str.maketrans(
    {"或": " or ", "者": "", "。": ". "}
    | dict(zip("、，：；（）“”‘’", ",,:;()\"\"''", strict=True))
)
_CUE = Phrases(
    r"""
    one of|(?:option|value|choice)s(?: are|(?=:))|supports?(?=:)|choose from[ a-z]{0,30}(?=:)|
    (?:valid|allowed|possible|supported|accepted|available)(?: \w{1,20})?(?: are|(?=:))|
    (?:can|must) be(?=:)|following(?: \w{1,20}){1,3}(?=:)|(?:type|mode|format)s(?=:)
    """,
    "可[选選](?:[^ :,.]{1,3}(?=:)|值?[为為是有]?)|"
    "可以是|取值[为為]?|只能[为為是]?|必[须須][为為是]",
)
_WEAK_CUE = r"\b(?:either|(?:must|can|should) be)\b"
_OPENING = r"[:(]| \[| -(?= )"  # within the first sentence
_QUOTED = r"""[`'"]{1,2}([^`'",|()]{1,40})[`'"]{1,2}"""
_BARE = r"(\w(?:[\w+-]|\.(?=\w)){0,39})"
_GLOSS = r"(?: ?\([^()]{1,80}\))?"
_BETWEEN = r"(?:, (?:or|and) | or | ?[,|/] ?)"
_END = r"(?= ?(?:$|\.(?: |$)|[)\];]|(?:,| -)? ?(?:[Dd]efault|默认)))"
_EXPLAINED = r"""(?a)(?<![\w`])[`'"]([\w-]{1,40})[`'"](?: ?[:=]| (?:-|for|to) | \()"""
_CODE = (
    r"(?a)(?:^|(?<=[(,:;] )|(?<=[(,:;]))(\d{1,3})(?: ?[:=] ?| - | for |-|)"
    r"(?=[^\x00-\x7f]|(?<!\d)[A-Za-z])"
)
_FORMAT = r"(?:image|audio|video|text|application|yyyy|mm)/|/.*,|,.*/|^\w+,\w+$"  # or "lat,lon"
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
    if text.isascii() and not re.search(r"[,|/\n]| or ", text):
        return []
    text = text[:1500]
    text = " ".join((text if text.isascii() else text.translate(_TO_ASCII)).split())
    values = list(_values(text, name in CHOICE_NAMES))
    is_open = len(values) < 2 or "..." in text or "…" in text
    # In quotes, "any" or "custom" is one of the values.
    return [] if is_open or _OPEN.search(re.sub(r"""[`'"]\w+[`'"]""", "", text)) else values


def listed_codes(text: str) -> list[str]:
    """Numbers that each stand for a choice, as in "0: walk, 1: drive"."""
    if len(re.findall(r"\d(?:[:=-]|[^ -~]| [-:=f])", text[:300])) < 2:
        return []
    text = " ".join(re.sub(r"\n\s*[-*]?", ";", text[:1500]).translate(_TO_ASCII).split())
    codes = re.findall(_CODE, text)
    is_open = len(codes) < 2 or "..." in text or _OPEN.search(text)
    # Any other number may be a value too.
    return [] if is_open or {*re.findall(r"-?\d+", text)} != {*codes} else [*dict.fromkeys(codes)]


def _glossed(text: str) -> list[str]:
    """Each after what it means, as in "open ones ('open') or all ('any')"."""
    found = list(re.finditer(r"""(?a)\([`'"]([\w-]{1,40})[`'"]\)""", text))
    is_closed = len(found) > 1 and " or " in text[found[-2].end() : found[-1].start()]
    return list(dict.fromkeys(value[1] for value in found)) if is_closed else []


def has_cue(text: str) -> bool:
    """Whether `text` says that its list is whole, as "one of" does."""
    return _CUE.search(text) is not None or bool(_glossed(text))


@lru_cache(maxsize=10_000)  # the tools of a list repeat their parameters
def _values(text: str, is_choice: bool) -> list[str]:
    has_quotes = any(quote in text for quote in "`'\"")
    lower = text.lower()
    cues = [found.end() for found in _CUE.scan(lower)]
    anywhere = cues
    if is_choice or (has_quotes and (" or " in text or "|" in text or _has_three_words(text))):
        weak = re.finditer(_WEAK_CUE, lower)
        openings = re.finditer(_OPENING, re.split("[.!] ", text[:100])[0])
        anywhere = [*cues, 0, *(found.end() for found in (*weak, *openings))]
    if cues and (many := _long_row(text[cues[0] :])):
        return many
    for value, starts in (
        (_QUOTED, anywhere if has_quotes else []),
        (_BARE, anywhere if is_choice else cues),
    ):
        if row := next((found[1] for at in starts if (found := _row(value).match(text, at))), ""):
            return _split(row, value)
    if not (is_choice and has_quotes):
        return []
    # Each value may be followed by what it does, as in a bulleted list.
    return _glossed(text) or list(dict.fromkeys(re.findall(_EXPLAINED, text)))


def _split(row: str, value: str) -> list[str]:
    values = re.findall(value + _GLOSS, re.sub(" (?:or|and) ", ",", row), re.ASCII)
    # Among several others, `name` is a thing to sort by.
    kinds = sum(found.lower() in _NOT_VALUES for found in values)
    is_prose = kinds * 3 > len(values) or not {"null", "omitted", "empty"}.isdisjoint(values)
    if value is _BARE and (is_prose or re.search(_FORMAT, row.lower())):
        return []
    return list(dict.fromkeys(values))


def _has_three_words(text: str) -> bool:
    """Names with capitals, as of cities, are more often examples. So is a list as the default."""
    return re.search(r"""(?<!\[)(?:[`'"][a-z][\w-]{0,40}[`'"], ){2}""", text) is not None


def _long_row(text: str) -> list[str]:
    """Between this many commas, a slash is part of a value."""
    values = text.strip(":. ").split(", ")
    is_row = len(values) > 7 and all(re.fullmatch(r"[\w/-]+", v, re.ASCII) for v in values)
    return list(dict.fromkeys(values)) if is_row else []


@lru_cache(maxsize=10_000)
def stated_maximum(text: str) -> tuple[int | float, str] | None:
    """The one upper bound that lower-case `text` states outright, and the word after it."""
    if not re.search("[1-9]", text):
        return None
    found = list(_MAXIMUM.scan(text))
    if len({match["top"] for match in found}) != 1 or _HEDGE.search(text):
        return None
    top = found[0]["top"].replace(",", "")[:30]
    return (float(top) if "." in top else int(top)), found[0]["unit"] or ""


@cache
def _row(value: str) -> re.Pattern[str]:
    item = value.replace("(", "(?:", 1) + _GLOSS
    return re.compile(rf":? ?\[?({item}(?:{_BETWEEN}{item}){{1,200}}){_END}", re.ASCII)
