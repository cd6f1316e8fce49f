"""Words that say what a tool does, or what a message means. They are English only."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.checks.wording.phrases import sentences, word_set
from toolhone.core.events import Call

_SORTED = msgspec.json.Encoder(order="sorted")

UNRECORDED = "(arguments not recorded)"

COMMON = word_set("""
    a about after all also am an and any are as at be been before but by can could did do does for
    from had has have how i if in into is it its just like may me more my no not now of on one only
    or our out please should so some than that the their them then there these they this to up us
    use want was we were what when where which who why will with would you your
""")
# The tools of coding agents, for logs that do not say whose a tool is.
BUILT_IN = word_set("""
    Agent AskUserQuestion Bash BashOutput Edit Glob Grep LS MultiEdit NotebookEdit Read Shell Skill
    StrReplace Task TaskCreate TaskOutput TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Write
    apply_patch bash bash_command code_execution code_interpreter exec exec_command execute_bash
    file_search local_shell run_in_terminal run_shell_command shell shell_command
    str_replace_based_edit_tool str_replace_editor tool_search update_plan write_stdin
""")
OWN_NOTES = word_set("TaskCreate TaskUpdate TodoWrite update_plan write_todos")
# These wait for work under way, so a second call is neither a retry nor a repeat.
POLLS = word_set("BashOutput TaskOutput sleep wait wait_agent write_stdin")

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
    r"|you (?:forgot|missed|ignored|broke|made a mistake|misunderstood)"
    r"|you\w* (?:\w+ ){1,2}the wrong"
    r"|(?:undo|revert) (?:that|this|it))\b|^\[Request interrupted by user"
)


def claim_in(text: str) -> str | None:
    """The first sentence that says that something has been done."""
    for sentence in sentences(text):
        if (found := _CLAIM.search(sentence)) and not _CONDITION.search(sentence[: found.start()]):
            return sentence
    return None


def is_prose(value: Any) -> bool:
    """Whether two right calls could word this value differently."""
    return isinstance(value, str) and value.count(" ") >= 3


def bare_name(tool: str) -> str:
    """Clients put `mcp__SERVER__` before the names that a server lists."""
    return tool.split("__", 2)[-1]


def is_named(logged: str, tool: str) -> bool:
    """Whether a name in a log is `tool`. Clients put the server first, and some replace marks."""
    return f"_{re.sub('[-.]', '_', logged)}".endswith(f"_{re.sub('[-.]', '_', tool)}")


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
