"""tau-bench results: a list of graded trials, each with OpenAI messages.

The gold actions are not read, so blame has here what it has for any other run.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.core.events import Event, Setup, Verdict
from toolhone.trace.formats.messages import record
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts


class _Trial(msgspec.Struct):
    task_id: int | str
    traj: list[Any]
    reward: float | None = None
    trial: int | None = None


def recognises(row: Any) -> bool:
    first = row[0] if isinstance(row, list) and row else row
    return isinstance(first, dict) and {"task_id", "traj"} <= first.keys()


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    for row in file.rows(object):
        for trial in file.each(row if isinstance(row, list) else [row], _Trial):
            agent = Agent(Recorder(), Setup(task_id=str(trial.task_id), trial=trial.trial))
            record(agent, trial.traj, file, transcripts)
            if trial.reward is not None:
                agent.judge(Verdict("pass" if trial.reward >= 1 - 1e-6 else "fail"))
            yield agent.recorder.events


FORMAT = Format("tau-bench", recognises, read)
