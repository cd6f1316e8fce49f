import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import TARGETS, limits, named
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, show
from toolhone.core.tools import ToolSpec

_PLAINLY_FINE = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,30}")


@rule(Category.PORTABILITY, Severity.WARNING)
def name_refused(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A provider or a client refuses a tool's name.

    MCP allows dots and 128 characters, but most APIs do not, and one bad name fails the whole
    request. Clients put the server's name in front, and that counts towards their limit.

    Fix: Use only letters, digits, `_` and `-`, start with a letter, and stay under 50 characters.
    """
    if not tool.name or (_PLAINLY_FINE.fullmatch(tool.name) and not tool.origin.server):
        return
    faults = {target: found for target in TARGETS if (found := _faults(tool, target))}
    if who := named(corpus, *faults):
        each = dict.fromkeys(fault for found in faults.values() for fault in found)
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", tool.name).strip("_")
        yield Problem(
            message=f"{who} the name: it {listing(each)}.",
            fix=f"Rename it `{plain}`."
            if plain != tool.name and _PLAINLY_FINE.fullmatch(plain)
            else "",
            severity=who.severity,
        )


def _faults(tool: ToolSpec, target: str) -> list[str]:
    name, server, faults = tool.name, tool.origin.server, []
    letters, start = limits("name letters").get(target), limits("name start").get(target)
    if letters and (odd := re.search(f"[^{letters}]", name)):
        faults.append(f"contains {show(odd[0])}")
    elif start and not re.match(f"[{start}]", name):
        faults.append(f"starts with {show(name[0])}")
    prefix = limits("name prefix").get(target, "")
    if prefix and tool.origin.shape != "mcp":
        return faults  # a client sees only MCP's tools
    if 0 < limits("name length").get(target, 0) < len(prefix.format(server=server) + name):
        behind = f", behind the server name `{server}`" if server else ""
        faults.append(f"has {len(name)} characters{behind}")
    return faults
