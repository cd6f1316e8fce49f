"""What is judged, in the pieces by which it is remembered: a tool, or one file of a skill."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Bundle, Library, is_incidental
from toolhone.core.asking import fingerprint
from toolhone.core.findings import Finding
from toolhone.core.skills import Skill
from toolhone.core.tools import ToolSpec
from toolhone.core.words import terms

MAIN_FILE = "SKILL.md"

_SEEN_BY_MODELS = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")
_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1", ".go", ".php")
_ABSOLUTE = re.compile(r"(?<![^\s='])(?:[A-Za-z]:)?[/\\][^\s']+")


@dataclass(frozen=True, eq=False)
class Item:
    owner: ToolSpec | Skill
    source: str  # the entry of the review file that it belongs to
    key: str  # a tool's name, or a file's path from the skill's folder
    content: str
    beside: tuple[str, ...] = ()  # for a SKILL.md, every other file in its folder

    @cached_property
    def mark(self) -> str:
        """What the review file records of it."""
        return f"{self.key} {fingerprint(self.owner.name + self.content)}"

    @property
    def is_main(self) -> bool:
        return isinstance(self.owner, ToolSpec) or self.key == MAIN_FILE

    @property
    def is_script(self) -> bool:
        return isinstance(self.owner, Skill) and self.key.lower().endswith(_SCRIPTS)

    def names(self, other: "Item") -> bool:
        return other is not self and other.key.rpartition("/")[2] in self.content


@dataclass(frozen=True, eq=False)
class Scope:
    """What a model is offered together: one list of tools, a client's servers, or the skills."""

    title: str
    items: list[Item]

    @property
    def has_skills(self) -> bool:
        return isinstance(self.items[0].owner, Skill)

    @cached_property
    def sources(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self.items:
            found.setdefault(item.source, []).append(item)
        return found

    @cached_property
    def mains(self) -> dict[str, Item]:
        """Each tool, or each SKILL.md, by name."""
        return {item.owner.name: item for item in self.items if item.is_main}

    def has(self, finding: Finding) -> bool:
        """Whether it is about one of these, and not about a namesake in another list."""
        main = self.mains.get(finding.subject)
        if main is None or isinstance(main.owner, Skill):
            return main is not None
        return finding.location.path in self._paths

    def resolve(self, name: str, beside: Item) -> Item | None:
        """Another tool or skill, or another file of the same skill."""
        own = (item for item in self.sources[beside.source] if item.key == name)
        return next(own, None) or self.mains.get(name)

    def seal(self, item: Item, related: Iterable[str]) -> str | None:
        """A fingerprint of all that a finding rests on, or None if some of that is gone."""
        marks = [item.mark]
        for name in sorted(related):
            if not (other := self.resolve(name, item)):
                return None
            is_rival = self.has_skills and other.owner is not item.owner
            marks.append(other.owner.description if is_rival else other.mark)
        return fingerprint("\n".join(marks))

    def nearest(self, name: str) -> list[str]:
        """The other tools or skills that share rare words with this one, the closest first."""
        scores: defaultdict[str, float] = defaultdict(float)
        for term in self._terms[name]:
            if 1 < len(holders := self._holders[term]) <= 60:
                weight = math.log(1 + len(self.mains) / len(holders)) ** 2
                for other in holders:
                    scores[other] += weight / math.sqrt(len(self._terms[other]))
        return sorted(scores.keys() - {name}, key=lambda other: (-scores[other], other))

    @cached_property
    def _paths(self) -> set[str]:
        tools = [item.owner for item in self.items if isinstance(item.owner, ToolSpec)]
        return {
            tool.locate(at).path
            for tool in tools
            for at in ((), ("description",), *(pointer for pointer, _ in tool.subschemas))
        }

    @cached_property
    def _terms(self) -> dict[str, list[str]]:
        # A word of the name counts again, apart from the same word in a description.
        return {
            name: sorted(
                {*terms(f"{name} {item.owner.description[:600]}"), *(f"_{t}" for t in terms(name))}
            )
            for name, item in self.mains.items()
        }

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, held in self._terms.items():
            for term in held:
                found.setdefault(term, []).append(name)
        return found


def scopes_of(corpus: Corpus) -> list[Scope]:
    """Get it by `corpus.derive(scopes_of)`."""
    root, lists = corpus.config.root, dict[str, list[Item]]()
    for label, tools in corpus.lists.items():
        source = _source_name(label, root)
        for tool in (tool for tool in tools if tool.name):
            seen = {
                key: tool.definition[key] for key in _SEEN_BY_MODELS if tool.definition.get(key)
            }
            content = json.dumps(seen, sort_keys=True, ensure_ascii=False, default=str)
            title = "a client's servers" if tool.origin.server else label
            lists.setdefault(title, []).append(Item(tool, source, tool.name, content))
    scopes = [Scope(title, items) for title, items in lists.items()]
    if corpus.skills:
        bundles = corpus.derive(Library).bundles.values()
        scopes.append(Scope("skills", [item for b in bundles for item in _files(b, root)]))
    return scopes


def _files(bundle: Bundle, root: Path) -> Iterator[Item]:
    """SKILL.md, the other pages, and the scripts that a page names, less the skill's own tests."""
    skill = bundle.skill
    source = _source_name(str(skill.folder), root)
    yield Item(skill, source, MAIN_FILE, skill.text, tuple(sorted(bundle.files)))
    files = {
        key: text
        for key, text in bundle.files.items()
        if not is_incidental(key) and (not key.startswith("evals/") or key in skill.text)
    }
    pages = "\n".join([skill.text, *(text.content for text in files.values() if text.is_markdown)])
    for key, text in sorted(files.items()):
        is_used = key.lower().endswith(_SCRIPTS) and text.path.name in pages
        if (text.is_markdown or is_used) and text.content.strip():
            yield Item(skill, source, key, text.content)


def _source_name(label: str, root: Path) -> str:
    """The same on every machine that has the project."""
    if os.path.exists(label):  # noqa: PTH110
        return Path(os.path.relpath(label, root)).as_posix()

    def portable(found: re.Match[str]) -> str:
        path = Path(found[0])
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name

    return _ABSOLUTE.sub(portable, label)
