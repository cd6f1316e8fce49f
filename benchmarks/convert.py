"""A mixed folder converted to Markdown, beside markitdown. Needs pandoc and LibreOffice."""

import sys
import tempfile
from pathlib import Path

from harness import ROOT, TOOLHONE, python_peer, race, verdict

sys.path.append(str(ROOT))
from tests.kits import documents

# One process and one converter for the whole folder, which is the peer's fastest use.
PEER = """
import sys, pathlib, markitdown
converter = markitdown.MarkItDown()
for file in sorted(pathlib.Path("in").iterdir()):
    pathlib.Path("peer", file.name + ".md").write_text(converter.convert(file).markdown, "utf-8")
"""
# Each run starts with no output, as a repeat would write nothing.
FRESH = ["sh", "-c", 'rm -rf "$0" && mkdir "$0" && exec "$@"']


def fill(folder, scratch):
    """A short and a long file of each main format, and one each of three others."""
    for name, size in (("short", 3), ("long", 60)):
        word = documents.word(scratch / f"{name}.docx", size)
        rows = [
            [f"{row:05}", "oolong", row * 0.25, documents.PROSE[: row % 40]]
            for row in range(size * 30)
        ]
        made = [word, documents.by_libreoffice(word, "pdf")]
        made += [documents.workbook(scratch / f"{name}.xlsx", documents.ROWS + rows)]
        made += [documents.slides(scratch / f"{name}.pptx", size // 2)]
        for file in made:
            file.rename(folder / file.name)
    for suffix in ("html", "epub", "ipynb"):
        documents.by_pandoc(scratch / f"page.{suffix}").rename(folder / f"page.{suffix}")


def main():
    python = python_peer("markitdown", "markitdown[pdf,docx,pptx,xlsx]==0.1.10") / "python"
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        (home / "in").mkdir()
        fill(home / "in", home)
        commands = {
            "toolhone": [*FRESH, "converted", *TOOLHONE, "kit", "convert", "in"],
            "markitdown": [*FRESH, "peer", python, "-c", PEER],
        }
        costs = race(commands, rounds=3, ok=(0,), cwd=home)
        for name, out in (("toolhone", "converted"), ("markitdown", "peer")):
            cost, sizes = costs[name], [file.stat().st_size for file in (home / out).glob("*.md")]
            print(
                f"{name}: {cost.wall:.2f} s, {cost.cpu:.2f} s of CPU, {cost.megabytes:.0f} MB; "
                f"{len(sizes)} files, {sum(sizes):,} bytes of Markdown"
            )
    ours, peer = costs["toolhone"], costs["markitdown"]
    print(f"By CPU time: {peer.cpu / ours.cpu:.3g} times as fast")
    return verdict("Times as fast as markitdown", peer.wall / ours.wall, at_least=3)


if __name__ == "__main__":
    sys.exit(not main())
