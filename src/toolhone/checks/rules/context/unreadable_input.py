from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Library
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.SPEC, Severity.ERROR)
def unreadable_input(corpus: Corpus) -> Iterator[Problem]:
    """A file in a folder, or one server of several, could not be read.

    Nothing in it was checked, and an agent's host will probably fail on it too. The rest is still
    audited.

    Fix: Repair it, or leave it out with `exclude` under `[check]` in the configuration.
    """
    for label, error in corpus.unread:
        yield Problem(subject=label, message=error.message, fix=error.fix)
    for bundle in corpus.derive(Library).bundles.values():
        for text in bundle.pages:
            if fault := text.fault:
                yield Problem(
                    subject=bundle.skill, at=text.locate(), message=fault.message, fix=fault.fix
                )
