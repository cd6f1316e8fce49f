"""Read what a tool answered. English and Chinese are judged; other languages get the doubt."""

import re
from collections.abc import Iterator
from typing import Any

from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.core import error_text
from toolhone.core.effects import verb_of
from toolhone.core.tools import ToolSpec
from toolhone.core.words import has_cjk, terms, words
from toolhone.probe.plan import ProbeCall

_SHORT = 600  # characters; a longer success that mentions an error is probably content

_STACK = re.compile(
    r"Traceback \(most recent call last\)|File \"[^\"\n]{1,300}\", line \d+"
    r"|(?:^|\\n)[ \t]+at [^\n]{1,300}?(?::\d+\)?|:line \d+)(?:$|\\n)|goroutine \d+ \["
    r"|panicked at |\.rb:\d+:in |^#\d+ \S+\.php\(\d+\)",
    re.MULTILINE,
)
_SLIP = Phrases(
    r"""cannot read propert(?:y|ies)|is not (?:a function|iterable)|object has no attribute|
    object is not (?:subscriptable|callable|iterable)|index out of range|nil pointer|
    unhashable type|nullpointerexception|unsupported operand|keyerror|can only concatenate|
    division by zero|not subscriptable|(?:zerodivision|type|attribute|index|name|reference)error|
    (?:\w{1,30}\.){1,6}\w{1,40}(?:error|exception)(?=:)"""
)
_MISSING = Phrases(
    r"""not (?:be )?found|(?:does not|doesn't|do not) exist|no such|^unknown|not exist|
    (?:could not|couldn't|cannot|can't) find|no [^\n]{1,60} (?:found|exists?|with)""",
    r"不存在|未找到|找不到|[没沒]有找到",
)
_NO_MATCHES = Phrases(
    r"""no (?:\w+ )?(?:\w+s|data|match) (?:\w+ )?(?:found|match\w*|for)|nothing|none found|
    (?<![\w.-])(?:0|zero) \w+|already|not set""",
    r"[暂暫][无無]|[没沒]有(?:找到)?(?:相[关關]|匹配|任何)",
)
_REFUSAL = Phrases(
    r"""invalid|(?:is|are) required|missing|must be|not (?:a )?valid|unsupported|not supported|
    unknown|out of range|please (?:provide|specify)""",
    r"[无無]效|不能[为為]空|缺少|必[须須]",
)
_WRAPPER = re.compile(
    r"(?i)^\s*(?:mcp error -?\d+|error (?:executing|calling|running|in) tool '?[\w.-]+'?"
    r"|tool (?:execution |call )?(?:failed|error)|[\w.]*(?:error|exception))\s*(?::|$)"
)
_EMPTY_WORDS = word_set(
    "a an the error errors err exception failed failure fail internal server unknown unexpected "
    "something went wrong occurred has have bad request operation tool call execution invalid "
    "input argument arguments params parameters oops sorry status code with http false null none "
    "undefined object message detail success ok forbidden not found processing while your api "
    "broke broken problem issue happened there was is it did does work unable to complete process "
    "this that uh oh nope fatal runtime unhandled e rc errno result"
)
_EMPTY_CHINESE = re.compile(
    "错误|錯誤|失败|失敗|异常|異常|出错了?|内部|內部|未知|请求|請求|操作|系统|系統"
)
_CODE = re.compile(r"\b(?:[A-Z]+[_-]?\d{2,}|0x[\da-fA-F]+)\b")
_QUESTIONS = word_set(
    "exists exist is has can valid available availability validate verify lint detect"
)
SEARCHES = word_set("search find query count 搜索 查找 查询 查詢")


def has_stack(text: str) -> bool:
    return _STACK.search(text[:20_000]) is not None


def is_programming_slip(text: str) -> bool:
    return _SLIP.search(text) is not None


def says_nothing_was_there(text: str) -> bool:
    return bool(_MISSING.search(text) or _NO_MATCHES.search(text))


def is_question(call: ProbeCall) -> bool:
    """Whether "not found" or "invalid" may be the very answer that the tool is for."""
    return bool(_QUESTIONS & set(words(call.tool.name)))


def object_of(tool: ToolSpec) -> set[str]:
    """The words of its name, less the verb."""
    return set(terms(tool.name)) - set(terms(verb_of(tool)))


def _is_plain_error(call: ProbeCall, text: str) -> bool:
    """A valid call may have read a log, so only a short, plain error counts."""
    if len(text) > _SHORT or text.count("\n") > 1:
        return text.startswith("Traceback (most recent call last)")
    sent = list(texts_in(call.arguments))
    if any(map(error_text.reads_as_error, sent)):  # it was asked about an error
        return False
    return _opens(call, text) or (any(value in text for value in sent) and _misses(call, text))


def reads_as_error(call: ProbeCall, text: str, data: Any) -> bool:
    """For a result that the server called a success."""
    if is_question(call):
        return has_stack(text[:_SHORT])
    if isinstance(data, dict) and isinstance(data.get("result"), str) and len(data) == 1:
        text, data = data["result"], None
    text = text.strip()
    if isinstance(data, dict) and text.startswith("{"):
        is_fair = call.kind == "valid" and error_text.is_record(data)
        return not is_fair and error_text.reads_as_error(text)
    if call.kind == "valid":
        return _is_plain_error(call, text)
    if _opens(call, text) or has_stack(text[:_SHORT]):
        return True
    if len(text) > _SHORT or text.startswith("["):
        return False
    if call.kind == "non-existent":
        return _misses(call, text)
    return _REFUSAL.search(text.partition("\n")[0]) is not None


def is_bare(call: ProbeCall, text: str) -> bool:
    """Whether an error holds no more than the word "error" and the caller's own values."""
    if len(text) > _SHORT:
        return False
    for value in sorted(texts_in(call.arguments), key=len, reverse=True):
        text = (
            re.sub(rf"\S*(?<!\w){re.escape(value)}(?!\w)\S*", " ", text) if value.strip() else text
        )
    while (rest := _WRAPPER.sub("", text)) != text:
        text = rest
    if re.fullmatch(r"\s*'\w+'\s*", text):  # how Python prints a KeyError
        return True
    text = _CODE.sub(" ", text)
    said = words(_EMPTY_CHINESE.sub("", text.replace(call.tool.name, "")))
    if call.kind == "non-existent" and _MISSING.search(text):
        return False
    return all(word in _EMPTY_WORDS or word.isdigit() for word in said) and not any(
        map(has_cjk, said)
    )


def is_empty(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_empty, value.values()))
    return value in (None, [], "") or (isinstance(value, str) and value.strip() in ("", "None"))


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif not isinstance(value, bool):
        yield str(value)


def _opens(call: ProbeCall, text: str) -> bool:
    """An answer for a batch starts with the item that it is about: `a.txt: Error - ENOENT`."""
    rests = (text.removeprefix(item) for item in texts_in(call.arguments))
    return any(error_text.reads_as_error(rest) for rest in (text, *rests) if "\n" not in rest[:3])


def _misses(call: ProbeCall, text: str) -> bool:
    """A search may find nothing, and a batch may report on each item."""
    is_batch = any(isinstance(value, list) for value in call.arguments.values())
    is_fair = is_batch or verb_of(call.tool) in SEARCHES or _NO_MATCHES.search(text)
    return not is_fair and _MISSING.search(text.partition("\n")[0]) is not None
