import json
import zipfile

import pytest

from tests.trace.logs import (
    calls_of,
    claude,
    claude_call,
    codex_call,
    events_of,
    save,
    span,
    stats_of,
    tool_result,
    tool_use,
    user,
    uses,
)
from toolhone.core.events import Usage
from toolhone.trace.outline import outline
from toolhone.trace.select import load_runs


def sub_agent_calls(events):
    """For each call that began a sub-agent, the tools that the sub-agent called."""
    return {
        use.call.name: [inner.call.name for step in start.below for inner in step.uses]
        for step in outline(events)
        for use in step.uses
        for start in use.agents
    }


def test_claude_rows_of_one_response_give_all_its_calls_and_its_last_usage(tmp_path):
    path = save(
        tmp_path / "s.jsonl",
        claude("assistant", tool_use("a", "Read"), message="m", output=3),
        claude("user", tool_result("a")),
        claude("assistant", tool_use("b", "mcp__git__log"), message="m", output=50),
    )
    stats = stats_of(path)
    assert (stats.total.calls, stats.requests, stats.usage.output_tokens) == (2, 1, 50)
    assert list(stats.servers) == ["git"]


@pytest.mark.parametrize("place", ["s/subagents/agent-7.jsonl", "agent-7.jsonl", None])
def test_a_claude_sub_agent_hangs_from_its_call_and_counts_once(tmp_path, place):
    side = {"isSidechain": True, "sessionId": "s", "agentId": "7"}
    inner = [claude("user", "Look", **side), *claude_call("Grep", **side)]
    session = save(
        tmp_path / "s.jsonl",
        claude("assistant", tool_use("a", "Task", prompt="Look")),
        *([] if place else inner),
        claude("user", tool_result("a"), toolUseResult={"agentId": "7"}),
    )
    if place:
        save(tmp_path / place, *inner)
        assert calls_of(stats_of(session, follow=False)) == {"Task": 1}
    for path in (session, tmp_path):
        assert sub_agent_calls(events_of(path)) == {"Task": ["Grep"]}
        assert calls_of(stats_of(path)) == {"Task": 1, "Grep": 1}


def test_history_copied_into_a_resumed_claude_session_counts_once(tmp_path):
    history = [claude("user", "Go"), *claude_call("Read", output=5)]
    save(tmp_path / "b.jsonl", *history)
    copied = [row | {"sessionId": "a", "uuid": row["uuid"] + "x"} for row in history]
    save(tmp_path / "a.jsonl", *copied, *claude_call("Edit", output=7))
    stats = stats_of(tmp_path)
    assert (calls_of(stats), stats.usage.output_tokens) == ({"Read": 1, "Edit": 1}, 12)


def test_a_long_claude_session_streams_and_loses_nothing(tmp_path):
    rows = [row for _ in range(500) for row in claude_call("Read", "No", True, output=2)]
    stats = stats_of(save(tmp_path / "s.jsonl", *rows))
    assert (stats.total.calls, stats.total.errors, stats.usage.output_tokens) == (500, 500, 1000)


def test_codex_errors_come_from_the_exit_code_and_not_from_quoted_output(tmp_path):
    outputs = [
        "Process exited with code 1\nOutput:\n",
        json.dumps({"output": "no", "metadata": {"exit_code": 2}}),
        "patch rejected by user",
        [{"type": "input_text", "text": "Script failed\nWall time 0.1 seconds\nOutput:\n"}],
        "Process exited with code 0\nOutput:\nExit code: 1",
    ]
    rows = [row for n, text in enumerate(outputs) for row in codex_call(str(n), "shell", text, 9)]
    stats = stats_of(save(tmp_path / "r.jsonl", *rows))
    assert (stats.total.calls, stats.total.errors, stats.usage.output_tokens) == (5, 4, 9)


def test_codex_forks_and_sub_agents_do_not_count_their_parent_again(tmp_path):
    def meta(**payload):
        return {"type": "session_meta", "payload": payload}

    history = codex_call("1", "spawn_agent", '{"agent_id": "kid-1"}', 10)
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "p"}}}
    parent = save(tmp_path / "1.jsonl", meta(id="p"), *history)
    child = [meta(id="kid-1", source=spawned), *history, *codex_call("2", "shell", "", 15)]
    save(tmp_path / "0.jsonl", *child)
    fork = [meta(id="f", forked_from_id="p"), *history, *codex_call("3", "plan", "", 12)]
    save(tmp_path / "2.jsonl", *fork)
    assert sub_agent_calls(events_of(parent)) == {"spawn_agent": ["shell"]}
    stats = stats_of(tmp_path)
    assert calls_of(stats) == {"spawn_agent": 1, "shell": 1, "plan": 1}
    assert (stats.outcomes.runs, stats.usage.output_tokens) == (2, 17)


def test_atif_follows_sub_agents_and_continuations_but_not_copied_steps(tmp_path):
    def step(name, *results, **fields):
        call = {"tool_call_id": "c", "function_name": name, "arguments": {}}
        return {
            "source": "agent",
            "tool_calls": [call],
            "observation": {"results": results},
            **fields,
        }

    def write(name, *steps, **fields):
        return save(tmp_path / name, {"schema_version": "ATIF-v1.7", "steps": steps, **fields})

    refs = [{"trajectory_path": "sub/a.json"}, {"trajectory_path": "gone.json"}]
    first = step("delegate", {"source_call_id": "c", "subagent_trajectory_ref": refs})
    main = write("t.json", first, continued_trajectory_ref="t.cont.json")
    write("t.cont.json", step("delegate", is_copied_context=True), step("finish"))
    write("sub/a.json", step("grep"), continued_trajectory_ref="a.json")
    assert calls_of(stats_of(main, follow=False)) == {"delegate": 1}
    assert calls_of(stats_of(tmp_path)) == {"delegate": 1, "grep": 1, "finish": 1}
    assert sub_agent_calls(events_of(tmp_path)) == {"delegate": ["grep"]}


def test_otel_counts_the_innermost_usage_and_orders_spans_by_time(tmp_path):
    asked = json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Weather?"}]}])
    model = {"usage.output_tokens": 7, "input.messages": asked}
    spans = [
        span("5", "3", 4, 2, **{"operation.name": "execute_tool", "tool.name": "fetch"}),
        span("3", "", 3, **{"operation.name": "execute_tool", "tool.name": "research"}),
        span("2", "1", 1, **model),
        span("1", "", 1, **model),
        span("4", "", 9, **model),
    ]
    path = save(
        tmp_path / "t.jsonl",
        *({"resourceSpans": [{"scopeSpans": [{"spans": [s]}]}]} for s in spans),
    )
    stats, events = stats_of(path), events_of(path)
    assert (stats.usage.output_tokens, stats.total.errors, stats.total.seconds) == (14, 1, 4)
    assert [event.text for event in events if event.kind == "user"] == ["Weather?"]
    assert sub_agent_calls(events) == {"research": ["fetch"]}


def test_messages_read_as_a_list_a_body_or_lines_and_reused_ids_all_count(tmp_path):
    messages = [*user("Hi"), *uses("a"), *uses("a", "Error: no"), *user("?")]
    for rows, runs in (([messages], 1), (messages, 1), ([{"messages": messages}] * 2, 2)):
        stats = stats_of(save(tmp_path / "m.json", *rows))
        assert (stats.outcomes.runs, stats.total.calls, stats.total.errors) == (
            runs,
            2 * runs,
            runs,
        )


def test_anthropic_tools_that_the_provider_runs_count_and_images_are_not_text(tmp_path):
    hosted = tool_use("a", "ask") | {"type": "mcp_tool_use", "server_name": "wiki"}
    failed = tool_result("a", "No", True) | {"type": "mcp_tool_result"}
    picture = tool_result("b", [{"type": "image", "source": {"data": "A" * 99_999}}])
    messages = [
        {"role": "assistant", "content": [hosted, failed, tool_use("b", "look")]},
        {"role": "user", "content": [picture]},
    ]
    stats = stats_of(save(tmp_path / "m.json", {"system": "Be brief", "messages": messages}))
    assert (stats.servers["wiki"].errors, stats.total.calls, stats.total.result_tokens) == (1, 2, 3)


def test_inspect_epochs_are_trials_in_json_and_in_a_zip(tmp_path):
    def sample(epoch, value):
        call = {"id": "c", "function": "bash", "arguments": {"cmd": "attachment://x"}}
        used = {
            "input_tokens": 10,
            "output_tokens": 2,
            "total_tokens": 12,
            "input_tokens_cache_read": 4,
        }
        messages = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "error": {"type": "timeout", "message": "Slow"}},
        ]
        more = {"scores": {"match": {"value": value}}, "model_usage": {"m": used}}
        return {"id": 1, "epoch": epoch, "messages": messages, "attachments": {"x": "ls"}, **more}

    samples = [sample(1, "C"), sample(2, "I")]
    with zipfile.ZipFile(tmp_path / "log.eval", "w") as archive:
        archive.writestr("header.json", '{"eval": {}}')
        for each in samples:
            archive.writestr(f"samples/1_epoch_{each['epoch']}.json", json.dumps(each))
    for path in (
        tmp_path / "log.eval",
        save(tmp_path / "l.json", {"eval": {}, "samples": samples}),
    ):
        stats = stats_of(path)
        assert (stats.outcomes.pass_hat_k, stats.total.errors) == ({1: 0.5, 2: 0}, 2)
        assert stats.usage == Usage(12, 4, 8)
        assert load_runs([path])[0].events[1].calls[0].arguments == {"cmd": "ls"}
