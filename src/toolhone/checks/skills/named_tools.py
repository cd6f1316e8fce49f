"""The tools that a skill names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Library
from toolhone.checks.skills.markdown import Block
from toolhone.checks.wording.phrases import Phrases
from toolhone.core.skills import Skill

_NAME = re.compile(
    r"`(?:[\w-]{1,64}:)?([A-Za-z][\w-]{0,127})(?:\([^`]{0,200}\))?`"
    r"|(?<![\w./`-])([a-zA-Z][a-zA-Z0-9-]{0,63}_[\w-]{1,127})(?![\w/`-]|\.\w)",
    re.ASCII,
)
_CALLED = Phrases(
    r"(?:call(?:s|ing)?|invok(?:e|es|ing)|tools?:?)(?: the)?$", r"(?:[调調]用|呼叫|工具) ?$"
)
_USED = Phrases(r"(?:use|using|run|with|via|through)(?: the)?$", r"(?:使?用|[通透][过過]) ?$")
_IS_TOOL = re.compile(r" (?:MCP )?tool\b| ?工具")


class Named(NamedTuple):
    name: str  # less any `mcp__server__`
    block: Block
    before: str
    after: str
    server: str

    @property
    def is_called(self) -> bool:
        return bool(self.server or _CALLED.search(self.before) or _IS_TOOL.match(self.after))

    @property
    def is_used(self) -> bool:
        return bool(_USED.search(self.before))


def named_tools(corpus: Corpus) -> dict[Skill, list[Named]]:
    """Every name in each skill's prose that could be a tool's. Empty if no tools are audited."""
    bundles = corpus.derive(Library).bundles if corpus.tools else {}
    return {
        skill: [named for block in bundle.main.page.blocks for named in _names(block)]
        for skill, bundle in bundles.items()
    }


def _names(block: Block) -> Iterator[Named]:
    if block.kind == "code":
        return
    for found in _NAME.finditer(block.text):
        name, server, (start, end) = found[1] or found[2], "", found.span()
        if name.startswith("mcp__") and name.count("__") > 1:
            _, server, name = name.split("__", 2)
        before, after = block.text[max(0, start - 30) : start], block.text[end : end + 30]
        yield Named(name, block, before, after, server)
