"""What is loaded on every request, and what only on demand."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolhone.checks.budgets.load_sets import LoadSet, load_sets
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.hosts import listing_entry
from toolhone.checks.skills.library import Library, TextFile
from toolhone.core.skills import Skill


@dataclass(frozen=True)
class ContextSummary:
    """Tokens, by what spends them."""

    always: dict[str, int]  # tools, skill_listing, instructions
    on_demand: dict[str, int]  # skills, skill_files, instructions
    load_sets: list[LoadSet]

    def to_json(self) -> dict[str, Any]:
        fields = ("name", "least", "typical", "most", "ceiling")
        return {
            "always": {"tokens": sum(self.always.values()), **self.always},
            "on_demand": {"tokens": sum(self.on_demand.values()), **self.on_demand},
            "load_sets": [{key: getattr(each, key) for key in fields} for each in self.load_sets],
        }


def context_summary(corpus: Corpus) -> ContextSummary:
    library = corpus.derive(Library)
    bundles = library.bundles.values()
    loaded = always_loaded(library.instructions, library)
    return ContextSummary(
        always={
            "tools": sum(tool.tokens for tool in corpus.tools),
            "skill_listing": sum(corpus.derive(listing_tokens).values()),
            "instructions": sum(text.tokens for text in loaded),
        },
        on_demand={
            "skills": sum(bundle.main.tokens for bundle in bundles),
            "skill_files": sum(text.tokens for bundle in bundles for text in bundle.pages[1:]),
            "instructions": sum(text.tokens for text in library.instructions if text not in loaded),
        },
        load_sets=corpus.derive(load_sets),
    )


def listing_tokens(corpus: Corpus) -> dict[Skill, int]:
    count = corpus.derive(Library).count
    return {skill: count(listing_entry(skill)) for skill in corpus.skills}


def always_loaded(instructions: Iterable[TextFile], library: Library) -> list[TextFile]:
    """The outermost instruction files, and the files that they import with `@path`."""
    homes = {text: _home(text.path) for text in instructions}
    folders = set(homes.values())
    loaded = [text for text, home in homes.items() if folders.isdisjoint(home.parents)]
    for text in loaded:  # it grows
        for name, _ in imports(text):
            path = Path(os.path.normpath(text.path.parent / name))
            if os.path.isfile(path) and library.text(path) not in loaded:  # noqa: PTH113
                loaded.append(library.text(path))
    return loaded


def imports(text: TextFile) -> list[tuple[str, int]]:
    """Each `@path` outside code, and its line."""
    return [
        (found[1], block.line_at(found.start()))
        for block in text.page.blocks
        if block.kind != "code" and "@" in block.text
        for found in re.finditer(r"`[^`]*`|(?<!\S)@([\w.][\w./-]*\w)", block.text)
        if found[1]
    ]


def _home(path: Path) -> Path:
    folder = path.absolute().parent
    return folder.parent if folder.name == ".claude" else folder
