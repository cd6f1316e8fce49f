import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.markdown import Block
from toolhone.checks.skills.named_tools import Named, named_tools
from toolhone.checks.wording.phrases import word_set
from toolhone.core.effects import verb_of
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import did_you_mean, listing
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

_OF_HOSTS = word_set(
    """bash read write edit glob grep task agent skill webfetch websearch todowrite askuserquestion
    web_search web_fetch apply_patch update_plan str_replace_based_edit_tool code_execution"""
)
_TOOL_LIKE = re.compile(r"[a-z][a-z0-9]*(?:[_-][a-z0-9]+|[A-Z][a-z0-9]+)+")


@rule(Category.LINKS, Severity.WARNING)
def skill_unknown_tool(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill tells the agent to call a tool that the audited toolset lacks.

    The tool was probably renamed or removed. It is a warning in a skill that names other tools of
    the set, and a lead where a name only has a word in common with them.

    Fix: Use the tool's present name, or add its list to the check.
    """
    mentioned = [*corpus.derive(named_tools).get(skill, []), *_allowed(skill)]
    servers = {named.server for named in mentioned if named.name in corpus.tool_names}
    unknown = {n.name: n for n in reversed(mentioned) if _is_missing(n, servers, corpus)}
    if unknown:
        found = sorted(unknown.values(), key=lambda named: named.block.line)
        advice = "".join(did_you_mean(named.name, corpus.tool_names) for named in found[:1])
        yield Problem(
            message=f"No audited tool is named {listing((f'`{n.name}`' for n in found), 'or')}."
            + advice,
            at=found[0].block.line,
            parts=[named.name for named in found],
            basis=Basis.FACT if servers else Basis.LEAD,
        )


def _is_missing(named: Named, servers: set[str], corpus: Corpus) -> bool:
    """`servers` are those of the audited tools that the skill names; "" stands for no prefix."""
    name, (identifiers, nouns) = named.name, corpus.derive(_vocabulary)
    if name in identifiers or name.lower() in _OF_HOSTS:
        return False
    if named.server and any(servers):
        return named.server in servers
    if not _TOOL_LIKE.fullmatch(name):
        return False
    is_akin = not nouns.isdisjoint(word.removesuffix("s") for word in words(name)[1:])
    if named.is_called:
        return is_akin or (bool(servers) and not named.server)
    return named.is_used and is_akin and "-" not in name and bool(verb_of(ToolSpec({"name": name})))


def _vocabulary(corpus: Corpus) -> tuple[set[str], set[str]]:
    """What the tools, their parameters and their choices are called, and their names' nouns."""
    identifiers = set(corpus.tool_names)
    for parameter in (p for tool in corpus.tools for p in tool.parameters(nested=True)):
        choices = parameter.schema.get("enum")
        identifiers.update(
            [parameter.name, *map(str, choices if isinstance(choices, list) else ())]
        )
    nouns = {word.removesuffix("s") for name in corpus.tool_names for word in words(name)[1:]}
    return identifiers, nouns


def _allowed(skill: Skill) -> Iterator[Named]:
    listed = re.findall(r"mcp__([\w-]+?)__([\w-]+)", str(skill.fields.get("allowed-tools")))
    for server, name in listed:
        block = Block("text", "", skill.locate(("allowed-tools",)).line or 1, (), 0)
        yield Named(name, block, "", "", server)
