"""Read tool definitions from a file, or from every file in a folder that has some."""

import re
from pathlib import Path

from toolhone.core.documents import Document, parse_documents
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.text import listing
from toolhone.core.toollists import tools_in
from toolhone.core.tools import ToolSpec
from toolhone.core.walk import walk

_SUFFIXES = frozenset({".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml"})
_SIGN_OF_TOOLS = re.compile(r"""(?:inputSchema|input_schema|parameters\w*)["']?\s*:""")
_SURE_SIGN = re.compile(r"""(?:inputSchema|input_schema|\btools|eclarations)["']?\s*:""")


def read_tools(path: Path) -> list[ToolSpec]:
    """At least one tool, or an error that says why there is none."""
    if not path.is_dir():
        return tools_of(parse_documents(read_text(path), str(path)))
    if tools := [tool for file in walk(path) for tool in tools_if_any(file)]:
        return tools
    raise no_tools(f"The folder {path} has no JSON or YAML file with tool definitions.")


def tools_of(documents: list[Document]) -> list[ToolSpec]:
    """The tools of a file that the user named."""
    if tools := [tool for document in documents for tool in tools_in(document)]:
        return tools
    name, data = documents[0].name, documents[0].data
    if isinstance(data, dict) and isinstance(data.get("error"), dict):
        raise no_tools(f"{name} is an error reply: {data['error'].get('message')}.")
    if isinstance(data, dict) and isinstance(data.get("tools"), list):
        cause = "only a provider's built-in tools" if data["tools"] else "an empty list of tools"
        raise no_tools(f"{name} has {cause}.")
    keys = f" Its keys are {listing(data)}." if isinstance(data, dict) and data else ""
    raise no_tools(f"{name} defines no tools.{keys}")


def tools_if_any(path: Path) -> list[ToolSpec]:
    """The tools of a file met in a folder. It raises only if it may be a damaged tool list."""
    if path.suffix.lower() not in _SUFFIXES:
        return []
    try:
        text = read_text(path)
    except ToolhoneError:
        if "tool" in path.name.lower():
            raise
        return []
    if not (_SIGN_OF_TOOLS.search(text) or "tool" in path.name.lower()):
        return []
    try:
        documents = parse_documents(text, str(path))
    except ToolhoneError:
        if _SURE_SIGN.search(text):
            raise
        return []
    return [tool for document in documents for tool in tools_in(document, sure=False)]


def no_tools(message: str) -> ToolhoneError:
    return ToolhoneError(
        "NO_TOOLS",
        message,
        "Give an MCP `tools/list` result, or OpenAI, Anthropic, Gemini or Bedrock definitions. "
        "For a live server, put the command that starts it after `--`.",
    )
