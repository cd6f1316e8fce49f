"""A slide project, and the checker of its SVG pages."""

import json
from pathlib import Path, PurePath
from typing import Annotated

from pydantic import Field

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import write_atomic
from toolhone.core.rule import rule_ids
from toolhone.core.text import did_you_mean, listing, plural, show
from toolhone.core.tools import ToolResult
from toolhone.kits.convert import Limit, Sources
from toolhone.kits.convert.batch import MEGABYTES, SECONDS, Converter
from toolhone.kits.convert.detect import Kind
from toolhone.kits.deck.project import (
    MANIFEST,
    REPORT,
    RULES,
    SPEC,
    VERSION,
    Deck,
    canvas_of,
    failed,
    finding_lines,
    page_findings,
    read_versioned,
)
from toolhone.kits.results import success
from toolhone.kits.root import Root
from toolhone.kits.svg.page import SvgPage
from toolhone.toolset.errors import ToolError
from toolhone.toolset.toolset import Toolset

Folder = Annotated[str, Field(description='The project\'s folder, such as "launch".')]


def toolset(
    root: Path,
    *,
    served: bool = False,
    allow_private: bool = False,
    max_megabytes: Limit = MEGABYTES,
    timeout: Limit = SECONDS,
    encoding: str = "",
) -> Toolset:
    """Start a slide project, import its sources, and check its SVG pages."""
    order = (
        "Call init, then import_sources. Write each slide as SVG. Call check_svg, then validate."
    )
    tools = Toolset("deck", instructions=order)
    home = Root(root, confined=served)
    converter = Converter(home, allow_private, max_megabytes, timeout, encoding)

    def opened(project: str) -> Deck:
        if not (folder := home.existing(home.target(project))).is_dir():
            raise ToolhoneError(
                "NOT_A_PROJECT", f"{project} is a file.", "Name its project's folder."
            )
        return Deck(home, folder)

    @tools.tool(effect="idempotent", use_when="you start a new presentation")
    def init(name: Annotated[str, Field(min_length=1)], canvas: str | None = None) -> str:
        """Create a slide project's folder, and return its layout. A repeat is safe: it adds only
        what is missing, and fails if it asks for another canvas.

        Args:
            name: The folder to create, such as "launch".
            canvas: A preset or a size in pixels, such as "ppt169" (1280x720, the default), "ppt43"
                (1024x768), "a4" or "1920x1080".
        """
        deck, size = Deck(home, home.target(name)), canvas_of(canvas or "ppt169")
        known = deck.canvas() if (deck / MANIFEST).exists() else size
        if canvas and size != known:
            raise ToolError(
                f"{deck.label} exists, with the canvas {known}. Nothing was changed.",
                fix=["Choose another name.", f"Or edit `canvas` in its {MANIFEST}."],
                code="PROJECT_EXISTS",
            )
        deck.create(known)
        return (
            f"{deck.label} is ready, at {known}. Import its sources, fill in {deck.label}/{SPEC}, "
            f'and write {deck.label}/slides/01-title.svg with viewBox="{known.view_box}".'
        )

    @tools.tool(
        effect="idempotent",
        annotations={"openWorldHint": True},
        use_when="the slides are to draw on documents or web pages",
    )
    async def import_sources(
        project: Folder, sources: Sources, type: Kind | None = None
    ) -> ToolResult:
        """Copy documents into a project's sources/, and convert them into its markdown/.

        Returns paths and outlines. The originals stay where they are, and a repeat is safe. If a
        source fails, the rest are still imported.

        Args:
            sources: Files, folders or http(s) URLs, such as ["report.pdf"].
            type: What the sources are. Give it only if detection was wrong.
        """
        deck = opened(project)
        deck.canvas()
        batch = await converter.convert(sources, deck / "markdown", type, deck / "sources")
        return batch.result()

    @tools.tool(effect="read", bounded=False, use_when="you are about to hand the deck over")
    def validate(project: Folder) -> ToolResult:
        """Check a project's folders, design spec and slide names, and that it has one canvas.

        Returns every problem with its fix. check_svg looks at what the slides draw.
        """
        deck = opened(project)
        found = [finding.to_json() for finding in deck.problems()]
        if any(finding["severity"] == "error" for finding in found):
            return failed("INVALID_PROJECT", f"{deck.label} is not valid", "validate", found, {})
        state = f"{deck.label} is valid{', but unfinished' if found else ''}"
        head = f"{state}: {plural(len(deck.slides()), 'slide')} at {deck.canvas()}."
        return success([head, *finding_lines(found)], {"findings": found})

    @tools.tool(effect="idempotent", bounded=False, use_when="you have written or changed slides")
    def check_svg(project: Folder, canvas: str | None = None) -> ToolResult:
        """Check all of a project's SVG slides for what would break or look wrong when shown.

        Returns one line, or fails with every problem and its fix. It writes only svg-report.json,
        so a repeat is safe.

        Args:
            canvas: In place of the project's own, such as "ppt43". With it, any folder will do.
        """
        deck = opened(project)
        size = canvas_of(canvas) if canvas else deck.canvas()
        if not (pages := [SvgPage.read(home, slide, size) for slide in deck.slides()]):
            fix = f"Write {deck.label}/slides/01-title.svg, and check again."
            raise ToolError(f"{deck.label} has no slides to check.", fix=fix, code="NO_SLIDES")
        found = [finding for page in pages for finding in page_findings(page)]
        report = {"canvas": str(size), "pages": [page.label for page in pages], "findings": found}
        text = json.dumps({"version": VERSION, **report}, indent=2)
        write_atomic(deck / REPORT, text + "\n")
        data = {"report": home.label(deck / REPORT), "pages": len(pages)}
        checked = f"Checked {plural(len(pages), 'page')} at {size}"
        if found:
            return failed("SVG_PROBLEMS", checked, "check_svg", found, data)
        return success([f"{checked}: no problems."], data | {"findings": []})

    @tools.tool(effect="read", bounded=False, use_when="you fix one page or one rule at a time")
    def query_report(project: Folder, page: str = "", rule: str = "") -> ToolResult:
        """Return the problems in a project's saved svg-report.json. It checks nothing anew, and
        fails if check_svg has written no report.

        Args:
            page: Only this slide: its file name or number, such as "02".
            rule: Only this rule, such as "small-text".
        """
        deck = opened(project)
        if not (deck / REPORT).is_file():
            raise ToolError(f"{deck.label} has no report.", fix="Call check_svg.", code="NO_REPORT")
        pages = read_versioned(deck / REPORT, "pages")
        wanted = [each for each in pages if not page or _is_page(each, page)]
        if not wanted:
            raise _unknown("page", page, [PurePath(each).name for each in pages])
        if rule and rule not in rule_ids(RULES):
            raise _unknown("rule", rule, rule_ids(RULES))
        every = read_versioned(deck / REPORT, "findings")
        found = [f for f in every if f["subject"] in wanted and rule in ("", f["rule"])]
        head = f"{len(found):,} of the report's {plural(len(every), 'problem')}."
        return success([head, *finding_lines(found)], {"findings": found})

    return tools


def _is_page(path: str, asked: str) -> bool:
    file = PurePath(path)
    number = file.stem.replace("_", "-").partition("-")[0]
    return PurePath(asked).name in (file.name, file.stem) or number.lstrip("0") == asked.lstrip("0")


def _unknown(what: str, given: str, known: list[str]) -> ToolError:
    message = f"The report has no {what} {show(given)}.{did_you_mean(given, known)}"
    return ToolError(message, fix=f"Give {listing(known, 'or', 20)}.", code="INVALID_PARAMS")
