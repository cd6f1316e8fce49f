"""A document's bytes as Markdown. This module alone imports xberg."""

import asyncio
import io
import re
import shutil
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args
from urllib.parse import unquote

from toolhone.core import processes
from toolhone.core.errors import ToolhoneError, needs_extra
from toolhone.core.text import listing, shorten
from toolhone.kits.convert.detect import Binary, Kind, encrypted, text_of
from toolhone.kits.convert.rewriting import nested, rewritten, with_footnotes
from toolhone.kits.convert.slides import read_slides

# The start of an image, and its link. Its text may hold one level of brackets.
IMAGE = re.compile(r'(!\[(?:[^][\n]|\[[^][\n]*\])*\]\(|<img src=")(<[^>\n]+>|[^)\s"]+)')

_OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES: dict[Kind, str] = {
    "pdf": "application/pdf",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "doc": "application/msword",
    "odt": "application/vnd.oasis.opendocument.text",
    "rtf": "application/rtf",
    "epub": "application/epub+zip",
    "html": "text/html",
    "ipynb": "application/x-ipynb+json",
    "typst": "text/vnd.typst",
}
# Pandoc would write wrappers as HTML, and leave out the title and the abstract.
_PANDOC_FILTER = """
function Div(div) return div.content end
function Span(span) return span.content end
function Image(image) image.src = image.src:gsub(" ", "%%20") return image end
function Figure(figure) return figure.content end
function Pandoc(doc)
  for _, key in ipairs({"abstract", "title"}) do
    local text = pandoc.utils.stringify(doc.meta[key] or "")
    local block = key == "title" and pandoc.Header(1, text) or pandoc.Para(text)
    if text ~= "" then doc.blocks:insert(1, block) end
  end
  return doc
end
"""
_PANDOC_MARKDOWN = "commonmark+pipe_tables+tex_math_dollars+footnotes+strikeout"
# Without these, pandoc drops a pipe, and the number that starts a long table.
_LATEX_MACROS = rb"\def\textbar{|}\def\endlastfoot{}"
# What generators put beside a heading or a line of code.
_SELF_LINK = r"(?<![!\w\]])\[\]\(#[^)\n]*\)|\[[¶#]\]\(#[^)\n]*\)"
_UNKNOWN_READER = 21  # pandoc's exit status
_BULLET = "[•\uf0a7\uf0b7]"  # the last two are Word's, from its symbol fonts


@dataclass
class ConvertedFile:
    markdown: str
    images: dict[str, tuple[bytes, str]] = field(default_factory=dict)  # link: content, suffix
    notes: list[str] = field(default_factory=list)  # what was lost


async def read(data: bytes, kind: Kind, name: str, *, charset: str, trusted: bool) -> ConvertedFile:
    if kind == "pptx":
        return ConvertedFile(*await asyncio.to_thread(read_slides, data))
    if kind == "doc":
        return await _old_word(data, name, trusted)
    if kind in get_args(Binary):
        return await _xberg(data, kind, name)
    text = text_of(data, name, charset)
    if kind in ("markdown", "text"):
        return ConvertedFile(text)
    reader = _xberg if kind in ("html", "ipynb") else _pandoc
    return await reader(text.encode(), kind, name)


def damaged(name: str, cause: object) -> ToolhoneError:
    return ToolhoneError(
        "DAMAGED",
        f"{name} could not be parsed: {shorten(str(cause), 300).rstrip('.')}.",
        "Save it again from the program that made it, or give its real `type`.",
    )


async def _xberg(data: bytes, kind: Kind, name: str) -> ConvertedFile:
    with needs_extra("convert", f"Converting {kind}"):
        import xberg

    config = xberg.ExtractionConfig(
        use_cache=False,
        disable_ocr=True,
        enable_quality_processing=False,
        output_format="markdown",
        images=xberg.ImageExtractionConfig(run_ocr_on_images=False),
        html_options=xberg.ConversionOptions(
            extract_metadata=False,
            compact_tables=True,
            br_in_tables=True,
            bullets="-",
            # Some sites wrap the whole page in a form.
            preprocessing=xberg.PreprocessingOptions(remove_forms=False),
        ),
        security_limits=xberg.SecurityLimits(max_compression_ratio=1100, max_table_cells=5_000_000),
    )
    data = await asyncio.to_thread(rewritten, data, kind)
    source = xberg.ExtractInput(kind="bytes", bytes=data, mime_type=MEDIA_TYPES[kind])
    try:
        (found,) = (await xberg.extract(source, config)).results
    except Exception as error:
        if re.search("(?i)password|encrypt", str(error)):
            raise encrypted(name) from None
        raise damaged(name, error) from None
    text = found.content
    images = {
        f"image_{image.image_index}.{image.format}": (bytes(image.data), f".{image.format}")
        for image in found.images or []
    }
    if kind in ("docx", "odt", "rtf"):
        text = with_footnotes(nested(text))
    if kind == "xlsx":
        images = _sheet_images(data)
        text += "".join(f"\n\n![]({link})" for link in images)
    if kind in ("html", "epub"):
        text = re.sub(_SELF_LINK, "", text)
    if kind == "epub":
        images |= _book_images(data, text)
    if kind in ("pdf", "rtf"):
        text = re.sub(f"(?m)^{_BULLET}.*", lambda line: _as_list(line[0]), text)
    pdf = getattr(found.metadata.format, "pdf", None)
    scans = listing(map(str, (pdf and pdf.scanned_pages) or []))
    notes = [f"Scanned pages, which were not read: {scans}."] if scans else []
    return ConvertedFile(text, images, notes)


def _book_images(data: bytes, markdown: str) -> dict[str, tuple[bytes, str]]:
    """xberg leaves a book's links as they are, and does not say which image is whose."""
    book, images = zipfile.ZipFile(io.BytesIO(data)), {}
    for link in {found[2] for found in IMAGE.finditer(markdown)}:
        tail = "/" + unquote(link.strip("<>")).lstrip("./")
        if part := next((name for name in book.namelist() if f"/{name}".endswith(tail)), None):
            images[link] = book.read(part), Path(part).suffix
    return images


def _sheet_images(data: bytes) -> dict[str, tuple[bytes, str]]:
    book = zipfile.ZipFile(io.BytesIO(data))
    parts = (name for name in book.namelist() if re.fullmatch(r"xl/media/[\w.-]+", name))
    return {part: (book.read(part), Path(part).suffix) for part in parts}


def _as_list(line: str) -> str:
    return "\n".join(f"- {item.strip()}" for item in re.split(_BULLET, line)[1:])


async def _old_word(data: bytes, name: str, trusted: bool) -> ConvertedFile:
    # LibreOffice follows a document's links to files and URLs, so a server does not use it.
    if trusted and (office := shutil.which("soffice")):
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            (folder / "in.doc").write_bytes(data)
            profile = f"-env:UserInstallation={folder.as_uri()}/profile"
            command = [office, profile, "--headless", "--convert-to", "docx", "in.doc"]
            await processes.run(command, cwd=folder, max_bytes=24_000)
            if (folder / "in.docx").exists():
                return await _xberg((folder / "in.docx").read_bytes(), "docx", name)
    document = await _xberg(data, "doc", name)
    document.notes.append("Tables became plain text, and images are lost. A DOCX would keep them.")
    return document


async def _pandoc(text: bytes, kind: Kind, name: str) -> ConvertedFile:
    if kind == "latex":  # pandoc cannot read back the wrapper that it puts around images
        text = _LATEX_MACROS + text.replace(rb"\pandocbounded{", b"{")
    if pandoc := shutil.which("pandoc"):
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            (folder / "source").write_bytes(text)
            (folder / "plain.lua").write_text(_PANDOC_FILTER, "utf-8")
            options = f"--sandbox -L plain.lua --wrap=none -t {_PANDOC_MARKDOWN} -o out.md source"
            output = await processes.run(
                [pandoc, "-f", kind, *options.split()], cwd=folder, max_bytes=24_000
            )
            if output.status == 0:
                notes = re.findall(r"(?m)^\[WARNING\] (.*)", output.stderr)[:5]
                return ConvertedFile((folder / "out.md").read_text("utf-8"), notes=notes)
        if output.status != _UNKNOWN_READER:
            raise damaged(name, output.stderr)
    if kind == "typst":
        document = await _xberg(text, kind, name)
        document.notes.append(
            "Typst code was not evaluated. Install pandoc 3.1.2 or later for that."
        )
        return document
    raise ToolhoneError(
        "MISSING_PANDOC",
        f"Converting {kind} needs pandoc 2.15 or later, and none is on the PATH.",
        "Install it: `apt install pandoc`, `brew install pandoc` or `winget install pandoc`.",
    )
