from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.references import problems
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.LINKS, Severity.WARNING)
def path_case(corpus: Corpus) -> Iterator[Problem]:
    """A path is written in another letter case than the file has.

    It works on macOS and Windows, and fails on Linux, where most agents run.

    Fix: Write the path as the file is named.
    """
    wording = "has the wrong letter case in {}."
    return problems(corpus, "case", wording, wording)
