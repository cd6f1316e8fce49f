"""Run the rules over a corpus."""

from collections.abc import Callable, Iterable, Iterator

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Finding, Severity
from toolhone.core.rule import Rule, Subject, load_rules
from toolhone.core.tools import ToolSpec

TOOL_RULES = "toolhone.checks.rules.tools"
SKILL_RULES = "toolhone.checks.rules.skills"
CONTEXT_RULES = "toolhone.checks.rules.context"
PROBE_RULES = "toolhone.probe.rules"
DIFF_RULES = "toolhone.contract.rules"
RULE_PACKAGES = (TOOL_RULES, SKILL_RULES, CONTEXT_RULES)


def audit(corpus: Corpus, wanted: Callable[[Rule], bool] = lambda rule: True) -> list[Finding]:
    """Every finding, the most severe first."""
    # Rules with nothing to look at are not even imported.
    pages = corpus.skills or corpus.instructions
    needed = {
        TOOL_RULES: corpus.tools,
        SKILL_RULES: pages,
        CONTEXT_RULES: pages or corpus.servers or corpus.unread or "budget" in corpus.config.data,
    }
    rules = [rule for package, wants in needed.items() if wants for rule in load_rules(package)]
    rules.sort(key=lambda rule: rule.category is Category.BUDGET)  # tokens are counted meanwhile
    findings = [found for rule in filter(wanted, rules) for found in apply(rule, corpus)]
    return sorted(findings, key=lambda f: (f.severity.rank, f.location.path, f.location.line or 0))


def apply(rule: Rule, corpus: Corpus) -> Iterator[Finding]:
    """A rule takes `(tool)`, `(skill)`, either of them and `corpus`, or `(corpus)` alone."""
    if rule.takes == ("corpus",):
        yield from map(rule.finding, rule.check(corpus))
        return
    subjects: list[Subject] = [*(corpus.tools if rule.takes[0] == "tool" else corpus.skills)]
    rest = (corpus,) * (len(rule.takes) - 1)
    for subject in subjects:
        for problem in rule.check(subject, *rest):
            yield rule.finding(problem, subject)


def refusals(tools: Iterable[ToolSpec], target: str) -> list[Finding]:
    """The errors that make `target` (such as `openai`) refuse a request with these tools."""
    corpus = Corpus(list(tools), targets=frozenset({target}))
    found = audit(corpus, lambda rule: rule.category in (Category.PORTABILITY, Category.SPEC))
    return [finding for finding in found if finding.severity is Severity.ERROR]
