"""What an edit must satisfy before a trial is spent on it."""

import re
from collections import Counter
from collections.abc import Sequence

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.checks.wording.phrases import sentences
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Severity
from toolhone.core.skills import parse_skill
from toolhone.core.text import shorten
from toolhone.core.tokens import count_tokens
from toolhone.core.words import terms
from toolhone.trace.vocabulary import COMMON
from toolhone.tune.edits import Edit, Originals, combined

_LITERAL = re.compile(
    r"""`[^`\n]+`|(?<!\w)(?:"[^"\s]+"|'[^'\s]+')"""  # a name or a value
    r"|https?://\S*[\w/]|(?<![\w.+-])[\w.+-]+@[\w.-]*\w"
    r"|(?<![\w.])\d+(?:[.,]\d+)*"
    r"|\b(?:[A-Z]{2,}(?:[-:/][A-Z]{2,})+|UTC|[KMG]i?B|(?:milli)?seconds|minutes|hours|cents|bytes)\b",
    re.ASCII,
)
# A rule may be reworded within its kind, and may not lose its kind.
_RULE_KINDS = tuple(
    re.compile(words, re.IGNORECASE)
    for words in (
        r"\b(?:never|not|no|cannot|without|irreversibl\w+)\b|n['’]t\b|不|勿|禁止",
        r"\b(?:must|always|requir\w+|needs?|mandatory)\b|必[须須]|需要",
        r"\b(?:only|unless|except)\b|[仅僅只]",
        r"\b(?:at most|up to|max(?:imum)?|limit\w*)\b|最多",
        r"\b(?:at least|min(?:imum)?)\b|至少",
        r"\b(?:before|first)\b|之前",
        r"\bafter\b|之[后後]",
        r"\bpermanent\w*|永久",
        r"\bdefaults?\b|默[认認]",
        r"\b(?:one of|either)\b",
    )
)
_KEPT_WORDS = 0.6


def objection(originals: Originals, edit: Edit, beside: Sequence[Edit], growth: int) -> str:
    """Why `edit` may not join the edits `beside` it. Empty if it may."""
    if edit.piece.kind != "name" and (
        lost := lost_constraint(originals.text(edit.piece), edit.text)
    ):
        return f'it drops a constraint: "{shorten(lost)}"'
    edits, subject = combined(beside, [edit]), edit.piece.subject
    try:
        errors = _errors(originals, edits) - _errors(originals, beside)
    except ToolhoneError as error:
        return f"it does not fit: {error.message}"
    if errors:
        return f"it adds the `check` error {next(iter(errors))}"
    if (
        added := added_tokens(originals, [e for e in edits if e.piece.subject == subject])
    ) > growth:
        return f"{subject} would grow by {added:,} tokens, and the allowance is {growth:,}"
    return ""


def lost_constraint(old: str, new: str) -> str:
    """A number, unit, quoted name, address or rule that `old` states and `new` does not."""
    for literal in _LITERAL.findall(old):
        bare = re.escape(literal.strip("`\"'"))
        number, word = rf"(?<!\d)(?<!\d[.,]){bare}(?![.,]?\d)", rf"(?<!\w){bare}(?!\w)"
        if not re.search(number if literal[0].isdigit() else word, new, re.ASCII):
            return str(literal)
    if old in new:
        return ""
    for sentence in sentences(old):
        for kind in _RULE_KINDS:
            if kind.search(sentence) and not any(
                kind.search(other) and _says_as_much(other, kind.sub("", sentence))
                for other in sentences(new)
            ):
                return sentence
    return ""


def added_tokens(originals: Originals, edits: Sequence[Edit]) -> int:
    overlay = originals.overlay(edits)
    tools = [originals.tools[name] for name in overlay.tools]
    return sum(overlay.edited(tool).tokens - tool.tokens for tool in tools) + sum(
        count_tokens(text) - count_tokens(originals.skills[name].text)
        for name, text in originals.skill_texts(edits).items()
    )


def _says_as_much(new: str, old: str) -> bool:
    wanted = set(terms(old, COMMON))
    return len(wanted.intersection(terms(new))) >= _KEPT_WORDS * len(wanted)


def _errors(originals: Originals, edits: Sequence[Edit]) -> Counter[str]:
    texts = originals.skill_texts(edits)
    corpus = Corpus(
        originals.overlay(edits).rewrite(list(originals.tools.values())),
        [parse_skill(texts.get(name, s.text), s.path) for name, s in originals.skills.items()],
    )
    found = audit(corpus, lambda rule: rule.severity is Severity.ERROR)
    return Counter(finding.rule for finding in found if finding.severity is Severity.ERROR)
