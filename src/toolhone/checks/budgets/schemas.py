"""Find a schema that is defined again outside the file that owns it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from toolhone.checks.budgets.duplicates import content_key, scope
from toolhone.checks.budgets.project import Project
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import TextFile
from toolhone.checks.skills.markdown import slug

_FEWEST_FIELDS = 3
_MOST_FIELDS = 0.75  # the share of the owner's fields that makes a copy
_FIELD = r"""(?m)(?:^|[{,])[ \t-]*["']?([A-Za-z_][\w-]{0,63})["']?\??[ \t]*:"""
_KEYWORDS = """type properties required items enum description title default format pattern minimum
maximum minLength maxLength minItems maxItems additionalProperties examples const anyOf oneOf"""


class Shape(NamedTuple):
    """A code block or a table, and the fields that it lists."""

    text: TextFile
    line: int
    content: str
    heading: str
    fields: frozenset[str]

    def declares(self, name: str) -> bool:
        keyword = r"""\b(?:class|interface|type|struct|message)\s+|title["']?:\s*["']?"""
        pattern = rf"(?:{keyword}){re.escape(name)}\b"
        return re.search(pattern, self.content) is not None

    @property
    def key(self) -> str:
        return content_key([self.content])


class Stray(NamedTuple):
    name: str
    owner: str
    shape: Shape


def stray_schemas(corpus: Corpus) -> list[Stray]:
    project = corpus.derive(Project)
    if not project.settings.schemas:
        return []
    shapes = [shape for text in scope(corpus) for shape in _shapes(text)]
    found = []
    for name, pattern in project.settings.schemas.items():
        owners = project.match(pattern)
        fields = _owned_fields(name, [shape for text in owners for shape in _shapes(text)])
        enough = max(_FEWEST_FIELDS, _MOST_FIELDS * len(fields))
        found += [
            Stray(name, pattern, shape)
            for shape in shapes
            if owners and shape.text not in owners
            if shape.declares(name) or len(shape.fields & fields) >= enough
        ]
    return found


def _owned_fields(name: str, shapes: list[Shape]) -> frozenset[str]:
    """Those of the shape that bears the name, or else of the owner's largest."""
    named = [s for s in shapes if s.declares(name) or slug(name) in slug(s.heading)]
    return max((shape.fields for shape in named or shapes), key=len, default=frozenset())


def _shapes(text: TextFile) -> Iterator[Shape]:
    if not text.is_markdown:
        yield Shape(text, 1, text.content, "", _fields(text.content))
    for kind, run in groupby(text.page.blocks, lambda block: block.kind):
        blocks = list(run)
        heading = "".join(blocks[0].headings[-1:])
        if kind == "code":
            yield from (Shape(text, b.line, b.text, heading, _fields(b.text)) for b in blocks)
        elif kind == "row":
            names = frozenset(block.text.partition(" | ")[0].strip("` ") for block in blocks)
            yield Shape(text, blocks[0].line, "\n".join(b.text for b in blocks), heading, names)


def _fields(code: str) -> frozenset[str]:
    names = frozenset(re.findall(_FIELD, code))
    return names.difference(_KEYWORDS.split()) if "properties" in names else names
