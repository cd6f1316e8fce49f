import asyncio

import pytest

from tests.evals.helpers import write_suite
from tests.mock_provider import MockProvider
from toolhone import ToolhoneError
from toolhone.evals import cluster
from toolhone.evals.settings import Settings
from toolhone.evals.suite import read_suite
from toolhone.evals.trial import TrialJob

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.needs("the cluster extra")


@pytest.fixture
def job(tmp_path):
    suite = read_suite(write_suite(tmp_path, {"expect": {"answer": "Yes."}}))
    with MockProvider("Yes.") as mock:
        yield TrialJob(suite.tasks[0], 1, suite.path, Settings(model="openai:m", base_url=mock.url))


def scheduler():
    return distributed.Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0")


def worker(of, folder):
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    return distributed.Worker(of.address, nthreads=1, local_directory=str(folder), **quiet)


async def test_late_workers_are_used_and_none_keeps_a_result(tmp_path, job):
    async with (
        scheduler() as head,
        worker(head, tmp_path),
        cluster.open_cluster(head.address) as opened,
        worker(head, tmp_path),
    ):
        before = opened.slots
        assert (await opened.run(job)).trial.passed
        assert opened.slots == 2 * before
        async with asyncio.timeout(60):
            while head.tasks:
                await asyncio.sleep(0.01)


@pytest.mark.parametrize(("lost", "said"), [("worker", "has no workers"), ("head", "was lost")])
async def test_a_cluster_that_is_gone_ends_the_run(tmp_path, job, monkeypatch, lost, said):
    monkeypatch.setattr(cluster, "_WORKER_SECONDS", 0.2)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 2)
    async with (
        scheduler() as head,
        worker(head, tmp_path) as only,
        cluster.open_cluster(head.address) as opened,
    ):
        await (only if lost == "worker" else head).close()
        with pytest.raises(ToolhoneError, match=said):
            await opened.run(job)
