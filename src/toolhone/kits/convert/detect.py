"""Tell what a document is, from its content and its name."""

import io
import re
import zipfile
from pathlib import PurePath
from typing import Literal, get_args

import webencodings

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


def text_of(data: bytes, name: str, charset: str = "") -> str:
    """In the character set that it declares, or else `charset`. None is ever guessed."""
    if encoding_of(data) == "utf-8" and b"\0" in data:
        message = f"{name} is in no format that can be converted."
        raise ToolhoneError("UNSUPPORTED", message, "Save it as PDF, DOCX, XLSX, PPTX or text.")
    try:
        return decode(data, name)
    except ToolhoneError as error:
        fix = "Save it as UTF-8, or give the kit its encoding, as in `kit:convert?encoding=gbk`."
        unknown = ToolhoneError(error.code, error.message, fix)
    declared = re.search(rb"""(?i)<meta[^<>]{1,200}charset=["']?([\w-]+)""", data[:4096])
    try:
        label = declared[1].decode() if declared else charset
        return decode(webencodings.decode(data, label, "strict")[0].encode(), name)
    except (UnicodeError, LookupError):
        raise unknown from None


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
