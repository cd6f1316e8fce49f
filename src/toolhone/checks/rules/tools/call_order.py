import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._words import state as known
from toolhone.checks.rules.tools.hidden_target import hidden_target_of
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_NAME = re.compile(r"[\w-]+", re.ASCII)


@rule(Category.STATE, Severity.WARNING, step="pass a handle from the earlier call")
def call_order(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool works only after another call, and no argument carries that call's result.

    An order that lives only in prose is forgotten, and the server cannot tell whose earlier call
    this one follows. A required handle makes the wrong order impossible to write.

    Question: Does a tool work only after another call, a login or a setting, and either not say so
    or take no argument that carries the earlier result? Does it need an id that no tool gives?

    Fix: Have the first tool return a handle that this one requires, or do both steps in one tool.
    """
    read = reading(tool, corpus)
    if not read.description.may_have(known.ORDER_WORDS) or not read.judged:
        return
    for sentence in sentences(read.description.text):
        step = _earlier_step(Prose(sentence), read, corpus)
        if step and not hidden_target_of(tool, corpus):
            yield Problem(
                at=("description",), message=f"It needs {step}, and no argument carries that."
            )
            return


def _earlier_step(sentence: Prose, read: Reading, corpus: Corpus) -> str:
    if not sentence.may_have(known.ORDER_WORDS):
        return ""
    tools = corpus.derive(_by_name)
    names = [
        n for n in dict.fromkeys(_NAME.findall(sentence.text)) if n in tools and n != read.tool.name
    ]
    for name in names[:5]:
        marked = re.sub(
            rf"(?a)[`'\"]*(?<![\w-]){re.escape(name)}(?![\w-])(?:\(\))?[`'\"]*", "@", sentence.text
        )
        if known.COMES_FIRST.search(f"tool {marked}") and not sentence.find(known.LOOKS_UP):
            return "" if _is_carried(tools[name], read, corpus) else f"a call to `{name}` first"
    found = sentence.find(known.PREPARED)
    names_it = any(f.parameter.required and f.head in known.PLACES for f in read.fields)
    if found and not names_it and not any(field.head in known.IDS for field in read.fields):
        return f"an earlier step ({show(found[0])})"
    return ""


def _is_carried(first: ToolSpec, read: Reading, corpus: Corpus) -> bool:
    """Whether the first call only looks something up, or shares a handle with this one."""
    if first.effect == "read" or action_of(first).effect == "read":
        return True
    earlier = reading(first, corpus)
    told = earlier.description.words | earlier.parameter_words | set(earlier.name)
    handles = [field for field in read.fields if field.head in known.HANDLES]
    if any(field.words[0] in told or field.head in known.SESSIONS for field in handles):
        return True
    shared = earlier.names | set(earlier.name)
    return any(field.name in shared for field in read.fields if field.parameter.required)


def _by_name(corpus: Corpus) -> dict[str, ToolSpec]:
    return {tool.name: tool for tool in corpus.tools}
