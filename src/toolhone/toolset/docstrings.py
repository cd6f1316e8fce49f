"""Descriptions from a docstring in Google, NumPy or reST style."""

import inspect
import re

import docstring_parser

# What is for the schema or for Python callers. Any other section was written to be read, and the
# parser would drop those that it does not know.
_TITLES = r"(?:Args|Arguments|Parameters|Params|Raises)"
_NOT_FOR_THE_MODEL = re.compile(
    rf"^{_TITLES}:[ ]*\n(?:[ ].*\n|\n)*"
    rf"|^{_TITLES}\n-+\n(?:(?!.+\n-+\n).*\n)*"
    r"|^:(?:param|type|raises?|rtype)\b.*\n(?:[ ].*\n)*",
    re.MULTILINE,
)
_LISTS_PARAMETERS = re.compile(r"^(?:Args|Arguments|Parameters|Params):? *$", re.MULTILINE)


def tool_description(docstring: str) -> str:
    rest = inspect.cleandoc(docstring) + "\n"
    # Parameters in a form that the parser cannot read stay in the text, rather than being lost.
    if not _LISTS_PARAMETERS.search(rest) or parameter_descriptions(docstring):
        rest = _NOT_FOR_THE_MODEL.sub("\n", rest)
    paragraphs = re.split(r"\n{2,}", re.sub(r"(?m)^:returns?:", "Returns:", rest).strip())
    return "\n".join(map(_unwrapped, paragraphs))


def parameter_descriptions(docstring: str) -> dict[str, str]:
    documented = docstring_parser.parse(docstring).params
    return {entry.arg_name: _unwrapped(entry.description or "") for entry in documented}


def _unwrapped(paragraph: str) -> str:
    """Prose goes on one line. Lists, tables and indented blocks keep theirs."""
    is_prose = not re.search(r"(?m)^(?:[ |]|[-*] |---|\d+\. )", paragraph)
    return paragraph.replace("\n", " ") if is_prose else paragraph
