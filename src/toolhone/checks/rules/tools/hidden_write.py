from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.effects import verbs_of
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_CHANGES = Phrases(
    r"(?:and|also|then) (?:also )?(?:delete|remove|create|update|mark|send|overwrite|reset)s \w+",
    "(?:并|並|同时|同時)(?:[删刪]除|[标標][记記]|更新|清空)",
)


@rule(Category.EFFECTS, Severity.WARNING, step="name the side effect", basis=Basis.LEAD)
def hidden_write(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool is named as a read, but its description says that it changes something.

    Models call `get_` and `list_` tools freely, and people allow them by name.

    Question: Does a tool whose name or opening sentence reads as a harmless lookup also change,
    send, overwrite or spend something? Does a write leave unsaid what it destroys?

    Fix: Move the change to a tool of its own, or put it in the name and set `readOnlyHint` to
    false.
    """
    named_verb, described = verbs_of(tool)
    if named_verb not in ("get", "list", "read", "search", "find", "check"):
        return
    found = _CHANGES.search(tool.description)
    change = described if described in ("delete", "update") else found and found[0]
    if change and tool.annotations.get("readOnlyHint") is not False:
        yield Problem(
            at=("description",), message=f"Its name says that it reads, but it says {show(change)}."
        )
