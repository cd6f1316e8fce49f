"""Put briefs to the model that the user names."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from toolhone.core.aio import run_sync
from toolhone.core.asking import Answer, Asking, Brief, answers_to
from toolhone.core.errors import ToolhoneError
from toolhone.models.base import ask
from toolhone.models.registry import DEFAULT_MODEL, open_model


def answers_from(
    asking: Asking,
    briefs: Sequence[Brief],
    keep: Callable[[int, list[Answer]], None],
    progress: Callable[[int, int], None],
) -> None:
    """`keep` is given each brief's index and answers, as they come."""
    if asking.model == DEFAULT_MODEL:
        raise ToolhoneError(
            "WEAK_MODEL",
            "The built-in model is too small for this: it copies the brief instead of answering.",
            "Use your coding agent, as in `--model agent:codex`, or a hosted model.",
        )

    async def ask_all() -> None:
        opened = open_model(asking.model, asking.base_url, allow_writes=asking.allow_writes)
        async with opened as model:
            slots = asyncio.Semaphore(model.concurrency)

            async def answer(index: int) -> tuple[int, list[Answer]]:
                async with slots:
                    return index, await answers_to(briefs[index], partial(ask, model))

            tasks = [asyncio.create_task(answer(index)) for index in range(len(briefs))]
            try:
                for done, next_answer in enumerate(asyncio.as_completed(tasks)):
                    progress(done, len(briefs))
                    keep(*await next_answer)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    run_sync(ask_all())
