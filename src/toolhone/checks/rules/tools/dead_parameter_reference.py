from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._references import known_names, names_missing_tool
from toolhone.checks.rules.tools._words import links as known
from toolhone.checks.wording.mentions import Mention, fold
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import Reading, entry_name, quoted, reading
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import nearest
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words


@rule(Category.LINKS, Severity.WARNING, step="name a parameter that exists")
def dead_parameter_reference(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description names a parameter that the tool does not have.

    The model sends it as told. The server then refuses the call, or drops the value in silence.

    Fix: Use the name that the schema has, add the parameter, or remove the mention.
    """
    read = reading(tool, corpus)
    own = read.names
    spelt = {fold(name): name for name in own}
    dead: dict[str, Pointer] = {name: ("description",) for name in _listed(read) if name not in own}
    misspelt: dict[str, Pointer] = {}
    for at, text in read.texts:
        for mention in (m for m in text.mentions if m.name not in own):
            if _is_meant_as_parameter(mention) and _is_missing(mention, text, read, corpus):
                dead.setdefault(mention.name, at)
            # `page_size` for `pageSize`. The other way round it is often a field of the reply.
            elif "_" in mention.name and fold(mention.name) in spelt:
                misspelt.setdefault(mention.name, at)
    misspelt = {name: at for name, at in misspelt.items() if name not in corpus.derive(known_names)}
    if names := dead | misspelt:
        first, at = next(iter(names.items()))
        close = spelt.get(fold(first)) or nearest(first, sorted(own), 0.7)
        yield Problem(
            at=at,
            parts=names,
            message=f"It names {quoted(list(names))}, but takes no such parameter."
            + (f" The schema has `{close}`." if close else ""),
            severity=None if dead or len(misspelt) > 1 else Severity.HINT,
        )


def _listed(read: Reading) -> Iterator[str]:
    """The names at the first level under a heading such as `Args:`."""
    is_listing, depth = False, None
    for line in read.description.text.splitlines():
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if text.lower() in known.ARGUMENT_HEADINGS:
            is_listing, depth = True, None
        elif is_listing and text:
            depth = indent if depth is None else depth
            name = entry_name(text)
            if indent < depth or (indent == depth and not name[:1].islower()):
                is_listing = False
            elif indent == depth and not text.endswith(":"):
                yield name
        elif depth is not None:
            is_listing = False


def _is_meant_as_parameter(mention: Mention) -> bool:
    name, before, after = mention.name, mention.word_before, mention.word_after
    if ("-" in name and not mention.is_quoted) or name.isupper() or before in known.DENIES:
        return False
    if name in ("true", "false", "null"):
        return False
    if known.BELONGS_ELSEWHERE.search(mention.after) or "tools " in mention.before:
        return False
    if not mention.is_quoted and name.isalpha() and name.islower():
        is_pointed_at = mention.before.endswith("the") and before in known.PASSES | {"use"}
        return is_pointed_at and name not in known.DESCRIBES_PARAMETER
    if after in ("=true", "=false") and before in known.PASSES | {"with", "use"}:
        return True
    if before in known.PASSES and not name.startswith("next") and " etc" not in mention.after:
        # "Set `dry_run` to true" names a parameter, and "pass 'all' to list them" a value.
        is_set = after.startswith("=") or (before == "set" and after == "to")
        # "Pass iCloud ids" uses a name as an adjective.
        is_adjective = not mention.is_quoted and after in known.ENDS_A_VALUE and "_" not in name
        if is_set or (len(words(name)) > 1 and after not in known.AFTER_VALUE and not is_adjective):
            return True
    return _is_called_parameter(mention)


def _is_called_parameter(mention: Mention) -> bool:
    if not known.NAMES_PARAMETER.isdisjoint((mention.word_before, mention.word_after)):
        return mention.word_before != "as"  # "pass it as the `id` parameter", of another tool
    before, after = mention.before, mention.after
    is_called_so = before.endswith(known.PARAMETER_CHINESE) or after.startswith(
        known.PARAMETER_CHINESE
    )
    return is_called_so and not before.endswith(known.FOR_OTHERS_CHINESE)


def _is_missing(mention: Mention, text: Prose, read: Reading, corpus: Corpus) -> bool:
    name = mention.name
    if name in corpus.tool_names or names_missing_tool(mention, corpus):
        return False
    if any(fold(name) == fold(field.name) for field in read.fields):
        return True
    if any(field.is_a("object") and not field.has("properties") for field in read.fields):
        return False  # it may be a key of that object
    if f", {name}," in text.text:
        return False  # one of a row of values
    if name not in corpus.derive(known_names):
        return True
    # It may be a value, a field of the reply, or the parameter of a tool named beside it.
    values = (field.value.get("enum") for field in read.fields)
    if any(isinstance(listed, list) and name in listed for listed in values):
        return False
    # As in "were sent with the `x` parameter".
    is_past = not known.PAST.isdisjoint(mention.before.split())
    speaks_of_other = is_past or any(other.name in corpus.tool_names for other in text.mentions)
    return not speaks_of_other and (mention.word_before == "set" or _is_called_parameter(mention))
