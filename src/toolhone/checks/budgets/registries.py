"""A declared list of ids, the files or headings that it stands for, and the docs that count it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from toolhone.checks.budgets.project import TOOL_FILES, Project
from toolhone.checks.budgets.settings import each_of
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import TextFile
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
    members: list[str] | None  # the files' or headings' names, if it stands for any
    stands_for: str
    counts: list[tuple[int, Location]]  # each place that states how many there are
    unstated: list[tuple[str, str]]  # phrases that should state it, and the files that lack them
    cited: list[tuple[str, Location]]  # each `#7` that points into a numbered list


def registries(corpus: Corpus) -> list[Registry]:
    """Those whose files are there and can be read. Other rules report the rest."""
    project = corpus.derive(Project)
    found = (_read(project, *entry) for entry in project.settings.registries.items())
    return [registry for registry in found if registry]


def same_id(name: str) -> str:
    """What an id, a file's name and a heading share: `2. Dark mode` is `dark-mode`."""
    return slug(re.sub(r"^\d+[.)]\s+", "", name))


def _read(project: Project, name: str, entry: Mapping[str, Any]) -> Registry | None:
    at, ids = project.locate("registries", name), entry["ids"]
    counts = [(entry["count"], at)] if "count" in entry else []
    path, _, part = ids.partition("#") if isinstance(ids, str) else ("", "", "")
    sources = project.match(path)[:1] if path else []
    stands_for = entry.get("files") or entry.get("headings", "")
    members = _members(project, entry, sources)
    if (path and not sources) or (stands_for and members is None):
        return None
    cited = []
    for source in sources:
        if entry.get("numbered"):
            ids, at = _numbers(source, part)
            cited = list(_citations(project, source))
        elif source.path.name.lower().endswith(TOOL_FILES):
            ids, at, count = _in_data(source, part)
            counts += [(count, at)] if isinstance(count, int) else []
        else:
            ids, at = _in_page(source, part, members or [])
        if source.error:
            return None
    unstated = []
    for pattern, phrase, stated in _statements(project, entry):
        counts += stated
        if not stated:
            unstated.append((phrase, pattern))
    counts = list(dict.fromkeys(counts))
    return Registry(name, at, ids, members, stands_for, counts, unstated, cited)


def _statements(
    project: Project, entry: Mapping[str, Any]
) -> Iterator[tuple[str, str, list[tuple[int, Location]]]]:
    """Each pattern of files that are there, each phrase for them, and the counts that it gives."""
    for pattern, phrases in entry.get("stated", {}).items():
        if texts := project.match(pattern):
            for phrase in each_of(phrases):
                yield pattern, phrase, [found for text in texts for found in _stated(text, phrase)]


def _members(
    project: Project, entry: Mapping[str, Any], sources: list[TextFile]
) -> list[str] | None:
    path, _, part = (entry.get("files") or entry.get("headings", "")).partition("#")
    if not (texts := path and project.match(path)):
        return None
    if "files" in entry:
        return [_file_id(text) for text in texts if text not in sources]
    return [heading for text in texts for heading in _headings(text, part)]


def _in_page(source: TextFile, part: str, members: list[str]) -> tuple[list[str], Location]:
    """A page may have other tables too, which mention the members or have nothing to do with them.

    So tables are taken, those that name the most members first, while they name a further one.
    Tables with one header are one table, and all the lists together are another.
    """
    lines, header = source.content.split("\n"), ""
    tables: dict[str, list[Block]] = {}
    blocks = source.page.under(part) if part else source.page.blocks
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "row":
            if not (before and before.kind == "row" and before.line == block.line - 1):
                header = slug(lines[max(block.line - 3, 0)])
            tables.setdefault(f"|{header}", []).append(block)
        elif block.depth == 1 and block.kind != "code":
            tables.setdefault("", []).append(block)
    left, entries = set(map(same_id, members)), list[Block]()
    named = [({same_id(_entry_id(row)) for row in rows}, rows) for rows in tables.values()]
    for names, rows in sorted(named, key=lambda table: -len(table[0] & left)):
        if names & left or not entries:
            entries += rows
            left -= names
    return list(map(_entry_id, entries)), source.locate(entries[0].line if entries else 1)


def _numbers(source: TextFile, part: str) -> tuple[list[str], Location]:
    """As they are written, since a renderer would count for itself."""
    lines = source.content.split("\n")
    blocks = source.page.under(part) if part else source.page.blocks
    places = sorted({block.line for block in blocks if block.kind == "step" and block.depth == 1})
    found = {at: match[1] for at in places if (match := re.match(r" *(\d+)[.)] ", lines[at - 1]))}
    return list(found.values()), source.locate(next(iter(found), 1))


def _citations(project: Project, source: TextFile) -> Iterator[tuple[str, Location]]:
    """In the list's own file, and wherever a paragraph names that file."""
    for text in project.texts:
        if text.path.suffix.lower() == ".md" and (
            text is source or source.path.stem in text.content
        ):
            for block in text.page.blocks:
                if block.kind != "code" and (text is source or source.path.stem in block.text):
                    for found in re.finditer(r"(?<![\w&])#([1-9]\d{0,3})\b", block.text):
                        yield found[1], text.locate(block.line_at(found.start()))


def _in_data(source: TextFile, part: str) -> tuple[list[str], Location, Any]:
    """The ids, their place, and any `count` beside them."""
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


def _file_id(text: TextFile) -> str:
    return text.path.absolute().parent.name if is_skill_file(text.path) else text.path.stem


def _headings(text: TextFile, parent: str) -> list[str]:
    """Those one level below `parent`, or else below the page's title."""
    paths = [block.headings for block in text.page.blocks if block.kind == "heading"]
    if parent:
        return [path[-1] for path in paths if len(path) > 1 and slug(path[-2]) == slug(parent)]
    depth = 2 if sum(len(path) == 1 for path in paths) == 1 else 1
    return [path[-1] for path in paths if len(path) == depth]


def _stated(text: TextFile, phrase: str) -> Iterator[tuple[int, Location]]:
    number = "|".join([r"\d{1,9}", *sorted(_NUMBERS, key=len, reverse=True)])
    before, after = (
        r"[\s*_`]+".join(map(re.escape, side.split(" "))) for side in phrase.split("{count}")
    )
    pattern = rf"{before}(?<![a-z0-9-])({number})(?![a-z0-9])[*_`]*{after}"
    for found in re.finditer(pattern, text.content, re.IGNORECASE):
        word, line = found[1].lower(), text.content.count("\n", 0, found.start(1)) + 1
        yield _NUMBERS[word] if word in _NUMBERS else int(word), text.locate(line)
