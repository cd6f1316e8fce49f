"""What one provider would refuse, known before a request is paid for."""

from collections.abc import Iterable

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.findings import Category, Finding, Severity
from toolhone.core.tools import ToolSpec


def refusals(tools: Iterable[ToolSpec], target: str) -> list[Finding]:
    """The errors that make `target` (such as `openai`) refuse a request with these tools."""
    corpus = Corpus(list(tools), targets=frozenset({target}))
    found = audit(corpus, lambda rule: rule.category in (Category.PORTABILITY, Category.SPEC))
    return [finding for finding in found if finding.severity is Severity.ERROR]
