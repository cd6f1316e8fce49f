from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.wording.phrases import word_set
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing, nearest, shorten

# Parts of keys that are meant to do something. Any other key is taken for a label.
_EFFECTS = word_set("""
    trigger when activat invo auto always apply glob path keyword
    tool mcp model permission allow disable depend require env timeout
""")


@rule(Category.SKILL, Severity.WARNING)
def skill_extra_key(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's frontmatter has a key that the specification does not.

    The reference validator and uploads to claude.ai or the Skills API refuse them all, and other
    hosts pass over them. With no --target, a key that was meant to have an effect is a warning,
    while Claude Code's own keys and labels such as `version` are hints.

    Fix: Move it under `metadata:`, which holds any text.
    """
    extra = [key for key in skill.fields if key not in hosts.SPEC_KEYS]
    known = (*hosts.SPEC_KEYS, *hosts.CLAUDE_CODE_KEYS)
    if unknown := [key for key in extra if key not in known]:
        slips = [(key, meant) for key in unknown if (meant := nearest(key, known, cutoff=0.8))]
        has_effect = any(part in key.lower() for key in unknown for part in _EFFECTS)
        usual = Severity.WARNING if slips or has_effect else Severity.HINT
        yield Problem(
            message=f"No host reads {_named(unknown)}. {hosts.refused_by(hosts.STRICT)}",
            fix=" ".join(f"Rename `{shorten(key)}` to `{meant}`." for key, meant in slips),
            at=(unknown[0],),
            parts=unknown,
            severity=hosts.severity(corpus, hosts.STRICT, usual),
        )
    own = [key for key in extra if key in known]
    severity = hosts.severity(corpus, hosts.STRICT, Severity.HINT)
    if own and (severity is Severity.ERROR or "claude-code" not in corpus.targets):
        yield Problem(
            message=f"Only Claude Code reads {_named(own)}. {hosts.refused_by(hosts.STRICT)}",
            fix="Leave it out of the copy for other hosts, or check with --target claude-code.",
            at=(own[0],),
            parts=own,
            severity=severity,
        )


def _named(keys: list[str]) -> str:
    return listing((f"`{shorten(key)}`" for key in keys), "or")
