"""Which tools are worded alike."""

from toolhone.checks.meaning.pairs import neighbours

__all__ = ["neighbours"]
