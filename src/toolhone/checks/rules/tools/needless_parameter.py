from toolhone.core.findings import Category
from toolhone.core.rule import judged


@judged(Category.SCHEMA, step="remove the parameter")
def needless_parameter() -> None:
    """A tool asks the model for a value that it cannot know, or should never send.

    A model fills in what it is offered. It invents a key, or asks the user to paste one into the
    conversation.

    Question: Does a parameter take a secret, a value that is internal to the server, or one that
    is said to be ignored or never to be set?

    Fix: Remove the parameter, and read the value from the server's own settings.
    """
