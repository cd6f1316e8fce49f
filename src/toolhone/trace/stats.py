"""Add up how tools and skills were used, in one pass over any amount of logs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import LOAD_SKILL, Call, Event, Usage
from toolhone.core.findings import Finding
from toolhone.core.rule import load_rules
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.trace.counts import Counts, ErrorGroup, Outcomes, ToolUse, estimate_tokens
from toolhone.trace.habits import Habits, Made
from toolhone.trace.outline import NUMBERED
from toolhone.trace.transcripts import Run, Transcripts
from toolhone.trace.vocabulary import bare_name

_LOADERS = {LOAD_SKILL: "name", "Skill": "skill"}  # tools that load a skill, and which parameter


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
        self._admitted: dict[str, bool] = {}

    def count(self, runs: Iterable[Run]) -> set[str]:
        """Count runs, and give the names of those that the filters let in."""
        if admitted := {run.name for run in runs if self._add(run)}:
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
        for event in run.events:
            tally.add(event)
        total = Counts()
        for name, counts in tally.counts.items():
            self.all_tools[name].counts.add(counts)
            if self._admits(name):
                total.add(counts)
        if not tally.in_time or ((self.filters.tools or self.filters.servers) and not total.calls):
            return False
        self.outcomes.add(run.task, run.outcome)
        self.usage += tally.usage
        self.requests += tally.requests
        for skill in tally.skills:
            for tag in run.setup.tags or [""]:
                self.skills[skill, tag].outcomes.add(run.task, run.outcome)
                self.skills[skill, tag].counts.add(total)
        return True

    @property
    def tools(self) -> list[ToolUse]:
        """Those that the filters admit, most called first."""
        admitted = (tool for tool in self.all_tools.values() if self._admits(tool.name))
        return sorted(admitted, key=lambda tool: (-tool.counts.calls, tool.name))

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
        groups = [(tool.name, group) for tool in self.tools for group in tool.errors.values()]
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

    def _admits(self, name: str) -> bool:
        if name not in self._admitted:
            self._admitted[name] = self.filters.admits_tool(name, self.server_of(name))
        return self._admitted[name]


class _RunTally:
    def __init__(self, stats: Stats, run: Run) -> None:
        self.stats, self.run, self.passed = stats, run.name, run.outcome == "pass"
        self.counts: defaultdict[str, Counts] = defaultdict(Counts)
        self.skills: dict[str, object] = {}
        self.usage = Usage()
        self.requests = 0
        self.in_time = stats.filters.admits_time(None)
        self._agents: dict[str, Habits] = {}
        self._step = self._context = 0

    def add(self, event: Event) -> None:
        self._step += event.kind in NUMBERED
        if not (habits := self._agents.get(event.agent_id)):
            habits = self._agents[event.agent_id] = Habits(self.run, self.passed)
        if event.kind == "tool":
            for result in event.results:  # it counts if its call did
                habits.result(result, event.seconds)
        elif event.kind == "user":
            habits.hear(event.text)
        elif event.kind == "assistant" and self.stats.filters.admits_time(event.time):
            self._request(event, habits)
        if not self.usage.output_tokens:  # until the log shows that it has real figures
            texts = (block.text for block in event.content_blocks if not isinstance(block, Call))
            self._context += sum(map(estimate_tokens, texts))

    def _request(self, event: Event, habits: Habits) -> None:
        self.in_time = True
        self.requests += 1
        self.skills.update(event.skills)
        if event.usage:
            self.usage += event.usage
            self._context = event.usage.total - event.usage.output_tokens
        tools = self.stats.all_tools
        for call in event.calls:
            tool = tools.get(call.name) or tools.setdefault(call.name, ToolUse(call.name))
            tool.request_tokens += self._context
            habits.call(Made(call, tool, self.counts[call.name], self._step))
            if call.name in _LOADERS and isinstance(call.arguments, dict):
                skill = call.arguments.get(_LOADERS[call.name])
                self.skills.update({skill: None} if isinstance(skill, str) else {})
