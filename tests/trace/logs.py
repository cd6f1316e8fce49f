"""Small transcripts, written in a line or two."""

import json
import sqlite3
from contextlib import closing
from itertools import count

from toolhone.trace.outline import outline
from toolhone.trace.select import load_runs
from toolhone.trace.stats import Filters, Stats
from toolhone.trace.transcripts import Transcripts

_ids = count()


def user(text):
    return [{"role": "user", "content": text}]


def says(text):
    return [{"role": "assistant", "content": text}]


def uses(tool, result="ok", /, **arguments):
    """A call and its result, as OpenAI messages. Every call has the same id, as in real logs."""
    call = {"id": "c", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]


def trial(*turns, task="t", reward=0, number=0):
    messages = [message for turn in turns for message in turn]
    return {"task_id": task, "trial": number, "reward": reward, "traj": messages}


def save(path, *rows):
    """JSON for one value, and JSONL for several."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def claude(role, *blocks, message=None, output=0, **fields):
    """A row of a Claude Code session."""
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    body = {"role": role, "content": content}
    if role == "assistant":
        body |= {"id": message or f"msg_{next(_ids)}", "usage": {"output_tokens": output}}
    stamp = "2026-03-01T10:00:00Z"
    return {"type": role, "uuid": f"u{next(_ids)}", "timestamp": stamp, "message": body, **fields}


def tool_use(call_id, name, /, **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def tool_result(call_id, text="ok", is_error=False):
    return {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}


def claude_call(name, result="ok", is_error=False, arguments=None, **fields):
    call_id = f"toolu_{next(_ids)}"
    return [
        claude("assistant", tool_use(call_id, name, **(arguments or {})), **fields),
        claude("user", tool_result(call_id, result, is_error), **fields),
    ]


def codex_call(call_id, name, output, total):
    tokens = {"total_token_usage": {"input_tokens": total, "output_tokens": total}}
    call = {"type": "function_call", "call_id": call_id, "name": name, "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": call_id, "output": output}
    return [
        {"type": "response_item", "payload": call},
        {"type": "response_item", "payload": result},
        {"type": "event_msg", "payload": {"type": "token_count", "info": tokens}},
    ]


def tool_part(name, output="ok", status="completed", **metadata):
    """A call and its result, as opencode keeps them."""
    state = {"status": status, "input": {}, "output": output, "metadata": metadata}
    return {"type": "tool", "tool": name, "callID": name, "state": state}


def opencode_session(path, session, folder, *parts, parent=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_created);
            CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
            CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, data);
        """)
        database.execute("INSERT INTO session VALUES (?, ?, ?, 1)", [session, parent, str(folder)])
        info = json.dumps({"role": "assistant", "tokens": {"output": 5}})
        database.execute("INSERT INTO message VALUES (?, ?, 1, ?)", [session, session, info])
        rows = [(n, session, session, json.dumps(part)) for n, part in enumerate(parts)]
        database.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)
    return path


def span(span_id, parent, start, status=0, **attributes):
    values = [
        {
            "key": f"gen_ai.{key}",
            "value": {"intValue" if isinstance(v, int) else "stringValue": str(v)},
        }
        for key, v in attributes.items()
    ]
    times = {"startTimeUnixNano": str(start * 10**9), "endTimeUnixNano": (start + 2) * 10**9}
    ids = {"traceId": "t", "spanId": span_id, "parentSpanId": parent}
    return {**ids, **times, "attributes": values, "status": {"code": status, "message": "Down"}}


def events_of(path):
    (run,) = load_runs([path])
    return run.events


def stats_of(path, follow=True, offered=(), **filters):
    transcripts = Transcripts([path], follow=follow)
    stats = Stats(transcripts, Filters(**filters), offered)
    stats.count(transcripts)
    return stats


def calls_of(stats):
    return {tool.name: tool.counts.calls for tool in stats.tools}


def sub_agent_calls(events):
    """For each call that began a sub-agent, the tools that the sub-agent called."""
    return {
        use.call.name: [inner.call.name for step in start.below for inner in step.uses]
        for step in outline(events)
        for use in step.uses
        for start in use.agents
    }
