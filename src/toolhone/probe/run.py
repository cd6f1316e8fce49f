"""Make a plan's calls, judge what was seen, and hold the outcome."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from toolhone.checks.report import CheckReport
from toolhone.checks.wording.phrases import word_set
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Finding
from toolhone.core.rule import load_rules
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec, compact_json
from toolhone.core.words import words
from toolhone.probe.answers import object_of
from toolhone.probe.attempt import ProbeAttempt
from toolhone.probe.known import Answers
from toolhone.probe.plan import ProbeCall, ProbePlan

RULES = "toolhone.probe.rules"
MOST_WATCHED = 16  # reads that are repeated after other calls
MOST_HANGS = 2  # of one tool, before the rest of its calls are dropped
SETTLE_SECONDS = 1.1  # long enough for a clock to show itself

_NOT_THE_TOOLS = ("SERVER_DOWN", "SERVER_REFUSED", "SERVER_BUSY", "SERVER_UNREACHABLE")
_RECORDS_CALLS = word_set("history log logs stats statistics usage metrics recent quota rate audit")
_SELECTS = word_set(
    "select switch use choose activate cd chdir checkout focus current active default"
)


class Prober:
    """One call at a time, so that whatever happens has one cause."""

    def __init__(self, source: ToolSource, timeout: float) -> None:
        self.attempts: dict[ToolSpec, list[ProbeAttempt]] = {}
        self.stopped: ToolhoneError | None = None  # why the run could not go on
        self._source = source
        self._timeout = timeout
        self._watched: list[ProbeAttempt] = []
        self._restarted = False
        self._hangs: Counter[ToolSpec] = Counter()

    async def follow(self, plan: ProbePlan, on_progress: Callable[[int, int], None]) -> None:
        try:
            await self._first_reads(plan)
            first = plan.first_reads()
            for done, call in enumerate(calls := plan.in_order()):
                on_progress(done, len(calls))
                if call not in first and self._hangs[call.tool] < MOST_HANGS:
                    await self._probe(call)
        except ToolhoneError as error:
            self.stopped = error

    def calls(self) -> list[ProbeCall]:
        return [a.call for made in self.attempts.values() for a in made if not a.changed_from]

    def findings(self) -> Iterator[Finding]:
        """One for each rule and tool: the most severe, with the parameters of them all."""
        for tool, attempts in self.attempts.items():
            for rule in load_rules(RULES):
                if found := [rule.finding(p, tool) for p in rule.check(tool, attempts)]:
                    worst = min(found, key=lambda finding: finding.severity.rank)
                    alike = (f for f in found if f.severity is worst.severity)
                    yield replace(worst, parts=tuple({p: 0 for f in alike for p in f.parts}))

    async def _first_reads(self, plan: ProbePlan) -> None:
        """Call each read once, and again with what the others returned, as a model would."""
        answers, tried = Answers(), set[tuple[str, str]]()

        async def works(call: ProbeCall) -> bool:
            key = (call.tool.name, compact_json(call.arguments))
            if key in tried or self._hangs[call.tool] >= MOST_HANGS:
                return False
            tried.add(key)
            if (attempt := await self._probe(call)).succeeded:
                answers.add(call.tool, attempt.data, attempt.text)
            return attempt.succeeded

        waiting = {first: not await works(first) for first in plan.first_reads()}
        for _ in range(2):  # an id may lead to another
            for first, failed in list(waiting.items()):
                for call in plan.informed(first, answers, failed=failed):
                    if await works(call):
                        plan.start_from(call)
                        del waiting[first]
                        break

    async def _probe(self, call: ProbeCall) -> ProbeAttempt:
        if self._restarted:  # that loses state, so the answers to compare with are taken anew
            stale, self._watched, self._restarted = self._watched, [], False
            for before in stale:
                await self._watch(await self._attempt(before.call, keep=False))
        attempt = await self._attempt(call)
        if attempt.succeeded and call.kind in ("valid", "non-existent"):
            await self._compare(attempt)
            await self._watch(attempt)
        return attempt

    async def _attempt(self, call: ProbeCall, *, keep: bool = True) -> ProbeAttempt:
        try:
            async with asyncio.timeout(self._timeout + 1):  # a connection has a clock of its own
                attempt = ProbeAttempt(
                    call, await self._source.call(call.tool.name, call.arguments)
                )
        except ToolhoneError as error:
            if error.code in _NOT_THE_TOOLS:
                raise
            attempt = ProbeAttempt(call, ToolResult(), error)
        except TimeoutError:
            late = ToolhoneError("SERVER_TIMEOUT", f"No answer in {self._timeout:g} s.", "")
            attempt = ProbeAttempt(call, ToolResult(), late)
        except Exception as error:  # a source in this process
            crash = ToolhoneError("SOURCE_FAILED", f"It raised {error!r}.", "")
            attempt = ProbeAttempt(call, ToolResult(), crash)
        if keep or attempt.failure:
            self.attempts.setdefault(call.tool, []).append(attempt)
        if attempt.failure:
            self._restarted = True
            self._hangs[call.tool] += attempt.failure.code == "SERVER_TIMEOUT"
            await self._source.list_tools()  # it restarts now, not on the next call's clock
        return attempt

    async def _watch(self, first: ProbeAttempt) -> None:
        """Keep an eye on a read that gives the same answer twice."""
        tool = first.call.tool
        if (
            first.succeeded
            and first.call.kind == "valid"
            and tool.effect == "read"
            and len(self._watched) < MOST_WATCHED
            and len(first.text) < 100_000
            and not _RECORDS_CALLS & set(words(tool.name))
            and all(seen.call.tool != tool for seen in self._watched)
            and first.answers_as(await self._attempt(first.call, keep=False))
        ):
            self._watched.append(first)

    async def _compare(self, between: ProbeAttempt) -> None:
        for before in [seen for seen in self._watched if seen.call.tool != between.call.tool]:
            if self._restarted:
                return
            after = await self._attempt(before.call, keep=False)
            if before.answers_as(after):
                continue
            self._watched.remove(before)
            if not _is_unrelated(before.call.tool, between.call.tool):
                await self._watch(after)
            elif after.succeeded:
                await asyncio.sleep(SETTLE_SECONDS)
                if after.answers_as(await self._attempt(before.call, keep=False)):
                    self.attempts[before.call.tool].append(
                        replace(after, changed_from=(before, between))
                    )


def _is_unrelated(read: ToolSpec, other: ToolSpec) -> bool:
    """A write may change what any read shows, unless it only chooses what later calls act on."""
    named = set(words(other.name))
    apart = not object_of(read) & object_of(other)
    sets_one_thing = "set" in named and len(other.parameters()) == 1 and apart
    return other.effect == "read" or bool(named & _SELECTS) or sets_one_thing


@dataclass(frozen=True)
class ProbeReport:
    checked: CheckReport
    calls: Sequence[ProbeCall]  # those that were made; in a dry run, those that would be
    skipped: Mapping[str, str]  # a tool's name, and why
    never_succeeded: Mapping[str, str] = field(default_factory=dict)  # and its first answer
    dry_run: bool = False

    @property
    def probed(self) -> list[str]:
        return list(dict.fromkeys(call.tool.name for call in self.calls))

    def to_json(self) -> dict[str, Any]:
        return self.checked.to_json() | {
            "dry_run": self.dry_run,
            "skipped": [{"name": name, "reason": why} for name, why in self.skipped.items()],
            "never_succeeded": [
                {"name": name, "answer": answer} for name, answer in self.never_succeeded.items()
            ],
            "calls": [
                {"tool": call.tool.name, "kind": call.kind, "arguments": call.arguments}
                for call in self.calls
            ],
        }
