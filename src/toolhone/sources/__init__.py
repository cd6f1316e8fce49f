"""Turn what the user typed into a `ToolSource`. Importing this imports no SDK."""

from toolhone.sources.opening import SourceLike, not_callable, open_source
from toolhone.sources.parsing import Source, one_source, parse_source, secrets_by_name

__all__ = [
    "Source",
    "SourceLike",
    "not_callable",
    "one_source",
    "open_source",
    "parse_source",
    "secrets_by_name",
]
