"""A drafted suite as YAML with comments."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolhone.core.secrets import mask_secrets
from toolhone.core.text import listing, printable
from toolhone.core.yaml_text import dump_yaml
from toolhone.evals.suite import SUITE_VERSION
from toolhone.mcp.address import Address
from toolhone.sources import Source


@dataclass
class Draft:
    tools: Any  # as a suite writes it
    skills: list[str] = field(default_factory=list)  # in a suite that has no tools
    folder: str = ""  # what each trial gets a copy of
    notes: list[str] = field(default_factory=list)
    tasks: list[tuple[dict[str, Any], list[str]]] = field(default_factory=list)  # with comments
    dropped: list[str] = field(default_factory=list)  # each written task that did not fit, and why
    untested: list[str] = field(default_factory=list)  # the tools or skills that no task expects

    def yaml(self) -> str:
        lines = [*_comments(self.notes), f"version: {SUITE_VERSION}"]
        subjects = dump_yaml({"skills": self.skills} if self.skills else {"tools": self.tools})
        if self.folder:
            subjects += dump_yaml({"folder": self.folder})
        if self.skills:
            subjects += "max_steps: 1  # which skill is loaded; take it out to grade what follows\n"
        lines.append(f"{subjects}tasks:")
        for task, remarks in self.tasks:
            lines += ["", *(f"  {line}" for line in dump_yaml([task]).rstrip("\n").split("\n"))]
            lines += [f"    {line}" for line in _comments(remarks)]
        return "\n".join(lines) + "\n"


def start_draft(source: Source, folder: Path) -> Draft:
    """With the source as a suite in `folder` writes it, less its secrets."""
    draft = Draft(_written(source, folder))
    if source.kind != "file":
        draft.notes.append("`toolhone eval` really runs these tools. Writes need --allow-writes.")
    if names := [*source.env, *source.headers]:
        draft.notes.append(f"Give it {listing(names)} again, with --env or --header.")
    return draft


def _written(source: Source, folder: Path) -> Any:
    start = source.cwd or Path()
    if isinstance(source.target, tuple):
        mask = Address(source.target, source.env).mask
        return {"command": [mask(_moved(word, start, folder)) for word in source.target]}
    if source.kind == "python":
        place, _, name = source.target.rpartition(":")
        return f"{_moved(place, start, folder)}:{name}"
    if source.kind == "file":
        return Path(os.path.relpath(source.target, folder)).as_posix()
    return source.label


def _moved(word: str, start: Path, folder: Path) -> str:
    """A path from `start`, as it is seen from `folder`. A bare word may be a program or module."""
    is_path = word != "." and ("/" in word or "." in word) and not os.path.isabs(word)  # noqa: PTH117
    if not (is_path and os.path.exists(start / word)):  # noqa: PTH110
        return word
    moved = Path(os.path.relpath(start / word, folder)).as_posix()
    return f"./{moved}" if word.startswith("./") and "/" not in moved else moved


def _comments(texts: Iterable[str]) -> list[str]:
    lines = (line for text in texts for line in printable(mask_secrets(text)).split("\n"))
    return [f"# {line}".rstrip() for line in lines]
