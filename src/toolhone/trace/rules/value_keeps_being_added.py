from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.trace.stats import Stats

_LEAST, _LEAST_SHARE = 4, 0.5


@rule(Category.DESCRIPTION, Severity.WARNING, step="say what to leave out")
def value_keeps_being_added(stats: Stats) -> Iterator[Problem]:
    """The model adds the same word to an argument, though no message or result had it.

    A year or a filter tacked on to every query skews the results, and no error shows it. A word
    with no digit must turn up in two runs, since within one it may be the topic.

    Fix: Say in the parameter's description that it should be left out, or give it a parameter of
    its own.
    """
    for tool in stats.own_tools:
        for name, wording in tool.wording.items():
            least = max(_LEAST, _LEAST_SHARE * len(wording.values))
            habits = [
                (word, count)
                for word, count in wording.added.most_common(10)
                if count >= least and (len(wording.runs[word]) > 1 or not word.isalpha())
            ]
            for word, count in habits[:1]:
                yield Problem(
                    subject=tool.name,
                    parts=[name],
                    message=f"The model added {show(word)} to {count:,} of {len(wording.values):,} "
                    f"values of `{name}`, as in {show(wording.example[word], 80)}.",
                    evidence={"cost_tokens": tool.cost_of(count)},
                )
