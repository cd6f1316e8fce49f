from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.procedure import Orders, procedures
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill

_FINAL = Orders(
    r"""(?:permanently )?(?:delete|erase|wipe|drop) (?:all|the|them|every)|permanently remove
    |(?:publish|deploy|post) (?:\w+ ){0,3}(?:to|on|everywhere)|publish (?:it|them|the)
    |(?:send|email) (?:\w+ ){0,3}to (?:all|every)|charge the|transfer the (?:payment|money|funds)
    |run `(?:rm -rf|git push (?:--force|-f)|git reset --hard)""",
    r"永久[删刪]除|[删刪]除(?:所有|全部)|[发發]送[给給]所有|[发發][布佈]到|部署到|[转轉][账帳]",
)
_WAITS = Phrases(
    r"confirm\w*|approv\w+|go-ahead|permission|consent|wait for|ask the user|check with",
    r"[确確][认認]|同意|批准|[询詢][问問]",
)


@rule(Category.SKILL, Severity.HINT, basis=Basis.LEAD)
def skill_unconfirmed_step(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill has a step that cannot be undone, and does not wait for the user's word before it.

    An agent that deletes, sends, pays or publishes on a wrong guess has no second try.

    Question: Does a step, in SKILL.md or a workflow file that it links to, delete, send, pay,
    publish or deploy on the agent's own judgement, without first waiting for the user's yes?
    Clearing the agent's own temporary files does not count.

    Fix: Before that step, have the agent show what it is about to do and wait for a yes.
    """
    procedure = corpus.derive(procedures)[skill]
    if (step := procedure.order(_FINAL)) and not procedure.line(_WAITS):
        yield Problem(message=f"Nothing waits for confirmation before {step}.", at=step.line)
