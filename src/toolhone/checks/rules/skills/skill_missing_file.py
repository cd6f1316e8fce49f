from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.references import problems
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.LINKS, Severity.WARNING)
def skill_missing_file(corpus: Corpus) -> Iterator[Problem]:
    """A skill's prose or commands name a file that it does not bring.

    The agent looks for the script or guide, and then makes one up. A path counts if it starts with
    `references/`, `scripts/`, `assets/` or a folder that the skill has. Outputs, examples and files
    of the user's project do not, nor do those of a sibling skill.

    Question: Does the skill send the agent to a file, script, section or other skill that is not
    there? Files that the agent is to create, and the user's own, do not count.

    Fix: Add the file, correct the path, or say that it is in the user's project.
    """
    return problems(
        corpus, "file", "names {}, which the skill lacks.", "names {}, which the skill lacks."
    )
