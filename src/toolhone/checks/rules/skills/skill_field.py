import re
from collections.abc import Iterator
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing, show

_TAG = re.compile(r"</?[A-Za-z][^<>]{0,80}>")


@rule(Category.SKILL, Severity.ERROR)
def skill_field(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A field of a skill's frontmatter is too long, or of the wrong kind.

    The specification allows 1,024 characters of `description` and 500 of `compatibility`. It makes
    `metadata` a map of text and `allowed-tools` one string. Anthropic refuses XML tags. An
    `argument-hint` such as `[file]` is text only in quotes.

    Fix: Shorten it, and move the detail into the body.
    """
    fields = skill.fields
    strict = hosts.severity(corpus, hosts.STRICT, Severity.ERROR)
    limits = {"description": hosts.MAX_DESCRIPTION, "compatibility": hosts.MAX_COMPATIBILITY}
    for key, limit in limits.items():
        if isinstance(value := fields.get(key), str) and len(value.strip()) > limit:
            message = f"`{key}` has {len(value.strip()):,} characters, and the limit is {limit:,}."
            fix = f"Cut {len(value.strip()) - limit:,} characters, and move the detail to the body."
            yield Problem(message=message, fix=fix, at=(key,), severity=strict)
    for key, kind, wanted in (("compatibility", str, "text"), ("metadata", dict, "a map")):
        if fields.get(key) is not None and not isinstance(fields[key], kind):
            message = f"`{key}` is {show(fields[key])}, but must be {wanted}."
            yield Problem(message=message, fix=f"Write it as {wanted}.", at=(key,), severity=strict)
    if isinstance(fields.get("argument-hint"), list | dict):
        written = skill.written("argument-hint")
        yield Problem(
            message="YAML reads the brackets of `argument-hint` as a list, and hosts that want "
            "text there drop the skill.",
            fix=f"Write it in quotes: `argument-hint: {show(written, 200)}`.",
            edit={"frontmatter": {"argument-hint": written}} if written else None,
            at=("argument-hint",),
            severity=Severity.WARNING,
        )
    if tag := _TAG.search(skill.description):
        yield Problem(
            message=f"`description` holds the tag {tag[0]}. {hosts.refused_by(['anthropic'])}",
            fix="Write it without angle brackets.",
            at=("description",),
            severity=hosts.severity(corpus, ["anthropic"], Severity.HINT),
        )
    if loose := _not_text(fields, corpus):
        yield Problem(
            message=f"The specification wants text for {listing(f'`{key}`' for key in loose)}.",
            fix="Quote numbers, and write a list as one string with spaces between its items.",
            at=tuple(loose[0].split(".", 1)),
            parts=loose,
            severity=Severity.HINT,
        )


def _not_text(fields: dict[str, Any], corpus: Corpus) -> list[str]:
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    loose = [f"metadata.{key}" for key, value in metadata.items() if not isinstance(value, str)]
    is_list = isinstance(fields.get("allowed-tools"), list) and "claude-code" not in corpus.targets
    return [*loose, "allowed-tools"] if is_list else loose
