import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import Reading, name_words, quoted, reading
from toolhone.core.effects import says_it_deletes, verb_of, verbs_of
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_WRITES = word_set("""
    create insert update edit write upload send publish deploy install rename move delete remove
    drop purge erase wipe kill 创建 創建 更新 修改 上传 发送 删除 刪除
""")
_ACTIONS = _WRITES | word_set("set switch clear reset restart cancel save")
_CHANGES = (
    r"[.!]\s+((?:Also |It (?:also )?)?(?:[Uu]pdates|[Dd]eletes|[Oo]verwrites|[Mm]arks|[Rr]esets) "
    r"(?:each|every|the|all|an?|its|them)\b(?: [\w']+){0,2})"
)
_READS = word_set("get list find search retrieve")
_OUTPUT = Phrases(
    r"(?:write|writes|save|saves|saved|written)(?: [\w']+){0,3} to (?:this|a|the|an?\w* \w+) file|"
    r"(?:path|file|file ?name|directory) (?:to|where to) (?:write|save)"
)


@rule(Category.EFFECTS, Severity.WARNING, step="correct the annotations")
def contradictory_hints(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool's annotations contradict its name, its parameters or each other.

    Clients run a tool marked read-only without asking. A read that is marked destructive teaches
    users to click through every prompt.

    Question: Do a tool's annotations misstate what it does, such as `readOnlyHint` on a tool that
    writes, sends or spends, or `idempotentHint` on one whose repeats add up?

    Fix: Set the hints to what the tool really does.
    """
    hints = tool.annotations
    named_verb, described = verbs_of(tool)
    if hints.get("readOnlyHint") is True:
        if reason := _why_it_writes(reading(tool, corpus)):
            yield _problem("readOnlyHint", False, reason)
        elif (verb := verb_of(tool)) in _WRITES or says_it_deletes(tool):
            # What it "creates" may be only its reply, and a name's verb alone may be a noun.
            is_sure = verb in _WRITES and described in _WRITES and verb != "create"
            reason = f"it says {verb if verb in _WRITES else described or verb}"
            yield _problem("readOnlyHint", False, reason, is_sure=is_sure)
        elif hints.get("destructiveHint") is True:
            yield Problem(
                at=("annotations", "destructiveHint"),
                message="`readOnlyHint` and `destructiveHint` are both true.",
                fix="Set `destructiveHint` to false if it only reads, and else `readOnlyHint`.",
            )
    elif hints.get("destructiveHint") is False and named_verb == described == "delete":
        yield _problem("destructiveHint", True, "its name and its description say delete")
    elif hints.get("destructiveHint") is True and {named_verb, described} <= _READS:
        yield Problem(
            at=("annotations", "destructiveHint"),
            message=f"`destructiveHint` is true, but its name and description say {named_verb}.",
            fix="If it only reads, set `readOnlyHint` to true and `destructiveHint` to false.",
        )


def _why_it_writes(read: Reading) -> str:
    values = read.selector.schema.get("enum") if read.selector else None
    if read.selector and isinstance(values, list):
        actions = [value for value in values if isinstance(value, str)]
        if writes := [a for a in actions if not _ACTIONS.isdisjoint(name_words(a)[:1])]:
            return f"`{read.selector.name}` can be {quoted(writes)}"
    if told := re.search(_CHANGES, read.description):
        return f"it says {show(told[1])}"
    outputs = (f for f in read.top if f.is_a("string") and any(_OUTPUT.scan(f.plain)))
    return next((f"it writes a file at `{field.name}`" for field in outputs), "")


def _problem(hint: str, value: bool, reason: str, *, is_sure: bool = True) -> Problem:
    return Problem(
        at=("annotations", hint),
        message=f"`{hint}` is {show(not value)}, but {reason}.",
        fix=f"Set `{hint}` to {show(value)}.",
        basis=None if is_sure else Basis.LEAD,
        edit={"annotations": {hint: value}} if is_sure else None,
    )
