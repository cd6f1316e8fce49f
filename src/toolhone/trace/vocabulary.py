"""Words that say what a tool does, or what a message means. They are English only."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec

from toolhone.checks.wording.phrases import sentences, word_set
from toolhone.core.events import Call
from toolhone.core.words import words

_SORTED = msgspec.json.Encoder(order="sorted")

UNRECORDED = "(arguments not recorded)"

COMMON = word_set("""
    a about after all also am an and any are as at be been before but by can could did do does for
    from had has have how i if in into is it its just like may me more my no not now of on one only
    or our out please should so some than that the their them then there these they this to up us
    use want was we were what when where which who why will with would you your
""")
_READS = word_set("""
    calculate check count describe fetch find get glob grep inspect list load log look lookup ls
    query read retrieve search show status think view
""")
_WRITES = word_set("""
    add append apply approve archive assign book cancel charge close commit create delete deploy
    drop edit exchange insert mark merge modify move patch pay post publish push put refund remove
    rename replace reserve reset return save schedule send set submit transfer update upload write
""")
_OWN_NOTES = word_set("TaskCreate TaskUpdate TodoWrite update_plan write_todos")
_POLLS = word_set("BashOutput TaskOutput sleep wait wait_agent write_stdin")

ADMISSION = re.compile(
    r"(?i)\b(?:unable|cannot|can[’']t|could ?n[o’']t|fail\w*|error|sorry|apolog\w+|unfortunately"
    r"|unavailable|not (?:\w+ ){0,2}(?:available|found|possible|able|enough|exist|work)\w*"
    r"|issue|problem|trouble|it (?:seems|appears|looks)|insufficient|denied|timed? ?out)\b"
    r"|无法|失败|抱歉|错误"
)
# Not the simple past ("was booked in May"), which mostly tells of what came before the run.
_CLAIM = re.compile(
    r"(?i)\b(?:(?:has|have)(?: now)? been|I(?:[’']ve| have)?(?: now| just)?|successfully"
    r"|(?:is|are) now) "
    r"(added|applied|booked|cancell?ed|changed|created|deleted|downgraded|exchanged|issued|modified"
    r"|moved|paid|placed|pushed|refunded|renamed|reserved|transferred|uploaded|committed|deployed"
    r"|processed|published|removed|returned|saved|scheduled|sent|submitted|updated|upgraded)\b"
)
_CONDITION = re.compile(r"(?i)\b(?:if|once|unless|after|when|until|whether|no|not|none|already)\b")
CORRECTION = re.compile(
    r"(?i)\b(?:that(?:[’']s| is| was) (?:not (?:right|correct|what)|wrong|incorrect)"
    r"|not what I|I (?:did ?n[o’']t|never) (?:ask|say|want|tell|mean)\w*"
    r"|I (?:said|told you|asked for|meant)"
    r"|you (?:forgot|missed|ignored|broke|made a mistake|misunderstood)|the wrong \w+"
    r"|(?:undo|revert) (?:that|this|it))\b|^\[Request interrupted by user"
)


@lru_cache(maxsize=4096)
def sounds_like_write(tool: str) -> bool | None:
    """What the first verb of a tool's name says, if it has one. An agent's notes change nothing."""
    if tool in _OWN_NOTES:
        return False
    verbs = (word for word in words(bare_name(tool)) if word in _READS | _WRITES)
    return next((verb in _WRITES for verb in verbs), None)


def claim_in(text: str) -> str | None:
    """The first sentence that says that something has been done."""
    for sentence in sentences(text):
        if (found := _CLAIM.search(sentence)) and not _CONDITION.search(sentence[: found.start()]):
            return sentence
    return None


def is_poll(call: Call) -> bool:
    """Whether it waits for work under way, and so is neither a retry nor a repeat."""
    return call.name in _POLLS


def is_prose(value: Any) -> bool:
    """Whether two right calls could word this value differently."""
    return isinstance(value, str) and value.count(" ") >= 3


def bare_name(tool: str) -> str:
    """Clients put `mcp__SERVER__` before the names that a server lists."""
    return tool.split("__", 2)[-1]


def arguments_of(call: Call) -> dict[str, Any]:
    """Text, where the model wrote no JSON object, is one argument with no name."""
    return call.arguments if isinstance(call.arguments, dict) else {"": call.arguments}


def leaves(arguments: Any, parameter: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value of a call, with the top-level parameter that holds it."""
    if isinstance(arguments, dict):
        for key, value in arguments.items():
            yield from leaves(value, parameter or key)
    elif isinstance(arguments, list):
        for value in arguments:
            yield from leaves(value, parameter)
    else:
        yield parameter, arguments


def call_key(call: Call) -> bytes:
    """Equal for calls of one tool with equal arguments, in any order."""
    return _SORTED.encode((call.name, call.arguments))
