import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.mentions import NameMention, known_names, mentions, respelt
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import fold, name_words, quoted, reading
from toolhone.core.documents import Pointer
from toolhone.core.effects import verbs_of
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, Subject, rule
from toolhone.core.text import nearest
from toolhone.core.tools import ToolSpec
from toolhone.core.words import stem

_BEFORE = word_set("use call using calling invoke via see over unlike 使用 调用 調用 呼叫")
_OFTEN_BEFORE = word_set("from by with of after before than run then first")


@rule(Category.LINKS, Severity.WARNING, step="name a tool that exists")
def dead_tool_reference(corpus: Corpus) -> Iterator[Problem]:
    """A description, or a server's instructions, names a tool that is not there.

    It is usually left over from a rename. The model calls the missing tool, or tells the user
    that the job cannot be done. It is only a lead where the server can switch further tools on.

    Question: Does a description send the model to a tool that is not offered, or to one by a wrong
    name?

    Fix: Name the tool that does that job now, or remove the sentence.
    """
    for tool in corpus.tools:
        yield from _check(tool, reading(tool, corpus).texts, corpus)
    for server in corpus.servers:
        yield from _check(server.label, [((), server.instructions)], corpus)


def _check(subject: Subject, texts: list[tuple[Pointer, str]], corpus: Corpus) -> Iterator[Problem]:
    own = subject.name if isinstance(subject, ToolSpec) else ""
    dead = {m.name: at for at, text in texts for m in mentions(text) if _is_dead(m, own, corpus)}
    if not dead:
        return
    spelt = corpus.derive(_spellings)
    meant = {name: spelt[fold(name)] for name in dead if fold(name) in spelt}
    names = "It names" if own else "Its instructions name"
    yield Problem(
        subject=subject,
        at=next(iter(dead.values())),
        parts=dead,
        message=f"{names} {quoted(dead)}, but there is no such tool.",
        fix=" ".join(
            f"Write `{meant[name]}` for `{name}`." if name in meant else _advice(name, own, corpus)
            for name in dead
        ),
        basis=Basis.LEAD if not meant and corpus.derive(_may_grow) else None,
        edit=respelt(reading(subject, corpus), meant) if isinstance(subject, ToolSpec) else None,
    )


def _is_dead(mention: NameMention, own: str, corpus: Corpus) -> bool:
    name = mention.name
    if mention.before == "no" or not _may_be_tool(name):
        return False
    if name in corpus.tool_names or name in corpus.derive(known_names):
        return False
    if meant := corpus.derive(_spellings).get(fold(name)):
        # In another style it may be the function or the endpoint behind the tool.
        is_tool = mention.before in _BEFORE or mention.after.startswith("tool")
        return meant != own and (_style(name) == _style(meant) or is_tool)
    return name not in corpus.derive(_endings) and _reads_as_tool(mention, corpus)


def _reads_as_tool(mention: NameMention, corpus: Corpus) -> bool:
    name, parts = mention.name, name_words(mention.name)
    is_called_first = mention.before == "call" and mention.after.startswith("first")
    if is_called_first or re.match(r"tool\b|工具|函数|函數", mention.after):
        if _style(name) == "-" and parts[0] not in corpus.derive(_openings):
            return False  # "a read-only tool"
        return name[0].islower() and _style(name) in corpus.derive(_openings).values()
    if mention.after.startswith(("=", ":", "(", "param", "field", "returned", "in the res")):
        return False
    openings = corpus.derive(_openings)
    is_verb = verbs_of(ToolSpec({"name": parts[0]}))[0] and _style(name) in openings.values()
    opens_alike = openings.get(parts[0]) == _style(name)
    if mention.before in _BEFORE or mention.after.startswith(("first", "returns")):
        return opens_alike or bool(is_verb)
    return mention.before in _OFTEN_BEFORE and opens_alike and bool(is_verb)


def _may_be_tool(name: str) -> bool:
    """Not one word, a constant, an id, a pattern, or a tool of another server."""
    parts = name_words(name)
    is_plain = not (name.isupper() or name.endswith("_") or "__" in name)
    return is_plain and len(parts) > 1 and parts[-1] not in ("id", "ids")


def _advice(name: str, own: str, corpus: Corpus) -> str:
    # Comparing with every name of a long list, for each of its tools, would be quadratic.
    alike = corpus.derive(_by_last_word).get(stem(name_words(name)[-1]), [])[:50]
    if close := nearest(name, (other for other in alike if other != own), 0.8):
        return f"If `{name}` means `{close}`, write that."
    return f"Name the tool that does the job of `{name}` now, or remove the mention."


def _may_grow(corpus: Corpus) -> bool:
    """A tool about tools, such as `enable_toolset`, shows that this list is not the whole."""
    about_tools = {"tools", "toolset", "toolsets"}
    return any(about_tools.intersection(name_words(name)) for name in corpus.tool_names)


def _style(name: str) -> str:
    return "_" if "_" in name else "-" if "-" in name else "camel"


def _endings(corpus: Corpus) -> frozenset[str]:
    """Each tool's name, with and without the prefixes that a gateway may have put before it."""
    names = [name[-200:] for name in corpus.tool_names]
    cut = {name[at + 1 :] for name in names for at, letter in enumerate(name) if letter in "_.-/:"}
    return corpus.tool_names | cut


def _spellings(corpus: Corpus) -> dict[str, str]:
    """Each name in any case, and without a prefix that every tool of its list has."""
    found: dict[str, str] = {}
    for tools in corpus.lists.values():
        parts = [tool.name.partition("_") for tool in tools]
        firsts = {first for first, _, _ in parts}
        if len(firsts) == 1 and not verbs_of(ToolSpec({"name": min(firsts)}))[0]:
            found |= {fold(p[2]): "".join(p) for p in parts if p[2][:1].isalpha()}
    return found | {fold(tool.name): tool.name for tool in corpus.tools}


def _openings(corpus: Corpus) -> dict[str, str]:
    """The first word of each name that has several, and the style that follows it."""
    names = ((tool.name, name_words(tool.name)) for tool in corpus.tools)
    return {parts[0]: _style(name) for name, parts in names if len(parts) > 1}


def _by_last_word(corpus: Corpus) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for tool in corpus.tools:
        for word in name_words(tool.name)[-1:]:
            found.setdefault(stem(word), []).append(tool.name)
    return found
