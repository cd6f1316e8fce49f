"""The loop: measure, locate, edit, validate, and then test once."""

from dataclasses import dataclass, replace
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.skills import read_skill
from toolhone.evals.compare import compare_results
from toolhone.evals.manifest import fingerprints
from toolhone.evals.plan import Plan
from toolhone.evals.runner import Schedule
from toolhone.evals.tasks import Task
from toolhone.models.base import Model
from toolhone.sources import Source
from toolhone.tune.briefs import briefs_of, weak_spots
from toolhone.tune.edits import Originals
from toolhone.tune.evaluator import Evaluator
from toolhone.tune.evidence import TrainingEvidence
from toolhone.tune.evolve import BATCH, evolve
from toolhone.tune.examples import example_of
from toolhone.tune.faults import Diagnosis, faults_of
from toolhone.tune.mechanical import check_fixes
from toolhone.tune.result import Found, Tuned, store_found, stored_found
from toolhone.tune.search import Search
from toolhone.tune.split import Split, split_tasks, subject_of
from toolhone.tune.writer import Writer

GROWTH = 250  # tokens, for each tool or skill

_ROUNDS = 3
_SAMPLE = 32  # training tasks that a round runs; examples are drawn from all of them
_SEARCH_TRIALS = 160  # with the test, under 20 minutes for the built-in model on two cores


@dataclass(frozen=True, kw_only=True)
class TuneOptions:
    seed: int = 0
    writer: str | None = None
    growth: int = GROWTH
    max_trials: int | None = None
    schedule: Schedule = Schedule()  # noqa: RUF009 (it is frozen)


class Tuning:
    """Making one refuses what cannot work, before any model is opened."""

    def __init__(self, plan: Plan, folder: Path, options: TuneOptions) -> None:
        self.plan, self.folder, self.options = plan, folder, options
        self.originals = _originals(plan)
        self.split = split = split_tasks(plan.suite.tasks, options.seed)
        subjects = len(set(map(subject_of, split.train)))
        self._sample = min(len(split.train), max(_SAMPLE, 2 * subjects))
        self._reserved = 2 * len(split.test) * options.schedule.trials
        self.max_trials = self._allowance(split)
        self._marks = fingerprints(plan) | {
            "seed": str(options.seed),
            "writer": options.writer or "",
            "allowance": str(options.growth),
            "trials": str(options.schedule.trials),
        }
        self._found = stored_found(folder, self._marks)
        self.warnings = [*split.warnings, *self._lack_of_examples()]

    async def run(self, model: Model, judge: Model, writer: Model | None = None) -> Tuned:
        schedule, tasks = self.options.schedule, self.split.test
        evaluator = Evaluator(
            self.plan,
            self.originals,
            self.folder,
            model,
            judge,
            schedule,
            self.max_trials,
            self._reserved,
        )
        if not (found := self._found):
            found = await self._search(evaluator, writer)
            store_found(self.folder, found)
        evaluator.spent = replace(found.spent)
        before = await evaluator.test([], tasks, "before")
        after = await evaluator.test(found.edits, tasks, "after") if found.edits else before
        test = compare_results(before, after)
        # That both tools and skills changed is no news here.
        own = [warning for warning in test.warnings if "may be the cause" not in warning]
        warnings = [*self.warnings, *after.warnings, *own]
        return Tuned(
            self.folder, self.originals, self.split, found, test, evaluator.spent, warnings
        )

    async def _search(self, evaluator: Evaluator, writer: Model | None) -> Found:
        search = Search(evaluator, self.split.validation, self.options.growth)
        evidence = TrainingEvidence(self.originals, self.split.train, self.options.growth)
        baseline = await evaluator.measure([], self._round(0))
        faults = faults_of(baseline, self.originals)
        fixes = list(check_fixes(self.originals, evidence.examples))
        if writer:
            await search.consider(fixes)
            await self._rewrite(search, Writer(writer, evaluator), faults)
        else:
            await search.consider([*fixes, *evidence.propose(faults, ())])
            await self._refine(search, evidence)
        await search.prune([fault.task for fault in faults])
        left = [fault for fault in faults if _remains(fault, search)]
        return Found(
            self._marks,
            search.kept,
            list(search.decisions.values()),
            weak_spots(baseline),
            list(briefs_of(baseline, left, self.originals)),
            {
                fault.task.id: fault.why
                for fault in left
                if not any(evidence.remedies(fault, faults))
            },
            replace(evaluator.spent),
        )

    async def _rewrite(self, search: Search, writer: Writer, faults: list[Diagnosis]) -> None:
        """The long search is only for what one rewrite leaves."""
        if faults and await search.consider(await writer.rewrite_all(faults), splits=1):
            failed = [fault.task for fault in faults]
            if not search.evaluator.affords(search.kept, failed):
                return
            outcomes = await search.evaluator.measure(search.kept, failed)
            if not (faults := faults_of(outcomes, self.originals, search.kept)):
                return
        await evolve(search, writer, self.split.train, faults, self.options.seed)

    async def _refine(self, search: Search, evidence: TrainingEvidence) -> None:
        """Fixing the choice of a tool uncovers the faults that lay behind it."""
        evaluator = search.evaluator
        for number in range(1, _ROUNDS):
            tasks = self._round(number if search.kept else 0)
            if not evaluator.affords(search.kept, tasks, more=len(search.validation)):
                return
            faults = faults_of(
                await evaluator.measure(search.kept, tasks), self.originals, search.kept
            )
            await search.consider(evidence.propose(faults, search.decisions), splits=1)

    def _lack_of_examples(self) -> list[str]:
        train = self.split.train
        bare = sum(not example_of(task) for task in train)
        if self.options.writer or not self.originals.tools or 2 * bare <= len(train):
            return []
        return [
            f"{bare:,} of {len(train):,} training tasks expect no call or skill by name, so they "
            "give no example to edit from. Add `calls` to them, or pass --writer MODEL."
        ]

    def _round(self, number: int) -> list[Task]:
        train = self.split.train
        start = number * self._sample % len(train) if self._sample < len(train) else 0
        return (train[start:] + train[:start])[: self._sample]

    def _allowance(self, split: Split) -> int:
        options, held = self.options, len(split.validation)
        once = self._sample + 2 * held + (2 * BATCH if options.writer else 0)
        least = once * options.schedule.trials + self._reserved
        if options.max_trials is None:
            search = max(_SEARCH_TRIALS, 3 * (self._sample + held)) * (3 if options.writer else 1)
            return search * options.schedule.trials + self._reserved
        if options.max_trials < least:
            message = (
                f"Trying one set of edits and testing it takes {least:,} trials on this suite."
            )
            raise ToolhoneError("BUDGET_TOO_SMALL", message, f"Pass --max-trials {least} or more.")
        return options.max_trials


def _remains(fault: Diagnosis, search: Search) -> bool:
    """No edits fixed it. If it was not run again, none that was kept bears on it."""
    if rates := search.evaluator.rates(fault.task):
        return max(rates) < 1
    subjects = {fault.cause.tool, fault.cause.skill}
    return not any(edit.piece.subject in subjects for edit in search.kept)


def _originals(plan: Plan) -> Originals:
    plan.require_servers()
    lists = [each for each in plan.listings if each.source]
    paths = {
        (name, Path(skill.read(lambda note: None).path))
        for skills in {id(each): each for each in plan.skills.values()}.values()
        for name, skill in skills.known.items()
    }
    skills = {name: read_skill(path) for name, path in sorted(paths)}
    if any(each.original != lists[0].original for each in lists) or len(skills) < len(
        {p.resolve() for _, p in paths}
    ):
        raise ToolhoneError(
            "MIXED_TOOLS",
            "The tasks have different lists of tools, or different skills of one name, and one "
            "set of edits cannot fit them all.",
            "Choose tasks that share them with --tag, or name one source with --tools.",
        )
    tools = lists[0].original if lists else {}
    if lists and isinstance(source := lists[0].source, Source):  # edits are stored, and served
        tools = dict(zip(tools, source.masked(list(tools.values())), strict=True))
    return Originals(tools, skills)
