"""Describe a run, so that it can be told apart from any other."""

import hashlib
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from toolhone import __version__
from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.findings import Category
from toolhone.core.secrets import Masker, is_secret, mask_secrets
from toolhone.evals.folders import CODE, files_digest
from toolhone.evals.plan import Listing, Plan
from toolhone.evals.records import Manifest, TaskInfo, Trial
from toolhone.sources import Source

_BEARS_ON_CHOICE = (Category.OVERLAP, Category.GRANULARITY, Category.DESCRIPTION, Category.NAMING)


def manifest_of(plan: Plan, trials: int, agent_version: str | None) -> Manifest:
    suite, mask = plan.suite, Masker(plan.secrets)
    return Manifest(
        toolhone=__version__,
        suite=str(suite.path),
        model=plan.settings.model,
        trials=trials,
        git_commit=_git_commit(suite.folder),
        agent_version=agent_version,
        fingerprints=fingerprints(plan)
        | ({"agent": _digest(agent_version)} if agent_version else {}),
        price=suite.price(plan.settings.model),
        warnings=mask(plan.warnings),
        tasks={
            t.id: TaskInfo(mask(t.prompt), t.tags, bool(t.expect.rubric), t.expect.skill)
            for t in suite.tasks
        },
    )


def fingerprints(plan: Plan) -> dict[str, str]:
    suite, chosen = plan.suite, plan.settings
    tasks = [msgspec.structs.replace(task, tools=None, skills=[]) for task in suite.tasks]
    graders = sorted({task.expect.function.rpartition(":")[0] for task in tasks} - {""})
    tools = {listing: _digest(list(_tools(listing))) for listing in plan.listings}
    overlay = chosen.overlay.data if chosen.overlay else None
    model = (chosen.model, chosen.base_url, chosen.judge, chosen.temperature, chosen.seed)
    return {
        "suite": _digest(
            [
                tasks,
                [plan.copied[task.id] for task in tasks],
                files_digest(suite.folder / name for name in graders),
            ]
        ),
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
    return Masker(plan.secrets)(list(found.values()))


def _tools(listing: Listing) -> Iterator[Any]:
    """The definitions, and all that is known to decide the results."""
    yield [tool.definition for tool in listing.original.values()], listing.code
    if isinstance(source := listing.source, Source) and source.kind != "file":
        # Not keys: a digest of one can be guessed at, and a renewed one changes no result.
        given = sorted({**source.env, **source.headers}.items())
        yield [(name, "" if is_secret(name, text) else mask_secrets(text)) for name, text in given]
        words = source.target if isinstance(source.target, tuple) else [source.target]
        yield [mask_secrets(word) for word in words], source.timeout


def _skills(plan: Plan) -> Iterator[Any]:
    known = {
        skill.folder / skill.name: skill for s in plan.skills.values() for skill in s.known.values()
    }
    for skill in known.values():
        read = skill.read(lambda note: None)
        # Only its code and the files that it names, since results may lie beside it.
        named = [
            name for name in skill.files() if Path(name).name in read.text or name.endswith(CODE)
        ]
        yield skill.name, read.version, files_digest(skill.folder / name for name in named)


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
