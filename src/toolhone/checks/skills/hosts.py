"""What each host of skills accepts, as their documentation and source stood on 2026-12-25."""

from collections.abc import Collection

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Severity
from toolhone.core.skills import Skill
from toolhone.core.text import listing

HOSTS = {
    "agentskills": "the Agent Skills reference validator",
    "anthropic": "uploads to claude.ai or the Skills API",
    "claude-code": "Claude Code",
}
STRICT = ("agentskills", "anthropic")

SPEC_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
CLAUDE_CODE_KEYS = (
    *("when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable"),
    *("disallowed-tools", "model", "effort", "context", "agent", "background", "hooks", "paths"),
    *("shell", "display-name", "default-enabled", "fallback"),
)
VSCODE_KEYS = ("argument-hint", "user-invocable", "disable-model-invocation", "context")
RESERVED_WORDS = ("anthropic", "claude")

MAX_NAME = 64
MAX_DESCRIPTION = 1024
MAX_COMPATIBILITY = 500
ADVISED_LINES = 500
ADVISED_TOKENS = 5000
CLAUDE_CODE_ENTRY = 1536  # characters of `description` and `when_to_use` together
CLAUDE_CODE_LISTING = 2000  # tokens: 1% of a context of 200,000


def severity(corpus: Corpus, refusing: Collection[str], default: Severity) -> Severity:
    """An error if a chosen host refuses the skill, and a hint if each chosen host takes it."""
    if not (chosen := corpus.targets.intersection(HOSTS)):
        return default
    return Severity.HINT if chosen.isdisjoint(refusing) else Severity.ERROR


def refused_by(hosts: Collection[str]) -> str:
    return f"Refused by {listing(HOSTS[host] for host in hosts)}."


def is_listed(skill: Skill) -> bool:
    """Whether the model is told of the skill, and so can pick it."""
    return str(skill.fields.get("disable-model-invocation")).lower() not in ("true", "yes")


def advertised(skill: Skill) -> str:
    """What the model picks the skill by."""
    occasion = skill.fields.get("when_to_use")
    return f"{skill.description} {occasion}" if isinstance(occasion, str) else skill.description


def listing_entry(skill: Skill) -> str:
    """What the skill adds to the list that the model picks from."""
    return f"- {skill.name}: {advertised(skill)}\n" if is_listed(skill) else ""
