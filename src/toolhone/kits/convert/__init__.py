"""One tool that turns files, folders and web pages into Markdown."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from toolhone.core.tools import ToolResult
from toolhone.kits.convert.batch import MEGABYTES, SECONDS, Converter
from toolhone.kits.convert.detect import Kind
from toolhone.kits.root import Root
from toolhone.toolset.toolset import Toolset

Limit = Annotated[float, Field(gt=0)]
Sources = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1, max_length=1000)]


def toolset(
    root: Path,
    *,
    served: bool = False,
    allow_private: bool = False,
    max_megabytes: Limit = MEGABYTES,
    timeout: Limit = SECONDS,
    encoding: str = "",
) -> Toolset:
    """Turn documents, folders and web pages into Markdown files."""
    tools = Toolset("convert")
    converter = Converter(
        Root(root, confined=served), allow_private, max_megabytes, timeout, encoding
    )

    @tools.tool(
        effect="idempotent",
        annotations={"openWorldHint": True},
        use_when="you must read a PDF, an Office file, an e-book, a notebook or a web page",
    )
    async def convert_to_markdown(
        sources: Sources, type: Kind | None = None, output_folder: str = "converted"
    ) -> ToolResult:
        """Convert documents to Markdown files, and return each one's path, size and outline.

        Nothing is overwritten, so a repeat is safe. If a source fails, the rest are still
        converted, and the error lists both. It does no OCR.

        Args:
            sources: Files, folders or http(s) URLs, such as ["report.pdf"].
            type: What the sources are. Give it only if detection was wrong.
            output_folder: Where the Markdown and its images go.
        """
        batch = await converter.convert(sources, converter.root.target(output_folder), type)
        return batch.result()

    return tools
