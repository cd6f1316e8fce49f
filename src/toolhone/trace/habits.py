"""Follow one agent's calls as they stream by: repeats, recoveries, streaks, chains and wording."""

import re
from dataclasses import dataclass
from functools import lru_cache

from toolhone.core.events import Call, Result
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import shorten
from toolhone.trace.counts import OVERSIZED, Counts, ErrorGroup, ToolUse, Wording, estimate_tokens
from toolhone.trace.error_text import (
    gist,
    is_the_tools,
    parameters_named,
    reads_as_error,
    without_values,
)
from toolhone.trace.vocabulary import COMMON, UNRECORDED, arguments_of, call_key, is_poll, leaves

LEAST_STREAK = 3

_MOST_KEPT = 500  # error groups of a tool, and values of a parameter
_MOST_HEARD = 20_000  # characters
_PHRASE = re.compile(r"[\w:.\"'+-]+(?: [\w:.\"'+-]+){1,14}")
_WORD = re.compile(r"\w+(?:[:.]\w+)*")
_NOT_WORDING = re.compile(r"(?i)command|cmd|code|sql|script|string|_str|content|description")


@dataclass(slots=True)
class Made:
    """A call that is being followed."""

    call: Call
    tool: ToolUse
    counts: Counts  # of its tool, in this run
    step: int
    result: Result | None = None
    group: ErrorGroup | None = None
    retries: "Made | None" = None  # the failed call of the same tool before it


class Habits:
    def __init__(self, run: str, passed: bool) -> None:
        self.run, self.passed = run, passed
        self._keys: set[int] = set()
        self._unanswered: dict[str, list[Made]] = {}
        self._failed: dict[str, Made] = {}  # by tool, until it is next called
        self._last: Made | None = None
        self._streak = ("", 0, 0)  # the parameter that varies, calls, and uncounted requests
        self._given = ""  # the latest of what the user wrote

    def hear(self, text: str) -> None:
        self._given = f"{self._given[-_MOST_HEARD:]} {text[:_MOST_HEARD].lower()}"

    def call(self, made: Made) -> None:
        call, last = made.call, self._last
        made.counts.calls += 1
        self._unanswered.setdefault(call.id, []).append(made)
        if is_poll(call):
            return
        key = hash(call_key(call))
        made.counts.repeats += key in self._keys and call.arguments != UNRECORDED
        self._keys.add(key)
        made.retries = self._failed.pop(call.name, None)
        self._follow_streak(last, made)
        if last and last.result and not last.result.is_error and last.tool is not made.tool:
            self._follow_chain(last, last.result.text, call)
        self._follow_wording(made)
        self._last = made

    def result(self, result: Result, seconds: float | None) -> None:
        if not (waiting := self._unanswered.get(result.call_id)):
            return
        made = waiting.pop()
        if not waiting:
            del self._unanswered[result.call_id]
        made.result, counts, tool = result, made.counts, made.tool
        tokens = estimate_tokens(result.text)
        counts.results += 1
        counts.result_tokens += tokens
        counts.timed += seconds is not None
        counts.seconds += seconds or 0
        if tokens > OVERSIZED:
            tool.oversized += 1
            tool.excess_tokens += tokens - OVERSIZED
            tool.largest = max(tool.largest, (tokens, self.run, made.step))
        tool.unflagged += not result.is_error and reads_as_error(result)
        failed, made.retries = made.retries, None
        if result.is_error:
            self._fail(made, result)
        elif failed and failed.group:
            counts.recovered += 1
            failed.group.recovered += 1
            failed.group.stuck -= not self.passed
            changed = _changed(failed.call, made.call)
            if _is_one_of_several(changed, made.call) and not _at_fault(failed):
                _blame_parameters(failed, changed)

    def _fail(self, made: Made, result: Result) -> None:
        made.counts.errors += 1
        groups = made.tool.errors
        example, message = _masked_and_general(gist(result.text))
        if message not in groups and len(groups) >= _MOST_KEPT:
            message = "(other messages)"
        if message not in groups:
            example, own = shorten(example, 200), is_the_tools(result)
            groups[message] = ErrorGroup(message, example, self.run, made.step, own)
        made.group = groups[message]
        made.group.count += 1
        made.group.stuck += not self.passed
        self._failed[made.call.name] = made
        _blame_parameters(made, _at_fault(made))

    def _follow_streak(self, last: Made | None, made: Made) -> None:
        """Calls of one tool, in a row, that differ in one id which was known beforehand."""
        varied = _varied(last, made.call) if last and last.tool is made.tool else ""
        if not (last and varied):
            self._streak = ("", 0, 0)
            return
        _, calls, requests = self._streak if self._streak[0] == varied else ("", 1, 0)
        calls, requests, tool = calls + 1, requests + (made.step != last.step), made.tool
        if calls >= LEAST_STREAK:
            tool.streak_example.setdefault(varied, (self.run, made.step))
            tool.streaks[varied] += calls == LEAST_STREAK
            tool.streak_calls[varied] += LEAST_STREAK if calls == LEAST_STREAK else 1
            tool.streak_requests[varied] += requests
            requests = 0
        self._streak = (varied, calls, requests)

    def _follow_chain(self, last: Made, text: str, call: Call) -> None:
        """An id that the last result gave, and that neither its call nor the user had."""
        for parameter, value in leaves(call.arguments):
            word = str(value)
            if _is_id(value) and len(word) > 3 and word in text:
                known = word.lower() in self._given or word in str(last.call.arguments)
                if not known:
                    last.tool.feeds[call.name, parameter] += 1
                    last.tool.feed_example.setdefault((call.name, parameter), (self.run, last.step))
                    return

    def _follow_wording(self, made: Made) -> None:
        for name, value in arguments_of(made.call).items():
            if not (name and isinstance(value, str)) or len(value) > 150:
                continue
            if _NOT_WORDING.search(name) or not _PHRASE.fullmatch(value):
                continue
            wording = made.tool.wording.get(name) or made.tool.wording.setdefault(name, Wording())
            if hash(value) in wording.values or len(wording.values) >= _MOST_KEPT:
                continue
            wording.values.add(hash(value))
            for word in sorted(set(_WORD.findall(value.lower())) - COMMON):
                if word in self._given:
                    continue
                wording.added[word] += 1
                wording.example.setdefault(word, value)
                if len(runs := wording.runs.setdefault(word, set())) < 2:
                    runs.add(self.run)


def _changed(before: Call, after: Call) -> list[str]:
    old, new = arguments_of(before), arguments_of(after)
    return [name for name in old | new if old.get(name) != new.get(name)]


def _varied(last: Made, call: Call) -> str:
    """The one id that differs. A retry, a cursor or a link could not have been batched."""
    changed = _changed(last.call, call)
    value = arguments_of(call).get(changed[0]) if len(changed) == 1 else None
    followed = last.result and len(str(value)) > 2 and str(value) in last.result.text
    return changed[0] if _is_id(value) and not last.group and not followed else ""


def _is_id(value: object) -> bool:
    return type(value) is int or (isinstance(value, str) and len(value) < 200 and " " not in value)


def _is_one_of_several(changed: list[str], call: Call) -> bool:
    """Changing a shell's only parameter says nothing about that parameter."""
    return (
        len(changed) == 1 and len(arguments_of(call)) > 1 and changed[0] not in ("command", "cmd")
    )


def _at_fault(made: Made) -> list[str]:
    """An error that repeats several arguments is telling what was asked, not what was wrong."""
    named = parameters_named(made.call, made.result.text) if made.result else []
    return named if len(named) == 1 else []


def _blame_parameters(made: Made, names: list[str]) -> None:
    if made.group and made.group.is_the_tools:
        for name in names:
            made.tool.wrong[name] += 1
            made.tool.wrong_example.setdefault(name, made.group)


@lru_cache(maxsize=1024)  # errors recur, and masking is slow
def _masked_and_general(line: str) -> tuple[str, str]:
    masked = mask_secrets(line)
    return masked, shorten(without_values(masked), 200)
