"""Slides as Markdown. xberg loses their order, their bullets and pipes in their cells."""

import io
import re
from collections.abc import Iterator
from typing import Any

from toolhone.core.errors import needs_extra
from toolhone.kits.convert.rewriting import LEVEL, nested

Images = dict[str, tuple[bytes, str]]

_WITH_MACROS = "application/vnd.ms-powerpoint.{}.macroEnabled.main+xml"


def read_slides(data: bytes) -> tuple[str, Images]:
    with needs_extra("convert", "Converting slides"):
        from pptx.opc.package import PartFactory
        from pptx.package import Package
        from pptx.parts.presentation import PresentationPart

    # `pptx.Presentation` refuses shows and templates, though they have the same parts.
    for kind in ("slideshow", "template"):
        PartFactory.part_type_for[_WITH_MACROS.format(kind)] = PresentationPart
    package: Any = Package.open(io.BytesIO(data))
    blocks: list[str] = []
    images: Images = {}
    for number, slide in enumerate(package.presentation_part.presentation.slides, 1):
        title = slide.shapes.title
        words = title.text.split() if title is not None else []
        hidden = " (hidden)" if slide.element.get("show") in ("0", "false") else ""
        heading = f"## Slide {number}{hidden}"
        blocks.append(f"{heading}: {' '.join(words)}" if words else heading)
        blocks += _blocks([shape for shape in slide.shapes if shape != title], images)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            blocks.append("> Notes: " + "\n> ".join(notes.text.strip().splitlines()))
    is_blank = all(re.fullmatch(r"(## Slide \d+)?", block) for block in blocks)
    return "" if is_blank else "\n\n".join(filter(None, blocks)), images


def _blocks(shapes: Any, images: Images) -> Iterator[str]:
    # Placeholders are in reading order already: one column, and then the next.
    loose = [shape for shape in shapes if not shape.is_placeholder]
    loose.sort(key=lambda shape: (shape.top or 0, shape.left or 0))
    for shape in (*(shape for shape in shapes if shape.is_placeholder), *loose):
        if hasattr(shape, "shapes"):
            yield from _blocks(shape.shapes, images)
        elif shape.has_text_frame:
            yield nested("\n".join(_paragraphs(shape))).strip()
        elif getattr(shape, "has_table", False):
            yield _table([[cell.text for cell in row.cells] for row in shape.table.rows])
        elif getattr(shape, "has_chart", False):
            for plot in shape.chart.plots:
                series = [[each.name, *each.values] for each in plot.series]
                yield _table([["", *plot.categories], *series])
        elif embedded := getattr(shape.element, "blip_rId", None):
            part = shape.part.related_part(embedded)
            images[part.partname] = part.blob, f".{part.partname.ext}"
            about = " ".join(shape.element.xpath(".//p:cNvPr/@descr")).replace("]", " ")
            yield f"![{' '.join(about.split())}]({part.partname})"


def _paragraphs(shape: Any) -> Iterator[str]:
    # A body placeholder has its bullets from the master. Elsewhere a paragraph asks for one.
    is_body = shape.is_placeholder and shape.placeholder_format.type.name in ("BODY", "OBJECT")
    for paragraph in shape.text_frame.paragraphs:
        asks = {mark.tag.rpartition("}")[2] for mark in paragraph._p.xpath("a:pPr/*")}
        if not (text := " ".join(paragraph.text.split())):
            continue
        for run in paragraph.runs:
            if (address := run.hyperlink.address) and "://" in address and run.text.strip():
                text = text.replace(run.text.strip(), f"[{run.text.strip()}](<{address}>)", 1)
        text = re.sub("^(?=[#>])", r"\\", text)  # or it would read as a heading or a quotation
        if asks & {"buAutoNum", "buChar"} or (is_body and "buNone" not in asks):
            yield f"{'1.' if 'buAutoNum' in asks else '-'} {LEVEL}{paragraph.level}{text}"
        else:
            yield f"\n{text}\n"


def _table(rows: list[list[Any]]) -> str:
    def cell(value: Any) -> str:
        text = "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
        for mark in "\\|<":
            text = text.replace(mark, "\\" + mark)
        return "<br>".join(text.splitlines())

    width = max(map(len, rows), default=0)
    padded = [row + [""] * (width - len(row)) for row in (*rows[:1], ["---"] * width, *rows[1:])]
    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in padded)
