from toolhone.core.findings import Category
from toolhone.core.rule import judged


@judged(Category.SKILL)
def skill_contradiction() -> None:
    """A page of a skill contradicts its script, another page or itself.

    The agent follows whichever it read last, so the same request goes differently each time.

    Question: Do two places disagree about something that the agent must act on, such as a page and
    the script that it describes, or two pages on one rule, number, name or path? Quote one, and
    name the other's file in `related`.

    Fix: Decide which is right, state it in one place, and link to it from the other.
    """
