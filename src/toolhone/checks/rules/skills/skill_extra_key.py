from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.skills.markdown import slug
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing, shorten

_KNOWN = (*hosts.SPEC_KEYS, *hosts.CLAUDE_CODE_KEYS)
_MEANT = {slug(key): key for key in _KNOWN} | {
    "licence": "license",
    "tools": "allowed-tools",
    "userinvokable": "user-invocable",
    "argumentshint": "argument-hint",
}


@rule(Category.SKILL, Severity.WARNING)
def skill_extra_key(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's frontmatter has a key that the specification does not.

    The reference validator and uploads to claude.ai or the Skills API refuse them all, and other
    hosts pass over them. With no --target, a misspelt key is a warning, while Claude Code's own
    keys and labels such as `version` are hints.

    Fix: Move it under `metadata:`, which holds any text.
    """
    extra = [key for key in skill.fields if key not in hosts.SPEC_KEYS]
    refused = hosts.refused_by(hosts.STRICT)
    spelt = {key: _MEANT.get(slug(key), key) for key in extra}
    slips = {key: meant for key, meant in spelt.items() if meant not in skill.fields}
    yield from (_slip(skill, key, meant, corpus) for key, meant in slips.items())
    severity = hosts.severity(corpus, hosts.STRICT, Severity.HINT)
    if unknown := [key for key in extra if key not in _KNOWN and key not in slips]:
        message = f"The specification has no {_named(unknown)}. {refused}"
        yield Problem(message=message, at=(unknown[0],), parts=unknown, severity=severity)
    own = [key for key in extra if key in _KNOWN]
    if severity is not Severity.ERROR:
        read = hosts.VSCODE_KEYS if "vscode" in corpus.targets else ()
        own = [] if "claude-code" in corpus.targets else [key for key in own if key not in read]
    if own:
        yield Problem(
            message=f"Not every host reads {_named(own)}. {refused}",
            fix="Leave it out of the copy for those hosts, or name your own host with --target.",
            at=(own[0],),
            parts=own,
            severity=severity,
        )


def _slip(skill: Skill, key: str, meant: str, corpus: Corpus) -> Problem:
    line = skill.locate((key,)).line
    rename = {"file": skill.path.name, "old": f"{key}:", "new": f"{meant}:", "line": line}
    return Problem(
        message=f"Hosts read `{meant}`, so `{key}` has no effect.",
        fix=f"Rename `{key}` to `{meant}`.",
        # This one grants permissions once it is spelt right, which is for the author to decide.
        edit=None if meant == "allowed-tools" else {"replace": [rename]},
        at=(key,),
        parts=[key],
        severity=hosts.severity(corpus, hosts.STRICT, Severity.WARNING),
    )


def _named(keys: list[str]) -> str:
    return listing((f"`{shorten(key)}`" for key in keys), "or")
