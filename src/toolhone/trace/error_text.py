"""Read an error: the line that matters, its kind, whose fault it is and what it points at."""

import re

from toolhone.core.error_text import reads_as_error
from toolhone.core.events import Call, Result
from toolhone.trace.vocabulary import leaves

_PREAMBLE = re.compile(
    r"</?\w*error>|^(?:(?:Chunk ID|Wall time|Original token count)\b.*|Output:)", re.M
)
_VARYING = re.compile(
    r"""(?<!\w)(["'`]).{1,200}?\1(?!\w)|(?<!\S)\S*[/@]\S+|(?<![\w#$.:-])[\w#$.:-]*\d(?:[\w.:-]*\w)?"""
)
_STATUS = re.compile(r"(?i)^[45]\d\d\b|(?:exit code|http|status|code|error):? \d{1,3}\b(?![.,]\d)")
_EXIT = re.compile(
    r"(?im)^(?:error: )?(?:exit code|process exited|script failed|process group pgid).*"
)
_COMPLAINTS = (
    re.compile(r"(?im)^.{0,200}?(?:error|fatal|exception)(?:\[\w+\]| \w+\d)?: *\S.*"),
    re.compile(r"(?im)^.{0,200}?\b(?:error|fail\w*|not found|no such|denied|invalid|unknown)\b.*"),
)
_REFUSAL = re.compile(
    r"user (?:doesn't want|rejected|denied|declined|did not confirm|has specified a rule)"
    r"|(?:rejected|interrupted|cancell?ed|aborted|denied) by (?:the )?(?:user|policy)"
    r"|requested permissions?|requires? approval|permission (?:to use|for this (?:action|tool))"
    r"|approval is unavailable|was blocked\. for security|user cancell?ed (?:mcp )?tool"
)


def has_failed(result: Result) -> bool:
    """Many tools fail without the flag. Counts go by the flag alone, and blame goes by this."""
    return result.is_error or reads_as_error(result.text)


def is_refusal(result: Result) -> bool:
    """Whether the call was never run, because a person or a setting did not permit it."""
    if result.code:
        return result.code in ("CANCELLED", "NOT_CONFIRMED")
    # A command that has an exit code ran, whatever it printed.
    return bool(_REFUSAL.search(result.text[:500].lower())) and not _EXIT.search(result.text[:200])


def is_the_tools(result: Result) -> bool:
    """Not a refusal, nor a slip of the agent's loop."""
    return result.code not in ("NO_ANSWER", "UNKNOWN_TOOL") and not is_refusal(result)


def error_line(text: str, *, of_command: bool = False) -> str:
    """The line that says what went wrong. A command may print it anywhere, and often last."""
    ends = text if len(text) < 6000 else f"{text[:3000]}\n{text[-3000:]}"
    body, codes = _EXIT.subn("", _PREAMBLE.sub("", ends))
    if not (lines := [line for line in body.split("\n") if line.strip()]):
        return found[0] if (found := _EXIT.search(ends)) else "(no message)"
    if "Traceback (most recent call last)" in body:
        after = body.rpartition("Traceback (most recent call last)")[2].split("\n")[1:]
        return next((line for line in after if line[:1].strip()), lines[-1])
    if codes or of_command:
        found = next(filter(None, (pattern.search(body) for pattern in _COMPLAINTS)), None)
        return (found[0] if found else lines[-1]).strip()[:500]
    is_indented_json = len(lines[0].strip()) == 1
    return (" ".join(map(str.strip, lines)) if is_indented_json else lines[0].strip())[:1000]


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
