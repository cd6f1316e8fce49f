"""A declared list of ids, the files or headings that it stands for, and the docs that count it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from toolhone.checks.budgets.project import TOOL_FILES, Project
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Text
from toolhone.checks.skills.markdown import Block, slug
from toolhone.core.documents import parse_documents
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Location
from toolhone.core.skills import is_skill_file

_ENGLISH = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen twenty"""
_CHINESE = "零 一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 十九 二十"
_NUMBERS = {"两": 2, "兩": 2} | {
    word: value for words in (_ENGLISH, _CHINESE) for value, word in enumerate(words.split())
}


class Registry(NamedTuple):
    name: str
    at: Location  # of the list
    ids: list[str]
    members: list[str]  # the files' or headings' names
    stands_for: str
    counts: list[tuple[int, Location]]  # each place that states how many there are
    unstated: list[tuple[str, Text]]  # phrases that should state it, and the files that lack them


def registries(corpus: Corpus) -> list[Registry]:
    """Those whose files are there and can be read. Other rules report the rest."""
    project = corpus.derive(Project)
    found = (_read(project, *entry) for entry in project.settings.registries.items())
    return [registry for registry in found if registry]


def same_id(name: str) -> str:
    """What an id, a file's name and a heading share: `2. Dark mode` is `dark-mode`."""
    return slug(re.sub(r"^\d+[.)]\s+", "", name))


def _read(project: Project, name: str, entry: Mapping[str, Any]) -> Registry | None:
    at = project.locate("registries", name)
    ids = entry["ids"]
    counts = [(entry["count"], at)] if "count" in entry else []
    if isinstance(ids, str):
        path, _, part = ids.partition("#")
        if not (sources := project.match(path)):
            return None
        ids, at, count = _listed(sources[0], part)
        counts += [(count, at)] if isinstance(count, int) else []
        if sources[0].error:
            return None
    stands_for = entry.get("files") or entry["headings"]
    path, _, part = stands_for.partition("#")
    if not (texts := project.match(path)):
        return None
    if "files" in entry:
        members = [_file_id(text) for text in texts if str(text.path) != at.path]
    else:
        members = [heading for text in texts for heading in _headings(text, part)]
    unstated = []
    for pattern, phrase in entry.get("stated", {}).items():
        for text in project.match(pattern):
            stated = list(_stated(text, phrase))
            counts += stated
            unstated += [] if stated else [(phrase, text)]
    return Registry(name, at, ids, members, stands_for, counts, unstated)


def _listed(source: Text, part: str) -> tuple[list[str], Location, Any]:
    """The ids in a file, their place, and any `count` beside them."""
    if not source.path.name.lower().endswith(TOOL_FILES):
        blocks = source.page.under(part) if part else source.page.blocks
        entries = [b for b in blocks if b.kind == "row" or (b.depth == 1 and b.kind != "code")]
        return list(map(_entry_id, entries)), source.locate(entries[0].line if entries else 1), None
    try:
        document = parse_documents(source.content, str(source.path))[0]
    except ToolhoneError as error:
        source.error = source.error or error
        return [], source.locate(), None
    data, count, keys = document.data, None, part.split(".") if part else []
    for key in keys:
        data, count = (data.get(key), data.get("count")) if isinstance(data, dict) else (None, None)
    items = data if isinstance(data, list | dict) else []
    ids = [item.get("id", item.get("name")) if isinstance(item, dict) else item for item in items]
    return list(map(str, ids)), source.locate(document.line(keys)), count


def _entry_id(block: Block) -> str:
    """The code span that an item or row opens with, or its words up to the first punctuation."""
    opening = re.split(r" \| |[:：]| [-–—] | \(|\n", block.text)[0]
    name = span[1] if (span := re.match(r"`([^`]+)`", opening)) else opening.strip()
    return PurePosixPath(name).stem if name.endswith(".md") else name


def _file_id(text: Text) -> str:
    return text.path.absolute().parent.name if is_skill_file(text.path) else text.path.stem


def _headings(text: Text, parent: str) -> list[str]:
    """Those one level below `parent`, or else below the page's title."""
    paths = [block.headings for block in text.page.blocks if block.kind == "heading"]
    if parent:
        return [path[-1] for path in paths if len(path) > 1 and slug(path[-2]) == slug(parent)]
    depth = 2 if sum(len(path) == 1 for path in paths) == 1 else 1
    return [path[-1] for path in paths if len(path) == depth]


def _stated(text: Text, phrase: str) -> Iterator[tuple[int, Location]]:
    number = "|".join([r"\d{1,9}", *sorted(_NUMBERS, key=len, reverse=True)])
    before, after = (
        r"[\s*_`]+".join(map(re.escape, side.split(" "))) for side in phrase.split("{count}")
    )
    pattern = rf"{before}(?<![a-z0-9-])({number})(?![a-z0-9])[*_`]*{after}"
    for found in re.finditer(pattern, text.content, re.IGNORECASE):
        word, line = found[1].lower(), text.content.count("\n", 0, found.start(1)) + 1
        yield _NUMBERS[word] if word in _NUMBERS else int(word), text.locate(line)
