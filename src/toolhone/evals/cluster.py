"""Run trials on a Dask cluster. Its workers must see the suite's files at the same paths."""

import asyncio
import pickle
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager
from typing import Any

from toolhone.core.errors import ToolhoneError, needs_extra
from toolhone.evals.settings import open_models
from toolhone.evals.trial import FinishedTrial, TrialJob, harness_error, run_trial

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30  # for a first worker, or for one to replace the last
_POLL_SECONDS = 2


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self.slots = 0  # how many trials are worth having under way

    async def count_workers(self) -> None:
        """They come and go, and with none Dask would keep a trial waiting for ever."""
        try:
            if not (threads := await self._client.nthreads()):
                await self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
                threads = await self._client.nthreads()
        except TimeoutError:
            raise _lost(self._address, "has no workers") from None
        self.slots = max(1, 2 * sum(threads.values()))

    async def run(self, job: TrialJob) -> FinishedTrial:
        try:
            return await self._submit(job)
        except ToolhoneError:
            raise
        except Exception as error:
            # The client cancels its futures when it loses the scheduler.
            if self._client.status != "running" or isinstance(error, CancelledError):
                raise _lost(self._address, "was lost") from None
            return harness_error(job, error)  # such as a trial that killed several workers

    async def _submit(self, job: TrialJob) -> FinishedTrial:
        # Dask would merge equal submissions, and it runs a lost worker's trials again.
        future = self._client.submit(_on_worker, pickle.dumps(job), pure=False)
        result: asyncio.Future[FinishedTrial] = asyncio.ensure_future(future.result())
        try:
            while not result.done():
                await self.count_workers()
                await asyncio.wait([result], timeout=_POLL_SECONDS)
            if result.cancelled():
                raise RuntimeError("The trial was cancelled on its worker.")
            return result.result()
        finally:
            if not result.cancel() and not result.cancelled():
                result.exception()  # or asyncio would report it as unread
            future.release()  # until then, a worker keeps the result


@asynccontextmanager
async def open_cluster(address: str) -> AsyncIterator[Cluster]:
    with needs_extra("cluster", "--scheduler"):
        import distributed
    dask: Any = distributed
    try:
        client = await dask.Client(
            address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise _lost(address, f"could not be reached ({error})") from None
    try:
        cluster = Cluster(client, address)
        await cluster.count_workers()
        yield cluster
    finally:
        await client.close()


async def _on_worker(pickled: bytes) -> FinishedTrial:
    job: TrialJob = pickle.loads(pickled)
    try:
        async with open_models(job.settings) as (model, judge):
            return await run_trial(job, model, judge)
    except ToolhoneError as error:  # such as a key that this worker lacks
        return harness_error(job, error)


def _lost(address: str, what: str) -> ToolhoneError:
    return ToolhoneError(
        "CLUSTER_UNAVAILABLE",
        f"The Dask scheduler at {address} {what}.",
        "Start `dask scheduler` and a `dask worker`, then run again with the same --out.",
    )
