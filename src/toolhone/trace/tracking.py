"""Follow one agent's calls as they stream by: repeats, errors, loops, chains and wording."""

import re
from collections import deque
from functools import lru_cache

import msgspec

from toolhone.core.error_text import reads_as_error
from toolhone.core.events import Call, Result
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import shorten
from toolhone.scripts.shell import ScriptCall, base_name
from toolhone.trace import shell_calls, skill_use
from toolhone.trace.counts import OVERSIZED, Counts, ErrorGroup, ToolUse, Wording, estimate_tokens
from toolhone.trace.error_text import (
    error_line,
    is_refusal,
    is_the_tools,
    parameters_named,
    without_values,
)
from toolhone.trace.shell_calls import ShellCall
from toolhone.trace.transcripts import Run
from toolhone.trace.vocabulary import COMMON, POLLS, UNRECORDED, arguments_of, call_key, leaves

_LEAST_STREAK = 3
_MOST_KEPT = 500  # error groups of a tool, and values of a parameter
_MOST_HEARD = 20_000  # characters
_MOST_PASSED_ON = 200  # characters; from a longer result the model chooses, and does not just copy
_PHRASE = re.compile(r"[\w:.\"'+-]+(?: [\w:.\"'+-]+){1,14}")
_WORD = re.compile(r"\w+(?:[:.]\w+)*")
_NOT_WORDING = re.compile(r"(?i)command|cmd|code|sql|script|string|_str|content|description")
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_CREATORS = frozenset({"Write", "write", "write_file", "apply_patch"})
_CREATED = re.compile(r"(?:Add File: |[Pp]ath': ')([^\\']+)")


class _Pending(msgspec.Struct, gc=False):
    """A call of a tool, or of a script within one, that is being followed."""

    call: Call
    use: ToolUse
    counts: Counts
    step: int
    key: str  # calls with one key are tries at the same thing
    shell: ShellCall | None = None
    scripts: "list[_Pending] | None" = None
    text: str | None = None  # its result
    group: ErrorGroup | None = None
    retries: "_Pending | None" = None  # the failed call just before it
    hides: "_Pending | None" = None  # an unanswered call with the same id


class CallTracker:
    def __init__(
        self,
        run: Run,
        commands: dict[str, ToolUse],
        skills: skill_use.SkillTracker,
        written: set[str],
    ) -> None:
        self.run, self.passed = run.name, run.outcome == "pass"
        self.commands, self.skills = commands, skills
        self.written = written  # scripts that an agent made in this run, which are not the user's
        self._keys: set[int] = set()
        self._unanswered: dict[str, _Pending] = {}
        self._running: dict[str, _Pending] = {}  # shell calls, by the session that a poll names
        self._failed: dict[str, list[_Pending]] = {}  # by key, until it works
        self._last: _Pending | None = None
        self._streak = ("", 0, 0)  # the parameter that varies, calls, and uncounted requests
        self._given = ""  # the latest of what the user and the system wrote
        self._seen: deque[str] = deque(maxlen=50)  # the latest results that were no error

    def hear(self, text: str) -> None:
        self._given = f"{self._given[-_MOST_HEARD:]} {text[:_MOST_HEARD].lower()}"

    def call(
        self, call: Call, tool: ToolUse, counts: Counts, step: int, context: int, shown: bool
    ) -> None:
        """`context` is the size of its request. One that is not `shown` was filtered out."""
        name, last = call.name, self._last
        made = _Pending(call, tool, counts, step, name)
        counts.calls += 1
        tool.request_tokens += context
        made.hides = self._unanswered.get(call.id)
        self._unanswered[call.id] = made
        if name in POLLS:
            return
        key = hash(encoded := call_key(call))
        if is_repeat := key in self._keys and call.arguments != UNRECORDED:
            counts.repeats += 1
        self._keys.add(key)
        if shown and shell_calls.is_shell(name):
            self._run_scripts(made, context, is_repeat)
        elif name in _CREATORS:
            self.written.update(map(base_name, _CREATED.findall(str(call.arguments))))
        if name in self._failed:
            made.retries = self._failed[name][-1]
        if last and last.use is tool and tool.is_own:
            self._follow_streak(last, made)
        elif last:
            self._streak = ("", 0, 0)
            if last.use.is_own and tool.is_own and last.text and not last.group:
                self._follow_chain(last, last.text, call)
        if tool.is_own and b" " in encoded:
            self._follow_wording(made)
        self._last = made

    def result(self, result: Result, seconds: float | None) -> None:
        if not (made := self._unanswered.pop(result.call_id, None)):
            return
        if made.hides:
            self._unanswered[result.call_id], made.hides = made.hides, None
        text = result.text
        self._measure(made, text, estimate_tokens(text), seconds)
        name, is_scripts = made.call.name, False
        if made.shell and made.scripts:
            is_scripts = self._end_scripts(made, result, seconds)
        elif name in POLLS:
            session = str(arguments_of(made.call).get("session_id"))
            if began := self._running.pop(session, None):
                is_scripts = self._end_scripts(began, result, None)
        if result.is_error:
            self._fail(made, result, is_grouped=not is_scripts)
            return
        self._seen.append(text)
        if made.key in self._failed and not is_scripts and _has_worked(made, text):
            self._recover(made)
        if made.shell and made.shell.files:
            self.skills.read(made.shell.files, text)
        elif name in skill_use.TOOLS:
            self.skills.result(made.call, text)
        elif made.use.is_own and not made.shell and reads_as_error(text):
            made.use.unflagged += 1

    def _measure(self, made: _Pending, text: str, tokens: int, seconds: float | None) -> None:
        counts, use, made.text = made.counts, made.use, text
        counts.results += 1
        counts.result_tokens += tokens
        if seconds is not None:
            counts.timed += 1
            counts.seconds += seconds
        if tokens > OVERSIZED:
            use.oversized += 1
            use.excess_tokens += tokens - OVERSIZED
            use.largest = max(use.largest, (tokens, self.run, made.step))

    def _fail(self, made: _Pending, result: Result, *, is_grouped: bool = True) -> None:
        made.counts.errors += 1
        if refused := is_refusal(result):
            made.counts.refused += 1
        else:
            self._failed.setdefault(made.key, []).append(made)
        made.retries = None
        if not is_grouped:
            return
        groups = made.use.errors
        line = error_line(result.text, of_command=made.shell is not None)
        example, message = _masked_and_general(line)
        if message not in groups and len(groups) >= _MOST_KEPT:
            message = "(refused)" if refused else "(other messages)"
        if message not in groups:
            place = self.run, made.step
            groups[message] = ErrorGroup(message, example, *place, is_the_tools(result), refused)
        group = made.group = groups[message]
        group.count += 1
        group.stuck += not self.passed
        group.again += len(self._failed.get(made.key, ())) > 1
        if group.is_the_tools and made.use.is_own and not made.shell:
            group.parameters.update([] if self._is_about_a_record(made) else _at_fault(made))

    def _is_about_a_record(self, made: _Pending) -> bool:
        """An id that a tool had given is well formed: its record's state is what was wrong."""
        quoted = (str(v) for _, v in leaves(made.call.arguments) if type(v) is str and _is_id(v))
        named = [value for value in quoted if len(value) > 3 and value in (made.text or "")]
        return any(value in text for value in named for text in self._seen)

    def _recover(self, made: _Pending) -> None:
        """A tool recovers by its next call. A command takes looking around, so by any later one."""
        for failed in self._failed.pop(made.key):
            is_recovered = made.shell is not None or failed is made.retries
            failed.counts.recovered += is_recovered
            if group := failed.group:
                group.recovered += is_recovered
                group.stuck -= not self.passed
                if is_recovered and group.is_the_tools and not (made.shell or _at_fault(failed)):
                    changed = _changed(failed.call, made.call)
                    # Changing a tool's only parameter says nothing about that parameter.
                    if len(changed) == 1 < len(arguments_of(made.call)):
                        group.parameters.update(changed)

    def _run_scripts(self, made: _Pending, context: int, is_repeat: bool) -> None:
        if not (shell := shell_calls.shell_call(made.call)):
            return
        made.shell = shell
        made.key, made.scripts = f"$ {shell.purpose}", []
        if shell.written:
            self.written.update(shell.written)
        for script in shell.scripts:
            use = self.commands.setdefault(script.name, ToolUse(script.name, is_own=False))
            use.is_own = use.is_own or self._is_users(script)
            use.counts.calls += 1
            use.counts.repeats += is_repeat
            use.request_tokens += context
            if cut := [name for name in script.piped_to if name in shell_calls.FILTERS]:
                use.filters[cut[0]] += 1
                use.filter_example = (self.run, made.step)
            made.scripts.append(_Pending(made.call, use, use.counts, made.step, use.name, shell))

    def _is_users(self, script: ScriptCall) -> bool:
        is_passing = re.search(r"^/tmp/[^/]*$|node_modules/|\.?venv/", script.script)
        return not is_passing and base_name(script.script) not in self.written

    def _end_scripts(self, made: _Pending, result: Result, seconds: float | None) -> bool:
        """Give a shell call's result to its scripts, and say whether one of them failed."""
        shell, scripts, text = made.shell, made.scripts, result.text
        assert shell and scripts
        if running := _RUNNING.search(text[:200]):
            self._running[running[1]] = made
            return False
        if result.is_error and is_refusal(result):
            for script in scripts:
                self._fail(script, result)
            return True
        line, at = "", None
        if result.is_error or shell_calls.shows_failure(shell, text):
            line = error_line(text, of_command=True)
            at = shell_calls.failed_script(shell, text, line)
        for index, script in enumerate(scripts):
            self._measure(script, text, estimate_tokens(text) // len(scripts), seconds)
            if index == at:
                self._fail(script, result)
                if flags := shell_calls.unknown_flags(shell.scripts[index], line):
                    script.use.unknown_flags.update(flags)
                    script.use.flag_example = (self.run, made.step)
            elif script.key in self._failed and not line and not _asks_help(shell.scripts[index]):
                self._recover(script)
        return at is not None

    def _follow_streak(self, last: _Pending, made: _Pending) -> None:
        """Calls of one tool, in a row, that differ in one id which was known beforehand."""
        if not (varied := _varied(last, made.call)):
            self._streak = ("", 0, 0)
            return
        _, calls, requests = self._streak if self._streak[0] == varied else ("", 1, 0)
        calls, requests, tool = calls + 1, requests + (made.step != last.step), made.use
        if calls == _LEAST_STREAK:
            tool.streak_example.setdefault(varied, (self.run, made.step))
            tool.streaks[varied] += 1
            tool.streak_calls[varied] += _LEAST_STREAK - 1
        if calls >= _LEAST_STREAK:
            tool.streak_calls[varied] += 1
            tool.streak_requests[varied] += requests
            requests = 0
        self._streak = (varied, calls, requests)

    def _follow_chain(self, last: _Pending, text: str, call: Call) -> None:
        """An id that the last result gave, and that neither its call nor the user had."""
        if len(text) > _MOST_PASSED_ON:
            return
        for parameter, value in leaves(call.arguments):
            word = str(value)
            if len(word) > 3 and word in text and _is_id(value):
                known = word.lower() in self._given or word in str(last.call.arguments)
                if not known:
                    last.use.feeds[call.name, parameter] += 1
                    last.use.feed_example.setdefault((call.name, parameter), (self.run, last.step))
                    return

    def _follow_wording(self, made: _Pending) -> None:
        for name, value in arguments_of(made.call).items():
            if not (name and isinstance(value, str) and " " in value) or len(value) > 150:
                continue
            wording = made.use.wording.get(name) or made.use.wording.setdefault(name, Wording())
            if len(wording.values) >= _MOST_KEPT or hash(value) in wording.values:
                continue
            if _NOT_WORDING.search(name) or not _PHRASE.fullmatch(value):
                continue
            wording.values.add(hash(value))
            known = " ".join([self._given, *(text[:_MOST_HEARD] for text in self._seen)]).lower()
            for word in sorted(set(_WORD.findall(value.lower())) - COMMON):
                if word in known:
                    continue
                wording.added[word] += 1
                wording.example.setdefault(word, value)
                if len(runs := wording.runs.setdefault(word, set())) < 2:
                    runs.add(self.run)


def _has_worked(made: _Pending, text: str) -> bool:
    """A command that is still running, or that only printed its help, has not."""
    scripts = made.shell.scripts if made.shell else ()
    return not (made.shell and (_RUNNING.search(text[:200]) or any(map(_asks_help, scripts))))


def _asks_help(script: ScriptCall) -> bool:
    return "--help" in script.arguments or "-h" in script.arguments


def _changed(before: Call, after: Call) -> list[str]:
    old, new = arguments_of(before), arguments_of(after)
    return [name for name in old | new if old.get(name) != new.get(name)]


def _varied(last: _Pending, call: Call) -> str:
    """The one id that differs. A retry, a cursor or a link could not have been batched."""
    if last.group or len(changed := _changed(last.call, call)) != 1:
        return ""
    value = arguments_of(call).get(changed[0])
    followed = last.text and len(str(value)) > 2 and str(value) in last.text
    return changed[0] if _is_id(value) and not followed else ""


def _is_id(value: object) -> bool:
    return type(value) is int or (isinstance(value, str) and len(value) < 200 and " " not in value)


def _at_fault(made: _Pending) -> list[str]:
    """An error that repeats several arguments is telling what was asked, not what was wrong."""
    named = parameters_named(made.call, made.text or "")
    return named if len(named) == 1 else []


@lru_cache(maxsize=1024)  # errors recur, and masking is slow
def _masked_and_general(line: str) -> tuple[str, str]:
    masked = mask_secrets(line)
    return shorten(masked, 200), shorten(without_values(masked), 200)
