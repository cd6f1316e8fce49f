from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.references import problems
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.LINKS, Severity.WARNING)
def broken_link(corpus: Corpus) -> Iterator[Problem]:
    """A link in a skill or instruction file leads to a file or heading that is not there.

    The agent spends a call on it, and then goes on without what the file would have said. Links in
    code and placeholders are passed over, and those in a template are hints.

    Fix: Add the file, correct the path or the anchor, or remove the link.
    """
    yield from problems(
        corpus, "link", "links to {}, which is not there.", "links to {}, which are not there."
    )
    wording = "links to {}, but there is no such heading."
    yield from problems(corpus, "anchor", wording, wording)
    wording = "sends the reader to {}, but there is no such section."
    yield from problems(corpus, "section", wording, wording)
