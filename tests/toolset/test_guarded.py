import pytest

from tests.support import tool
from tests.toolset.fakes import Echo, read_whole
from toolhone import ToolhoneError, ToolResult, Toolset
from toolhone.toolset.guarded import Guarded

STATUS = tool("git_status", "Show the status.", ["repo_path"], repo_path="The repository.")
LONG = "".join(f"line {number}\n" for number in range(2000))


async def failing_with(text):
    source = Echo(STATUS, answer=ToolResult([{"type": "text", "text": text}], is_error=True))
    return await Guarded(source).call("git_status", {"repo_path": "/nope"})


async def test_bad_arguments_never_reach_the_source():
    source = Echo(STATUS)
    result = await Guarded(source).call("git_status", {"repopath": "."})
    assert "Did you mean `repo_path`?" in result.text
    assert not source.calls


async def test_definitions_and_good_results_pass_unchanged():
    source = Echo(STATUS, answer=ToolResult.of_text("clean", data={"n": 0}))
    assert (await Guarded(source).list_tools())[0] is source.specs[0]
    assert await Guarded(source).call("git_status", {"repo_path": "."}) is source.answer


async def test_a_tool_with_a_broken_schema_can_still_be_called():
    source = Echo({"name": "odd", "inputSchema": {"type": "object", "required": True}, "_meta": 1})
    assert not (await Guarded(source).call("odd", {"a": 1})).is_error


async def test_a_bare_error_gains_the_parameter_at_fault_and_a_next_step():
    result = await failing_with("/nope")
    assert result.code == "UPSTREAM_ERROR"
    assert "Fix: Check the value of `repo_path`" in result.text


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n  File "/srv/a.py", line 3\n    x()\nOSError: no disk',
        "OSError: no disk\n    at run (/srv/a.js:3:9)\n    at /srv/a.js:1:1",
    ],
)
async def test_a_traceback_is_reduced_to_its_cause(trace):
    result = await failing_with(trace)
    assert "OSError: no disk" in result.text
    assert "/srv/" not in result.text


async def test_an_outage_is_marked_as_worth_a_retry():
    assert (await failing_with("503 Service Unavailable")).meta["toolhone/error"]["retryable"]


async def test_a_dead_source_gives_a_result():
    source = Echo(STATUS, answer=ToolhoneError("SERVER_EXITED", "It exited.", "Call again."))
    assert (await Guarded(source).call("git_status", {"repo_path": "."})).code == "SERVER_EXITED"


async def test_a_changed_list_is_followed():
    guarded = Guarded(source := Echo(STATUS))
    await guarded.list_tools()
    source.specs = Echo(tool("new")).specs
    await guarded.list_tools()
    assert not (await guarded.call("new", {})).is_error


@pytest.mark.parametrize(("inner", "outer"), [(None, 600), (600, 25_000)])
async def test_one_reader_serves_the_cuts_of_both_layers(inner, outer):
    tools = Toolset("t", max_tokens=inner)
    tools.tool(lambda: LONG, name="get")
    guarded = Guarded(tools, max_tokens=outer)
    assert [spec.name for spec in await guarded.list_tools()] == ["get", "read_result"]
    pages = await read_whole(guarded, await guarded.call("get", {}))
    assert len(pages) > 1
    assert "".join(page.content[0]["text"] for page in pages) == LONG
