"""Search among a writer's edits with gepa. This module is the only one that imports it."""

import asyncio
from collections import Counter
from collections.abc import Coroutine, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from types import SimpleNamespace
from typing import Any, TypeVar

from toolhone.core.errors import needs_extra
from toolhone.evals.tasks import Task
from toolhone.tune.edits import Edit, Piece, combined
from toolhone.tune.evaluator import TaskOutcome
from toolhone.tune.faults import Diagnosis, active_skill, faults_of
from toolhone.tune.gates import added_tokens
from toolhone.tune.search import Search
from toolhone.tune.split import subject_of
from toolhone.tune.writer import Writer

T = TypeVar("T")
_Texts = Mapping[str, str]  # gepa's candidate: a text for each piece, by its `_key`

BATCH = 6  # training tasks that one rewrite is based on
_MOST_ROUNDS = 30
_PROSE = ("description", "parameter")
_TOKEN_COST = 1e-6  # of a pass, so that length only breaks ties


def require_gepa() -> Any:
    with needs_extra("writer", "--writer"):
        import gepa
    return gepa


async def evolve(
    search: Search, writer: Writer, train: list[Task], faults: list[Diagnosis], seed: int
) -> None:
    """Let gepa search, and put its best candidate to the same test as any other edits."""
    adapter = _Adapter(search, writer, faults, asyncio.get_running_loop())
    if not adapter.pieces:
        return
    thread = asyncio.ensure_future(asyncio.to_thread(adapter.optimize, train, seed))
    try:
        best = await asyncio.shield(thread)
    finally:
        adapter.stop()
        await asyncio.gather(thread, return_exceptions=True)
    await search.consider([edit for edit in adapter.edits(best) if edit not in search.kept])
    search.pass_over(list(adapter.written), "the search found that it did not help")
    search.pass_over(adapter.unanswered, "the writer's reply held no such text between <text> tags")


class _Adapter:
    """gepa's view of the evaluator. It is called from gepa's thread."""

    def __init__(
        self,
        search: Search,
        writer: Writer,
        faults: list[Diagnosis],
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        self.search, self.evaluator, self.loop = search, search.evaluator, loop
        self.originals, self.writer = search.evaluator.originals, writer
        pieces = [piece for fault in faults for piece in self._blamed(fault)]
        pieces += [Piece("description", name) for name in self.originals.tools]
        pieces += [
            Piece("parameter", name, parameter.name)
            for name, tool in self.originals.tools.items()
            for parameter in tool.parameters()
        ]
        pieces += [Piece("skill_description", name) for name in self.originals.skills]
        self.pieces = {_key(piece): piece for piece in pieces}
        self.written: dict[Edit, Edit] = {}  # an equal edit has lost the tasks that it draws on
        self.unanswered: list[Edit] = []
        self._asked: Counter[Piece] = Counter()
        self._rounds = 0
        self._waiting: Future[Any] | None = None
        self._failure: BaseException | None = None

    def optimize(self, train: list[Task], seed: int) -> _Texts:
        result = require_gepa().optimize(
            {label: self._start(piece) for label, piece in self.pieces.items()},
            trainset=train,
            valset=list(self.search.validation),  # gepa only scores these
            adapter=self,
            module_selector=self._select,
            reflection_minibatch_size=min(BATCH, len(train)),
            skip_perfect_score=False,
            stop_callbacks=self._is_over,
            logger=SimpleNamespace(log=lambda message: None),
            seed=seed,
        )
        if self._failure:  # gepa swallows what a proposer raises
            raise self._failure
        best: _Texts = result.best_candidate
        return best

    def stop(self) -> None:
        self._failure = self._failure or CancelledError()
        if self._waiting:
            self._waiting.cancel()

    def edits(self, texts: _Texts) -> list[Edit]:
        written = [
            self.written[Edit(piece, texts[label])]
            for label, piece in self.pieces.items()
            if texts[label] != self._start(piece)
        ]
        return combined(self.search.kept, written)

    def _start(self, piece: Piece) -> str:
        kept = (edit.text for edit in self.search.kept if edit.piece == piece)
        return next(kept, self.originals.text(piece))

    def evaluate(self, batch: list[Task], candidate: _Texts, capture_traces: bool = False) -> Any:
        edits = self.edits(candidate)
        outcomes = self._wait(self.evaluator.measure(edits, batch))
        cost = _TOKEN_COST * added_tokens(self.originals, edits)
        scores = [outcome.rate - cost for outcome in outcomes]
        traces = outcomes if capture_traces else None
        return require_gepa().EvaluationBatch([None] * len(batch), scores, traces)

    def make_reflective_dataset(self, candidate: _Texts, batch: Any, labels: list[str]) -> Any:
        """Only ever of a training batch."""
        return {label: [{"outcomes": batch.trajectories}] for label in labels}

    def propose_new_texts(self, candidate: _Texts, dataset: Any, labels: list[str]) -> _Texts:
        return self._wait(self._rewrite(candidate, {k: dataset[k][0]["outcomes"] for k in labels}))

    async def _rewrite(self, candidate: _Texts, batches: Mapping[str, list[TaskOutcome]]) -> _Texts:
        changed: dict[str, str] = {}
        for label, outcomes in batches.items():
            piece, old = self.pieces[label], candidate[label]
            failed = faults_of(outcomes, self.originals, self.edits(candidate))
            runs = [(f.task, f.events) for f in failed if piece in self._blamed(f)][:3]
            passed = sorted(outcomes, key=lambda o: piece.subject not in _subjects(o))
            runs += [(o.task, log) for o in passed for log in o.logs("pass")[:1]][:2]
            edit = await self.writer.rewrite(piece, old, runs)
            beside = self.edits({**candidate, **changed})
            if not edit:
                self.unanswered.append(Edit(piece, "", "writer"))
            elif edit.text != old and self.search.admits(edit, beside):
                self.written[edit], changed[label] = edit, edit.text
        return changed

    def _select(
        self, _: Any, outcomes: list[TaskOutcome], __: Any, ___: int, texts: _Texts
    ) -> list[str]:
        """For each failure the text that was rewritten least; with none, a long text to shorten."""
        chosen = [
            min(pieces, key=self._asked.__getitem__)
            for fault in faults_of(outcomes, self.originals, self.edits(texts))
            if (pieces := [piece for piece in self._blamed(fault) if _key(piece) in self.pieces])
        ]
        # No trial could show the loss in shortening what no task uses.
        used = {name for outcome in outcomes for name in _subjects(outcome)}
        prose = [p for key, p in self.pieces.items() if texts[key] and p.kind.endswith(_PROSE)]
        prose = [piece for piece in prose if piece.subject in used]
        chosen = chosen or sorted(prose, key=lambda p: (self._asked[p], -len(texts[_key(p)])))[:1]
        self._asked.update(set(chosen))
        return list(dict.fromkeys(map(_key, chosen)))

    def _blamed(self, fault: Diagnosis) -> Iterator[Piece]:
        cause, tools, skill = fault.cause, self.originals.tools, active_skill(fault)
        if cause.kind == "skill_description":
            named = (name for name in (cause.skill, cause.other) if name in self.originals.skills)
            yield from (Piece("skill_description", name or "") for name in named)
            return
        if skill and cause.line:
            yield Piece("skill_line", skill, line=cause.line)
        if skill:
            yield Piece("skill_rule", skill, line=self.originals.rule_anchor(skill))
        if cause.tool and (parameter := self.originals.parameter(cause.tool, cause.parameter)):
            yield Piece("parameter", cause.tool, parameter.name)
        elif cause.tool and cause.tool in tools:
            yield Piece("description", cause.tool)
            if cause.other and cause.other in tools:
                yield Piece("description", cause.other)
            yield Piece("name", cause.tool)

    def _is_over(self, _: Any) -> bool:
        self._rounds += 1
        has_room = self.evaluator.affords([], [], more=2 * BATCH + len(self.search.validation))
        return bool(self._failure) or self._rounds > _MOST_ROUNDS or not has_room

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._failure:
            work.close()
            raise self._failure
        future = asyncio.run_coroutine_threadsafe(work, self.loop)
        self._waiting = future
        try:
            return future.result()
        except Exception as error:
            self._failure = error
            raise


def _key(piece: Piece) -> str:
    """A skill may have a tool's name."""
    return f"{piece.kind} {piece.label}"


def _subjects(outcome: TaskOutcome) -> set[str]:
    return {subject_of(outcome.task), *(c.tool for trial in outcome.trials for c in trial.calls)}
