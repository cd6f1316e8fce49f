from toolhone.core.findings import Category
from toolhone.core.rule import judged


@judged(Category.SCHEMA, step="correct the type")
def wrong_type() -> None:
    """A parameter's type, default or being required does not fit what it means.

    The model sends what the meaning suggests, and the call is refused or misread.

    Question: Is a parameter declared so that a natural value is refused, or a needed one can be
    left out? A list or a number typed as a string is a case, and so is a required parameter that
    the text calls optional, or an optional one without which the call cannot work.

    Fix: Declare the type that the value has, and require exactly what the call needs.
    """
