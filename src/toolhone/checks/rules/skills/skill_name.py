import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.skills.markdown import slug
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten, show


@rule(Category.SKILL, Severity.ERROR)
def skill_name(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's name is missing or malformed, or differs from that of its folder.

    The specification asks for 1 to 64 lower-case letters, digits and single hyphens between them.
    Some hosts go by the folder and others by the name, and strict ones drop a skill where the two
    differ. Anthropic also keeps the words `claude` and `anthropic` for itself.

    Fix: Give the skill and its folder one name, such as `pdf-forms`.
    """
    if not skill.frontmatter:
        return
    name, at = skill.fields.get("name"), ("name",)
    if fault := _fault(name) or _mismatch(skill):
        severity = hosts.severity(corpus, hosts.STRICT, Severity.ERROR)
        folder = _folder(skill)
        fits = not _fault(folder)
        # Where the two are different names, only the author knows which is meant.
        is_certain = fits and slug(str(name or folder)) == slug(folder)
        other = "" if _fault(name) else f", or rename the folder to `{name}`"
        yield Problem(
            message=f"`name` {fault}.",
            fix=f"Write `name: {folder}`{other}." if fits else "",
            edit={"frontmatter": {"name": folder}} if is_certain else None,
            at=at,
            severity=severity,
        )
    elif reserved := [word for word in hosts.RESERVED_WORDS if word in skill.name]:
        yield Problem(
            message=f"`name` holds the word `{reserved[0]}`. {hosts.refused_by(['anthropic'])}",
            fix="Leave that word out of the name and the folder.",
            at=at,
            severity=hosts.severity(corpus, ["anthropic"], Severity.HINT),
        )


def _folder(skill: Skill) -> str:
    return Path(os.path.abspath(skill.folder)).name  # noqa: PTH100


def _mismatch(skill: Skill) -> str:
    folder = _folder(skill)
    names = {unicodedata.normalize("NFKC", name) for name in (folder, skill.name)}
    differs = len(names) > 1 and skill.path.name.lower() == "skill.md"
    return f"is `{shorten(skill.name)}`, but the folder is `{folder}`" if differs else ""


def _fault(value: Any) -> str:
    if value is None or not str(value).strip():
        return "is missing or empty"
    name = unicodedata.normalize("NFKC", str(value).strip())
    if len(name) > hosts.MAX_NAME:
        return f"has {len(name):,} characters, and the limit is {hosts.MAX_NAME}"
    if name != name.lower() or not all(part.isalnum() for part in name.split("-")):
        return f"is {show(value)}, but may have only lower-case letters, digits and single hyphens"
    return ""
