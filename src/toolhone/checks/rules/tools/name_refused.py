import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import Target, refusers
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
    if who := refusers(corpus, lambda target: _faults(tool, target)):
        faults = dict.fromkeys(fault for target in who.targets for fault in _faults(tool, target))
        yield Problem(message=f"{who} the name: it {listing(faults)}.", severity=who.severity)


def _faults(tool: ToolSpec, target: Target) -> list[str]:
    name, faults = tool.name, []
    if target.name_letters and (odd := re.search(f"[^{target.name_letters}]", name)):
        faults.append(f"contains {show(odd[0])}")
    elif target.name_start and not re.match(f"[{target.name_start}]", name):
        faults.append(f"starts with {show(name[0])}")
    prefix = target.name_prefix.format(server=tool.origin.server)
    is_client_of_another_shape = target.name_prefix and tool.origin.shape != "mcp"
    if 0 < target.name_length < len(prefix + name) and not is_client_of_another_shape:
        behind = f", behind the server name `{tool.origin.server}`" * bool(tool.origin.server)
        faults.append(f"has {len(name)} characters{behind}")
    return faults
