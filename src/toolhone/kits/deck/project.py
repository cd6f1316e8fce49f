"""A slide project on disk: its manifest, its canvas, its slides and what is wrong with them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolhone.core.documents import read_document
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text, unwritable, write_atomic
from toolhone.core.findings import Category, Finding, Location, Severity
from toolhone.core.rule import load_rules
from toolhone.core.text import did_you_mean, listing, plural, show
from toolhone.core.tools import ToolResult
from toolhone.kits.results import failure
from toolhone.kits.root import Root
from toolhone.kits.svg.page import Dimensions, SvgPage
from toolhone.toolset.errors import ToolError

VERSION = 1
MANIFEST, SPEC, REPORT = "deck.json", "design-spec.md", "svg-report.json"
FOLDERS = ("sources", "markdown", "images", "slides")
CANVASES = {
    "ppt169": Dimensions(1280, 720),
    "ppt43": Dimensions(1024, 768),
    "a4": Dimensions(794, 1123),
}

_SECTIONS = {
    "Audience": "Who will see this, and what should they do afterwards?",
    "Style": "Colours, fonts and text sizes.",
    "Outline": "One line for each slide.",
}
_SLIDE_NAME = re.compile(r"([0-9]{2,3})[-_][\w-]+\.svg", re.IGNORECASE)


def canvas_of(text: str) -> Dimensions:
    if size := re.fullmatch(r"([1-9][0-9]{1,3}) ?[x×] ?([1-9][0-9]{1,3})", text.lower()):
        return Dimensions(int(size[1]), int(size[2]))
    if text.lower() not in CANVASES:
        raise ToolhoneError(
            "INVALID_PARAMS",
            f"The canvas was {show(text)}, which is no name or size.{did_you_mean(text, CANVASES)}",
            f"Give {listing(CANVASES, 'or')}, or pixels such as 1920x1080.",
        )
    return CANVASES[text.lower()]


def read_versioned(path: Path, key: str) -> Any:
    data = read_document(path).data
    if not isinstance(data, dict) or data.get("version") != VERSION or key not in data:
        message = f"{path.name} is not a file of version {VERSION} with `{key}`."
        raise ToolhoneError("BAD_PROJECT", message, "Correct or delete it, or upgrade toolhone.")
    return data[key]


@dataclass(frozen=True)
class Deck:
    root: Root
    folder: Path

    def __truediv__(self, name: str) -> Path:
        return self.root.target(self.folder / name)

    @property
    def label(self) -> str:
        return self.root.label(self.folder)

    def canvas(self) -> Dimensions:
        if not (self / MANIFEST).is_file():
            raise ToolhoneError(
                "NOT_A_PROJECT",
                f"{self.label} has no {MANIFEST}.",
                "Name the project's own folder, or call init on this one.",
            )
        return canvas_of(str(read_versioned(self / MANIFEST, "canvas")))

    def create(self, canvas: Dimensions) -> None:
        """Only what is missing is made."""
        for name in FOLDERS:
            try:
                (self / name).mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise unwritable(self / name, error) from None
        sections = "".join(f"\n## {name}\n\n<!-- {ask} -->\n" for name, ask in _SECTIONS.items())
        manifest = json.dumps({"version": VERSION, "canvas": str(canvas)}, indent=2) + "\n"
        for name, text in ((SPEC, f"# Design spec\n{sections}"), (MANIFEST, manifest)):
            if not (self / name).exists():
                write_atomic(self / name, text)

    def slides(self) -> list[Path]:
        folder = self / "slides" if (self / "slides").is_dir() else self.folder
        return sorted(path for path in folder.glob("*.[sS][vV][gG]") if not path.is_dir())

    def problems(self) -> Iterator[Finding]:
        canvas = self.canvas()
        for name in (*FOLDERS, SPEC):
            if not ((self / name).is_dir() if name in FOLDERS else (self / name).is_file()):
                fix = "Call init again. It makes only what is missing."
                yield self._problem("structure", name, "It is missing.", fix)
        if (self / SPEC).is_file():
            yield from self._spec_problems()
        if (self / "slides").is_dir():
            yield from self._slide_problems(canvas)

    def _spec_problems(self) -> Iterator[Finding]:
        text = re.sub(r"(?s)<!--.*?(-->|\Z)", "", read_text(self / SPEC))
        for name, ask in _SECTIONS.items():
            body = re.search(rf"(?ims)^## +{name}\b[^\n]*(.*?)(?=^##? |\Z)", text)
            if not body or not body[1].strip():
                message = f"The section `## {name}` is {'empty' if body else 'missing'}."
                fix = f"Write it. {ask}"
                yield self._problem("design-spec", SPEC, message, fix, unfinished=bool(body))

    def _slide_problems(self, canvas: Dimensions) -> Iterator[Finding]:
        numbered: dict[int, str] = {}
        for slide in (slides := self.slides()):
            name, named = f"slides/{slide.name}", _SLIDE_NAME.fullmatch(slide.name)
            if not named:
                fix = "Rename it like 01-title.svg: its number, a dash and a few words."
                yield self._problem("slide-name", name, "Its name is not NN-words.svg.", fix)
            elif (first := numbered.setdefault(int(named[1]), name)) != name:
                message = f"It has the same number as {first}."
                yield self._problem("slide-name", name, message, "Renumber one of them.")
            if wrong := SvgPage.read(self.root, slide, canvas).canvas_fault():
                fix = f'Set viewBox="{canvas.view_box}", and lay the slide out for that.'
                yield self._problem("one-canvas", name, wrong, fix)
        if gaps := [f"{n:02}" for n in range(1, max(numbered, default=0)) if n not in numbered]:
            message, fix = f"No slide has the number {listing(gaps, 'or')}.", "Add or renumber."
            yield self._problem("slide-name", "slides", message, fix, unfinished=True)
        if not slides:
            message, fix = "There are no slides yet.", "Write slides/01-title.svg."
            yield self._problem("structure", "slides", message, fix, unfinished=True)

    def _problem(
        self, rule: str, name: str, message: str, fix: str, *, unfinished: bool = False
    ) -> Finding:
        path = self.root.label(self.folder / name)
        return Finding(
            rule=rule,
            category=Category.SPEC,
            severity=Severity.WARNING if unfinished else Severity.ERROR,
            subject=path,
            message=message,
            fix=fix,
            location=Location(path),
        )


RULES = "toolhone.kits.svg_rules"

Found = Sequence[dict[str, Any]]  # findings, in their JSON form


def page_findings(page: SvgPage) -> Found:
    rules = load_rules(RULES)
    found = [rule.finding(problem, page.label) for rule in rules for problem in rule.check(page)]
    return [finding.to_json() for finding in sorted(found, key=lambda f: f.location.line or 0)]


def finding_lines(found: Found) -> list[str]:
    """Each problem on a line, and each fix once."""
    lines = []
    for finding in found:
        place = ":".join(str(part) for part in finding["location"].values() if part)
        lines.append(f"{finding['severity']:<8}{place}: {finding['message']} [{finding['rule']}]")
    return [*lines, *dict.fromkeys(f"Fix {f['rule']}: {f['fix']}" for f in found)]


def failed(code: str, state: str, tool: str, found: Found, data: dict[str, Any]) -> ToolResult:
    error = ToolError(
        "\n".join([f"{state}: {plural(len(found), 'problem')}.", *finding_lines(found)]),
        fix=f"Correct them all, then call {tool} again.",
        code=code,
        severity="error" if any(f["severity"] == "error" for f in found) else "warning",
    )
    return failure(error, data | {"findings": found})
