import gzip
import json
import sys
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import shared
from tests.trace.logs import calls_of, claude, claude_call, save, stats_of, trial, user, uses
from toolhone.core.errors import ToolhoneError
from toolhone.trace.blame import blame
from toolhone.trace.select import load_runs

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")

SESSION = [claude("user", "Lis le café"), *claude_call("Read"), *claude_call("Edit", "No", True)]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in SESSION)
DOCUMENT = json.dumps(trial(user("Hi"), uses("Read"), uses("Edit"))["traj"], indent=2)


def refusal(path):
    with pytest.raises(ToolhoneError) as caught:
        stats_of(path)
    return caught.value


@pytest.mark.parametrize("text", [LINES, DOCUMENT], ids=["lines", "document"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: zstd.compress(text.encode()),
        lambda text: gzip.compress(text.encode("utf-16")),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved_or_named(tmp_path, text, saved):
    (path := tmp_path / "日志.txt").write_bytes(saved(text))
    stats = stats_of(path)
    assert calls_of(stats) == {"Read": 1, "Edit": 1}
    assert not stats.transcripts.skipped_lines


def test_torn_and_unknown_lines_are_skipped_and_counted(tmp_path):
    path = tmp_path / "s.jsonl"
    known = '{"type": "progress"}\n'
    path.write_text(f'"}}, torn\n{LINES}{known}{{"type": "new"}}\n[1]\n{{"type": "us', "utf-8")
    stats = stats_of(path)
    assert (stats.total.calls, stats.transcripts.skipped_lines) == (2, {str(path): 4})


def test_half_an_emoji_and_a_stray_byte_do_not_lose_the_line(tmp_path):
    rows = "\n".join(map(json.dumps, claude_call("Read", arguments={"a": "\ud83d", "b": "X"})))
    (path := tmp_path / "s.jsonl").write_bytes(rows.encode().replace(b"X", b"\xff"))
    assert calls_of(stats_of(path)) == {"Read": 1}


def test_a_gzip_file_that_was_cut_off_gives_what_it_has(tmp_path):
    rows = [json.dumps(row) for _ in range(400) for row in claude_call("Read")]
    (path := tmp_path / "s.gz").write_bytes(gzip.compress("\n".join(rows).encode())[:-400])
    stats = stats_of(path)
    assert 200 < stats.total.calls < 400
    assert stats.transcripts.skipped_lines.total() == 1


def test_other_files_in_a_folder_are_counted_and_ignored_logs_are_read(tmp_path):
    save(tmp_path / "deep/s.jsonl", *SESSION)
    (tmp_path / ".gitignore").write_text("*.jsonl")
    (tmp_path / "picture.png").write_bytes(bytes(range(256)))
    (tmp_path / "cut.json").write_text(DOCUMENT[:-20])
    stats = stats_of(tmp_path)
    assert (stats.total.calls, stats.transcripts.skipped_files) == (2, 3)
    assert "cut off" in stats.transcripts.unreadable[0]


@pytest.mark.parametrize("content", ["", "notes", "[]", '{"tools": []}', '{"resourceSpans": []}'])
def test_a_file_or_a_folder_with_no_transcript_is_an_error(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    assert refusal(tmp_path / "a.json").code == refusal(tmp_path).code == "NO_TRANSCRIPT"


def test_a_missing_file_and_a_newer_log_are_refused_by_name(tmp_path):
    assert refusal(tmp_path / "none").code == "NOT_FOUND"
    newer = save(tmp_path / "a.jsonl", {"version": 2, "id": "1", "kind": "start", "agent_id": "1"})
    assert refusal(newer).code == "NEWER_VERSION"


def test_a_file_named_twice_is_read_once_and_runs_get_names_of_their_own(tmp_path):
    one = save(tmp_path / "a/log.json", [trial(user("Hi"))])
    save(tmp_path / "b/log.json", [trial(user("Hi"))])
    assert [run.name for run in load_runs([one, tmp_path])] == ["t/0", "t/0~2"]


_KEYS = """type message content role id name input tool_calls function arguments payload call_id
output steps source observation results messages samples eval scores traj task_id resourceSpans
scopeSpans spans attributes key value usage text tools error"""
_WORDS = "user assistant tool tool_use tool_result response_item function_call agent ATIF"
_JSON = st.recursive(
    st.none() | st.integers(-1, 9) | st.sampled_from(_WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner)
    ),
    max_leaves=12,
)


@given(junk=_JSON)
def test_no_shape_of_json_gets_past_as_a_crash(tmp_path_factory, junk):
    shapes = [
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "input": junk}, junk]}},
        {"type": "response_item", "payload": {"type": "function_call", "arguments": junk}},
        {"schema_version": "ATIF", "steps": [{"source": "agent", "message": junk}, junk]},
        {"messages": [{"role": "assistant", "content": junk}, junk], "tools": junk},
        {"eval": {}, "samples": [{"id": 1, "messages": [junk]}, junk]},
        {"resourceSpans": [{"scopeSpans": [{"spans": [junk]}]}]},
        [{"task_id": 1, "traj": [junk], "info": {"task": {"actions": junk}}}, junk],
        {"type": "event_msg", "payload": {"type": "item_completed", "item": junk}},
        {"type": "item.completed", "item": {"type": "mcp_tool_call", "result": junk}},
        {
            "type": "gemini",
            "id": "1",
            "toolCalls": [{"name": "a", "result": junk}],
            "content": junk,
        },
        {"type": "tool_result", "tool_id": "1", "output": junk},
        {"sessionID": "s", "type": "x", "part": {"type": "tool", "state": {"input": junk}}},
        {"context": {"span_id": 1}, "attributes": {"gen_ai.output.messages": junk}},
        {"role": "assistant", "message": {"content": junk}},
    ]
    folder = tmp_path_factory.mktemp("junk")
    for number, shape in enumerate(shapes):
        save(folder / f"{number}.jsonl", shape, junk)
    assert stats_of(folder).outcomes.runs >= 6
    assert all(isinstance(blame(run.events), list) for run in load_runs([folder]))


def test_real_transcripts_are_counted_right():
    root = shared("data/traces")
    for name, want in json.loads((root / "expected.json").read_text()).items():
        stats = stats_of(root / name, follow=False)
        assert (calls_of(stats), stats.total.errors) == (want["by_tool"], want["tool_errors"])
        output = stats.usage.output_tokens
        assert output == want.get("usage", {}).get("output_tokens", output), name
        assert stats.total.repeats == want.get("exact_repeats", stats.total.repeats)
        assert not stats.transcripts.skipped_lines, name
        assert not stats.transcripts.unread_calls, name
