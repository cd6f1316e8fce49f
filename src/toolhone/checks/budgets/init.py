"""`--init-budget`: write ceilings where there are none, and raise those that fail."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolhone.checks.budgets.ceilings import always_tokens, ceilings, total_tokens
from toolhone.checks.budgets.load_sets import load_sets
from toolhone.checks.budgets.project import INSTRUCTION_FILES, TOOL_FILES, Project
from toolhone.checks.corpus import Corpus
from toolhone.core.config import Config
from toolhone.core.files import encoding_of, read_bytes, read_text, write_atomic
from toolhone.core.skills import is_skill_file

HEADROOM = 1.1


@dataclass(frozen=True)
class CeilingChange:
    key: tuple[str, ...]  # under `budget`
    tokens: int
    old: int | None = None

    @property
    def new(self) -> int:
        return round_ceiling(self.tokens)


@dataclass(frozen=True)
class Written:
    path: Path
    changes: list[CeilingChange]
    kept: int  # ceilings that pass, and were left as they are

    def to_json(self) -> dict[str, Any]:
        changes = [
            {"key": ".".join(c.key), "tokens": c.tokens, "old": c.old, "ceiling": c.new}
            for c in self.changes
        ]
        return {"path": str(self.path), "changes": changes, "kept": self.kept}


def init_budget(corpus: Corpus) -> Written:
    """Edit the configuration in use, or start toolhone.toml in the working folder."""
    project, declared = corpus.derive(Project), corpus.derive(ceilings)
    raised = [CeilingChange(c.key, c.largest, c.limit) for c in declared if c.largest > c.limit]
    changes = raised + [change for change in _missing(project) if change.tokens]
    if not (changes or declared):
        raise Config(project.root).error(
            "This folder holds none of the skills, instructions and tools that were checked.",
            "Run --init-budget in the project's own folder.",
        )
    path = corpus.config.path or Path("toolhone.toml")
    if changes:
        _write(path, changes)
    return Written(Path(os.path.relpath(path)), changes, len(declared) - len(raised))


def round_ceiling(tokens: int) -> int:
    """The round number nearest to a tenth more, on a scale of at most a fifteenth of `tokens`."""
    steps = (digit * 10**power for power in range(1, 12) for digit in (1, 5))
    step = max((step for step in steps if step * 15 <= tokens), default=5)
    return max(round(tokens * HEADROOM / step), math.floor(tokens / step) + 1) * step


def _missing(project: Project) -> Iterator[CeilingChange]:
    settings = project.settings
    if not settings.total:
        yield CeilingChange(("total",), total_tokens(project))
    if not settings.always:
        yield CeilingChange(("always",), always_tokens(project))
    limited = set(project.match_all(settings.files))
    for text in project.texts:
        is_entry = is_skill_file(text.path) or text.path.name.lower() in INSTRUCTION_FILES
        if is_entry and text not in limited:
            yield CeilingChange(("files", project.name(text.path)), text.tokens)
    lists = {_key(project, label) for key in settings.tools for label in project.tool_lists(key)}
    for label, tools in project.corpus.lists.items():
        if (key := _key(project, label)) not in lists:
            yield CeilingChange(("tools", key), sum(tool.tokens for tool in tools))
    for each in project.corpus.derive(load_sets):
        if not each.ceiling:
            yield CeilingChange(("load_sets", each.name, "ceiling"), each.most)


def _key(project: Project, label: str) -> str:
    is_file = label.lower().endswith(TOOL_FILES) and os.path.isfile(label)  # noqa: PTH113
    return project.name(Path(label)) if is_file else label


def _write(path: Path, changes: list[CeilingChange]) -> None:
    import tomlkit

    saved = read_bytes(path) if path.exists() else b""
    document = tomlkit.parse(read_text(path) if saved else "version = 1\n")
    prefix = ["tool", "toolhone", "budget"] if path.name.lower() == "pyproject.toml" else ["budget"]
    for change in changes:
        *parents, last = prefix + list(change.key)
        table: Any = document
        for key in parents:
            if key not in table:
                table[key] = {}
            table = table[key]
        table[last] = change.new
    text, encoding = tomlkit.dumps(document), encoding_of(saved)
    if "\r\n" in saved.decode(encoding):
        text = text.replace("\n", "\r\n")
    write_atomic(path, text.encode(encoding))
