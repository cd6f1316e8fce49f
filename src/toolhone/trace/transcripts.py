"""Find the transcripts in files and folders, tell their formats by content, and give their runs."""

import os
import pkgutil
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property
from importlib import import_module
from itertools import filterfalse
from pathlib import Path
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event, Setup
from toolhone.core.files import not_found
from toolhone.core.text import listing
from toolhone.core.walk import walk
from toolhone.trace import formats
from toolhone.trace.logfile import LogFile, looks_like_call
from toolhone.trace.vocabulary import BUILT_IN


@dataclass
class Run:
    """One conversation with its sub-agents.

    `events` is a list where the format has verdicts. Sessions, which have none and can be of any
    length, stream: their events can be gone through once, before the next run is taken.
    """

    path: Path
    format: "Format"
    events: Iterable[Event]
    name: str = ""  # `TASK/TRIAL`, or the file's name; no two runs that are read together share one

    @cached_property
    def outcome(self) -> str | None:
        held = self.events if isinstance(self.events, list) else []
        return next((event.verdict.outcome for event in reversed(held) if event.verdict), None)

    @cached_property
    def setup(self) -> Setup:
        held = self.events if isinstance(self.events, list) else []
        return next((event.setup for event in held if event.setup), Setup())

    @cached_property
    def task(self) -> tuple[Path, str, str] | None:
        """What the trials of one task have in common. Task ids recur between suites."""
        if (setup := self.setup).task_id is None:
            return None
        return (
            self.path.parent if self.format.file_per_trial else self.path,
            setup.model,
            setup.task_id,
        )


@dataclass(frozen=True)
class Format:
    """What a module of formats/ gives as `FORMAT`."""

    name: str
    recognises: Callable[[Any], bool]  # takes a parsed line or document
    read: Callable[[LogFile, "Transcripts"], Iterable[Iterable[Event]]]
    # The files of its sub-agents and continuations, which are not runs of their own.
    parts: Callable[[LogFile, "Transcripts"], Iterable[Path]] = lambda file, transcripts: ()
    accompanies: Callable[[Path], bool] = lambda path: False  # a file that is kept beside its logs
    magic: bytes | None = None  # the first bytes of a form that is not JSON
    file_per_trial: bool = False
    is_built_in: Callable[[str], bool] = BUILT_IN.__contains__  # the agent's tool, not the user's
    logs_of: Callable[[Path], Iterable[Path]] = lambda project: ()  # those on this machine


class Transcripts:
    """Iterate over this, once, for the runs. Afterwards it knows what was skipped."""

    def __init__(
        self,
        paths: Sequence[Path],
        *,
        follow: bool = True,
        progress: Callable[[int, int], None] = lambda done, total: None,
        project: Path | None = None,
    ) -> None:
        self.paths = paths
        self.follow = follow
        self.progress = progress
        self.project = project  # a database that holds many projects gives only this one's runs
        self.files: Counter[str] = Counter()  # read, by format
        self.skipped_files = 0
        self.skipped_lines: Counter[str] = Counter()  # by file
        self.unread_calls: Counter[str] = Counter()  # by file: what was skipped and looks like one
        self.unreadable: list[str] = []  # why, for skipped files that may be transcripts
        self.servers: dict[str, str] = {}  # of tools whose names do not say
        self.memo: dict[Any, Any] = {}  # what a reader keeps from one file to the next
        self._claimed: set[Path] = set()
        self._names: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Run]:
        found: dict[Path, tuple[LogFile, Format]] = {}
        parts: set[Path] = set()
        for path in self.paths:
            for file, form in self._find(path):
                parts.update(part.resolve() for part in form.parts(file, self) if self.follow)
                file.release()  # there may be thousands
                found[file.path.resolve()] = file, form
        # A part is left to the run that it belongs to, and read alone only if that passed it by.
        for done, real in enumerate(sorted(found, key=parts.__contains__), 1):
            file, form = found.pop(real)
            for _ in self._claim(file, form):
                for events in form.read(file, self):
                    yield self._named(Run(file.path, form, events))
            self.progress(done, done + len(found))
        if not self._names:
            raise no_transcript(f"{listing(map(str, self.paths))} has no run of an agent.")

    def part(self, path: Path, form: Format) -> Iterator[LogFile]:
        """A file that a transcript points to, unless it is not followed, absent or already read."""
        if self.follow and path.is_file():
            for file, actual in self._identify([path]):
                if actual is form:
                    yield from self._claim(file, form)

    def hosted_name(self, server: str, tool: str) -> str:
        """The name of a tool that a provider ran. A second server's namesake is kept apart."""
        return tool if self.servers.setdefault(tool, server) == server else f"mcp__{server}__{tool}"

    def beside(
        self, file: LogFile, pattern: str, key: Callable[[LogFile], Any]
    ) -> dict[Any, list[Path]]:
        """The files next to `file` whose names fit, by what `key` makes of each."""
        place = (file.path.parent, pattern)
        if place not in self.memo:
            index = self.memo[place] = {}
            for path in named(file.path.parent.iterdir(), pattern):
                try:
                    index.setdefault(key(LogFile(path)), []).append(path)
                except ToolhoneError:
                    continue  # reported if it was asked for
        found: dict[Any, list[Path]] = self.memo[place]
        return found

    def _named(self, run: Run) -> Run:
        setup = run.setup
        stem = re.sub(r"(?i)(\.(jsonl?|ndjson|gz|zst))+$", "", run.path.name)
        name = setup.task_id or str(setup.options.get("session") or stem)
        name += "" if setup.trial is None else f"/{setup.trial}"
        self._names[name] += 1
        run.name = name if self._names[name] == 1 else f"{name}~{self._names[name]}"
        return run

    def _claim(self, file: LogFile, form: Format) -> Iterator[LogFile]:
        if (real := file.path.resolve()) not in self._claimed:
            self._claimed.add(real)
            self.files[form.name] += 1
            file.skipped = file.unread_calls = 0  # looking for its parts may have read it once
            yield file
            if file.skipped:
                self.skipped_lines[str(file.path)] = file.skipped
            if file.unread_calls:
                self.unread_calls[str(file.path)] = file.unread_calls

    def _find(self, path: Path) -> Iterator[tuple[LogFile, Format]]:
        if path.is_dir():
            any_found = False
            listed = walk(path, self._pass_over, ignore=False)
            for found in self._identify(filterfalse(_accompanies_a_log, listed)):
                any_found = True
                yield found
            if not any_found:
                raise no_transcript(
                    " ".join([f"{path} holds no transcript.", *self.unreadable[:1]])
                )
        elif not path.exists():
            raise not_found(path)
        elif form := _format_of(file := LogFile(path)):
            yield file, form
        else:
            has_calls = any(map(looks_like_call, file.first_rows()))
            what = "a log in an unknown format" if has_calls else "not a transcript"
            raise no_transcript(f"{path} is {what if file.head else 'empty'}.")

    def _identify(self, paths: Iterable[Path]) -> Iterator[tuple[LogFile, Format]]:
        for path in paths:
            try:
                form = _format_of(file := LogFile(path))
            except ToolhoneError as error:
                self._pass_over(path, error)
                continue
            if form:
                yield file, form
                continue
            self.skipped_files += 1
            if calls := sum(map(looks_like_call, file.first_rows())):
                self.unread_calls[str(path)] = calls

    def _pass_over(self, path: Path, error: ToolhoneError) -> None:
        self.skipped_files += 1
        if error.code != "PARSE_ERROR" or ".json" in path.name.lower():
            self.unreadable.append(error.message)


def project_logs(project: Path) -> dict[str, list[Path]]:
    """The logs that this machine's agents keep of their work in a folder, by agent."""
    return {form.name: logs for form in known_formats() if (logs := sorted(form.logs_of(project)))}


def agent_home(variable: str, folder: str) -> Path:
    """Where an agent keeps its files: where `variable` says, or else in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / folder)


def is_within(folder: Any, project: Path) -> bool:
    return isinstance(folder, str) and Path(folder).is_relative_to(project)


def first_with(path: Path, *keys: str) -> Any:
    """The value under `keys` in the first of a file's early rows that has one."""
    try:
        for value in LogFile(path).first_rows(50):
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None
            if value:
                return value
    except ToolhoneError:
        pass  # reported if it was asked for
    return None


def named(paths: Iterable[Path], pattern: str) -> list[Path]:
    """The files whose names fit, in any letter case."""
    return sorted(p for p in paths if fnmatchcase(p.name.lower(), pattern) and p.is_file())


def no_transcript(message: str) -> ToolhoneError:
    names = listing([form.name for form in known_formats()], "or", most=20)
    return ToolhoneError("NO_TRANSCRIPT", message, f"Name a log of {names}, or a folder of them.")


@cache
def known_formats() -> list[Format]:
    names = [module.name for module in pkgutil.iter_modules(formats.__path__)]
    return [import_module(f"{formats.__name__}.{name}").FORMAT for name in names]


def _accompanies_a_log(path: Path) -> bool:
    return any(form.accompanies(path) for form in known_formats())


def _format_of(file: LogFile) -> Format | None:
    for form in known_formats():
        if form.magic and file.head.startswith(form.magic) and form.recognises(file):
            return form
    if found := _format_of_rows(file):
        return found
    file.is_array = [type(row) for row in file.first_rows(2)] == [list]
    return _format_of_rows(file) if file.is_array else None


def _format_of_rows(file: LogFile) -> Format | None:
    rows = file.first_rows()
    return next((form for row in rows for form in known_formats() if form.recognises(row)), None)
