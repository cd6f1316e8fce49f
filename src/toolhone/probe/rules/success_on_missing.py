from collections.abc import Iterator, Sequence

from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.core.effects import verb_of, worded_effect
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.words import terms
from toolhone.probe import answers
from toolhone.probe.attempt import ProbeAttempt
from toolhone.probe.faults import role

_MAKES = word_set("create add insert write save put set upload copy send post 创建 新建 添加 上传")
_CHANGES = word_set("update edit modify patch 更新 修改")
_GETS = word_set("get read fetch show view describe retrieve lookup inspect 获取 读取 查看")
_NO_EFFECT = Phrases(
    r'(?:deleted|removed|updated|found|exists?|existed|changed|count|affected)"?: ?(?:false|0|\[\])'
)


@rule(Category.ERRORS, Severity.WARNING, step="fail when the target is missing")
def success_on_missing(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A call on something that does not exist was reported as a success.

    A model that mistypes or invents an identifier is told that all went well. It then tells the
    user that the change was made, or that the thing is empty.

    Fix: Return an error that names what was not found and the tool that lists what exists.
    """
    for attempt in attempts:
        if attempt.call.kind == "non-existent" and attempt.succeeded and (level := _level(attempt)):
            answer = attempt.quote() if attempt.text.strip() else "nothing"
            yield attempt.problem(f"it reported success and answered {answer}.", level)


def _level(attempt: ProbeAttempt) -> Severity | None:
    call, verb = attempt.call, verb_of(attempt.call.tool)
    admits = answers.says_nothing_was_there(attempt.text) or _NO_EFFECT.search(attempt.text)
    if admits or answers.is_question(call):
        return None
    is_key = role(call.parameter) == "key"
    effect = worded_effect(call.tool)
    if call.tool.effect != "read" and effect != "read":
        if verb in _MAKES or not effect:
            # It may be making what is named. An id of another thing is what it adds to.
            other = not set(terms(call.parameter)) & answers.object_of(call.tool)
            return Severity.HINT if is_key and other and "key" not in call.parameter else None
        return Severity.WARNING if is_key or effect == "destroy" or verb in _CHANGES else None
    return _level_of_read(attempt, verb, is_key)


def _level_of_read(attempt: ProbeAttempt, verb: str, is_key: bool) -> Severity | None:
    """An empty list is a fair answer to a search, a filter or a batch."""
    call = attempt.call
    one = not isinstance(call.arguments[call.parameter], list)
    needed = any(p.required and p.name == call.parameter for p in call.tool.parameters())
    if not (one and needed and (verb in _GETS or verb == "list")):
        return None
    if answers.is_empty(
        attempt.data if attempt.data is not None else attempt.text.replace("null", "")
    ):
        return Severity.WARNING if verb in _GETS and role(call.parameter) else Severity.HINT
    return Severity.WARNING if is_key and verb in _GETS else None
