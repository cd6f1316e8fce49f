"""What providers and clients accept. Limits move, so each has its source and date in one table."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Severity
from toolhone.core.text import listing

TARGETS = {
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "gemini": "Gemini",
    "bedrock": "Bedrock",
    "claude-code": "Claude Code",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "chatgpt": "ChatGPT's app review",
    "agentskills": "The Agent Skills validator",
}


class Limit(NamedTuple):
    target: str
    name: str
    value: Any
    source: str  # `owner/repo#1` is a bug report on GitHub
    date: str = "2026-12-25"  # when the source was read


_OPENAI_SDK = "openai 3.76.1, function_definition.py"
_OPENAI_STRICT = "OpenAI's guide to structured outputs"
_ANTHROPIC = "Anthropic's docs, define-tools"
_ANTHROPIC_STRICT = "Anthropic's docs, structured-outputs"
_CLAUDE_CODE = "Claude Code's docs, mcp"
_GEMINI_SDK = "google-genai 3.12.0, types.py"
_BEDROCK = "botocore 1.45.8, bedrock-runtime"
_UNIONS = ("oneOf", "anyOf", "allOf")

LIMITS = (
    Limit("openai", "name letters", "A-Za-z0-9_-", _OPENAI_SDK),
    Limit("openai", "name length", 64, _OPENAI_SDK),
    Limit("openai", "tools", 128, "zed-industries/zed#32946"),
    Limit("openai", "refused at the root", (*_UNIONS, "enum", "const", "not"),
          "langchain-ai/langchainjs#9804"),
    Limit("openai", "needs items", True, "ruvnet/ruflo#1294"),
    Limit("openai", "needs properties", True, "openai/openai-agents-python#449", "2026-12-29"),
    Limit("openai", "refuses lookaround", True, "vercel/ai#21037", "2026-12-29"),
    Limit("openai", "strict: refused", ("oneOf", "allOf", "not", "if", "then", "else"),
          _OPENAI_STRICT),
    Limit("openai", "strict: schema",
          {"properties": 5_000, "levels": 10, "enum values": 1_000, "characters": 120_000},
          _OPENAI_STRICT),
    Limit("openai", "strict: long enum", {"values": 250, "characters": 15_000}, _OPENAI_STRICT),
    Limit("anthropic", "name letters", "A-Za-z0-9_-", _ANTHROPIC),
    Limit("anthropic", "name length", 128, _ANTHROPIC),
    Limit("anthropic", "refused at the root", _UNIONS, _CLAUDE_CODE),
    Limit("anthropic", "parameter name", "[A-Za-z0-9_.-]{1,64}", "anthropics/claude-code#79418"),
    Limit("anthropic", "needs 2020-12", True, "Dokploy/mcp#74"),
    Limit("anthropic", "strict: refused",
          ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
           "maxLength", "maxItems"),
          _ANTHROPIC_STRICT),
    Limit("anthropic", "strict: request",
          {"strict tools": 20, "optional parameters": 24, "parameters with a union": 16},
          _ANTHROPIC_STRICT),
    Limit("gemini", "name letters", "A-Za-z0-9_.:-", _GEMINI_SDK),
    Limit("gemini", "name start", "A-Za-z_", _GEMINI_SDK),
    Limit("gemini", "name length", 128, _GEMINI_SDK),
    Limit("gemini", "tools", 512, _GEMINI_SDK),
    Limit("gemini", "parameter name", "[A-Za-z_][A-Za-z0-9_]{0,63}", _GEMINI_SDK),
    Limit("gemini", "needs items", True, "DEEIX-AI/DEEIX-Chat#546"),
    Limit("gemini", "needs required defined", True, "NousResearch/hermes-agent#64054"),
    Limit("gemini", "refused in parameters",
          ("$schema", "additionalProperties", "oneOf", "allOf", "not", "const", "exclusiveMinimum",
           "exclusiveMaximum", "multipleOf", "uniqueItems", "prefixItems", "propertyNames",
           "patternProperties", "examples"),
          f"{_GEMINI_SDK}; promptfoo/promptfoo#6902"),
    Limit("bedrock", "name letters", "A-Za-z0-9_-", _BEDROCK),
    Limit("bedrock", "name length", 64, _BEDROCK),
    Limit("bedrock", "refuses an empty description", True, _BEDROCK),
    Limit("claude-code", "name prefix", "mcp__{server}__", _CLAUDE_CODE),
    Limit("claude-code", "name length", 128, _ANTHROPIC),
    Limit("claude-code", "parameter name", "[A-Za-z0-9_.-]{1,64}", "anthropics/claude-code#79418"),
    Limit("claude-code", "needs 2020-12", True, "Dokploy/mcp#74"),
    Limit("claude-code", "characters kept", 4096, "Claude Code 2.1.296", "2026-12-29"),
    Limit("cursor", "name prefix", "{server}", "ComposioHQ/composio#2788"),
    Limit("cursor", "name length", 59, "ComposioHQ/composio#2788"),
    Limit("vscode", "tools", 128, "microsoft/vscode-copilot-release#11653"),
    Limit("vscode", "needs items", True, "typesense/typesense#3059"),
    Limit("chatgpt", "needs hints", ("readOnlyHint", "destructiveHint", "openWorldHint"),
          "PackRat-AI/PackRat#2656"),
)  # fmt: skip


@cache
def limits(name: str) -> dict[str, Any]:
    """One limit's value, for each target that has it."""
    return {limit.target: limit.value for limit in LIMITS if limit.name == name}


class Refusers(NamedTuple):
    """The targets that refuse something. It is false if there are none."""

    targets: tuple[str, ...]
    chosen: bool  # whether the user named one of them

    def __bool__(self) -> bool:
        return bool(self.targets)

    def __str__(self) -> str:
        names = listing(TARGETS[target] for target in self.targets)
        return f"{names} {'refuses' if len(self.targets) == 1 else 'refuse'}"

    @property
    def severity(self) -> Severity | None:
        """An error for a chosen target, and otherwise the rule's own severity."""
        return Severity.ERROR if self.chosen else None


def refusers(corpus: Corpus, name: str, is_broken: Callable[[Any], object] = bool) -> Refusers:
    """The targets whose limit of that name is broken."""
    return named(corpus, *(target for target, value in limits(name).items() if is_broken(value)))


def named(corpus: Corpus, *targets: str) -> Refusers:
    return Refusers(targets, not corpus.targets.isdisjoint(targets))
