import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.mentions import NameMention, known_names, mentions, respelt
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import ENTRY, Reading, fold, quoted, reading
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import nearest
from toolhone.core.tools import ToolSpec

_HEADINGS = word_set("args: arguments: parameters: params: 参数: 参数： 參數：")
_PASSES = word_set("use using set pass provide specify with")
_CONTEXTS = word_set("ctx context self")
_PAGERS = word_set("offset cursor page page_token")
_OPTIONAL = re.compile(r"(?:^|\. )(\w+)(?: and (\w+))? (?:is|are) optional")


@rule(Category.LINKS, Severity.WARNING, step="name a parameter that exists")
def dead_parameter_reference(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description names a parameter that the tool does not have.

    The model sends it as told. The server then refuses the call, or drops the value in silence.

    Question: Does a description or an example use a parameter that the tool does not have?

    Fix: Use the name that the schema has, add the parameter, or remove the mention.
    """
    read = reading(tool, corpus)
    yield from _of_other_tools(read, corpus)
    spelt = {fold(name): name for name in read.names}
    if dead := _dead(read, corpus):
        meant = {name: spelt[fold(name)] for name in dead if fold(name) in spelt}
        is_first = corpus.derive(_first_with_context).get(tool.origin.label) is tool
        close = {n: meant.get(n) or nearest(n, sorted(read.names), 0.7) for n in dead}
        yield Problem(
            at=next(iter(dead.values())),
            parts=dead,
            message=f"It names {quoted(dead)}, but takes no such parameter.",
            fix=" ".join(
                f"Write `{right}` for `{name}`."
                if right
                else f"Add `{name}`, or remove the mention."
                for name, right in close.items()
            ),
            severity=Severity.HINT if dead.keys() <= _CONTEXTS and not is_first else None,
            edit=respelt(read, meant),
        )


def _first_with_context(corpus: Corpus) -> dict[str, ToolSpec]:
    """A framework fills in its context. Listing it is one habit, so a list gets one warning."""
    tools = (t for t in corpus.tools[::-1] if _CONTEXTS.intersection(_listed(reading(t, corpus))))
    return {tool.origin.label: tool for tool in tools}


def _of_other_tools(read: Reading, corpus: Corpus) -> Iterator[Problem]:
    """`dry_run`, said of a tool that takes `dryRun`."""
    for at, text in read.texts:
        named = mentions(text)
        for other in sorted(corpus.tool_names.intersection(m.name for m in named)):
            spelt = corpus.derive(_parameters)[other]
            meant = {
                m.name: spelt[fold(m.name)]
                for m in named
                if fold(m.name) in spelt
                and m.before in _PASSES | {"if", "when"}
                and "_" in m.name
                and m.name not in corpus.derive(known_names)
            }
            if meant and other != read.tool.name:
                yield Problem(
                    at=at,
                    parts=meant,
                    message=f"It names {quoted(meant)}, but `{other}` takes no such parameter.",
                    fix=" ".join(f"Write `{new}` for `{old}`." for old, new in meant.items()),
                    edit=respelt(read, meant),
                )


def _parameters(corpus: Corpus) -> dict[str, dict[str, str]]:
    return {t.name: {fold(n): n for n in reading(t, corpus).names} for t in corpus.tools}


def _dead(read: Reading, corpus: Corpus) -> dict[str, Pointer]:
    dead: dict[str, Pointer] = dict.fromkeys(_listed(read), ("description",))
    if " optional" in read.plain:
        told = (name for pair in _OPTIONAL.findall(read.plain) for name in pair)
        missing = [name for name in told if fold(name) not in map(fold, read.names)]
        dead |= {name: ("description",) for name in missing if name in corpus.derive(known_names)}
    for at, text in read.texts:
        named_here = mentions(text)
        dead |= {m.name: at for m in named_here if _is_singular(m, read, corpus)}
        # A text that names another tool may speak of that one's parameters.
        if corpus.tool_names.isdisjoint(
            {mention.name for mention in named_here} - {read.tool.name}
        ):
            dead |= {m.name: at for m in named_here if _is_parameter(m, read, corpus)}
    return {name: at for name, at in dead.items() if name not in read.names}


def _listed(read: Reading) -> Iterator[str]:
    """The names at the first level under a heading such as `Args:`."""
    is_listing, depth = False, None
    for line in read.description.splitlines():
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if text.lower() in _HEADINGS:
            is_listing, depth = True, None
        elif is_listing and text:
            depth = indent if depth is None else depth
            entry = ENTRY.match(text)
            if indent < depth or (indent == depth and not (entry and entry[1][0].islower())):
                is_listing = False
            elif entry and indent == depth and entry[2].strip() and entry[1][-1] != "_":
                yield entry[1]
        elif depth is not None:
            is_listing = False


def _is_singular(mention: NameMention, read: Reading, corpus: Corpus) -> bool:
    """`tag_name`, where it takes `tag_names` and nothing in the list has the singular."""
    is_passed = mention.before in _PASSES or mention.after.startswith("filter")
    is_near = is_passed and "_" in mention.name and f"{mention.name}s" in read.names
    return is_near and mention.name not in corpus.derive(known_names)


def _is_parameter(mention: NameMention, read: Reading, corpus: Corpus) -> bool:
    name = mention.name
    if name in read.names or not name[0].islower():
        return False
    if any(field.is_a("object") and not field.has("properties") for field in read.fields):
        return False  # it may be a key of that object
    if mention.after.startswith(("parameter", "argument")):
        return mention.before in _PASSES or name not in corpus.derive(known_names)
    is_switch = re.match(r"(?:=|to) ?(?:true|false)\b", mention.after)
    if is_switch and mention.before in _PASSES:
        return True
    if name in _PAGERS and mention.before in _PASSES:
        return not read.is_paged
    # `page_size` for `pageSize`. The other way round it is often a field of the reply.
    is_misspelt = "_" in name and any(fold(name) == fold(field.name) for field in read.top)
    return is_misspelt and mention.before in _PASSES | {"if", "when"}
