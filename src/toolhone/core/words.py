"""Split names and prose into words, in English and in Chinese."""

import re
import sys
import threading
from functools import lru_cache

if sys.version_info >= (3, 15):
    from snowballstemmer import stemmer as Stemmer
else:
    from Stemmer import Stemmer

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# These wide ranges take milliseconds to compile, so that waits for text that needs them.
_WORD = rf"[{_CJK}]+|[A-Z]{{2,}}s?(?![a-z])|[A-Z]?[^\W\d_A-Z{_CJK}]+|[A-Z]|\d+"
_CJK_LEAD = re.compile(rb"[\xe3-\xed]")  # their first bytes in UTF-8
_ASCII_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|[0-9]+")
_STEMMER = Stemmer("english")
_STEMMER_LOCK = threading.Lock()  # a stemmer keeps state while it works


def has_cjk(text: str) -> bool:
    if text.isascii() or not _CJK_LEAD.search(text.encode("utf-8", "ignore")):
        return False
    return bool(re.search(f"[{_CJK}]", text))


def words(text: str) -> list[str]:
    """Lower-case words. `getHTTPStatus` gives get, http, status. A run of CJK is one word."""
    found = _ASCII_WORD.findall(text) if text.isascii() else re.findall(_WORD, text)
    return [word.lower() for word in found]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))


def terms(text: str, skip: frozenset[str] = frozenset()) -> list[str]:
    """What texts are matched by: stems, and pairs of characters for CJK, which has no spaces."""
    found: list[str] = []
    for word in words(text):
        if has_cjk(word):
            found += [word[at : at + 2] for at in range(max(1, len(word) - 1))]
        elif word not in skip:
            found.append(stem(word))
    return found
