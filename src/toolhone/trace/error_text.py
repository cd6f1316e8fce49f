"""Read an error: the line that matters, its kind, whose fault it is and what it points at."""

import re

from toolhone.core.events import Call, Result
from toolhone.trace.vocabulary import leaves

_PREAMBLE = re.compile(r"</?\w*error>|^(?:Chunk ID|Wall time|Original token count|Output):.*", re.M)
_VARYING = re.compile(
    r"""(?<!\w)(["'`]).{1,200}?\1(?!\w)|(?<!\S)\S*[/@]\S+|(?<![\w#$.:-])[\w#$.:-]*\d(?:[\w.:-]*\w)?"""
)
_STATUS = re.compile(r"(?i)^[45]\d\d\b|(?:exit code|http|status|code|error):? \d{1,3}\b(?![.,]\d)")
_EXIT = re.compile(r"(?i)(?:error: )?(?:exit code|process exited|script failed)")
_REFUSAL = re.compile(
    r"(?i)user (?:doesn't want|rejected|denied|declined|did not confirm)|rejected by (?:the )?user"
    r"|requested permissions?|requires? approval|permission to use|interrupted by user"
)
_UNFLAGGED = re.compile(
    r"""(?i)\s*(?:(?:(?:(?!no )\w+ )?\w*error|\w*exception|fatal|failed):|traceback \(most"""
    r"""|\{\s*["'](?:errors?["']:\s*[\[{"']\s*[^\]}"'\s]|error["']:\s*(?:true|\{\s*["'])"""
    r"""|(?:ok|success)["']:\s*false|status["']:\s*["'](?:error|fail)))"""
)


def reads_as_error(result: Result) -> bool:
    """Many tools fail without the flag. Counts go by the flag alone, and blame goes by this."""
    return result.is_error or bool(_UNFLAGGED.match(result.text[:200]))


def is_refusal(result: Result) -> bool:
    return result.code in ("CANCELLED", "NOT_CONFIRMED") or bool(_REFUSAL.search(result.text[:500]))


def is_the_tools(result: Result) -> bool:
    """Not a refusal by the user, a slip of the loop, nor the exit code of a command that it ran."""
    of_the_loop = result.code in ("NO_ANSWER", "UNKNOWN_TOOL")
    return not (of_the_loop or is_refusal(result) or _EXIT.match(gist(result.text)))


def gist(text: str) -> str:
    """The line that says what went wrong."""
    lines = _PREAMBLE.sub("", text[:1000]).strip().split("\n")
    if lines[0].startswith("Traceback"):
        lines = text[-1000:].strip().split("\n")[-1:]
    elif len(lines[0].strip()) == 1:  # indented JSON
        lines = [" ".join(map(str.strip, lines))]
    return lines[0] or "(no message)"


def without_values(message: str) -> str:
    """A status code stays, since 404 and 503 are different faults."""
    if message.startswith("{"):  # its quotes mark no values
        message = message.replace('\\"', "'").replace('"', "")
    status = _STATUS.search(message)
    start, end = status.span() if status else (0, 0)
    return (
        _VARYING.sub("*", message[:start]) + message[start:end] + _VARYING.sub("*", message[end:])
    )


def parameters_named(call: Call, error: str) -> list[str]:
    """The parameters that an error points at, by their values or else by their names."""
    if not isinstance(call.arguments, dict):
        return []
    error = error[:500]
    tokens = set(re.findall(r"[\w#@./:+-]*\w", error))
    quoted = [
        name
        for name, value in leaves(call.arguments)
        if str(value) in tokens and len(str(value)) > 2
    ]
    return list(dict.fromkeys(quoted)) or [name for name in call.arguments if name in tokens]
