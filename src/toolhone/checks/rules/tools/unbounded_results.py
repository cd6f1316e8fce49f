from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._words import results as known
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.RESULTS, Severity.WARNING, step="add a limit and a cursor")
def unbounded_results(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool returns a whole collection, with no paging or limit.

    The reply grows with the data until it floods the context or the client cuts it. This is a
    warning where the tool has no filter either and the collection plainly grows, else a hint.

    Question: Can a tool return far more than a model can read, with no limit, filter or paging, or
    cut its results without saying so?

    Fix: Add a filter, a `limit` with a small default, and a cursor for the next page.
    """
    action, read = action_of(tool), reading(tool, corpus)
    is_read = (
        action.effect == "read" or tool.effect == "read" or not known.DUMPS.isdisjoint(read.name)
    )
    if not is_read or not read.judged or not known.PAGING.isdisjoint(read.parameter_words):
        return
    about = read.description
    opening = Prose(" ".join(sentences(about.text)[:1]))
    says_all = not {"all", "dump"}.isdisjoint(read.name) or bool(opening.find(known.EVERYTHING))
    lists = action.verb is not None and action.verb.name in ("list", "search")
    grows = not known.GROWING.isdisjoint(read.name[-1:]) and (lists or says_all)
    says_so = (says_all or lists) and about.find(known.UNBOUNDED) is not None
    is_open_search = lists and any(field.head in known.QUERIES for field in read.fields)
    is_plural = bool(action.name_words) and action.name_words[-1].is_plural
    has_owner = any(field.head in known.OWNERS for field in read.fields)
    is_collection = says_all and (lists or is_plural) and not has_owner
    if not (grows or says_so or is_open_search or is_collection):
        return
    if not about.find(known.BOUNDED) and not about.find(known.TO_A_FILE):
        sure = (grows or says_so) and not read.fields
        yield Problem(
            message="Nothing limits how much it returns.", severity=None if sure else Severity.HINT
        )
