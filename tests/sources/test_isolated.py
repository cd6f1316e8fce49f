import asyncio

import pytest

from toolhone.core.tools import ToolCrashError, server_info
from toolhone.sources.isolated import Isolated

SOURCE = """import os, time
from toolhone import Toolset
tools, seen = Toolset("shop", instructions="Be brief."), []
@tools.tool
def note() -> dict:
    seen.append(1)
    return {"pid": os.getpid(), "seen": len(seen), "key": os.getenv("OPENAI_API_KEY")}
@tools.tool
def hang(): time.sleep(600)
@tools.tool
async def block(): time.sleep(600)
@tools.tool
def die(): os._exit(3)
"""


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop.py").write_text(SOURCE)
    return lambda timeout=30, **more: Isolated("shop.py:tools", tmp_path, timeout, **more)


@pytest.mark.parametrize(
    ("tool", "code", "seen"),
    [("hang", "SERVER_TIMEOUT", 2), ("block", "SERVER_TIMEOUT", 1), ("die", "SERVER_EXITED", 1)],
)
async def test_a_hang_or_a_crash_fails_one_call(tool, code, seen, shop):
    async with shop(timeout=2) as tools:
        await tools.call("note", {})
        with pytest.raises(ToolCrashError) as caught:
            await tools.call(tool, {})
        assert (caught.value.code, (await tools.call("note", {})).data["seen"]) == (code, seen)


async def test_trials_share_a_process_but_no_state(shop, tmp_path):
    noted = []
    for _ in range(2):
        async with shop(workdir=tmp_path) as tools:
            assert server_info(tools).instructions == "Be brief."
            noted += await asyncio.gather(tools.call("note", {}), tools.call("note", {}))
    assert len({result.data["pid"] for result in noted}) == 1
    assert max(result.data["seen"] for result in noted) == 2


@pytest.mark.parametrize("given", [None, "theirs"])
async def test_our_keys_do_not_reach_it(given, shop, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    async with shop(env={"OPENAI_API_KEY": given} if given else {}) as tools:
        assert (await tools.call("note", {})).data["key"] == given
