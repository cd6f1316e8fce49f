from toolhone.core.findings import Category
from toolhone.core.rule import judged


@judged(Category.SKILL)
def skill_broken_step() -> None:
    """A step of a skill cannot be carried out as it is written.

    The agent trusts a skill over its own knowledge, so it fails there and then improvises.

    Question: Is there a step or command that would fail if it were followed exactly? Text that is
    cut off or left as a placeholder is a case, and so is a path that exists only on the author's
    machine, or something that must be installed or set first and is never mentioned.

    Fix: Follow the step yourself in a fresh folder, and write down what works.
    """
