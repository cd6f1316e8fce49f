"""Describe a run, so that it can be told apart from any other."""

import hashlib
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from toolhone import __version__
from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.findings import Category
from toolhone.evals.plan import Listing, Plan
from toolhone.evals.records import Manifest, TaskInfo, Trial
from toolhone.sources import Source

_BEARS_ON_CHOICE = (Category.OVERLAP, Category.GRANULARITY, Category.DESCRIPTION, Category.NAMING)


def manifest_of(plan: Plan, trials: int) -> Manifest:
    suite = plan.suite
    return Manifest(
        toolhone=__version__,
        suite=str(suite.path),
        model=plan.settings.model,
        trials=trials,
        git_commit=_git_commit(suite.folder),
        fingerprints=fingerprints(plan),
        price=suite.price(plan.settings.model),
        warnings=plan.warnings,
        tasks={t.id: TaskInfo(t.prompt, t.tags, bool(t.expect.rubric)) for t in suite.tasks},
    )


def fingerprints(plan: Plan) -> dict[str, str]:
    suite, chosen = plan.suite, plan.settings
    tasks = [msgspec.structs.replace(task, tools=None, skills=[]) for task in suite.tasks]
    graders = sorted({task.expect.function.rpartition(":")[0] for task in tasks} - {""})
    tools = {listing: _digest(list(_tools(listing))) for listing in plan.listings}
    overlay = chosen.overlay.data if chosen.overlay else None
    model = (chosen.model, chosen.base_url, chosen.judge, chosen.temperature, chosen.seed)
    return {
        "suite": _digest([tasks, [_file_digest(suite.folder / name) for name in graders]]),
        "tools": _digest([list(tools.values()), overlay]),
        "skills": _digest([list(_skills(plan)), dict(chosen.skill_texts), chosen.skill_placement]),
        "model": _digest([*model, chosen.thinking, chosen.max_output_tokens]),
    }


def findings_on(plan: Plan, trials: Iterable[Trial]) -> list[dict[str, Any]]:
    """What `check` says of the tools that were confused, under their original names."""
    pairs = {pair for trial in trials for pair in trial.choices if pair[0] != pair[1]}
    confused = {name for pair in pairs if all(pair) for name in pair}
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for listing in plan.listings:
        if len(confused & listing.original.keys()) < 2:
            continue
        overlay = plan.settings.overlay
        original = {
            overlay.shown_name(name)[0] if overlay else name: name for name in listing.original
        }
        for finding in audit(Corpus(list(listing.shown)), lambda r: r.category in _BEARS_ON_CHOICE):
            subject, *related = (original.get(n, n) for n in (finding.subject, *finding.related))
            if subject in confused:
                named = finding.to_json() | {"subject": subject, "related": related}
                found[subject, finding.message] = named
    return list(found.values())


def _tools(listing: Listing) -> Iterator[Any]:
    """The definitions, and the files that the source names, since their code gives the results."""
    yield [tool.definition for tool in listing.original.values()]
    source = listing.source
    if isinstance(source, Source) and source.kind in ("python", "command"):
        words = (
            [source.target.rpartition(":")[0]] if isinstance(source.target, str) else source.target
        )
        for word in words:
            yield _file_digest((source.cwd or Path()) / word) or word
    elif isinstance(source, Source) and source.kind != "file":
        yield source.label


def _skills(plan: Plan) -> Iterator[Any]:
    known = {
        skill.folder / skill.name: skill for s in plan.skills.values() for skill in s.known.values()
    }
    for skill in known.values():
        read = skill.read(lambda note: None)
        # Only the files that it names, since a suite and its results may lie beside it.
        named = [name for name in skill.files() if Path(name).name in read.text]
        yield skill.name, read.version, [_file_digest(skill.folder / name) for name in named]


def _file_digest(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _digest(value: Any) -> str:
    text = repr(msgspec.to_builtins(value))
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def _git_commit(folder: Path) -> str | None:
    try:
        command = ["git", "-C", str(folder), "rev-parse", "--verify", "HEAD"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.strip() or None
