from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import Field, fold, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.core.tools import ToolSpec

_NAMES = word_set("apikey apitoken accesstoken authtoken bearertoken apisecret clientsecret")
_TOLD = Phrases(r"(?:api|auth|authentication|access|bearer) (?:key|token|ticket)")
_FEWEST = 3


@rule(Category.STATE, Severity.WARNING, step="read the credential from the environment")
def credential_parameter(corpus: Corpus) -> Iterator[Problem]:
    """Tools require a credential as an argument.

    The model has no way to know it, so the user must paste the secret into the conversation. It is
    then in every call, log and transcript.

    Fix: Have the server read it from its environment or its connection, and drop the parameter.
    """
    for tools in corpus.lists.values():
        takers: dict[str, list[tuple[ToolSpec, Field]]] = {}
        for tool in tools:
            for field in reading(tool, corpus).top:
                if field.required and field.is_a("string") and _is_credential(field):
                    takers.setdefault(field.name, []).append((tool, field))
        for name, ((first, field), *rest) in takers.items():
            if rest and len(rest) + 1 >= min(_FEWEST, len(tools)):
                yield Problem(
                    subject=first,
                    at=field.pointer,
                    related=[tool.name for tool, _ in rest],
                    parts=[name],
                    message=f"The secret `{name}` is a required argument of "
                    f"{plural(len(rest) + 1, 'tool')}, so it must pass through the model.",
                    fix=f"Have the server read `{name}` from its environment instead.",
                )


def _is_credential(field: Field) -> bool:
    is_told = field.head in ("key", "token", "ticket") and _TOLD.search(field.plain)
    return fold(field.name) in _NAMES or bool(is_told)
