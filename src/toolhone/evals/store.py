"""The results folder. A trial counts once its line is in trials.jsonl, after its log is whole."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import not_found, read_bytes, unwritable, write_atomic
from toolhone.core.text import listing, plural
from toolhone.evals.records import RESULTS_VERSION, Manifest, Trial
from toolhone.evals.results import EvalResults

MANIFEST, INDEX, SUMMARY = "run.json", "trials.jsonl", "results.json"

_ANOTHER = "Name another folder with --out."


class Store:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        # A harness error says nothing of the agent, so those trials run again.
        self.trials = [trial for trial in _read_trials(folder, manifest) if trial.graded]
        self._resumed = len(self.trials)
        if (folder / INDEX).stat().st_size != sum(len(_line(trial)) for trial in self.trials):
            write_atomic(folder / INDEX, b"".join(map(_line, self.trials)))

    def add(self, trial: Trial, log: bytes) -> None:
        trial.log = f"trials/{_file_name(trial.task)}.{trial.trial}.jsonl"
        write_atomic(self.folder / trial.log, log)
        try:
            with (self.folder / INDEX).open("ab") as index:
                index.write(_line(trial))
        except OSError as error:
            raise unwritable(self.folder / INDEX, error) from None
        self.trials.append(trial)

    def finish(self) -> EvalResults:
        results = replace(_results(self.folder, self.manifest, self.trials), resumed=self._resumed)
        write_atomic(self.folder / MANIFEST, _pretty(self.manifest))
        write_atomic(self.folder / SUMMARY, _pretty(results.to_json()))
        return results


@contextmanager
def open_store(folder: Path, manifest: Manifest) -> Iterator[Store]:
    """Start a folder, or resume one that the same suite, tools, skills and model began."""
    if folder.exists() and not (folder / MANIFEST).exists() and _holds_other_files(folder):
        message = f"{folder} holds something that is not a run of `toolhone eval`."
        raise ToolhoneError("RESULTS_DIFFER", message, _ANOTHER)
    with _locked(folder):
        if (folder / MANIFEST).exists():
            _require_same(folder, manifest)
        write_atomic(folder / MANIFEST, _pretty(manifest))
        (folder / INDEX).touch()
        yield Store(folder, manifest)


def is_finished(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and not read_results(folder).ungraded


def read_results(path: Path) -> EvalResults:
    """A folder, also while it is being written or after its run was killed."""
    folder = path.parent if path.name in (MANIFEST, SUMMARY) and path.is_file() else path
    if not folder.exists():
        raise not_found(folder)
    manifest = _read_manifest(folder)
    return _results(folder, manifest, _read_trials(folder, manifest))


def _results(folder: Path, manifest: Manifest, trials: list[Trial]) -> EvalResults:
    order = {task: index for index, task in enumerate(manifest.tasks)}
    return EvalResults(folder, manifest, sorted(trials, key=lambda t: (order[t.task], t.trial)))


def _read_manifest(folder: Path) -> Manifest:
    fix = "Name a folder that `toolhone eval --out` wrote."
    if not (folder / MANIFEST).is_file():
        raise ToolhoneError("NOT_RESULTS", f"{folder} has no {MANIFEST}.", fix)
    try:
        data = msgspec.json.decode(read_bytes(folder / MANIFEST))
        if isinstance(data, dict) and data.get("version", RESULTS_VERSION) != RESULTS_VERSION:
            message = (
                f"{folder} has version {data['version']}; this toolhone reads {RESULTS_VERSION}."
            )
            raise ToolhoneError("NEWER_VERSION", message, "Upgrade toolhone.")
        return msgspec.convert(data, Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ToolhoneError("NOT_RESULTS", f"{folder / MANIFEST}: {error}.", fix) from None


def _read_trials(folder: Path, manifest: Manifest) -> list[Trial]:
    found = {}
    decoder = msgspec.json.Decoder(Trial)
    with suppress(FileNotFoundError), (folder / INDEX).open("rb") as lines:
        for line in lines:
            with suppress(msgspec.DecodeError, UnicodeError):  # torn by a kill, so it runs again
                trial = decoder.decode(line)
                found[trial.task, trial.trial] = trial
    return [trial for trial in found.values() if trial.task in manifest.tasks]


def _require_same(folder: Path, new: Manifest) -> None:
    old = _read_manifest(folder)
    graded = [trial for trial in _read_trials(folder, old) if trial.graded]
    changed = [
        part for part, mark in new.fingerprints.items() if old.fingerprints.get(part) != mark
    ]
    if changed and graded:
        raise ToolhoneError(
            "RESULTS_DIFFER",
            f"{folder} holds {plural(len(graded), 'trial')}, and the {listing(changed)} changed "
            "since. Resuming would mix two experiments.",
            f"{_ANOTHER} Then `toolhone compare` the two.",
        )
    if any(trial.trial > new.trials for trial in graded):
        message = f"{folder} holds {old.trials} trials of each task, not {new.trials}."
        raise ToolhoneError(
            "RESULTS_DIFFER", message, f"Pass --trials {old.trials}. Or: {_ANOTHER}"
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees the lock, however this process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / ".lock").open("wb")
    except OSError as error:
        raise unwritable(folder, error) from None
    with lock:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                message = f"Another run is writing to {folder}."
                raise ToolhoneError(
                    "RESULTS_BUSY", message, f"Wait for it. Or: {_ANOTHER}"
                ) from None
        yield


def _holds_other_files(folder: Path) -> bool:
    return not folder.is_dir() or any(not entry.name.startswith(".") for entry in folder.iterdir())


def _file_name(task: str) -> str:
    """Distinct for distinct ids, also on a file system that ignores case."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", task.lower())[:60]
    return safe if safe == task else f"{safe}-{hashlib.sha256(task.encode()).hexdigest()[:8]}"


def _line(trial: Trial) -> bytes:
    return msgspec.json.encode(trial) + b"\n"


def _pretty(value: object) -> bytes:
    # Not msgspec's encoder, which raises on a path that the locale could not decode.
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return msgspec.json.format(text.encode(errors="replace")) + b"\n"
