"""Tell which identifiers in a description are meant as tools, and what names there are."""

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import read
from toolhone.checks.rules.tools._words import links as known
from toolhone.checks.wording.mentions import Mention
from toolhone.checks.wording.reading import reading
from toolhone.core.parameters import properties, subschemas
from toolhone.core.words import words


def known_names(corpus: Corpus) -> frozenset[str]:
    """Every parameter, output field and enum value of every tool."""
    found: set[str] = set()
    for tool in corpus.tools:
        for _, schema in (*tool.subschemas, *subschemas(tool.output_schema)):
            found.update(properties(schema))
            values = schema.get("enum")
            listed = [
                schema.get("const"),
                schema.get("default"),
                *(values if isinstance(values, list) else ()),
            ]
            found.update(value for value in listed if isinstance(value, str))
    return frozenset(found)


def tool_endings(corpus: Corpus) -> frozenset[str]:
    """Each tool's name, with and without the prefixes that a gateway may have put before it."""
    names = [name[-200:] for name in corpus.tool_names]
    cut = {name[at + 1 :] for name in names for at, letter in enumerate(name) if letter in "_.-/:"}
    return corpus.tool_names | cut


def names_missing_tool(mention: Mention, corpus: Corpus) -> bool:
    name, before, after = mention.name, mention.word_before, mention.word_after
    if (
        not _has_cue(mention)
        or name in corpus.derive(tool_endings)
        or name in corpus.derive(known_names)
    ):
        return False
    if name.rpartition("__")[2] in corpus.tool_names or name.startswith("mcp__"):
        return False
    # `export_to_*` stands for several, and what is "set to" something is a key.
    if name.endswith("_") or before in known.DENIES or mention.after.startswith("set to"):
        return False
    if after in known.NOT_A_TOOL or mention.after.startswith(("=", ":")) or name.isupper():
        return False
    parts = read(name)
    # "read-only tool" is English, and 'read-only' is a name.
    is_code = mention.is_quoted or "-" not in name
    if is_code and (
        after in known.AFTER_TOOL or mention.after.startswith(known.AFTER_TOOL_CHINESE)
    ):
        return mention.is_quoted or "_" in name or bool(parts[0].verbs)
    if len(words(name)) < 2 or _style(name) not in corpus.derive(_styles):
        return False
    if is_code and (
        before in known.BEFORE_TOOL_SURELY or (before == "use" and _is_used_as_tool(mention))
    ):
        return True
    starts_as_tool = (words(name)[0], _style(name)) in corpus.derive(_openings)
    is_verb = bool(parts[0].verbs) and not parts[0].is_noun and not parts[0].is_small
    # `read_csv("a.csv")` is more likely code for the tool to run than another tool.
    is_code = is_code and not mention.after.startswith(("('", '("')) and not mention.is_called
    is_english = not is_code and before == "to" and parts[-1].is_small  # "to reply-all"
    return (starts_as_tool or (is_code and is_verb)) and not (is_english or _is_value(mention))


def _has_cue(mention: Mention) -> bool:
    before, after = mention.word_before, mention.word_after
    if mention.is_called or before in known.BEFORE_TOOL or before in known.BEFORE_TOOL_SURELY:
        return True
    if after in known.AFTER_TOOL or after in known.AFTER_TOOL_OFTEN:
        return True
    is_led_to = mention.before.endswith(known.BEFORE_TOOL_CHINESE)
    return is_led_to or mention.after.startswith(known.AFTER_TOOL_CHINESE)


def _is_used_as_tool(mention: Mention) -> bool:
    """As in "use `x` first", and "use `tide_lookup` to", whose verb comes last."""
    if mention.word_after in known.AFTER_TOOL_OFTEN:
        return True
    last = read(mention.name)[-1]
    return (
        mention.word_after in ("to", "for") and bool(last.verbs) and last.text in known.ENDS_A_TOOL
    )


def _is_value(mention: Mention) -> bool:
    """As in "one of `add_item`", "order by `create_time`" and "fails with `send_failed`"."""
    if not known.ENDS_A_VALUE.isdisjoint(words(mention.name)[-1:]):
        return True
    return known.BEFORE_VALUE.search(mention.before) is not None


def _style(name: str) -> str:
    return "_" if "_" in name else "-" if "-" in name else "camel"


def _styles(corpus: Corpus) -> set[str]:
    styles = {_style(tool.name) for tool in corpus.tools if len(reading(tool, corpus).name) > 1}
    return styles or {"_"}


def _openings(corpus: Corpus) -> set[tuple[str, str]]:
    """Each first word with the style that follows it, as several lists may be checked together."""
    names = ((tool.name, reading(tool, corpus).name) for tool in corpus.tools)
    return {(parts[0], _style(name)) for name, parts in names if parts}
