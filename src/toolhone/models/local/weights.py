"""Find a model's GGUF file: on disk, in the cache, or by one download."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import CacheNotFound, LocalEntryNotFoundError

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import not_found, unwritable
from toolhone.core.text import listing, shorten

DEFAULT_REPO = "ibm-granite/granite-4.0-350m"

_REPO = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:[:/](.+))?")
_PREFERRED = ("q4_k_m", "q8_0")
_PART = re.compile(r"-(\d{5})-of-\d{5}(?=\.gguf$)")


def find_weights(wanted: str) -> Path:
    """`wanted` is nothing for the default model, a file, `OWNER/REPO` or `OWNER/REPO:QUANT`."""
    if wanted in ("", DEFAULT_REPO):
        return _default_weights()
    path = Path(os.path.expanduser(wanted))  # noqa: PTH111 (Path's own raises on an unknown user)
    if path.is_dir():
        return path / _choose([file.name for file in path.iterdir()], "", wanted)
    if path.exists():
        return path
    repo = _REPO.fullmatch(wanted)
    # A mistyped path is not sent to the hub as a name.
    if not repo or path.parent.is_dir() or repo[1].lower().endswith(".gguf"):
        raise not_found(path)
    return _from_hub(repo[1], repo[2] or "")


def _default_weights() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toolhone"
    target = cache / "granite-4.0-350m-q8_0.gguf"
    if target.is_file():
        return target
    from toolhone.models.local.convert import FILES, convert_granite

    print(f"Fetching and converting {DEFAULT_REPO} (705 MB). This happens once.", file=sys.stderr)
    folder = _download(DEFAULT_REPO, list(FILES))
    draft = target.with_suffix(f".{os.urandom(6).hex()}.tmp")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        for left in cache.glob(f"{target.stem}.*.tmp"):  # by a conversion that was killed
            if time.time() - left.stat().st_mtime > 600:
                left.unlink(missing_ok=True)
        convert_granite(folder, draft)
        draft.replace(target)
    except OSError as error:
        raise unwritable(target, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return target


def _from_hub(repo: str, pattern: str) -> Path:
    try:
        first = _choose(_cached_files(repo), pattern, repo)
    except ToolhoneError:
        with _fetching(repo):
            names = hub.list_repo_files(repo)
        first = _choose(names, pattern, repo)
    return _download(repo, _parts(first)) / first


def _cached_files(repo: str) -> list[str]:
    try:
        revisions = [
            r for one in hub.scan_cache_dir().repos if one.repo_id == repo for r in one.revisions
        ]
    except CacheNotFound:
        return []
    return [f.file_path.relative_to(r.snapshot_path).as_posix() for r in revisions for f in r.files]


def _choose(names: list[str], pattern: str, place: str) -> str:
    """The file that `pattern` names, or the usual quantisation. Of a split model, the first."""
    models = sorted(
        name
        for name in names
        if name.lower().endswith(".gguf")
        and "mmproj" not in name.lower()
        and _parts(name)[0] == name
    )
    for part in (pattern.lower(),) if pattern else (*_PREFERRED, ""):
        if matching := [name for name in models if part in name.lower()]:
            return min(matching, key=len)
    raise ToolhoneError(
        "MODEL_NOT_FOUND",
        f"{place} has no GGUF file" + (f" that matches `{pattern}`." if pattern else "."),
        f"It has {listing(models)}." if models else "Name one that has; theirs often end in -GGUF.",
    )


def _parts(name: str) -> list[str]:
    if not (part := _PART.search(name)):
        return [name]
    total = int(part[0][-5:])
    return [_PART.sub(f"-{n:05}-of-{total:05}", name) for n in range(1, total + 1)] or [name]


def _download(repo: str, names: list[str]) -> Path:
    """The folder that holds these files. The hub's cache is atomic, and is asked first."""
    for name in names:
        try:
            path = hub.hf_hub_download(repo, name, local_files_only=True)
        except LocalEntryNotFoundError:
            with _fetching(repo):
                path = hub.hf_hub_download(repo, name)
    return Path(path).parents[names[-1].count("/")]


@contextmanager
def _fetching(repo: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's own, its HTTP client's, or the disk's
        cause = shorten(str(error.__cause__ or error), 200).rstrip(".")
        raise ToolhoneError(
            "DOWNLOAD_FAILED",
            f"{repo} could not be fetched from Hugging Face: {cause}.",
            "Check the name, the network and the free disk space, and run again. "
            "With no network, copy a GGUF file here and use `--model local:FILE`.",
        ) from None
