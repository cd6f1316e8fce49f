import os
from collections.abc import Iterator
from pathlib import Path

from toolhone.checks.budgets.project import Project
from toolhone.checks.budgets.settings import each_of
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.LINKS, Severity.ERROR)
def authority_unlinked(corpus: Corpus) -> Iterator[Problem]:
    """A file is declared to defer to another, and does not link to it.

    An agent that has loaded only the first file cannot know that the second overrules it. A
    Markdown link counts, and so does the path in prose.

    Fix: Link to the file that has the last word, and say that it does.
    """
    project = corpus.derive(Project)
    defers = project.settings.defers
    for pattern, authority in ((key, one) for key in defers for one in each_of(defers[key])):
        from toolhone.checks.skills.references import linked_files

        owners = project.match(authority)
        paths = {Path(os.path.abspath(owner.path)) for owner in owners}  # noqa: PTH100
        for text in project.match(pattern) if owners else ():
            if text not in owners and paths.isdisjoint(linked_files(text, project.root)):
                yield Problem(
                    subject=project.subject(text),
                    at=text.locate(),
                    message=f"{project.name(text.path)} defers to {authority}, but has no link "
                    "to it.",
                    parts=[authority] if len(each_of(defers[pattern])) > 1 else [],
                )
