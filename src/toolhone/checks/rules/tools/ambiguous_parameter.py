from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import concepts
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="say whether it is an id or a name")
def ambiguous_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter is named for a thing, without saying whether it takes its id or its name.

    Given `user`, a model sends whatever the conversation offers: a name, an address or an id.
    Where the description says that it is an id, this is only a hint.

    Question: Could a careful caller send the wrong thing for a parameter, because nothing says
    whether it takes an id or a name, where its value comes from, or how it combines with another
    parameter?

    Fix: Put the form in the name, as in `user_id` or `user_email`, and give an example.
    """
    fields = fields_of("entity", tool, corpus)
    read = reading(tool, corpus)
    if not fields or not read.judged:
        return
    if unclear := [field for field in fields if _is_unclear(field, read)]:
        yield fault_of(
            unclear,
            "does not say whether it takes an id or a name.",
            "do not say whether they take ids or names.",
            sure=any(field.parameter.required for field in unclear),
        )
    elif ids := [f for f in fields if f.about.find(known.AN_ID) and not f.about.find(known.A_NAME)]:
        yield fault_of(
            ids,
            "takes an id, which its name does not show.",
            "take ids, which their names do not show.",
            sure=False,
        )


def _is_unclear(field: Field, read: Reading) -> bool:
    if field.about:
        text = field.about.text
        is_translation = len(text) < 10 and concepts(text) == concepts(field.name)
        is_bare = is_translation or says_nothing(text, field.name)
        return is_bare and not field.about.find(known.A_NAME) and not field.about.find(known.AN_ID)
    told = read.description.find(known.AN_ID) or read.description.find(known.A_NAME)
    return not (field.is_explained or told)
