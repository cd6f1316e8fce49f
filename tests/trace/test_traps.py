"""Ways in which real logs get miscounted, each as a small transcript."""

import gzip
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
from toolhone.core.errors import ToolhoneError
from toolhone.trace.blame import blame

LONG_ID = "01" + "aB3" * 8


def test_a_row_written_again_with_its_final_usage_is_one_call(tmp_path):
    rows = [
        claude("assistant", tool_use("a", "Read"), message="m", output=1),
        claude("assistant", tool_use("a", "Read"), message="m", output=5, timestamp="2026-03-02"),
        claude("assistant", tool_use("a", "Read"), message="m", output=40),
    ]
    stats = stats_of(save(tmp_path / "s.jsonl", *rows))
    assert (stats.total.calls, stats.usage.output_tokens) == (1, 40)


def test_history_that_was_copied_with_new_times_counts_once(tmp_path):
    history = [
        claude(
            "assistant", tool_use(f"toolu_{LONG_ID}", "Read"), message=f"msg_{LONG_ID}", output=5
        ),
        claude("user", tool_result(f"toolu_{LONG_ID}", "No", True)),
    ]
    save(tmp_path / "a.jsonl", *history)
    copied = [row | {"timestamp": "2026-04-01T00:00:00Z"} for row in history]
    save(tmp_path / "b.jsonl", *copied, *claude_call("Edit", output=7))
    stats = stats_of(tmp_path)
    assert (stats.total.calls, stats.total.errors, stats.usage.output_tokens) == (2, 1, 12)


@pytest.mark.parametrize(
    "place",
    ["agent-7.jsonl", "AGENT-7.JSONL", "s/subagents/Agent-7.JSONL", "s/subagents/a/agent-7.jsonl"],
)
def test_sub_agents_are_found_when_files_were_renamed(tmp_path, place):
    session = save(tmp_path / "bug report.jsonl", *claude_call("Task", sessionId="s"))
    side = claude_call("Grep", isSidechain=True, sessionId="s", agentId="7")
    save(tmp_path / place, {"type": "summary"}, *side)
    for path in (session, tmp_path):
        stats = stats_of(path)
        assert (stats.outcomes.runs, calls_of(stats)) == (1, {"Task": 1, "Grep": 1})


def test_files_that_belong_to_a_log_are_neither_runs_nor_skipped(tmp_path):
    save(tmp_path / "s.jsonl", *claude_call("Bash", "<persisted-output>Preview</persisted-output>"))
    save(tmp_path / "s/tool-results/toolu_1.txt", uses("quoted"))
    save(tmp_path / "s/subagents/agent-7.meta.json", {"agentType": "Explore"})
    save(
        tmp_path / "out/trials/t.1.jsonl",
        {"version": 1, "id": "1", "kind": "start", "agent_id": "1"},
    )
    for name in ("run.json", "results.json", "trials.jsonl", "junit.xml", "report.html"):
        save(tmp_path / "out" / name, {"version": 1})
    save(tmp_path / "results.json", {"mine": 1})
    stats = stats_of(tmp_path)
    assert (calls_of(stats), stats.transcripts.skipped_files) == ({"Bash": 1}, 1)


def test_a_session_may_open_with_hundreds_of_summaries(tmp_path):
    rows = [{"type": "summary"}] * 600 + claude_call("Read", toolUseResult=1.5)
    stats = stats_of(save(tmp_path / "s.jsonl", *rows))
    assert (stats.total.results, stats.transcripts.skipped_lines) == (1, {})


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
        lambda rows: json.dumps(rows),
        lambda rows: json.dumps(rows, indent=2),
        lambda rows: "".join(f"\ufeff{json.dumps(row)}\n" for row in rows),
    ],
    ids=["jq", "array", "indented array", "joined files with marks"],
)
def test_lines_read_the_same_after_a_trip_through_another_program(tmp_path, saved):
    for rows in (claude_call("a", "No", True), codex_call("1", "a", "Exit code: 1", 5)):
        (path := tmp_path / "s.json").write_text(saved(rows), "utf-8")
        stats = stats_of(path)
        assert (calls_of(stats), stats.total.errors) == ({"a": 1}, 1)


def test_a_document_with_a_message_on_each_line_is_not_taken_for_lines(tmp_path):
    lines = ",\n".join(map(json.dumps, [*user("Hi"), *uses("a", "Error")]))
    (path := tmp_path / "m.json").write_text(f'{{"messages": [\n{lines}\n]}}')
    stats = stats_of(path)
    assert (stats.total.errors, stats.transcripts.skipped_lines) == (1, {})


def thread(name, parent, *calls):
    meta = {"type": "session_meta", "payload": {"id": name, "forked_from_id": parent}}
    return [meta, *(row for call in calls for row in call)]


@pytest.mark.parametrize("names", ["abc", "cba", "bca", "acb"])
def test_a_fork_of_a_fork_counts_once_in_any_order_of_files(tmp_path, names):
    calls = [codex_call(str(n), f"t{n}", "", 10 * n) for n in (1, 2, 3)]
    for depth, name in enumerate(names):
        parent = str(depth - 1) if depth else None
        save(tmp_path / f"{name}.jsonl", *thread(str(depth), parent, *calls[: depth + 1]))
    stats = stats_of(tmp_path)
    assert (stats.total.calls, stats.usage.output_tokens) == (3, 30)


def test_a_fork_that_reuses_a_call_id_made_a_new_call(tmp_path):
    save(tmp_path / "a.jsonl", *thread("a", None, codex_call("1", "shell", "", 10)))
    save(tmp_path / "b.jsonl", *thread("b", "a", codex_call("1", "plan", "Exit code: 1", 20)))
    stats = stats_of(tmp_path)
    assert (stats.total.calls, stats.total.errors) == (2, 1)


def otlp(path, *spans):
    return save(path, {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


def ran(number, parent="", status=0, **more):
    named = {"operation.name": "execute_tool", "tool.name": "get", "tool.call.id": f"c{number}"}
    return span(str(number), parent, number, status, **named | more)


def test_every_way_that_a_span_marks_an_error_counts(tmp_path):
    typed = ran(4)
    typed["attributes"] += [{"key": "error.type", "value": {"stringValue": "Timeout"}}]
    typed["attributes"] += [{"key": "other", "value": None}]
    spans = [ran(n, status=s) for n, s in enumerate([2, "STATUS_CODE_ERROR", "STATUS_CODE_OK", 1])]
    stats = stats_of(otlp(tmp_path / "t.json", *spans, typed))
    assert (stats.total.calls, stats.total.errors) == (5, 3)


def test_a_call_that_two_instrumentations_report_is_one_and_a_nested_call_is_another(tmp_path):
    spans = [ran(1), ran(2, "1", **{"tool.call.id": "c1"}), ran(3, "2")]
    assert stats_of(otlp(tmp_path / "t.json", *spans)).total.calls == 2


def test_calls_whose_arguments_were_not_recorded_are_not_repeats(tmp_path):
    path = otlp(tmp_path / "t.json", *map(ran, range(4)))
    assert stats_of(path).total.repeats == 0
    assert all(e.signal != "loop" for s in blame(events_of(path)) for e in s.evidence)


def test_tokens_may_be_written_as_fractions(tmp_path):
    chat = span("1", "", 1)
    chat["attributes"] = [{"key": "gen_ai.usage.output_tokens", "value": {"doubleValue": 12.0}}]
    assert stats_of(otlp(tmp_path / "t.json", chat)).usage.output_tokens == 12


def test_inspect_has_an_error_only_where_it_says_so(tmp_path):
    call = {"role": "assistant", "tool_calls": [{"id": "c", "function": "cat", "arguments": {}}]}
    result = {"role": "tool", "tool_call_id": "c", "content": "Error codes are listed below."}
    log = {"eval": {}, "samples": [{"id": 1, "messages": [call, result]}]}
    assert stats_of(save(tmp_path / "l.json", log)).total.errors == 0


def test_a_custom_tool_call_does_not_lose_its_message(tmp_path):
    asked, _ = uses("get")
    asked["tool_calls"].append({"id": "d", "custom": {"name": "patch", "input": "*** Begin"}})
    assert calls_of(stats_of(save(tmp_path / "m.json", [asked]))) == {"get": 1, "patch": 1}


def test_a_hosted_tool_that_failed_is_an_error(tmp_path):
    failure = {"type": "web_search_tool_result_error", "error_code": "max_uses_exceeded"}
    blocks = [
        tool_use("a", "web_search") | {"type": "server_tool_use"},
        {"type": "web_search_tool_result", "tool_use_id": "a", "content": failure},
    ]
    stats = stats_of(save(tmp_path / "m.json", [{"role": "assistant", "content": blocks}]))
    assert (stats.total.calls, stats.total.errors) == (1, 1)


def test_atif_totals_and_sub_agents_count_where_no_step_points_to_them(tmp_path):
    def steps(name):
        calls = [{"function_name": name}]
        return [{"source": "agent", "tool_calls": calls, "observation": {"results": None}}]

    log = {
        "schema_version": "ATIF-v1.7",
        "steps": steps("plan"),
        "subagent_trajectories": [{"steps": steps("grep")}, {"steps": steps("ls")}],
        "final_metrics": {"total_prompt_tokens": 90, "total_completion_tokens": 7},
    }
    stats = stats_of(save(tmp_path / "t.json", log))
    assert (stats.total.calls, stats.usage.output_tokens) == (3, 7)


def test_a_gzip_bomb_is_refused_long_before_its_end(tmp_path):
    (path := tmp_path / "b.gz").write_bytes(gzip.compress(b"[" + b"1," * 2**22) * 2000)
    with pytest.raises(ToolhoneError, match="times its size"):
        stats_of(path)


def test_a_zip_bomb_is_refused_unopened(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "b.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", b" " * 20 * 2**20)
    with pytest.raises(ToolhoneError, match="times its size"):
        stats_of(path)
