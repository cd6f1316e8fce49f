"""tau-bench results: a list of graded trials, each with OpenAI messages.

A task says what the simulated user wanted, and lists the actions and outputs that are right.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.core.events import Event, Failure, Setup, Verdict
from toolhone.trace.content import text_of
from toolhone.trace.formats.messages import record
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts


class _Trial(msgspec.Struct):
    task_id: int | str
    traj: list[Any]
    reward: float | None = None
    trial: int | None = None
    info: Any = None


def recognises(row: Any) -> bool:
    first = row[0] if isinstance(row, list) and row else row
    return isinstance(first, dict) and {"task_id", "traj"} <= first.keys()


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    for row in file.rows(object):
        for trial in file.each(row if isinstance(row, list) else [row], _Trial):
            task = trial.info.get("task") if isinstance(trial.info, dict) else None
            task = task if isinstance(task, dict) else {}
            goal = {key: task[key] for key in ("instruction", "actions") if key in task}
            agent = Agent(
                Recorder(), Setup(options=goal, task_id=str(trial.task_id), trial=trial.trial)
            )
            record(agent, trial.traj, file, transcripts)
            if trial.reward is not None and trial.reward >= 1 - 1e-6:
                agent.judge(Verdict("pass"))
            elif trial.reward is not None:
                agent.judge(Verdict("fail", _unsaid(task.get("outputs"), agent.recorder.events)))
            yield agent.recorder.events


def _unsaid(outputs: Any, events: list[Event]) -> list[Failure]:
    said = " ".join(e.text for e in events if e.kind == "assistant").lower().replace(",", "")
    wanted = map(text_of, outputs) if isinstance(outputs, list) else ()
    return [
        Failure("answer", f"No reply has {text}.") for text in wanted if text.lower() not in said
    ]


FORMAT = Format("tau-bench", recognises, read)
