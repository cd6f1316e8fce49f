"""Tell what a document is, from its content and its name."""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import PurePath
from typing import Literal, get_args

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import decode, encoding_of, too_large

Binary = Literal["pdf", "docx", "doc", "odt", "rtf", "epub", "xlsx", "pptx"]
Kind = Literal[Binary, "html", "ipynb", "latex", "rst", "org", "typst", "markdown", "text"]

_OTHER_SUFFIXES = {
    "xlsx": "xlsm",
    "pptx": "pptm ppsx ppsm potx potm",
    "html": "htm xhtml",
    "latex": "tex",
    "typst": "typ",
    "markdown": "md",
    "text": "txt",
}
SUFFIXES: dict[str, Kind] = {
    f".{suffix}": kind
    for kind in get_args(Kind)
    for suffix in (kind, *_OTHER_SUFFIXES.get(kind, "").split())
}
_PARTS: dict[str, Kind] = {
    "word/": "docx",
    "xl/": "xlsx",
    "ppt/": "pptx",
    "META-INF/container.xml": "epub",
    "content.xml": "odt",
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_GUESSED = "It is not UTF-8, and was read as Chinese (GB18030). If that is wrong, save it as UTF-8."
_HTML = re.compile(rb"(?i)\W*(<\?xml[^>]*>\s*)?<(!doctype html|html)")


def detect(data: bytes, name: str, forced: Kind | None, unpacked_limit: int) -> Kind:
    if not data.strip():
        raise ToolhoneError("EMPTY", f"{name} is empty.", "Get the file again.")
    shown = _packed(data, name, unpacked_limit) if data.startswith(b"PK") else _marked(data, name)
    claimed = SUFFIXES.get(PurePath(name).suffix.lower())
    if forced or not claimed:
        return forced or shown or "text"
    if shown == claimed or (claimed not in get_args(Binary) and shown in (None, "html")):
        return claimed
    raise ToolhoneError(
        "MISLABELLED",
        f"{name} is named as {claimed}, but holds {shown or 'something else, or is cut off'}.",
        f'Rename it, or convert it with `type` "{shown}".'
        if shown
        else "Get the file again, or give its real `type`.",
    )


def text_of(data: bytes, name: str, charset: str = "") -> tuple[str, list[str]]:
    """The text, and a note if its encoding was guessed.

    A byte order mark decides; then UTF-8, the declared character set and GB18030 are tried.
    """
    if encoding_of(data) != "utf-8":
        return decode(data, name), []
    if b"\0" in data:
        message = f"{name} is in no format that can be converted."
        raise ToolhoneError("UNSUPPORTED", message, "Save it as PDF, DOCX, XLSX, PPTX or text.")
    declared = re.search(rb"""(?i)<meta[^<>]{1,200}charset=["']?([\w-]+)""", data[:4096])
    charset = charset or (declared[1].decode() if declared else "")
    if re.fullmatch("(?i)iso-8859-1|latin-?1", charset):
        charset = "cp1252"  # as in browsers
    for encoding in ("utf-8", charset):
        with suppress(UnicodeError, LookupError):
            return decode(data.decode(encoding).encode(), name), []
    with suppress(UnicodeError):
        if _looks_chinese(data[: 2**20]):
            return decode(data.decode("gb18030").encode(), name), [_GUESSED]
    return decode(data, name), []  # which says where it is not UTF-8


def _looks_chinese(data: bytes) -> bool:
    """Western text and Shift-JIS often decode as GB18030 too, but to its rare characters."""
    characters = re.findall(rb"(?s)[\x80-\xff].?", data)
    common = re.compile(rb"[\xa1-\xf7][\xa1-\xfe]")  # the range of GB2312
    return 2 * sum(bool(common.match(each)) for each in characters) >= len(characters)


def encrypted(name: str) -> ToolhoneError:
    fix = "Ask the user for a copy with no password."
    return ToolhoneError("ENCRYPTED", f"{name} is encrypted with a password.", fix)


def _packed(data: bytes, name: str, limit: int) -> Kind | None:
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile:
        return None
    if sum(part.file_size for part in parts) > limit:
        raise too_large(f"Unpacked, {name}", limit)
    if re.search(rb"opendocument\.(?!text)", data[:100]):  # a spreadsheet or a presentation
        return None
    names = [part.filename for part in parts]
    return next((k for start, k in _PARTS.items() if any(n.startswith(start) for n in names)), None)


def _marked(data: bytes, name: str) -> Kind | None:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data or _is_locked_doc(data):
            raise encrypted(name)
        return "doc" if "WordDocument".encode("utf-16-le") in data else None
    start = data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(b"{\\rtf"):
        return "rtf"
    return "html" if _HTML.match(start) else None


def _is_locked_doc(data: bytes) -> bool:
    """Word's header starts a sector of the file, and has the flag `fEncrypted` in its 12th byte."""
    headers = re.finditer(rb"(?s)\xec\xa5.{9}(.)", data)
    return next((bool(h[1][0] & 1) for h in headers if h.start() % 64 == 0), False)
