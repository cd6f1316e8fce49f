"""What code can establish about a failed run. Most facts are leads, and a few prove a step."""

from toolhone.trace.case import Case, Fact
from toolhone.trace.facts import calls, divergence, expectations, values

# The more a kind of fact says about the cause, the earlier it comes.
_FINDERS = (
    expectations.missed_at_a_step,
    divergence.changes_that_differ,
    calls.invalid_calls,
    values.invented_values,
    calls.ignored_errors,
    calls.loops,
    calls.empty_claims,
    calls.corrections,
    expectations.missed_at_the_end,
    calls.failed_calls,
    divergence.look_ups_that_differ,
)


def facts_of(case: Case) -> list[Fact]:
    return list(dict.fromkeys(fact for find in _FINDERS if case.responses for fact in find(case)))
