"""What xberg would lose of a document, rewritten beforehand into a form that it keeps."""

import io
import re
import zipfile
from decimal import Decimal

from toolhone.kits.convert.detect import Kind

LEVEL = "\ufdd0"  # a non-character. With a digit, it marks a list item's level for `nested`
_NOTE = "\ufdd1"  # another, on each side of a footnote's number

_BODY, _NOTES = "word/document.xml", ("word/footnotes.xml", "word/endnotes.xml")
_STYLES = "xl/styles.xml"
_PERCENTS = {b"9": b"0%", b"10": b"0.00%"}  # Excel's own number formats, by id
_RTF_NOTE = re.compile(rb"\{(?:\\\*)?\\footnote\b")
_RTF_BRACE = re.compile(rb"\\.|[{}]")
_CELL = re.compile(
    rb"<c( [^<>/]*)>(?:<f[^<>/]*>([^<]+)</f>|<f[^<>]*/>)?(?:<v>([^<]*)</v>|<v ?/>)?</c>"
)


def mended(data: bytes, kind: Kind) -> bytes:
    mend = {"docx": _word, "odt": _odt, "xlsx": _workbook, "rtf": _rtf, "html": _html}.get(kind)
    return mend(data) if mend else data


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


def _word(data: bytes) -> bytes:
    package = zipfile.ZipFile(io.BytesIO(data))
    names = package.namelist()
    if _BODY not in names:
        return data
    body = package.read(_BODY)
    notes = b"".join(package.read(name) for name in _NOTES if name in names)
    if (new := _with_notes(_with_levels(body), notes)) == body:
        return data
    return _rewritten(package, {_BODY: new} | dict.fromkeys(_NOTES, b"<none/>"))


def _with_notes(body: bytes, notes: bytes) -> bytes:
    """xberg numbers notes and their marks differently, so the notes become last paragraphs."""
    texts = {}
    for note in re.split(rb"</w:(?:foot|end)note>", notes):
        if name := re.search(rb'<w:(foot|end)note [^<>]*?w:id="(\d+)"', note):
            words = re.findall(rb"<w:t(?: [^<>]*)?>([^<]*)|</w:p>", note)
            texts[name.groups()] = b"".join(word or b" " for word in words).strip()
    added: list[bytes] = []

    def numbered(mark: re.Match[bytes]) -> bytes:
        number = f"{_NOTE}{len(added) + 1}{_NOTE}".encode()
        text = texts.get(mark.groups(), b"")
        added.append(b"<w:p><w:r><w:t>%s: %s</w:t></w:r></w:p>" % (number, text))
        return b"<w:t>%s</w:t>" % number

    body = re.sub(rb'<w:(foot|end)noteReference [^<>]*?w:id="(\d+)"[^<>]*/>', numbered, body)
    return body.replace(b"</w:body>", b"".join(added) + b"</w:body>")


def _with_levels(body: bytes) -> bytes:
    """xberg flattens a sub-list that has a numbering or a style of its own."""

    def marked(properties: re.Match[bytes]) -> bytes:
        direct = re.search(rb'<w:ilvl w:val="(\d)"', properties[0])
        styled = re.search(rb'<w:pStyle w:val="List(?:Bullet|Number)([1-9])?"', properties[0])
        level = max(int(direct[1]) if direct else -1, int(styled[1] or 1) - 1 if styled else -1)
        return properties[0] + f"<w:r><w:t>{LEVEL}{level}</w:t></w:r>".encode() * (level >= 0)

    if not re.search(rb'w:ilvl w:val="[1-8]"|"List(Bullet|Number)[2-9]"', body):
        return body
    return re.sub(rb"(?s)<w:pPr>(?:(?!<w:pPr>).)*?</w:pPr>(?!</w:pPrChange)", marked, body)


def _odt(data: bytes) -> bytes:
    """xberg puts all the marks of notes on every paragraph, so the notes become last paragraphs."""
    package = zipfile.ZipFile(io.BytesIO(data))
    added: list[bytes] = []

    def numbered(note: re.Match[bytes]) -> bytes:
        number = f"{_NOTE}{len(added) + 1}{_NOTE}".encode()
        body = note[0].partition(b"<text:note-body")[2].partition(b">")[2]
        spaced = re.sub(rb"</text:p>|<text:(?:s|tab|line-break)\b[^<>]*/>", b" ", body)
        text = b" ".join(re.sub(rb"<[^<>]*>", b"", spaced).split())
        added.append(b"<text:p>%s: %s</text:p>" % (number, text))
        return number

    note = rb"(?s)<text:note (?:(?!<text:note ).)*?</text:note>"
    content = re.sub(note, numbered, package.read("content.xml"))
    content = content.replace(b"</office:text>", b"".join(added) + b"</office:text>")
    return _rewritten(package, {"content.xml": content}) if added else data


def _workbook(data: bytes) -> bytes:
    """xberg gives 7 for 007, 0.15 for 15%, and nothing for a formula that has no saved value."""
    book = zipfile.ZipFile(io.BytesIO(data))
    formats = _number_formats(book.read(_STYLES)) if _STYLES in book.namelist() else {}

    def as_typed(cell: re.Match[bytes]) -> bytes:
        about = dict(re.findall(rb'\b([rst])="(\w+)"', cell[1]))
        code = formats.get(about.get(b"s", b"")) if about.get(b"t", b"n") == b"n" else None
        if cell[3] and code:
            text = _shown(Decimal(cell[3].decode()), code).encode()
        elif cell[2] and not cell[3] and about.get(b"t") != b"str":
            text = b"=" + cell[2]
        else:
            return cell[0]
        place = re.sub(rb' t="\w+"', b"", cell[1])
        return b'<c%s t="inlineStr"><is><t>%s</t></is></c>' % (place, text)

    changed = {}
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, book.namelist()):
        old = book.read(name)
        if (formats or b"</f>" in old) and (new := _CELL.sub(as_typed, old)) != old:
            changed[name] = new
    return _rewritten(book, changed) if changed else data


def _number_formats(styles: bytes) -> dict[bytes, str]:
    """By style number, the formats that pad with zeros or show a percentage."""
    codes = _PERCENTS.copy()
    for tag in re.findall(rb"<numFmt [^<>]*>", styles):
        about = dict(re.findall(rb'\b(numFmtId|formatCode)="([^"]*)"', tag))
        codes[about.get(b"numFmtId", b"")] = about.get(b"formatCode", b"")
    used = re.findall(rb'<xf [^<>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2])
    return {
        b"%d" % style: codes[each].decode()
        for style, each in enumerate(used)
        if re.fullmatch(rb"00{1,30}|0(\.0{1,30})?%", codes.get(each, b""))
    }


def _shown(number: Decimal, code: str) -> str:
    if code.endswith("%"):  # with all its digits, but not the noise of binary fractions
        return f"{float(number * 100):.13g}%"
    is_whole = number == number.to_integral_value()
    return f"{number:f}".zfill(len(code)) if is_whole else str(number)


def _rewritten(package: zipfile.ZipFile, changed: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(output := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            copy.writestr(name, changed.get(name) or package.read(name))
    return output.getvalue()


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
