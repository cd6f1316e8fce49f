"""Add up how tools, scripts and skills were used, in one pass over any amount of logs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Call, Event, Result, Usage
from toolhone.core.findings import Finding
from toolhone.core.rule import load_rules
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.trace.counts import Counts, ErrorGroup, FileUse, Outcomes, ToolUse, estimate_tokens
from toolhone.trace.outline import NUMBERED
from toolhone.trace.skill_use import SkillTracker
from toolhone.trace.tracking import CallTracker
from toolhone.trace.transcripts import Run, Transcripts
from toolhone.trace.vocabulary import bare_name


@dataclass(frozen=True)
class Filters:
    tools: Sequence[str] = ()  # names or glob patterns
    servers: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    outcome: str | None = None

    def admits_time(self, time: float | None) -> bool:
        if time is None:
            return self.since is None and self.until is None
        return (self.since or 0) <= time < (self.until or float("inf"))

    def admits_tool(self, name: str, server: str) -> bool:
        names = (name, bare_name(name)) if server else (name,)
        named = any(fnmatchcase(form, pattern) for form in names for pattern in self.tools)
        return (named or not self.tools) and (server in self.servers or not self.servers)


@dataclass
class SkillUse:
    outcomes: Outcomes = field(default_factory=Outcomes)
    counts: Counts = field(default_factory=Counts)


class Stats:
    """Give it the runs of `transcripts` with `count`. `offered` has the tools that agents had."""

    def __init__(
        self, transcripts: Transcripts, filters: Filters, offered: Sequence[ToolSpec] = ()
    ) -> None:
        self.transcripts, self.filters = transcripts, filters
        self._offered = offered
        self.outcomes = Outcomes()
        self.usage = Usage()
        self.requests = 0
        self.skills: defaultdict[tuple[str, str], SkillUse] = defaultdict(SkillUse)  # with a tag
        self.all_tools: dict[str, ToolUse] = {}
        self.all_commands: dict[str, ToolUse] = {}  # scripts that were run in a shell
        self.skill_files: defaultdict[tuple[str, str], FileUse] = defaultdict(FileUse)
        self.results_without_call = 0

    def count(self, runs: Iterable[Run]) -> set[str]:
        """Count runs, and give the names of those that the filters let in."""
        admitted = {run.name for run in runs if self._add(run)}
        if (unread := self.transcripts.unread_calls) and not self.all_tools and admitted:
            raise ToolhoneError(
                "UNREAD_CALLS",
                f"No tool call could be read, though {listing(unread, most=2)} seems to have some.",
                "The format may be new: upgrade toolhone, or convert the log to OpenAI messages.",
            )
        if admitted:
            return admitted
        used = listing(sorted(self.all_tools), most=6)
        raise ToolhoneError(
            "NO_MATCH",
            "No run passes the filters." + (f" The tools in use are {used}." if used else ""),
            "Widen them. --since and --until need logs with times, and --outcome needs verdicts.",
        )

    def _add(self, run: Run) -> bool:
        """Count a run, and say whether the filters let any of it in."""
        if self.filters.outcome not in (None, run.outcome):
            return False
        tally = _RunTally(self, run)
        tally.add(run.events)
        total = Counts()
        for name, counts in tally.counts.items():
            self.all_tools[name].counts.add(counts)
            if self.admits(name):
                total.add(counts)
        if not tally.in_time or ((self.filters.tools or self.filters.servers) and not total.calls):
            return False
        self.outcomes.add(run.task, run.outcome)
        self.usage += tally.usage
        self.requests += tally.requests
        for skill in tally.skills.active:
            for tag in run.setup.tags or [""]:
                self.skills[skill, tag].outcomes.add(run.task, run.outcome)
                self.skills[skill, tag].counts.add(total)
        return True

    @property
    def tools(self) -> list[ToolUse]:
        """Those that the filters admit, most called first."""
        admitted = (tool for tool in self.all_tools.values() if self.admits(tool.name))
        return sorted(admitted, key=lambda tool: (-tool.counts.calls, tool.name))

    @property
    def commands(self) -> list[ToolUse]:
        return sorted(self.all_commands.values(), key=lambda use: (-use.counts.calls, use.name))

    @property
    def own_tools(self) -> list[ToolUse]:
        """Findings are only about what the user can change."""
        return [tool for tool in self.tools if tool.is_own]

    @property
    def own_commands(self) -> list[ToolUse]:
        return [command for command in self.commands if command.is_own]

    @property
    def unread_calls(self) -> int:
        """At least so many calls are missing from the counts."""
        return max(self.transcripts.unread_calls.total(), self.results_without_call)

    @property
    def offered(self) -> list[ToolSpec]:
        by_name = Filters(self.filters.tools)  # a list of definitions does not say whose it is
        return [tool for tool in self._offered if by_name.admits_tool(tool.name, "")]

    @property
    def total(self) -> Counts:
        total = Counts()
        for tool in self.tools:
            total.add(tool.counts)
        return total

    @property
    def servers(self) -> dict[str, Counts]:
        found: defaultdict[str, Counts] = defaultdict(Counts)
        for tool in self.tools:
            if server := self.server_of(tool.name):
                found[server].add(tool.counts)
        return dict(found)

    @property
    def errors(self) -> list[tuple[str, ErrorGroup]]:
        """A shell's error that came from a script is under the script's name."""
        uses = self.tools + self.commands
        groups = [(use.name, group) for use in uses for group in use.errors.values()]
        return sorted(groups, key=lambda pair: -pair[1].count)

    def server_of(self, tool: str) -> str:
        prefix, _, rest = tool.partition("__")
        named = rest.partition("__")[0] if prefix == "mcp" and "__" in rest else ""
        return named or self.transcripts.servers.get(tool, "")

    def findings(self) -> list[Finding]:
        """Most costly first."""
        rules = load_rules("toolhone.trace.rules")
        found = [rule.finding(problem) for rule in rules for problem in rule.check(self)]
        return sorted(found, key=lambda finding: -finding.evidence["cost_tokens"])

    def new_tool(self, name: str, run: Run) -> ToolUse:
        is_listed = any(tool.name == name for tool in self._offered)
        is_own = is_listed or bool(self.server_of(name)) or not run.format.is_built_in(name)
        return self.all_tools.setdefault(name, ToolUse(name, is_own))

    def admits(self, name: str) -> bool:
        return self.filters.admits_tool(name, self.server_of(name))


class _RunTally:
    def __init__(self, stats: Stats, run: Run) -> None:
        self.stats, self.run = stats, run
        self.counts: defaultdict[str, Counts] = defaultdict(Counts)
        self.skills = SkillTracker(stats.skill_files)
        self.usage = Usage()
        self.requests = 0
        self.in_time = stats.filters.admits_time(None)
        self._tools: dict[str, tuple[ToolUse, Counts, bool]] = {}
        self._context = 0  # the input tokens of the latest request

    def add(self, events: Iterable[Event]) -> None:
        stats, step = self.stats, 0
        is_always_in_time = self.in_time
        agents: dict[str, CallTracker] = {}
        written: set[str] = set()
        for event in events:
            kind = event.kind
            step += kind in NUMBERED
            if not (tracker := agents.get(event.agent_id)):
                tracker = CallTracker(self.run, stats.all_commands, self.skills, written)
                agents[event.agent_id] = tracker
            if kind == "tool":
                stats.results_without_call += event.tool_call_id is None
                for block in event.content_blocks:
                    if type(block) is Result:  # it counts if its call did
                        tracker.result(block, event.seconds)
            elif kind == "assistant":
                if is_always_in_time or stats.filters.admits_time(event.time):
                    self._request(event, tracker, step)
            elif text := event.text:
                tracker.hear(text)
                self.skills.hear(text)
            if not self.usage.output_tokens:  # until the log shows that it has real figures
                texts = (b.text for b in event.content_blocks if not isinstance(b, Call))
                self._context += sum(map(estimate_tokens, texts))

    def _request(self, event: Event, tracker: CallTracker, step: int) -> None:
        self.in_time = True
        self.requests += 1
        if event.skills:
            self.skills.active.update(event.skills)
        if used := event.usage:
            total = self.usage
            total.input_tokens += used.input_tokens
            total.output_tokens += used.output_tokens
            total.cache_read_tokens += used.cache_read_tokens
            total.cache_write_tokens += used.cache_write_tokens
            self._context = used.input_tokens + used.cache_read_tokens + used.cache_write_tokens
        for call in event.content_blocks:
            if type(call) is Call:
                tool, counts, shown = self._tools.get(call.name) or self._first_call(call.name)
                tracker.call(call, tool, counts, step, self._context, shown)

    def _first_call(self, name: str) -> tuple[ToolUse, Counts, bool]:
        tool = self.stats.all_tools.get(name) or self.stats.new_tool(name, self.run)
        return self._tools.setdefault(name, (tool, self.counts[name], self.stats.admits(name)))
