"""Token counts, offline. They are exact for OpenAI's o200k, and estimates for other models."""

import sys
from collections.abc import Callable
from functools import cache

TOKENIZER = "o200k"


@cache
def _counter() -> Callable[[str], int]:
    if sys.version_info >= (3, 14):
        import toktok

        return lambda text: int(toktok.batch_count([text], "o200k_base")[0])
    from rs_bpe.bpe import openai

    count: Callable[[str], int] = openai.o200k_base().count
    return count


def is_loaded() -> bool:
    """Whether the vocabulary is in memory. Loading it takes as long as counting a large list."""
    return bool(_counter.cache_info().currsize)


def count_tokens(text: str) -> int:
    # JSON can hold a lone surrogate, and tokenizers raise on one.
    return _counter()(text if text.isascii() else text.encode("utf-8", "replace").decode())


def fitting_length(text: str, tokens: int) -> int:
    """The length of a start of `text` that fits in `tokens`, and is nearly the longest."""
    length = min(len(text), max(tokens, 0) * 16)
    while (used := count_tokens(text[:length])) > tokens and length:
        length = min(length - 1, length * max(tokens, 0) // used)
    return length
