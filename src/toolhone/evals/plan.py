"""Before a model is called: list the tools, and check the suite against them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from toolhone.agent.consent import SHELL
from toolhone.agent.skills import Skills, open_skills
from toolhone.core.documents import Pointer
from toolhone.core.effects import only_reads
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import listing, plural
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolSource, ToolSpec, compact_json
from toolhone.core.validation import refuse
from toolhone.evals.folders import CODE, code_digest, files_digest, source_in, starting_files
from toolhone.evals.graders import grader
from toolhone.evals.mistakes import mistakes_beside
from toolhone.evals.settings import (
    Settings,
    consent_for,
    is_definitions,
    secrets_of,
    source_of,
)
from toolhone.evals.suite import BAD_SUITE, FIX, Suite
from toolhone.evals.tasks import MODEL_WRITTEN, TO_WRITE, Task
from toolhone.evals.trial import TrialJob, options_of, trial_folder
from toolhone.sources import Source, open_source
from toolhone.sources.opening import outside_data

_REPLY_TOKENS = 60  # a guess at one step's output, and at the result that follows


@dataclass(frozen=True, eq=False)
class Listing:
    """The tools of one source."""

    source: Source | ToolSource | None
    original: dict[str, ToolSpec] = field(default_factory=dict)
    shown: Sequence[ToolSpec] = ()  # through the overlay
    error: ToolhoneError | None = None

    @cached_property
    def writing(self) -> list[str]:
        return [name for name, tool in self.original.items() if not only_reads(tool)]

    @property
    def outlasts_trials(self) -> bool:
        if isinstance(self.source, Source):
            return self.source.kind == "url"
        return self.source is not None and not is_definitions(self.source)

    @cached_property
    def code(self) -> str:
        """A digest of the code behind the tools, as it was when first asked for."""
        return code_digest(self.source) if isinstance(self.source, Source) else ""


class Writes(NamedTuple):
    """The tools that are not known to only read."""

    allowed: list[str]
    needed: list[str]  # by a task, and not allowed
    stopped: list[str]  # a call would be recorded and not run


@dataclass(frozen=True)
class Plan:
    suite: Suite
    settings: Settings
    tools: dict[str, Listing]  # by task
    skills: dict[str, Skills]  # by task
    copied: dict[str, str]  # by task, a digest of the files that it starts from

    @property
    def listings(self) -> list[Listing]:
        return list(dict.fromkeys(self.tools.values()))

    @property
    def secrets(self) -> set[str]:
        return {secret for each in self.listings for secret in secrets_of(each.source)}

    @cached_property
    def writes(self) -> Writes:
        found = Writes([], [], [])
        for task in self.suite.tasks:
            each = self.tools[task.id]
            if is_definitions(each.source):
                continue
            consent = consent_for(task, each.source, self.settings)
            calls = [*chain(*task.expect.calls or ()), *task.setup, *task.expect.state]
            needed = {call.tool for call in calls}
            if isinstance(each.source, Source) and each.source.kind == "kit":
                needed.add(SHELL)  # it is there only if it was asked for
            for name in each.writing:
                is_allowed = consent.allows(each.original[name])
                group = (
                    found.allowed
                    if is_allowed
                    else found.needed
                    if name in needed
                    else found.stopped
                )
                if name not in group:
                    group.append(name)
        return found._replace(stopped=[name for name in found.stopped if name not in found.needed])

    def require_consent(self) -> None:
        if needed := self.writes.needed:
            raise ToolhoneError(
                "NEEDS_CONSENT",
                f"The tasks need {listing(needed)}, which may change real data: "
                "only a tool marked read-only runs unasked. No model or tool was called.",
                "If that data may change, pass --allow-writes (in Python, allow_writes=True), or "
                f"put `allow_writes: [{', '.join(needed)}]` beside the suite's own `tools`.",
            )

    @property
    def warnings(self) -> list[str]:
        tasks, found = self.suite.tasks, []
        unrun = [t.expect for t in tasks if is_definitions(self.tools[t.id].source)]
        if cut := sum(bool(e.files or e.state or (e.calls and e.answer)) for e in unrun):
            found.append(
                "With definitions alone, only the first step is graded: "
                f"the answer or final state of {plural(cut, 'task')} is not."
            )
        if self.shares_state:
            found.append(
                "The state of a remote server or a live object cannot be reset, so a trial may "
                "see what an earlier one wrote. Reset it with `setup` calls."
            )
        if outside := self._outside_data():
            found.append(
                f"Trials share {listing(outside)}: what a tool changes there is real, and is not "
                "reset. Name a copy, or a path that does not exist, which is new in each trial."
            )
        if stranded := sum(map(self._cannot_run_scripts, tasks)):
            found.append(
                f"{plural(stranded, 'task has', 'tasks have')} a skill with scripts, and no tool "
                "to run them. Add `tools: kit:workspace?shell`."
            )
        if written := sum(MODEL_WRITTEN in task.tags for task in tasks):
            found.append(f"{plural(written, 'task is', 'tasks are')} {MODEL_WRITTEN}.")
        if blank := sum(task.prompt.startswith(TO_WRITE) for task in tasks):
            found.append(f"{plural(blank, 'prompt')} of the skeleton must still be written.")
        return found

    @property
    def shares_state(self) -> bool:
        """Whether a trial may change what no later one can have reset."""
        return any(each.outlasts_trials and self._may_write(each) for each in self.listings)

    def _may_write(self, tools: Listing) -> bool:
        return not set(tools.writing).isdisjoint(self.writes.allowed + self.writes.needed)

    def _cannot_run_scripts(self, task: Task) -> bool:
        if self.tools[task.id].source or not structs.replace(task.expect, skill=None).verifies:
            return False
        skills = self.skills[task.id].known.values()
        return any(name.endswith(CODE) for skill in skills for name in skill.files())

    def agent_runs(self, trials: int) -> int:
        """How often a coding agent would be started, as the agent or as the judge."""
        tasks, chosen = self.suite.tasks, self.settings
        runs = len(tasks) if chosen.model.startswith("agent:") else 0
        if (chosen.judge or chosen.model).startswith("agent:"):
            runs += sum(bool(task.expect.rubric) for task in tasks)
        return runs * trials

    def _outside_data(self) -> list[str]:
        found: dict[str, None] = {}
        for each in filter(self._may_write, self.listings):
            tasks = (task for task in self.suite.tasks if self.tools[task.id] is each)
            for folder, files in {(task.folder, tuple(task.files)) for task in tasks}:
                if isinstance(each.source, Source):
                    names = outside_data(each.source, files)
                    copied = self.suite.folder / folder
                    found |= {
                        n: None
                        for n in names
                        if not folder or Path(n).anchor or not (copied / n).exists()
                    }
        return list(found)

    def require_servers(self) -> None:
        """For what cannot count a server that did not start as a harness error."""
        for each in self.listings:
            if each.error:
                raise each.error

    def estimate_tokens(self) -> int:
        """For one trial of each task, if each takes the steps that it expects."""
        return sum(map(self._estimate, self.suite.tasks))

    def _estimate(self, task: Task) -> int:
        tools, skills = self.tools[task.id], self.skills[task.id]
        texts = [task.system, task.prompt, *(s.description for s in skills.offered.values())]
        texts += [skill.read(lambda note: None).text for skill in skills.active.values()]
        request = count_tokens("\n".join(texts)) + sum(tool.tokens for tool in tools.shown)
        calls = 1 if task.expect.calls is None else len(task.expect.calls)
        steps = 1 if is_definitions(tools.source) else min(calls + 1, task.max_steps)
        return steps * request + _REPLY_TOKENS * steps**2


async def make_plan(suite: Suite, settings: Settings) -> Plan:
    """Start each source once, and refuse the suite with every mistake that then shows."""
    listings: dict[str, Listing] = {}
    opened: dict[str, Skills] = {}
    digests: dict[str, str] = {}
    plan = Plan(suite, settings, {}, {}, {})
    problems: dict[tuple[Pointer, str], None] = {}
    for task in suite.tasks:
        job = TrialJob(task, 1, suite.path.absolute(), settings)
        try:
            at = suite.place(task, "folder") if task.folder else (*suite.places[task.id], "files")
            if (key := repr((task.folder, task.files))) not in digests:
                digests[key] = files_digest(starting_files(task, job.suite))
            plan.copied[task.id] = digests[key]
            at = suite.place(task, "skills")
            skills = plan.skills[task.id] = _skills(job, opened)
            at = (*suite.places[task.id], "expect", "function")
            if task.expect.function:
                grader(task.expect.function, suite.folder)
        except ToolhoneError as error:
            problems[at, str(error)] = None
            continue
        if (key := "" if settings.tools else compact_json(task.tools)) not in listings:
            listings[key] = await _list(job)
        tools = plan.tools[task.id] = listings[key]
        if not tools.error:
            definitions = is_definitions(tools.source)
            found = mistakes_beside(task, tools.original, skills.known, definitions=definitions)
            problems |= {((*suite.places[task.id], *at), why): None for at, why in found}
    refuse(suite.document, list(problems), BAD_SUITE, FIX)
    return plan


async def _list(job: TrialJob) -> Listing:
    settings = job.settings
    if not (source := source_of(job.task, job.folder, settings)):
        return Listing(None)
    async with trial_folder(job) as workdir:
        try:
            async with open_source(source_in(workdir, source), workdir=workdir) as tools:
                specs = await tools.list_tools()
        except ToolhoneError as error:
            if not error.code.startswith("SERVER_"):
                raise
            return Listing(source, error=error)
    shown = settings.overlay.rewrite(specs) if settings.overlay else specs
    return Listing(source, {spec.name: spec for spec in specs}, shown)


def _skills(job: TrialJob, opened: dict[str, Skills]) -> Skills:
    key = repr((job.task.skills, job.task.expect.skill is None))
    if key not in opened:
        opened[key] = open_skills(options_of(job), lambda note: None)
    return opened[key]
