"""Draft a suite."""

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from toolhone.agent.options import RunOptions
from toolhone.agent.skills import open_skills
from toolhone.api.asking import answers_from
from toolhone.checks.corpus import Corpus
from toolhone.core.aio import run_sync
from toolhone.core.asking import Answer, Asking, Brief
from toolhone.core.effects import only_reads
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event
from toolhone.core.skills import Skill, find_skill_files, is_skill_file, read_skill
from toolhone.core.text import listing
from toolhone.core.toolfiles import no_tools, tools_if_any
from toolhone.core.tools import ToolSpec
from toolhone.core.walk import walk
from toolhone.evals.draft.from_trace import add_from_run, recorded_tools, unprefixed
from toolhone.evals.draft.skeleton import add_skeleton
from toolhone.evals.draft.text import Draft, start_draft
from toolhone.evals.draft.written import add_written, briefs_for, form_for
from toolhone.evals.tasks import WORKDIR
from toolhone.review.items import Scope, scopes_of
from toolhone.sources import Source, open_source
from toolhone.sources.opening import outside_data
from toolhone.trace.outline import every_step, outline
from toolhone.trace.select import blame_run, load_runs, pick
from toolhone.trace.suspects import Suspect


class Drafting:
    """A suite for the tools or skills of a source. `folder` is where the suite will be."""

    def __init__(self, source: Source, folder: Path, per_tool: int) -> None:
        if skills := _skills_of(source):
            self._corpus = Corpus(skills=skills)
            self._draft = Draft(None, [start_draft(source, folder).tools])
        else:
            source, tools = _as_in_a_trial(source)
            self._corpus = Corpus([ToolSpec(tool.definition) for tool in tools])  # as one list
            source, data = _on_a_copy(source, tools)
            self._draft = start_draft(source, folder)
            if data:
                self._draft.folder = Path(os.path.relpath(data, folder)).as_posix()
                self._draft.notes.append("Each trial works on its own copy of `folder`.")
        self._per_tool = per_tool
        self._about = [f"The server's command: {source.label}"] if source.kind == "command" else []
        if self._draft.folder:
            held = listing(
                sorted(path.name for path in (folder / self._draft.folder).iterdir()), most=30
            )
            self._about.append(
                f"{WORKDIR} is a fresh copy of a folder that holds {held or 'nothing'}. Write its "
                f"path as {WORKDIR}, in prompts and in arguments."
            )

    def skeleton(self) -> Draft:
        add_skeleton(self._draft, self._corpus)
        return self._draft

    def briefs(self) -> list[Brief]:
        return briefs_for(self._scope, self._per_tool, self._about)

    def written(self, asking: Asking, progress: Callable[[int, int], None]) -> Draft:
        if asking.replies:
            answers = form_for(self._scope).read_files(asking.replies)
        else:
            by_part: dict[int, list[Answer]] = {}
            answers_from(asking, self.briefs(), by_part.__setitem__, progress)
            answers = [answer for part in sorted(by_part) for answer in by_part[part]]
        add_written(self._draft, self._scope, answers, asking.model or "a coding agent")
        return self._draft

    @property
    def _scope(self) -> Scope:
        return self._corpus.derive(scopes_of)[0]


def draft_from_trace(
    path: Path, name: str | None, number: int | None, source: Source | None, folder: Path
) -> Draft:
    """With no source, the task holds the definitions that the run recorded."""
    runs = load_runs([path])
    run = pick(runs, name, failed=True)
    source, listed = _as_in_a_trial(source) if source else (None, ())
    tools = {tool.name: tool for tool in listed}
    events, suspects = unprefixed(list(run.events), list(tools)), blame_run(run, runs)
    step = _decision(events, suspects, number, run.name)
    blamed = [suspect for suspect in suspects if suspect.event.id == step.id]
    draft = start_draft(source, folder) if source else Draft(recorded_tools(events, step))
    if not draft.tools:
        raise ToolhoneError(
            "NO_TOOLS",
            f"{run.name} does not record the definitions of its tools.",
            "Name them too: toolhone draft SOURCE --from-trace PATH",
        )
    if not number and all(suspect.is_guess for suspect in blamed):
        draft.notes.append("Blame is unsure of this step. Check it, or choose one with --step.")
    is_live = source is not None and source.kind != "file"
    add_from_run(draft, run.name, events, step, blamed, tools, is_live=is_live)
    return draft


def _skills_of(source: Source) -> list[Skill]:
    """Those that a run would offer, where the source is a skill or a folder with no tools."""
    path = Path(source.label)
    if source.kind != "file" or not any(map(is_skill_file, find_skill_files(path))):
        return []
    if path.is_dir() and any(map(tools_if_any, walk(path))):
        return []
    offered = open_skills(RunOptions(offered_skills=[path]), lambda note: None).offered
    return [read_skill(Path(skill.read(lambda note: None).path)) for skill in offered.values()]


def _as_in_a_trial(source: Source) -> tuple[Source, Sequence[ToolSpec]]:
    """A trial starts its server in an empty folder. If that fails, `.` meant the user's own."""
    with tempfile.TemporaryDirectory(prefix="toolhone-") as empty:
        try:
            return source, run_sync(_tools_of(source, Path(empty)))
        except ToolhoneError as error:
            if not isinstance(source.target, tuple) or error.code != "SERVER_EXITED":
                raise
        here = str(source.cwd or Path.cwd())
        words = [re.sub(r"(?:^|(?<==))\./?$", lambda dot: here, word) for word in source.target]
        with suppress(ToolhoneError):
            pinned = replace(source, target=tuple(words))
            return pinned, run_sync(_tools_of(pinned, Path(empty)))
    run_sync(_tools_of(source, None))  # if it fails here too, that is the error to show
    raise ToolhoneError(
        "SERVER_EXITED",
        f"`{source.label}` starts only in this folder, and each trial of a suite has an empty one.",
        f"Name the project in the command, as in `uv run --project {here} ...` or "
        f"`npm --prefix {here} ...`.",
    )


def _on_a_copy(source: Source, tools: Sequence[ToolSpec]) -> tuple[Source, Path | None]:
    """Where tools may write in the one folder that the command names, trials get a copy of it."""
    base = source.cwd or Path.cwd()
    match [name for name in outside_data(source) if (base / name).is_dir()]:
        case [name] if not all(map(only_reads, tools)):
            named = rf"(?:^|(?<==)){re.escape(name)}$"
            words = tuple(re.sub(named, WORKDIR, word) for word in source.target)
            return replace(source, target=words), base / name
    return source, None


async def _tools_of(source: Source, workdir: Path | None) -> Sequence[ToolSpec]:
    async with open_source(source, workdir=workdir) as opened:
        if tools := [tool for tool in await opened.list_tools() if tool.name]:
            return source.masked(tools)
    raise no_tools(f"{source.label} has no tools.")


def _decision(events: list[Event], suspects: list[Suspect], number: int | None, run: str) -> Event:
    steps = {s.number: s.event for s in every_step(outline(events)) if s.event.kind == "assistant"}
    for wanted in [number] if number else [*(s.step for s in suspects), max(steps, default=0)]:
        if wanted in steps:
            return steps[wanted]
    cause = f"Step {number} of {run} is not" if number else f"No step of {run} is"
    fix = "Give --step one of the model's steps, as `toolhone trace show` numbers them."
    raise ToolhoneError("NO_SUCH_STEP", f"{cause} the model's.", fix)
