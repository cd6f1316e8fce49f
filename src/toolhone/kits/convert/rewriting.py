"""What xberg would lose of a document, rewritten beforehand into a form that it keeps."""

import io
import re
import zipfile
from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING

from toolhone.kits.convert.detect import Kind

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

LEVEL = "\ufdd0"  # a non-character. With a digit, it marks a list item's level for `nested`
_NOTE = "\ufdd1"  # another, on each side of a footnote's number

_BODY, _NOTES = "word/document.xml", ("word/footnotes.xml", "word/endnotes.xml")
_STYLES = "xl/styles.xml"
_PERCENTS = {"9": "0%", "10": "0.00%"}  # Excel's own number formats, by id
_RTF_NOTE = re.compile(rb"\{(?:\\\*)?\\footnote\b")
_RTF_BRACE = re.compile(rb"\\.|[{}]")


def rewritten(data: bytes, kind: Kind) -> bytes:
    if edit := {"docx": _word, "odt": _odt, "xlsx": _workbook}.get(kind):
        return _Package(data).edited(edit)
    return _rtf(data) if kind == "rtf" else _html(data) if kind == "html" else data


def nested(markdown: str) -> str:
    """Indent the marked list items, each at most one step further than the one before it."""
    lines, levels = [], list[str]()
    for line in markdown.split("\n"):
        if item := re.match(rf" *(-|\d+\.) {LEVEL}(\d)", line):
            levels = [*(level for level in levels if level < item[2]), item[2]]
            lines.append("    " * (len(levels) - 1) + line.lstrip())
        else:
            levels = [] if line else levels
            lines.append(line)
    return re.sub(rf"{LEVEL}\d", "", "\n".join(lines))


def with_footnotes(markdown: str) -> str:
    return re.sub(rf"{_NOTE}(\d+){_NOTE}", r"[^\1]", markdown)


class _Package:
    """The XML parts of a zipped document."""

    def __init__(self, data: bytes) -> None:
        self._data, self._zip = data, zipfile.ZipFile(io.BytesIO(data))
        self.names = list(dict.fromkeys(self._zip.namelist()))
        self.changed: dict[str, Element] = {}

    def read(self, name: str) -> bytes:
        return self._zip.read(name) if name in self.names else b"<none/>"

    def part(self, name: str) -> "Element":
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        return etree.fromstring(self.read(name), parser)

    def edited(self, edit: Callable[["_Package"], None]) -> bytes:
        from lxml import etree

        try:
            edit(self)
        except etree.XMLSyntaxError:  # xberg reads it leniently, or says what is wrong
            return self._data
        if not self.changed:
            return self._data
        with zipfile.ZipFile(output := io.BytesIO(), "w") as copy:
            for name in self.names:
                new = self.changed.get(name)
                data = self.read(name) if new is None else etree.tostring(new, encoding="utf-8")
                copy.writestr(name, data)
        return output.getvalue()


def _beside(element: "Element", name: str) -> str:
    """A name in the namespace of `element`, which differs between versions of a format."""
    return "".join(str(element.tag).rpartition("}")[:2]) + name


def _made(like: "Element", *names: str, text: str) -> "Element":
    """Elements, each inside the one before it."""
    inner = outer = like.makeelement(_beside(like, names[0]))
    for name in names[1:]:
        inner.append(like.makeelement(_beside(like, name)))
        inner = inner[0]
    inner.text = text
    return outer


def _word(package: _Package) -> None:
    document = package.part(_BODY)
    if _mark_levels(document) | _move_notes(document, [*map(package.part, _NOTES)]):
        package.changed = {_BODY: document} | dict.fromkeys(_NOTES, document.makeelement("none"))


def _move_notes(document: "Element", parts: list["Element"]) -> bool:
    """xberg numbers notes and their marks differently, so the notes become last paragraphs."""
    key = _beside(document, "id")
    texts = {
        (f"{note.tag!s}Reference", note.get(key)): " ".join(
            "".join(t.text or "" for t in paragraph.iter("{*}t")) for paragraph in note.iter("{*}p")
        )
        for part in parts
        for note in part
    }
    marks = list(document.iter("{*}footnoteReference", "{*}endnoteReference"))
    for number, mark in enumerate(marks, 1):
        text = texts.get((str(mark.tag), mark.get(key)), "").strip()
        mark.clear()
        mark.tag, mark.text = _beside(mark, "t"), f"{_NOTE}{number}{_NOTE}"
        for body in document.iterfind("{*}body"):
            body.append(_made(mark, "p", "r", "t", text=f"{mark.text}: {text}"))
    return bool(marks)


def _mark_levels(document: "Element") -> bool:
    """xberg flattens a sub-list that has a numbering or a style of its own."""
    value, levels = _beside(document, "val"), {}
    for properties in document.iterfind(".//{*}p/{*}pPr"):
        direct = [each.get(value, "") for each in properties.iterfind("{*}numPr/{*}ilvl")]
        found = [int(level) for level in direct if re.fullmatch(r"\d", level)]
        for style in properties.iterfind("{*}pStyle"):
            if styled := re.fullmatch(r"List(?:Bullet|Number)([1-9])?", style.get(value, "")):
                found.append(int(styled[1] or 1) - 1)
        if found:
            levels[properties] = max(found)
    if not any(levels.values()):
        return False
    for properties, level in levels.items():
        properties.addnext(_made(properties, "r", "t", text=f"{LEVEL}{level}"))
    return True


def _odt(package: _Package) -> None:
    """xberg puts all the marks of notes on every paragraph, so the notes become last paragraphs."""
    from lxml import etree

    content = package.part("content.xml")
    for number, note in enumerate(list(content.iter("{*}note")), 1):
        for gap in note.iter("{*}p", "{*}s", "{*}tab", "{*}line-break"):
            gap.tail = f" {gap.tail or ''}"
        text = " ".join("".join(t for b in note.iter("{*}note-body") for t in b.itertext()).split())
        mark = f"{_NOTE}{number}{_NOTE}"
        note.tail = mark + (note.tail or "")
        for body in content.iterfind("{*}body/{*}text"):
            body.append(_made(note, "p", text=f"{mark}: {text}"))
        package.changed["content.xml"] = content
    etree.strip_elements(content, "{*}note", with_tail=False)


def _workbook(package: _Package) -> None:
    """xberg gives 7 for 007, 0.15 for 15%, and nothing for a formula that has no saved value."""
    formats = _number_formats(package.part(_STYLES))
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, package.names):
        if not formats and b"f>" not in package.read(name):  # most sheets need no parsing
            continue
        for cell in (sheet := package.part(name)).iter("{*}c"):
            value, formula, kind = cell.findtext("{*}v"), cell.findtext("{*}f"), cell.get("t", "n")
            if value and kind == "n" and (code := formats.get(cell.get("s", ""))):
                text = _shown(Decimal(value), code)
            elif formula and not value and kind != "str":
                text = f"={formula}"
            else:
                continue
            cell[:] = [_made(cell, "is", "t", text=text)]
            cell.set("t", "inlineStr")
            package.changed[name] = sheet


def _number_formats(styles: "Element") -> dict[str, str]:
    """By style number, the formats that pad with zeros or show a percentage."""
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _PERCENTS | {each.get("numFmtId", ""): each.get("formatCode", "") for each in own}
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    wanted = re.compile(r"00{1,30}|0(\.0{1,30})?%").fullmatch
    return {str(style): code for style, code in enumerate(used) if wanted(code)}


def _shown(number: Decimal, code: str) -> str:
    if code.endswith("%"):  # with all its digits, but not the noise of binary fractions
        return f"{float(number * 100):.13g}%"
    is_whole = number == number.to_integral_value()
    return f"{number:f}".zfill(len(code)) if is_whole else str(number)


def _rtf(data: bytes) -> bytes:
    """xberg knows a heading by its outline level, which some writers leave to the style."""
    for style, level in re.findall(rb"(?i)\{\\s(\d+)[^;{}]{0,999}? heading ([1-6]);", data)[:20]:
        marked = rb"\g<0>\\outlinelevel%d" % (int(level) - 1)
        data = re.sub(rb"(?<!\{)\\s%s(?=\\)" % style, marked, data)
    return _rtf_notes(data)


def _rtf_notes(data: bytes) -> bytes:
    """xberg keeps a note's mark and drops its text, so the notes become last paragraphs."""
    kept, added, at = [], list[bytes](), 0
    while note := _RTF_NOTE.search(data, at):
        depth, end = 1, len(data)
        for brace in _RTF_BRACE.finditer(data, note.end()):
            if not (depth := depth + {b"{": 1, b"}": -1}.get(brace[0], 0)):
                end = brace.start()
                break
        text = re.sub(rb"\\(?:pard?|line|chftn|tab)\b ?|\\~", b"{ }", data[note.end() : end])
        added.append(rb"{\pard\plain \u64977?%d\u64977?: %s\par}" % (len(added) + 1, text))
        kept.append(data[at : note.start()])
        at = end + 1
    body, closing, _ = data[at:].rpartition(b"}")
    return b"".join([*kept, body, *added, closing]) if added else data


def _html(data: bytes) -> bytes:
    """xberg takes a page's <header> for navigation, even if it holds the title."""

    def kept(header: re.Match[bytes]) -> bytes:
        return b"<div%s</div>" % header[1] if b"<h1" in header[1].lower() else header[0]

    return re.sub(rb"(?is)<header((?:(?!<header).)*?)</header>", kept, data)
