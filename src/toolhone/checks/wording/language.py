"""Tell English and Chinese from other languages, on which rules about wording stay silent."""

import re
from functools import lru_cache
from typing import Literal

Language = Literal["en", "zh", "other"]

_ENOUGH = 600  # characters; more text does not change the answer
_WORD = re.compile(r"(?<![\w`'\"/.-])[^\W\d_]+(?![\w`/-])")
_ENGLISH = frozenset(
    "the of and to for with from by this that is are or it its if when use on at be you".split()  # noqa: SIM905
)
# Common in descriptions in other languages written in Latin letters, and not English words.
_FOREIGN = frozenset(
    """
    der das und oder mit für von ein eine einen einer eines einem dem den des nach aus zu zum zur
    ist wird auf alle nicht le les la une un du et pour avec dans sur est aux par de el los las
    una uno del para por con que y en se su um uma dos da das em com não ao il lo gli di della
    delle dei che het een van voor naar och att för av til og yang dan untuk dari dengan bir ve
    için ile dla się na jest của và các cho một
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def language(text: str) -> Language:
    """Chinese may be simplified or traditional. Text too short to tell counts as English."""
    text = text[:_ENOUGH]
    if not text.isascii():
        letters = [letter for letter in text if letter.isalpha()]
        han = sum("\u3400" <= letter <= "\u9fff" for letter in letters)
        kana = sum("\u3040" <= letter <= "\u30ff" for letter in letters)
        latin = sum(letter < "\u0250" or "\u1e00" <= letter < "\u1f00" for letter in letters)
        # One character of these scripts says as much as several Latin letters.
        if kana * 10 > han + latin / 5 or (len(letters) - han - latin) * 3 > latin + han * 3:
            return "other"
        if han * 8 > latin:
            return "zh"
    elif _FOREIGN.isdisjoint(text.lower().split()):
        return "en"
    words = _WORD.findall(text.lower())
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    return "other" if foreign > sum(word in _ENGLISH for word in words) else "en"
