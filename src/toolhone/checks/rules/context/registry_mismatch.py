from collections import Counter
from collections.abc import Iterator

from toolhone.checks.budgets.registries import Registry, registries, same_id
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, shorten


@rule(Category.BUDGET, Severity.ERROR)
def registry_mismatch(corpus: Corpus) -> Iterator[Problem]:
    """A declared list disagrees with its files or headings, or with a stated count.

    The agent goes by the list. It never finds what is left out, and looks in vain for what is gone.
    Told of four options, it stops looking after four.

    Fix: Bring the list up to date, or add what it names.
    """
    for registry in corpus.derive(registries):
        listed = Counter(map(same_id, registry.ids))
        members = registry.ids if registry.members is None else registry.members
        present = set(map(same_id, members))
        faults = {
            f"names {{}}, which `{registry.stands_for}` lacks": [
                name for name in registry.ids if same_id(name) not in present
            ],
            "leaves out {}": [name for name in members if same_id(name) not in listed],
            "has {} twice": [name for name in registry.ids if listed[same_id(name)] > 1],
        }
        for wording, names in faults.items():
            if names:
                named = listing(f"`{shorten(name)}`" for name in dict.fromkeys(names))
                yield Problem(
                    subject=registry.at.path,
                    at=registry.at,
                    message=f"The registry `{registry.name}` {wording.replace('{}', named, 1)}.",
                    parts=dict.fromkeys(names),
                )
        for number, at in registry.cited:
            if number not in listed:
                message = f"#{number} is cited, but `{registry.name}` has no such entry."
                yield Problem(subject=at.path, at=at, message=message, fix="Correct the number.")
        yield from _miscounts(registry, len(listed))


def _miscounts(registry: Registry, size: int) -> Iterator[Problem]:
    fix = "Correct the number, or the phrase under `stated`."
    for count, at in registry.counts:
        if count != size:
            message = f"The count is given as {count}, but `{registry.name}` lists {size}."
            yield Problem(subject=at.path, at=at, message=message, fix=fix)
    for phrase, files in registry.unstated:
        message = f'{files} no longer counts `{registry.name}` as "{phrase}".'
        yield Problem(subject=registry.at.path, at=registry.at, message=message, fix=fix)
