"""The files behind a run."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from toolhone.core.walk import walk
from toolhone.sources import Source

CODE = (
    *(".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".go", ".rs", ".rb", ".php"),
    *(".sh", ".java", ".kt", ".cs", ".swift", ".lua", ".sql", ".jar", ".wasm"),
)

_MOST_WALKED = 5_000  # files in one folder, since a server may be started from a home folder


def code_digest(source: Source) -> str:
    """Of the files that a source names and all code near them, as imports cannot be followed."""
    if source.kind not in ("python", "command"):
        return ""
    base, target = source.cwd or Path.cwd(), source.target
    words = [target.rpartition(":")[0]] if isinstance(target, str) else target
    named = [base / word for word in words if os.path.isfile(base / word)]  # noqa: PTH113
    folders = dict.fromkeys([base, *(file.parent for file in named if file.suffix in CODE)])
    near = (file for folder in folders for file in islice(walk(folder), _MOST_WALKED))
    return files_digest([*named, *(file for file in near if file.suffix in CODE)])


def files_digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with suppress(OSError), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
