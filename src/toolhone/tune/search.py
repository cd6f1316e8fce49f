"""Keep the edits that help on validation. Proposers are not given this object's tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from toolhone.core.text import plural
from toolhone.evals.tasks import Task
from toolhone.tune.edits import Edit, combined
from toolhone.tune.evaluator import Evaluator, TaskOutcome
from toolhone.tune.gates import added_tokens, objection
from toolhone.tune.split import subject_of

_TOKENS_A_POINT = 100  # so many more in every request must gain a point of the pass rate
_TRIALS_A_CHECK = 25  # a check can take one trial, and a new tool list costs more than that


@dataclass(frozen=True)
class Decision:
    edit: Edit
    kept: bool
    reason: str
    tested_with: int = 0  # the number of edits that were run as one; 0 if it was never run


@dataclass
class Search:
    evaluator: Evaluator
    validation: Sequence[Task]
    growth: int
    kept: list[Edit] = field(default_factory=list)
    decisions: dict[Edit, Decision] = field(default_factory=dict)

    def admits(self, edit: Edit, beside: Sequence[Edit]) -> bool:
        if why := objection(self.evaluator.originals, edit, beside, self.growth):
            self._decide([edit], False, why, tested=False)
        return not why

    def pass_over(self, edits: Sequence[Edit], why: str) -> None:
        self._decide([e for e in edits if e not in self.decisions], False, why, tested=False)

    async def consider(self, edits: Sequence[Edit], splits: int = 2) -> bool:
        """Try edits as one bundle, and if that does not help, each half. Say if any was kept."""
        bundle: list[Edit] = []
        for edit in edits:
            if self.admits(edit, combined(self.kept, bundle)):
                bundle = combined(bundle, [edit])
        if not bundle:
            return False
        candidate = combined(self.kept, bundle)
        old = await self.passes(self.kept, self.validation)
        if not self.evaluator.affords(candidate, self.validation):
            if self.evaluator.schedule.max_tokens and not any(
                decision.tested_with for decision in self.decisions.values()
            ):
                raise self.evaluator.out_of_tokens()
            self.pass_over(bundle, "the budget left no room to try it")
            return False
        helps, why = await self._judge(candidate, old)
        self._decide(bundle, helps, why)
        if helps:
            for edit in set(self.kept).difference(candidate):
                why = "a later edit of the same text did better"
                self.decisions[edit] = replace(self.decisions[edit], kept=False, reason=why)
            self.kept = candidate
            return True
        halves = _halves(bundle) if splits else []
        return any([await self.consider(half, splits - 1) for half in halves])

    async def prune(self, failed: Sequence[Task]) -> None:
        """Take out each tool's or skill's edits, and then single ones, to see if they are missed.

        Validation has few tasks for each, so the training tasks that `failed` have a say too.
        """
        if not self.kept:
            return
        checks = (self.evaluator.max_trials - self.evaluator.reserved) // _TRIALS_A_CHECK
        for _, group in zip(range(checks), self._groups(await self._gains()), strict=False):
            rest = [edit for edit in self.kept if edit not in group]
            subjects = {edit.piece.subject for edit in group}
            own = [task for task in self.validation if subject_of(task) in subjects]
            others = [task for task in failed if subject_of(task) in subjects]
            # A check that could not end in taking it out would change nothing.
            if not self.evaluator.affords(rest, [*self.validation, *others], more=len(others)):
                continue
            if await self._is_missed(group, rest, own):
                continue
            if await self._is_missed(group, rest, self.validation):
                continue
            with_it, without = [await self.passes(each, others) for each in (self.kept, rest)]
            if without >= with_it and self._tokens(rest) <= self._tokens(self.kept):
                self._decide(group, False, "validation showed no gain that was worth its tokens")
                self.kept = rest

    async def passes(self, edits: Sequence[Edit], tasks: Sequence[Task]) -> float:
        return round(sum(outcome.rate for outcome in await self.evaluator.measure(edits, tasks)), 6)

    async def _judge(self, candidate: list[Edit], old: float) -> tuple[bool, str]:
        """What fails now runs first: if none of it is fixed, the rest cannot make a gain."""
        saved = self._tokens(self.kept) - self._tokens(candidate)
        weak = [
            o.task for o in await self.evaluator.measure(self.kept, self.validation) if o.rate < 1
        ]
        before, after = [await self.passes(each, weak) for each in (self.kept, candidate)]
        if after < before or (after == before and saved <= 0):
            if not weak:
                return False, "every validation task passes without it"
            return False, f"no gain on the {plural(len(weak), 'failing validation task')}"
        new = await self.passes(candidate, self.validation)
        shorter = f", with {plural(saved, 'token')} fewer" if saved > 0 else ""
        went = f"validation went from {old:g} to {new:g} of {len(self.validation)}{shorter}"
        if old < new <= old + self._price(-saved):
            return False, f"{went}, too little for {plural(-saved, 'more token')}"
        return new > old or (new == old and saved > 0), went

    async def _is_missed(self, group: list[Edit], rest: list[Edit], tasks: Sequence[Task]) -> bool:
        with_it, without = [await self.passes(each, tasks) for each in (self.kept, rest)]
        is_missed = with_it - without > self._price(self._tokens(self.kept) - self._tokens(rest))
        if is_missed:
            of = plural(len(tasks), "validation task")
            self._decide(group, True, f"of {of}, {without:g} pass without it, {with_it:g} with it")
        return is_missed

    def _price(self, tokens: int) -> float:
        """The validation tasks that added tokens must win to be worth their cost."""
        return max(tokens, 0) / _TOKENS_A_POINT / 100 * len(self.validation)

    async def _gains(self) -> dict[str, float]:
        """For each subject, what the edits gained on its own tasks."""
        sides: list[list[TaskOutcome]] = [
            await self.evaluator.measure(edits, self.validation) for edits in ([], self.kept)
        ]
        gains: dict[str, float] = {}
        for old, new in zip(*sides, strict=True):
            subject = subject_of(old.task)
            gains[subject] = gains.get(subject, 0) + new.rate - old.rate
        return gains

    def _groups(self, gains: dict[str, float]) -> Iterator[list[Edit]]:
        """The likeliest passengers first. It is lazy, since `kept` shrinks on the way."""
        subjects = dict.fromkeys(edit.piece.subject for edit in self.kept)
        for subject in sorted(subjects, key=lambda subject: gains.get(subject, 0)):
            group = [edit for edit in self.kept if edit.piece.subject == subject]
            if any(self.decisions[edit].tested_with > len(group) for edit in group):
                yield group
        yield from ([edit] for edit in self.kept if self.decisions[edit].tested_with > 1)

    def _decide(self, edits: Sequence[Edit], kept: bool, why: str, *, tested: bool = True) -> None:
        for edit in edits:
            self.decisions[edit] = Decision(edit, kept, why, len(edits) if tested else 0)

    def _tokens(self, edits: Sequence[Edit]) -> int:
        return added_tokens(self.evaluator.originals, edits)


def _halves(bundle: list[Edit]) -> list[list[Edit]]:
    """By kind where it can be, since a kind of edit tends to suit a model or not."""
    for key in map(attrgetter, ("piece.kind", "piece")):
        if len(keys := list(dict.fromkeys(map(key, bundle)))) > 1:
            first = keys[: len(keys) // 2]
            return [[e for e in bundle if (key(e) in first) == side] for side in (True, False)]
    return []
