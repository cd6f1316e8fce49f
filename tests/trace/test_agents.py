"""The logs and streams of coding agents, in the shapes that the real programs write."""

import json

import pytest

from tests.support import shared
from tests.trace.logs import (
    calls_of,
    claude,
    events_of,
    opencode_session,
    save,
    stats_of,
    sub_agent_calls,
    tool_part,
    tool_result,
    tool_use,
)


def errors_of(stats):
    return sorted((name, group.example) for name, group in stats.errors)


def said(**payload):
    return {"type": "response_item", "payload": payload}


def finished(**item):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def mcp(item_id, server, text="ok", status="completed"):
    result = {"content": [{"type": "text", "text": text}]}
    named = {"server": server, "tool": "get", "arguments": {}}
    return finished(type="McpToolCall", id=item_id, **named, status=status, result=result)


def script(call_id, *inner, source="", output="Script completed"):
    return [
        said(type="custom_tool_call", call_id=call_id, name="exec", input=source),
        *inner,
        said(type="custom_tool_call_output", call_id=call_id, output=output),
    ]


def test_a_codex_script_stands_for_the_calls_that_it_made(tmp_path):
    command = {"command": ["bash", "-lc", "./a.sh"], "exit_code": 2, "aggregated_output": "no"}
    rows = [
        {"type": "world_state", "payload": {}},
        *script("1", mcp("x", "shop"), mcp("y", "shop", "No order.", "failed"), mcp("z", "depot")),
        *script("2", finished(type="CommandExecution", id="exec-1", **command)),
        *script("3", output="Script failed\nOutput:\nScript error:\nError: oops"),
    ]
    stats = stats_of(save(tmp_path / "r.jsonl", *rows))
    assert calls_of(stats) == {
        "mcp__shop__get": 2,
        "mcp__depot__get": 1,
        "exec_command": 1,
        "exec": 1,
    }
    assert errors_of(stats) == [
        ("a.sh", "no"),
        ("exec", "Error: oops"),
        ("mcp__shop__get", "No order."),
    ]
    assert (stats.unread_calls, stats.transcripts.skipped_lines) == (0, {})


def test_a_codex_script_whose_calls_were_not_logged_is_said_to_be_unread(tmp_path):
    rows = script("1", source="await tools.mcp__shop__get({})")
    assert stats_of(save(tmp_path / "r.jsonl", *rows)).unread_calls == 1


def test_a_direct_codex_call_counts_once_and_fails_by_its_end_event(tmp_path):
    rows = [
        said(type="function_call", call_id="1", name="get", namespace="mcp__my_shop"),
        mcp("1", "my-shop", status="failed"),
        said(type="function_call_output", call_id="1", output="Wall time: 1\nOutput:\nNo order."),
    ]
    stats = stats_of(save(tmp_path / "r.jsonl", *rows))
    assert (stats.total.calls, errors_of(stats)) == (1, [("mcp__my-shop__get", "No order.")])


def test_gemini_keeps_the_last_state_of_a_message_and_finds_its_sub_agents(tmp_path):
    def call(name, status, **response):
        result = [{"functionResponse": {"response": response}}] if response else None
        return {"id": name, "name": name, "status": status, "result": result}

    def message(*calls):
        return {"id": "m", "type": "gemini", "tokens": {"output": 5}, "toolCalls": calls}

    inner = [{"functionResponse": {"response": {"content": [{"text": "No order."}]}}}]
    calls = [
        call(
            "mcp_shop_get",
            "error",
            error=f"MCP tool 'get' failed with response: {json.dumps(inner)}",
        )
        | {"displayName": "get (shop MCP Server)"},
        call("run_shell_command", "success", output="Output: no disk\nExit Code: 2"),
        call("write_file", "cancelled"),
        call("invoke_agent", "success", output="ok") | {"agentId": "kid"},
    ]
    head = {"sessionId": "s", "projectHash": "h"}
    rows = [
        head,
        message(call("mcp_shop_get", "scheduled")),
        {"$set": {"messages": [message(*calls)]}},
    ]
    save(tmp_path / "session-1.jsonl", *rows, {"$rewindTo": "m"})
    save(tmp_path / "s/kid.jsonl", head | {"sessionId": "kid"}, message(call("glob", "success")))
    stats = stats_of(tmp_path)
    total = stats.total
    assert (total.calls, total.errors, total.refused, stats.usage.output_tokens) == (5, 3, 1, 10)
    assert (list(stats.servers), errors_of(stats)[0]) == (["shop"], ("mcp_shop_get", "No order."))
    assert sub_agent_calls(events_of(tmp_path)) == {"invoke_agent": ["glob"]}


def test_opencodes_database_is_read_with_its_sub_agents_and_left_as_it_was(tmp_path):
    path = tmp_path / "open code#.db"
    opencode_session(path, "kid", "/app", tool_part("grep"), parent="top")
    opencode_session(
        path, "top", "/app", tool_part("bash", exit=1), tool_part("task", sessionId="kid")
    )
    before = path.read_bytes()
    stats = stats_of(path)
    assert (stats.outcomes.runs, stats.total.calls, stats.total.errors) == (1, 3, 1)
    assert sub_agent_calls(events_of(path)) == {"task": ["grep"]}
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_claudes_stream_has_sub_agents_by_call_and_its_total_at_the_end(tmp_path):
    rows = [
        {"type": "system", "subtype": "init"},
        claude("assistant", tool_use("a", "Agent"), output=1),
        claude("assistant", tool_use("b", "Grep"), parent_tool_use_id="a"),
        claude("user", tool_result("b"), parent_tool_use_id="a"),
        claude("user", tool_result("a")),
        claude("assistant", "Done", output=1),
        {"type": "result", "usage": {"output_tokens": 70}},
    ]
    stats = stats_of(path := save(tmp_path / "s.jsonl", *rows))
    assert (stats.usage.output_tokens, stats.transcripts.skipped_lines) == (70, {})
    assert sub_agent_calls(events_of(path)) == {"Agent": ["Grep"]}


def test_cursors_calls_count_under_the_tool_that_they_reached(tmp_path):
    blocks = [tool_use(None, "Read"), tool_use(None, "CallMcpTool", server="shop", toolName="get")]
    rows = [{"role": "assistant", "message": {"content": blocks}}, {"type": "turn_ended"}]
    assert calls_of(stats_of(save(tmp_path / "c.jsonl", *rows))) == {"Read": 1, "mcp__shop__get": 1}


@pytest.mark.parametrize(
    ("name", "calls", "errors", "refused", "output"),
    [
        ("codex-exec-code-mode", 2, 1, 0, 30),
        ("codex-exec-direct", 4, 1, 1, 50),
        ("gemini-stream-errors", 4, 2, 0, 50),
        ("opencode-run", 4, 1, 0, 50),
        ("opencode-run-refused", 2, 1, 1, 20),
    ],
)
def test_real_headless_streams_give_their_scripted_counts(name, calls, errors, refused, output):
    stats = stats_of(shared(f"data/agents/{name}.jsonl"))
    total = stats.total
    assert (total.calls, total.errors, total.refused) == (calls, errors, refused)
    assert (stats.usage.output_tokens, stats.transcripts.skipped_lines) == (output, {})
