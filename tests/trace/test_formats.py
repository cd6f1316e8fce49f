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
    sub_agent_calls,
    tool_result,
    tool_use,
    user,
    uses,
)
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Usage
from toolhone.report.trace_stats import stats_lines
from toolhone.trace.select import load_runs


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


def turn(role, *blocks, key="content"):
    return {"role": role, key: blocks}


VERCEL = {"toolCallId": "c", "toolName": "get"}
NOTATIONS = {
    "Bedrock": [
        turn("assistant", {"toolUse": {"toolUseId": "c", "name": "get", "input": {}}}),
        turn(
            "user",
            {"toolResult": {"toolUseId": "c", "status": "error", "content": [{"text": "no"}]}},
        ),
    ],
    "Gemini": [
        turn("model", {"functionCall": {"name": "get", "args": {}}}, key="parts"),
        turn(
            "user", {"functionResponse": {"name": "get", "response": {"error": "no"}}}, key="parts"
        ),
    ],
    "Vercel": [
        turn("assistant", {"type": "tool-call", **VERCEL, "input": {}}),
        turn(
            "tool",
            {"type": "tool-result", **VERCEL, "output": {"type": "error-text", "value": "no"}},
        ),
    ],
    "Vercel UI": [
        turn("assistant", {"type": "tool-get", "toolCallId": "c", "errorText": "no"}, key="parts")
    ],
    "Responses": [
        {"type": "mcp_call", "id": "c", "name": "get", "server_label": "a", "error": "no"}
    ],
    "Responses, custom": [
        {"type": "custom_tool_call", "call_id": "c", "name": "get", "input": "x"},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "Error: no"},
    ],
}


@pytest.mark.parametrize("name", NOTATIONS)
def test_a_failed_call_is_read_in_each_notation(tmp_path, name):
    stats = stats_of(save(tmp_path / "m.json", [*user("Hi"), *NOTATIONS[name]]))
    assert (calls_of(stats), stats.total.errors, stats.unread_calls) == ({"get": 1}, 1, 0)


def test_two_hosted_servers_tools_of_one_name_stay_apart(tmp_path):
    items = [{"type": "mcp_call", "name": "get", "server_label": label} for label in "aba"]
    stats = stats_of(save(tmp_path / "m.json", items))
    assert {name: counts.calls for name, counts in stats.servers.items()} == {"a": 2, "b": 1}


UNKNOWN = {
    "a field": [*uses("get"), {"role": "assistant", "toolCalls": [{"tool": "put"}]}],
    "a block": [*uses("get"), turn("assistant", {"type": "toolCall", "name": "put"})],
    "a row": [*claude_call("get"), {"type": "tool_call", "subtype": "started"}],
    "an item": [
        *codex_call("1", "get", "", 1),
        {
            "type": "event_msg",
            "payload": {"type": "item_completed", "item": {"type": "NewToolCall"}},
        },
    ],
    "a result": [*claude_call("get"), claude("user", tool_result("gone"))],
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_a_log_with_calls_that_were_not_read_says_so(tmp_path, name):
    stats = stats_of(save(tmp_path / "log.jsonl", *UNKNOWN[name]))
    text = " ".join(stats_lines(stats, detailed=False, colour=False))
    assert (stats.total.calls, stats.unread_calls) == (1, 1)
    assert "The counts are too low" in text
    assert "No findings" not in text


def test_a_log_none_of_whose_calls_were_read_is_an_error_and_a_quoted_call_is_not(tmp_path):
    with pytest.raises(ToolhoneError, match="No tool call could be read"):
        stats_of(save(tmp_path / "m.json", UNKNOWN["a field"][2:]))
    assert stats_of(save(tmp_path / "m.json", user(json.dumps(uses("get"))))).unread_calls == 0


def test_atif_errors_are_read_where_a_converter_marks_them(tmp_path):
    result = {"source_call_id": "c", "content": "No.", "extra": {"tool_result_is_error": True}}
    calls = [{"tool_call_id": "c", "function_name": "get"}]
    step = {"source": "agent", "tool_calls": calls, "observation": {"results": [result]}}
    path = save(tmp_path / "t.json", {"schema_version": "ATIF-v1.8", "steps": [step]})
    assert stats_of(path).total.errors == 1


def test_inspect_has_the_calls_of_an_agent_that_was_used_as_a_tool(tmp_path):
    def begin(name, parent, kind):
        return {"event": "span_begin", "id": name, "parent_id": parent, "type": kind}

    events = [
        begin("t", None, "tool"),
        {"event": "tool", "id": "c", "span_id": None, "function": "helper"},
        begin("h", "t", "agent"),
        begin("u", "h", "tool"),
        {"event": "tool", "id": "d", "span_id": "h", "function": "get", "error": {"message": "no"}},
    ]
    sample = {"id": 1, "messages": uses("helper"), "events": events}
    path = save(tmp_path / "l.json", {"eval": {}, "samples": [sample]})
    assert (stats_of(path).total.errors, sub_agent_calls(events_of(path))) == (
        1,
        {"helper": ["get"]},
    )


ASKED = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "get"}]}
ANSWERED = {
    "role": "tool",
    "parts": [{"type": "tool_call_response", "id": "c", "response": "Error"}],
}
CHAT, LLM = {"gen_ai.operation.name": "chat"}, {"openinference.span.kind": "LLM"}
CALL = "llm.output_messages.0.message.tool_calls.0.tool_call"
CONVENTIONS = {
    "chat spans alone": [
        CHAT | {"gen_ai.output.messages": json.dumps([ASKED])},
        *[CHAT | {"gen_ai.input.messages": json.dumps([ASKED, ANSWERED])}] * 2,
    ],
    "only a history": [CHAT | {"gen_ai.input.messages": json.dumps([ASKED, ANSWERED])}],
    "numbered": [
        CHAT
        | {
            "gen_ai.completion.0.tool_calls.0.name": "get",
            "gen_ai.completion.0.tool_calls.0.id": "c",
        },
        CHAT | {"gen_ai.prompt.0.tool_call_id": "c", "gen_ai.prompt.0.content": "Error"},
    ],
    "OpenInference": [
        LLM | {f"{CALL}.id": "c", f"{CALL}.function.name": "get"},
        {"openinference.span.kind": "TOOL", "tool.name": "get", "error.type": "Timeout"},
        LLM | {"llm.input_messages.0.message.tool_call_id": "c"},
    ],
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_call_counts_once_in_whichever_spans_it_shows(tmp_path, name):
    printed = [
        {
            "context": {"trace_id": str(n) if name == "numbered" else "t", "span_id": str(n)},
            "attributes": attributes,
        }
        for n, attributes in enumerate(CONVENTIONS[name])
    ]
    exported = [
        span(str(n), "", n)
        | {"attributes": [{"key": k, "value": {"stringValue": v}} for k, v in given.items()]}
        for n, given in enumerate(CONVENTIONS[name])
    ]
    for rows in (printed, [{"resourceSpans": [{"scopeSpans": [{"spans": exported}]}]}]):
        stats = stats_of(save(tmp_path / "t.jsonl", *rows))
        assert (calls_of(stats), stats.total.errors, stats.unread_calls) == ({"get": 1}, 1, 0)
