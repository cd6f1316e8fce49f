"""Read a suite, and refuse it with every mistake that can be seen without its tools."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.config import load_config
from toolhone.core.documents import Document, Pointer, as_written, read_document
from toolhone.core.errors import ToolhoneError
from toolhone.core.parameters import Schema
from toolhone.core.text import did_you_mean, listing, printable
from toolhone.core.toollists import tools_in
from toolhone.core.tools import compact_json
from toolhone.core.validation import Validator, refuse, require_valid
from toolhone.evals import skill_creator
from toolhone.evals.folders import leaves_folder
from toolhone.evals.matchers import matchers_in, misspellings
from toolhone.evals.tasks import WORKDIR, Task, is_inline
from toolhone.sources import parse_source

SUITE_VERSION = 1
BAD_SUITE, FIX = (
    "BAD_SUITE",
    "Correct the suite; docs/suites.md has the format. No model was called.",
)

Problems = Iterator[tuple[Pointer, str]]

_INHERITED = ("tools", "allow_writes", "skills", "system", "folder", "max_steps")
_MAY_BE_TEXT = re.compile(
    r"(?:tasks/\d+/)?tools/(?:env|headers|command|args|\d+$)|tasks/\d+/id$"
    r"|tasks/\d+/expect/(?:answer|files|calls|forbidden|state/\d+/result)(?!.*/at_(?:least|most)$)"
)


@dataclass(frozen=True)
class Suite:
    path: Path
    tasks: list[Task]
    document: Document
    places: dict[str, Pointer]  # where each task is in the document

    @property
    def folder(self) -> Path:
        return self.path.absolute().parent

    def select(self, ids: Sequence[str] = (), tags: Sequence[str] = ()) -> "Suite":
        """The tasks that have one of the ids or one of the tags. With neither, all."""
        _require_known("task", ids, [task.id for task in self.tasks])
        _require_known("tag", tags, sorted({tag for task in self.tasks for tag in task.tags}))
        named, marked = set(ids), set(tags)
        chosen = [task for task in self.tasks if task.id in named or marked.intersection(task.tags)]
        return replace(self, tasks=chosen) if ids or tags else self

    def place(self, task: Task, key: str) -> Pointer:
        """Where a key that a task may inherit was written."""
        at = self.places[task.id]
        return (*at, key) if key in self.document.data["tasks"][at[1]] else (key,)

    def price(self, model: str) -> dict[str, float] | None:
        """From the suite, else from the configuration, by the model's whole or bare name."""
        configured = load_config().section("prices", schema()["$defs"]["prices"]) or {}
        prices: dict[str, dict[str, float]] = configured | self.document.data.get("prices", {})
        return prices.get(model) or prices.get(model.partition(":")[2])


@cache
def schema() -> Schema:
    loaded: Schema = json.loads(files("toolhone.evals").joinpath("suite.schema.json").read_bytes())
    return loaded


def _no_suite(message: str, path: Path) -> ToolhoneError:
    line = parse_source(path).command_line("draft")
    return ToolhoneError(BAD_SUITE, message, f"Name a suite of tasks. To write a first one: {line}")


def read_suite(path: Path, skills: Sequence[Path] = ()) -> Suite:
    """`skills` replace those that the suite names."""
    if (path / skill_creator.IN_SKILL).is_file():
        path /= skill_creator.IN_SKILL
    if path.is_dir():
        raise _no_suite(f"{path} is a folder, and a suite is one file.", path)
    document = read_document(path)
    if is_foreign := skill_creator.is_skill_creators(document.data):
        document = skill_creator.as_suite(document, path, skills)
    _require_suite(document, path)
    data = document.data if is_foreign else _as_meant(document.data, as_written(path))
    given = {"skills": [str(skill.absolute()) for skill in skills]} if skills else {}
    shared = {key: data[key] for key in _INHERITED if key in data}
    tasks = [_task(shared | written | given) for written in data["tasks"]]
    places: dict[str, Pointer] = {}
    problems: list[tuple[Pointer, str]] = []
    for index, task in enumerate(tasks):
        at = ("tasks", index)
        if (first := places.setdefault(task.id, at)) != at:
            problems.append((at, f"The id `{task.id}` is taken, on line {document.line(first)}."))
        problems += [((*at, *inner), message) for inner, message in _mistakes(task)]
        problems += _source_mistakes(data["tasks"][index], at, path.parent)
    problems += _source_mistakes(data, (), path.parent)
    refuse(document, problems, BAD_SUITE, FIX)
    return Suite(path, tasks, document, places)


def _require_suite(document: Document, path: Path) -> None:
    data = document.data
    if not (isinstance(data, dict) and "tasks" in data) and tools_in(document, sure=False):
        raise _no_suite(f"{path} has tool definitions, and no tasks.", path)
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > SUITE_VERSION:
        message = f"{path} is a suite of version {version}; this toolhone reads {SUITE_VERSION}."
        raise ToolhoneError("NEWER_VERSION", message, "Upgrade toolhone.")
    require_valid(document, schema(), BAD_SUITE, FIX)
    if half := re.search("[\ud800-\udfff]", compact_json(data)):
        message = f"{path} holds {printable(half[0])}, which is half of a character."
        raise ToolhoneError(BAD_SUITE, message, FIX)


def _as_meant(data: Any, written: Any, at: Pointer = ()) -> Any:
    """`1.10` is not `1.1` in an answer or a variable, so such a number becomes its text."""
    if data == {"workdir": None}:  # how YAML reads `{workdir}` with no quotes
        return WORKDIR
    if isinstance(data, dict):
        return {key: _as_meant(data[key], written[key], (*at, key)) for key in data}
    if isinstance(data, list):
        return [_as_meant(item, written[n], (*at, n)) for n, item in enumerate(data)]
    if not isinstance(data, int | float) or not isinstance(written, str) or written == str(data):
        return data
    return written if _MAY_BE_TEXT.match("/".join(map(str, at))) else data


def _task(written: dict[str, Any]) -> Task:
    """Spell out the short forms."""
    expect, skills = dict(written["expect"]), written.get("skills", [])
    if "calls" in expect:
        expect["calls"] = [list(map(_pattern, _options(entry))) for entry in expect["calls"]]
    expect["forbidden"] = list(map(_pattern, expect.get("forbidden", [])))
    if "answer" in expect:
        expect["answer"] = _text_matcher(expect["answer"])
    expect["files"] = {name: _text_matcher(m) for name, m in expect.get("files", {}).items()}
    skills = [skills] if isinstance(skills, str) else skills
    spelt = {"id": str(written["id"]), "expect": expect, "skills": skills}
    return msgspec.convert(written | spelt, Task, strict=False)


def _options(entry: Any) -> Any:
    return entry["any_of"] if isinstance(entry, dict) and "any_of" in entry else [entry]


def _pattern(call: Any) -> Any:
    return {"tool": call} if isinstance(call, str) else call


def _text_matcher(expected: Any) -> Any:
    return expected if isinstance(expected, dict) else {"equals": str(expected).strip()}


def _mistakes(task: Task) -> Problems:
    expect = task.expect
    if not expect.verifies:
        yield ("expect",), f"`{task.id}` has nothing to verify. Expect `calls` or an `answer`."
    for place, names in (("files",), task.files), (("expect", "files"), expect.files):
        for name in filter(leaves_folder, names):
            yield (*place, name), f"`{name}` must be a path inside the trial's folder."
    values: list[tuple[Pointer, Any]] = [(("answer",), expect.answer)]
    values += [(("files", name), wanted) for name, wanted in expect.files.items()]
    for at, wanted in values:
        yield from ((("expect", *at), why) for why in misspellings(wanted))
    values += [(("state", n, "result"), read.result) for n, read in enumerate(expect.state)]
    patterns = [(("calls", n), p) for n, entry in enumerate(expect.calls or ()) for p in entry]
    patterns += [(("forbidden", n), pattern) for n, pattern in enumerate(expect.forbidden)]
    values += [((*at, "args", key), v) for at, p in patterns for key, v in p.args.items()]
    for at, wanted in values:
        for inner, matcher in matchers_in(wanted, ("expect", *at)):
            yield from ((inner, message) for message in _matcher_mistakes(matcher))


def _matcher_mistakes(matcher: dict[str, Any]) -> Iterator[str]:
    yield from (found.message for found in _matcher_validator().violations(matcher))
    if matcher.get("contains") in ("", []):
        yield "`contains` is empty, so it could never fail."
    if isinstance(pattern := matcher.get("matches"), str):
        try:
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            yield f"`matches` is not a regular expression: {error}."


@cache
def _matcher_validator() -> Validator:
    return Validator(schema()["$defs"]["matcher"])


def _source_mistakes(holder: dict[str, Any], at: Pointer, folder: Path) -> Problems:
    try:
        if "tools" in holder and not is_inline(holder["tools"]):
            parse_source(holder["tools"], base=folder)
    except ToolhoneError as error:
        yield (*at, "tools"), error.message


def _require_known(what: str, given: Sequence[str], known: list[str]) -> None:
    for name in sorted(set(given).difference(known)):
        advice = did_you_mean(name, known).strip() or f"It has {listing(known) or 'none'}."
        raise ToolhoneError("NO_TASKS", f"The suite has no {what} `{name}`.", advice)
