from toolhone.core.findings import Category
from toolhone.core.rule import judged


@judged(Category.DESCRIPTION, step="cut the description")
def padded_description() -> None:
    """A description is mostly text that does not help to choose or call the tool.

    It is paid for on every request, and it buries the few sentences that matter.

    Question: Is most of a long description advertising, repetition, notes for developers, or
    orders about the agent's conduct that reach beyond this tool, such as to prefer it always?

    Fix: Keep what the tool does, when to use it and what it returns.
    """
