"""Convert many sources side by side, and say what became of each."""

import asyncio
import hashlib
import itertools
import mimetypes
import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, unquote_to_bytes, urljoin, urlsplit

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes, unwritable, write_atomic
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import listing, plural, shorten
from toolhone.core.tools import ToolResult
from toolhone.kits.convert import readers, web
from toolhone.kits.convert.detect import SUFFIXES, Kind, detect
from toolhone.kits.results import failure, success
from toolhone.kits.root import Root
from toolhone.toolset.errors import ToolError

MEGABYTES, SECONDS = 100, 120  # the default limits, for each source
AT_ONCE = 4
UNPACKED_TIMES = 5  # the limit on unpacked size, as a multiple of that on size
MOST_HEADINGS = 20
MOST_FETCHED_IMAGES = 50

_FENCED = re.compile(r"(?ms)^(```|~~~).*?(?:^\1|\Z)")
_WEB_KINDS: dict[str, Kind] = {"text/html": "html", "application/xhtml+xml": "html"}

Source = Path | str  # a file, or a URL


@dataclass
class Conversions:
    converted: list[dict[str, Any]] = field(default_factory=list)
    failed: list[dict[str, str]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # in a folder, and of no known type

    def fail(self, source: str, error: ToolhoneError) -> None:
        about = {"code": error.code, "message": error.message, "fix": error.fix}
        self.failed.append({"source": mask_secrets(source), **about})

    def result(self) -> ToolResult:
        total = plural(len(self.converted) + len(self.failed), "source")
        lines = [f"Converted {len(self.converted):,} of {total}."]
        lines += [f"FAILED {f['source']} [{f['code']}]: {f['message']}" for f in self.failed]
        for done in self.converted:
            images = f", {plural(done['images'], 'image')}" if done["images"] else ""
            lines.append(f"{done['source']} -> {done['path']} ({done['bytes']:,} bytes{images})")
            lines += [f"  {text}" for text in (" | ".join(done["outline"]), *done["notes"]) if text]
        if self.skipped:
            lines.append(f"Passed over, as of no known type: {listing(self.skipped)}.")
        if not self.failed:
            return success(lines, vars(self))
        code = self.failed[0]["code"] if len(self.failed) == 1 else "CONVERSION_FAILED"
        fixes = list(dict.fromkeys(f"{each['code']}: {each['fix']}" for each in self.failed))
        error = ToolError(
            "\n".join(lines),
            fix=fixes if len(self.failed) > 1 else self.failed[0]["fix"],
            code="PARTLY_FAILED" if self.converted else code,
        )
        return failure(error, vars(self))


@dataclass(frozen=True)
class Converter:
    root: Root
    allow_private: bool
    megabytes: float
    seconds: float
    encoding: str = ""  # of text that is not UTF-8 and declares none

    async def convert(
        self, names: Sequence[str], folder: Path, kind: Kind | None, originals: Path | None = None
    ) -> Conversions:
        """With `originals`, each source is also copied there."""
        batch, turns = Conversions(), asyncio.Semaphore(AT_ONCE)

        async def read(source: Source) -> tuple[str, readers.ConvertedFile] | ToolhoneError:
            try:
                async with turns, asyncio.timeout(self.seconds):
                    return await self._read(source, kind, folder, originals)
            except ToolhoneError as error:
                return error
            except TimeoutError:
                fix = "Split it, or ask the user to raise the kit's `timeout`."
                return ToolhoneError("TIMEOUT", f"It took more than {self.seconds:g} s.", fix)
            except Exception as error:  # parsers raise all sorts on a damaged file
                return readers.damaged("It", f"{type(error).__name__}: {error}")

        sources = self._sources(names, [folder, originals or folder], batch)
        async with asyncio.TaskGroup() as group:
            # Saved in order, so that the same source gets the plain name each time.
            for source, task in [(each, group.create_task(read(each))) for each in sources]:
                label = self.root.label(source) if isinstance(source, Path) else source
                try:
                    if isinstance(outcome := await task, ToolhoneError):
                        raise outcome
                    batch.converted.append(self._save(label, folder, *outcome))
                except ToolhoneError as error:
                    batch.fail(label, error)
        return batch

    def _sources(self, names: Sequence[str], own: list[Path], batch: Conversions) -> list[Source]:
        found: list[Source] = []
        for name in names:
            try:
                is_url = re.match("(?i)https?://", name)
                found += [name] if is_url else self._files(self.root.existing(name), own, batch)
            except ToolhoneError as error:
                batch.fail(name, error)
        named = {self.root.label(each) for each in found if isinstance(each, Path)}
        batch.skipped = [label for label in batch.skipped if label not in named]
        return list(dict.fromkeys(found))

    def _files(self, path: Path, own: list[Path], batch: Conversions) -> list[Path]:
        if path.is_file():
            return [path]
        outputs = [folder for folder in own if not path.is_relative_to(folder)]
        files = []
        for file in self.root.files(path):
            is_hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            if is_hidden or any(map(file.is_relative_to, outputs)):
                continue
            if file.suffix.lower() in SUFFIXES:
                files.append(file)
            else:
                batch.skipped.append(self.root.label(file))
        if not files:
            fix = "Name another folder, or name the files themselves."
            raise ToolhoneError("EMPTY", "The folder has no document of a known type.", fix)
        return files

    async def _read(
        self, source: Source, kind: Kind | None, folder: Path, originals: Path | None
    ) -> tuple[str, readers.ConvertedFile]:
        if isinstance(source, Path):
            name, data, charset = PurePosixPath(source.name), read_bytes(source, self._limit), ""
        else:
            got = await self._fetch(source)
            source, data, charset, url = got.url, got.data, got.charset, urlsplit(got.url)
            name = PurePosixPath(PurePosixPath(unquote(url.path)).name or f"{url.netloc}.html")
            if not kind and got.media_type in _WEB_KINDS and not data.startswith((b"%PDF", b"PK")):
                name = PurePosixPath(re.sub(r"(?i)(\.html?)?$", ".html", name.name, count=1))
        if originals:
            save_new(originals, name.stem, name.suffix, data)
        kind = detect(data, name.name, kind, self._limit * UNPACKED_TIMES)
        trusted = isinstance(source, Path) and not self.root.confined
        document = await readers.read(
            data, kind, name.name, charset=charset or self.encoding, trusted=trusted
        )
        if not re.sub(r"!\[[^\]\n]*\]\([^)\n]*\)", "", document.markdown).strip():
            raise _no_text(name.name, scanned=kind == "pdf" and b"/Image" in data)
        if kind != "text":
            await self._keep_images(document, source, folder)
        return name.stem if name.suffix.lower() in SUFFIXES else name.name, document

    async def _keep_images(
        self, document: readers.ConvertedFile, source: Source, folder: Path
    ) -> None:
        shown = _FENCED.sub("", document.markdown)
        moved = {}
        for count, link in enumerate(dict.fromkeys(m[2] for m in readers.IMAGE.finditer(shown))):
            image = document.images.get(link)
            with suppress(ToolhoneError, ValueError):
                image = image or await self._linked(link.strip("<>"), source, count)
            if image:
                saved = save_image(self.root.target(folder / "images"), *image)
                moved[link] = f"images/{saved.name}"
            elif "://" not in link:
                document.notes.append(f"The image {shorten(link)} was not saved.")
        text = readers.IMAGE.sub(lambda m: m[1] + moved.get(m[2], m[2]), document.markdown)
        if isinstance(source, str):  # a page's relative links would lead nowhere
            relative = r"(?<=\]\()(?!images/|#|//|\w+:)[^)\s<]+"
            text = re.sub(relative, lambda link: urljoin(source, link[0]), text)
        document.markdown = text
        document.images.clear()  # a batch must not hold them all

    async def _linked(self, link: str, source: Source, count: int) -> tuple[bytes, str] | None:
        """An image that a document points to: in the link itself, near its file, or on its site."""
        if link.startswith("data:"):
            head, _, body = link[5:].partition(",")
            data = b64decode(body) if head.endswith(";base64") else unquote_to_bytes(body)
            media_type = head.partition(";")[0]
        elif isinstance(source, Path):
            data, media_type = b"", mimetypes.guess_type(link)[0] or ""
            if media_type.startswith("image/") and "://" not in link:
                data = read_bytes(self.root.existing(source.parent / unquote(link)), self._limit)
        else:
            url = urljoin(source, link)
            if urlsplit(url).netloc != urlsplit(source).netloc or count >= MOST_FETCHED_IMAGES:
                return None
            got = await self._fetch(url)
            data, media_type = got.data, got.media_type
        is_image = data and media_type.startswith("image/")
        return (data, mimetypes.guess_extension(media_type) or "") if is_image else None

    def _save(
        self, source: str, folder: Path, stem: str, document: readers.ConvertedFile
    ) -> dict[str, Any]:
        data = (document.markdown.strip("\n") + "\n").encode(errors="replace")
        headings = re.findall(r"(?m)^#{1,3} .+", _FENCED.sub("", document.markdown))
        more = [f"{len(headings) - MOST_HEADINGS:,} more"] if len(headings) > MOST_HEADINGS else []
        return {
            "source": mask_secrets(source),
            "path": self.root.label(save_new(folder, stem, ".md", data)),
            "bytes": len(data),
            "images": len(set(re.findall(r"images/[0-9a-f]{12}\b", document.markdown))),
            "outline": [*map(shorten, headings[:MOST_HEADINGS]), *more],
            "notes": document.notes[:10],
        }

    async def _fetch(self, url: str) -> web.Download:
        public_only = self.root.confined and not self.allow_private
        return await web.fetch(url, self._limit, public_only=public_only)

    @property
    def _limit(self) -> int:
        return int(self.megabytes * 2**20)


def _no_text(name: str, *, scanned: bool) -> ToolhoneError:
    if scanned:
        fix = "Run OCR on it first, as with `ocrmypdf in.pdf out.pdf`, and convert the result."
        return ToolhoneError("SCANNED_PDF", f"{name} has pictures but no text: it is a scan.", fix)
    fix = "Check that it has text. A page that scripts fill in must be saved from a browser."
    return ToolhoneError("EMPTY", f"{name} gave no text, so no Markdown was written.", fix)


def save_new(folder: Path, stem: str, suffix: str, data: bytes) -> Path:
    """`name.md`, or if that holds something else, `name-2.md`. The same content is saved once."""
    stem = re.sub(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]+', "-", stem)[:60].strip(".- ") or "untitled"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while True:
            path = folder / (next(names) + suffix)
            if _claim(path, data) or _holds(path, data):
                return path
    except OSError as error:
        raise unwritable(folder, error) from None


def save_image(folder: Path, data: bytes, suffix: str) -> Path:
    """Named by its content, so that documents can share one folder of images."""
    suffix = suffix.lower() if re.fullmatch(r"\.\w{1,5}", suffix) else ".bin"
    return save_new(folder, hashlib.sha256(data).hexdigest()[:12], suffix, data)


def _claim(path: Path, data: bytes) -> bool:
    try:
        path.touch(exist_ok=False)  # only one process can, and it follows no link
    except FileExistsError:
        return False
    try:
        write_atomic(path, data)
    except BaseException:
        path.unlink()
        raise
    return True


def _holds(path: Path, data: bytes) -> bool:
    is_plain = path.is_file() and not path.is_symlink()
    return is_plain and path.stat().st_size == len(data) and path.read_bytes() == data
