import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.effects import verbs_of, worded_effect
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_DELETES = word_set("delete destroy purge erase wipe kill terminate uninstall 删除 刪除")
_PROGRAMS = word_set("command cmd script code sql")
_RUNS = word_set("run exec execute eval evaluate start")


@rule(Category.EFFECTS, Severity.WARNING, step="set destructiveHint")
def unmarked_writes(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool deletes, overwrites files or runs code, and has no annotations.

    It then looks just like its harmless siblings. Clients that ask before a destructive call, or
    show a warning on it, go by the hint.

    Question: Does a tool delete, overwrite, pay or run arbitrary code, while neither its
    description nor its annotations warn of that?

    Fix: Set "annotations": {"readOnlyHint": false, "destructiveHint": true}.
    """
    hints = (tool.annotations.get(hint) for hint in ("readOnlyHint", "destructiveHint"))
    is_unmarked = tool.origin.shape == "mcp" and all(hint is None for hint in hints)
    if is_unmarked and (risk := _risk(reading(tool, corpus))):
        yield Problem(
            message=f"It {risk}, and no annotation says so.",
            edit={"annotations": {"readOnlyHint": False, "destructiveHint": True}},
        )


def _risk(read: Reading) -> str:
    named_verb, described = verbs_of(read.tool)
    if not _DELETES.isdisjoint((named_verb, described)) and worded_effect(read.tool) == "destroy":
        return "ends a process" if named_verb in ("kill", "terminate") else "deletes"
    programs = [f.name for f in read.top if f.required and f.name in _PROGRAMS]
    if (
        programs
        and not _RUNS.isdisjoint(read.name)
        and not re.search("read.?only|select", read.plain)
    ):
        return f"runs any `{programs[0]}`"
    if named_verb in ("write", "edit") and "file" in read.name:
        return "overwrites files"
    return ""
