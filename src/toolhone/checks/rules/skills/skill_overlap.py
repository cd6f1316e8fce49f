from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.wording.phrases import word_set
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing
from toolhone.core.words import terms

_ALIKE = 0.55  # the share of their words that two descriptions have in common
_WINDOW = 20  # a skill meets only so many others for each word, which keeps the time linear
_COMMON = word_set("""
    a an the and or of to for in on with from into by as is are it its this that when use used user
    users skill ask asks want wants need needs
""")


@rule(Category.OVERLAP, Severity.WARNING)
def skill_overlap(corpus: Corpus) -> Iterator[Problem]:
    """Two skills compete for the same requests.

    A model loads either, or both. Skills that name each other are left alone.

    Question: Is there a realistic request that two skills' descriptions both claim, where neither
    says which to pick? Name the request. The same job on different systems, and opposites, do not
    compete.

    Fix: Merge them, or say in each description which requests belong to the other.
    """
    topics = _topics(corpus)
    claimants: dict[str, list[Skill]] = defaultdict(list)
    groups: dict[Skill, list[Skill]] = defaultdict(list)
    for skill, own in topics.items():
        met = Counter(chain.from_iterable(claimants[term][-_WINDOW:] for term in sorted(own)))
        for other, shared in met.most_common(3):
            is_told = other.name in skill.description or skill.name in other.description
            if 2 * shared >= _ALIKE * (len(own) + len(topics[other])) and not is_told:
                groups[other].append(skill)
                break
        else:
            for term in own:
                claimants[term].append(skill)
    for first, others in groups.items():
        is_copy = all(other.description == first.description for other in others)
        how = "the same description" if is_copy else "descriptions in much the same words"
        yield Problem(
            subject=first,
            related=[skill.name for skill in others],
            message=f"{listing(skill.name for skill in (first, *others))} have {how}.",
            at=("description",),
            basis=Basis.FACT if is_copy else Basis.LEAD,
        )


def _topics(corpus: Corpus) -> dict[Skill, set[str]]:
    """The words of each description, less those that many of them have."""
    # One for each name: a skill is often installed once for each host.
    listed = {s.name: s for s in corpus.skills if s.description and hosts.is_listed(s)}.values()
    topics = {s: set(terms(s.description[: hosts.MAX_DESCRIPTION], _COMMON)) for s in listed}
    counts = Counter(chain.from_iterable(topics.values()))
    usual = {term for term, count in counts.items() if count > 5 + len(topics) / 20}
    return {skill: own - usual for skill, own in topics.items()}
