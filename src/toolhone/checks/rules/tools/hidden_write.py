from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._changes import side_effect
from toolhone.checks.rules.tools._words import effects as known
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec


@rule(Category.EFFECTS, Severity.WARNING, step="name the side effect")
def hidden_write(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool is named as a read, but its description says that it changes something.

    Models call `get_` and `list_` tools freely, and people allow them by name.

    Question: Does a tool whose name or opening sentence reads as a harmless lookup also change,
    send, overwrite or spend something? Does a write leave unsaid what it destroys?

    Fix: Move the change to a tool of its own, or put it in the name and set `readOnlyHint` to
    false.
    """
    action, read = action_of(tool), reading(tool, corpus)
    if not action.named or action.named.verbs[0].name not in known.PLAIN_READS or not read.judged:
        return
    # With the hint true it is a contradiction, and with it false the write is declared.
    if "readOnlyHint" in tool.annotations or {"and", "or"} & set(read.name):
        return
    destroys = action.described and action.described.verbs[0].name in ("delete", "update")
    if change := (sentences(tool.description)[0] if destroys else side_effect(read)):
        yield Problem(
            at=("description",), message=f"Its name says that it reads, but it says {show(change)}."
        )
