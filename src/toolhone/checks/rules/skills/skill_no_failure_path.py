from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import FAILURE, Orders, procedures
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_CALL = Orders(r"(?:call|invoke|run) (?:the )?`[^`\n]+`", r"(?:[调調]用|呼叫|[运運执執]行) ?`")


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_no_failure_path(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's steps call tools, and nothing says what to do when a call fails.

    An agent with no rule goes on as if the call had worked, or makes up its result.

    Question: Does a step, in SKILL.md or a workflow file that it links to, rely on a call that will
    often fail or come back empty, with nothing that says what to do then?

    Fix: Say what to do if a call fails or finds nothing: retry once, use a fallback, or stop and
    tell the user.
    """
    procedure = corpus.derive(procedures)[skill]
    if (call := procedure.order(_CALL)) and not procedure.line(FAILURE):
        yield Problem(message=f"Nothing says what to do if this fails: {call}.", at=call.line)
