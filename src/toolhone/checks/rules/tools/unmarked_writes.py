import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, Reading, is_script, name_words, quoted, reading
from toolhone.core.effects import seems_to_read, verbs_of, worded_effect
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_DELETES = word_set("delete destroy purge erase wipe kill terminate uninstall 删除 刪除")
_CHANGES = word_set("""
    update edit modify patch rename move reset commit push upload send publish deploy cancel revoke
    write save disconnect 更新 修改 上传 上傳 发送 發送
""")
_PROGRAMS = word_set("command cmd script code sql")
_RUNS = word_set("run exec execute eval evaluate start")


@rule(Category.EFFECTS, Severity.WARNING, step="set destructiveHint")
def unmarked_writes(corpus: Corpus) -> Iterator[Problem]:
    """A tool deletes, changes data or runs code, and has no annotations.

    It then looks just like its harmless siblings. Clients that ask before a destructive call, or
    show a warning on it, go by the hint. In a list with no hints and no such danger, the tools
    that change data share one finding.

    Question: Does a tool delete, overwrite, pay or run arbitrary code, while neither its
    description nor its annotations warn of that?

    Fix: Set "annotations": {"readOnlyHint": false, "destructiveHint": true}.
    """
    for tools in corpus.lists.values():
        unmarked = [reading(tool, corpus) for tool in tools if _is_unmarked(tool)]
        risks = {read: risk for read in unmarked if (risk := _risk(read))}
        for read, risk in risks.items():
            yield Problem(
                subject=read.tool,
                message=f"It {risk}, and no annotation says so.",
                edit={"annotations": {"readOnlyHint": False, "destructiveHint": True}},
            )
        if risks or len(unmarked) < len(tools):
            continue
        writers = [read.tool for read in unmarked if _surely_writes(read)]
        if writers and any(map(seems_to_read, tools)):
            first, *rest = writers
            yield Problem(
                subject=first,
                related=[tool.name for tool in rest],
                message=f"No annotation sets {quoted(t.name for t in writers)} apart from the "
                "tools that only read.",
                fix='Set "readOnlyHint": true on those that read. On the rest, set '
                '"destructiveHint": false if a call only adds, and true if it changes things.',
            )


def _is_unmarked(tool: ToolSpec) -> bool:
    hints = (tool.annotations.get(hint) for hint in ("readOnlyHint", "destructiveHint"))
    return (
        tool.origin.shape == "mcp" and not is_script(tool) and all(hint is None for hint in hints)
    )


def _surely_writes(read: Reading) -> bool:
    """Not by `create` or `add`, which may be said of a chart or of two numbers."""
    named_verb, described = verbs_of(read.tool)
    if described and worded_effect(ToolSpec({"name": described})) == "read":
        return False
    return (named_verb or next(iter(read.name), "")) in _CHANGES


def _is_program(field: Field) -> bool:
    """`python_code` is one, but `product_code` is not."""
    if field.name in ("query", "statement"):
        return re.search(r"\bsql\b", field.plain) is not None and "select" not in field.plain
    return field.name in _PROGRAMS or (
        field.head in _PROGRAMS and re.search(r"to (?:run|execute)", field.plain) is not None
    )


def _risk(read: Reading) -> str:
    return _deletion(read) or _other_risk(read)


def _deletion(read: Reading) -> str:
    named_verb, described = verbs_of(read.tool)
    if not _DELETES.isdisjoint((named_verb, described)) and worded_effect(read.tool) == "destroy":
        return "ends a process" if named_verb in ("kill", "terminate") else "deletes"
    removes = named_verb in ("remove", "drop") and described in _DELETES | {named_verb}
    # `remove_tag_from_task` only undoes a link.
    if removes and "from" not in read.name and any(f.head in ("id", "ids") for f in read.top):
        return "deletes"
    actions = read.selector.schema.get("enum") if read.selector else None
    for action in actions if isinstance(actions, list) else ():
        if isinstance(action, str) and not _DELETES.isdisjoint(name_words(action)):
            return f"can `{action}`"
    return ""


def _other_risk(read: Reading) -> str:
    programs = [f.name for f in read.top if f.required and _is_program(f)]
    # Further on, the text of a shell may only say that some servers are read-only.
    told = read.plain[:80] if "command" in programs else read.plain
    if (
        programs
        and not _RUNS.isdisjoint((*read.name, verbs_of(read.tool)[1]))
        and not re.search("read.?only|select|dry.run", told)
    ):
        return f"runs any `{programs[0]}`"
    if verbs_of(read.tool)[0] in ("write", "edit") and "file" in read.name:
        return "overwrites files"
    return ""
