import re
from collections.abc import Iterator
from itertools import combinations

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import Word, concepts, read
from toolhone.checks.skills.clauses import Order
from toolhone.checks.skills.markdown import Block
from toolhone.checks.skills.named_tools import known_tools
from toolhone.checks.skills.procedure import Procedure, procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_TOOL = r"`?\b([a-z][a-z0-9]{0,30}(?:[_A-Z-][a-z0-9]{1,30}){1,6})\b(?:\(\))?`?"
_OFFER = re.compile(rf"{_TOOL}(?: tool)?,?\s?(?:or|and|或者?|和)\s?(?:the )?{_TOOL}", re.ASCII)
_OFFERS = Phrases(
    r"""(?:use|using|call|calling|run|try|with|via)(?: either)?(?: the)?$|tools\b[^.]{0,30}|both$
    |either$""",
    r"(?:用|呼叫) ?$",
)
_OTHER_NAMES = re.compile(r"(?<![a-z])(?:(?P<document>docs?)|(?P<page>url|web_?page))(?![a-z])")
_MOST_NAMED = 12
_READS = {"get", "extract"}
_CHOOSES = Phrases(
    r"""if|when|unless|otherwise|prefer\w*|instead|rather|only|first|fall ?back|default
    |whereas|depending|(?<=[`\w] )for|before|after|then|never|always|not""",
    r"如果|若|[时時]|[优優]先|否[则則]|只|先|不要|用[于於]",
)


@rule(Category.SKILL, Severity.WARNING)
def skill_tool_choice(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill offers two similar tools, and no rule for choosing between them.

    The agent picks one at random, or calls both. Tools are similar if the skill gives them as
    alternatives and their names mean the same, or if the audited definitions do the same job.

    Question: Does the skill, or a file that it links to, offer two tools or scripts for one job
    with no word on when to use which?

    Fix: Say which to use for what, or name only one.
    """
    procedure = corpus.derive(procedures)[skill]
    for first, second in _similar(procedure, corpus):
        naming = [block for block in procedure.prose if first in block.text or second in block.text]
        is_tabled = any(block.kind == "row" for block in naming)
        if (
            naming
            and not is_tabled
            and not procedure.find(_CHOOSES, _without_offer(naming, first, second))
        ):
            yield Problem(
                message=f"Nothing says when to use `{first}` and when `{second}`.",
                at=naming[0].line,
                parts=(first, second),
            )
            return


def _similar(procedure: Procedure, corpus: Corpus) -> Iterator[tuple[str, str]]:
    for block in procedure.directions:
        text = block.text
        offer = ("_" in text or "` or `" in text) and _OFFER.search(text)
        if offer and _OFFERS.search(text[: offer.start()][-40:]) and _do_one_job(*offer.groups()):
            yield offer[1], offer[2]
    if len(named := {order.clause: order for order in procedure.tools}) <= _MOST_NAMED:
        pairs = combinations(map(named.__getitem__, sorted(named)), 2)
        yield from ((a.clause, b.clause) for a, b in pairs if _are_alike(a, b))
    if len(names := {named.name for named in known_tools(procedure.skill, corpus)}) > 1:
        from toolhone.checks.meaning.pairs import overlaps

        for group in (g for groups in corpus.derive(overlaps).same.values() for g in groups):
            yield from combinations(sorted(names & {job.tool.name for job in group}), 2)


def _do_one_job(*names: str) -> bool:
    """Of alternatives: their verbs agree, and one's nouns are among the other's."""
    first, second = map(_verbs, names)
    fewer, more = sorted(map(_nouns, names), key=len)
    return bool(first & second or (first & _READS and second & _READS)) and fewer <= more


def _are_alike(a: Order, b: Order) -> bool:
    """Of tools that are only named: the names mean the same, and so does what is said of them."""
    if _verbs(a.clause).isdisjoint(_verbs(b.clause)) or _nouns(a.clause) != _nouns(b.clause):
        return False
    return concepts(_said(a)) == concepts(_said(b))


def _said(order: Order) -> str:
    parts = re.split("[，；;,]", order.sentence)
    return next((part.replace(order.clause, "") for part in parts if order.clause in part), "")


def _action(name: str) -> Word | None:
    """Its verb. A word such as `file` is one only if no other is."""
    return min((word for word in read(name) if word.verbs), key=lambda w: w.is_noun, default=None)


def _verbs(name: str) -> set[str]:
    return {verb.name for verb in action.verbs} if (action := _action(name)) else set()


def _nouns(name: str) -> set[str]:
    plain = _OTHER_NAMES.sub(lambda found: found.lastgroup or "", name)
    return {word.noun for word in read(plain) if word != _action(plain)}


def _without_offer(blocks: list[Block], first: str, second: str) -> Iterator[Block]:
    """One purpose given to both, as in "use a or b for the search", is no rule."""
    for block in blocks:
        if _OFFER.search(block.text) and block.text.count(first) + block.text.count(second) == 2:
            yield block._replace(
                text=" ".join(re.findall(r"depending|prefer\w*|[优優]先", block.text))
            )
        else:
            yield block
