"""The signals of blame. Each looks at a run in one way, and gives clues."""

from collections.abc import Callable, Iterable

from toolhone.trace.case import Case, Clue
from toolhone.trace.signals import conduct, divergence, errors, expectation, values

SIGNALS: dict[str, Callable[[Case], Iterable[Clue]]] = {
    "expectation": expectation.failed_expectations,
    "divergence": divergence.divergences,
    "ignored_error": errors.ignored_errors,
    "bad_input": errors.bad_inputs,
    "loop": errors.loops,
    "invented_value": values.invented_values,
    "empty_claim": conduct.empty_claims,
    "correction": conduct.corrections,
    "position": conduct.positions,
}
