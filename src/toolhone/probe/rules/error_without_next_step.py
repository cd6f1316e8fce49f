import re
from collections.abc import Iterator, Sequence

from toolhone.checks.wording.language import language
from toolhone.checks.wording.phrases import Phrases, sentences
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe import answers
from toolhone.probe.attempt import ProbeAttempt
from toolhone.probe.faults import role

_GUIDANCE = Phrases(
    r"""try|retry|again|ensure|make sure|please|consider|you (?:can|may|could)|did you mean|instead|
    first|must|should|expected|expects|requires?|required|needs?|missing|one of|options|fix|
    (?<!not )(?<!not a )(?<!no )(?<!longer )(?:available|allowed|supported|valid|known|accepted)|
    hint|next|suggestions?|between|at (?:least|most)|minimum|maximum|
    too (?:short|long|small|big|large)|
    not of type|does not match|non-empty|such as|e\.g|for example|looks? like""",
    r"[请請]|[应應]|必[须須]|(?<!不)(?:可[用选選以]|支[持援])|使用|需要|缺少|重[试試]|[检檢]查|例如",
)
# These are advice only where they open a clause: not in "ships that use" or "the call failed".
_ORDER = re.compile(
    r"""(?im)(?:^|[.;:!?,(—–"]|\s-|\b(?:and|or|then|so)\b)\s{0,9}(?:use|call|(?:double-)?check|pass"""
    r"|provide|specify|choose|pick|ask|run|send|give|see|set|verify|contact|wait|look|list|search"
    r"|find|get|create|add|copy|correct|remove|select|enter|supply|omit|leave|narrow|consult|refer)"
    r" (?!fail|error|not\b|was\b|is\b|has\b|\S+ (?:was )?not found)"
)
_CHOICES = re.compile(r""":\s\[?(?:["'`]?[\w.-]{1,40}["'`]?, ){1,50}\S{1,40}(?:$|\n|(?<=[.)\]]))""")
_CLAUSE = re.compile(r"[,;(—] ?(?:\S{1,40} ){3}\S|，\S{4}")
_FINDER = re.compile(r"\b(?:\w{1,40}_)?(?:list|search|find|get)(?:[_-]|(?=[A-Z]))[\w-]+")


@rule(Category.ERRORS, Severity.WARNING, step="add a next step to errors")
def error_without_next_step(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """An error says what went wrong, but not what to do next.

    A model recovers in one call when it is told what is allowed, or which tool lists what exists.
    Otherwise it guesses, or gives up. This is a hint where the error names the argument that
    broke the schema, or goes on to explain.

    Fix: End the error with a next step: the allowed values, a near match, or the tool to call.
    """
    for attempt in attempts:
        text, call = attempt.text, attempt.call
        if not attempt.result.is_error or _advises(text, tool) or language(text) == "other":
            continue
        if (
            answers.is_bare(call, text)
            or answers.has_stack(text)
            or answers.is_programming_slip(text)
        ):
            continue  # other rules speak of these
        level = Severity.HINT if _may_do(attempt) else Severity.WARNING
        yield attempt.problem(f"it failed with {attempt.quote()} and no next step.", level)


def _advises(text: str, tool: ToolSpec) -> bool:
    text = text[:4000].replace(tool.name, "")
    return any(pattern.search(text) for pattern in (_GUIDANCE, _ORDER, _CHOICES, _FINDER))


def _may_do(attempt: ProbeAttempt) -> bool:
    text, call = attempt.text, attempt.call
    if call.kind == "non-existent" and (
        role(call.parameter) or answers.says_nothing_was_there(text)
    ):
        # No schema says what exists, so the error has to. A further clause may be doing that.
        after = text.rpartition(str(call.arguments[call.parameter]))[2]
        return len(sentences(text)) > 1 or _CLAUSE.search(after) is not None
    sent = [call.parameter, *answers.texts_in(call.arguments)]
    return call.kind == "valid" or any(word and word in text for word in sent)
