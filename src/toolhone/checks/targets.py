"""What providers and clients accept. Limits move, so all of them are in this one dated table."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Severity
from toolhone.core.text import listing

AS_OF = "2026-12-25"

_COMBINATORS = ("oneOf", "anyOf", "allOf")


class Target(NamedTuple):
    id: str
    label: str
    name_letters: str = ""  # a character class
    name_start: str = ""
    name_length: int = 0
    name_prefix: str = ""  # what a client puts before the name; it counts towards the length
    most_tools: int = 0
    root_keywords: tuple[str, ...] = ()  # refused at the root of an input schema
    parameter_name: str = ""  # a pattern for top-level names
    needs_items: bool = False
    needs_required_defined: bool = False
    needs_2020_12: bool = False
    needs_description: bool = False  # it may be absent, but not empty
    needs_hints: tuple[str, ...] = ()


TARGETS = {
    target.id: target
    for target in (
        Target(
            "openai",
            "OpenAI",
            name_letters="A-Za-z0-9_-",
            name_length=64,
            most_tools=128,
            root_keywords=(*_COMBINATORS, "enum", "const", "not"),
            needs_items=True,
        ),
        Target(
            "anthropic",
            "Anthropic",
            name_letters="A-Za-z0-9_-",
            name_length=128,
            root_keywords=_COMBINATORS,
            parameter_name="[A-Za-z0-9_.-]{1,64}",
            needs_2020_12=True,
        ),
        Target(
            "gemini",
            "Gemini",
            name_letters="A-Za-z0-9_.:-",
            name_start="A-Za-z_",
            name_length=128,
            most_tools=512,
            parameter_name="[A-Za-z_][A-Za-z0-9_]{0,63}",
            needs_items=True,
            needs_required_defined=True,
        ),
        Target(
            "bedrock", "Bedrock", name_letters="A-Za-z0-9_-", name_length=64, needs_description=True
        ),
        Target(
            "claude-code",
            "Claude Code",
            name_length=128,
            name_prefix="mcp__{server}__",
            parameter_name="[A-Za-z0-9_.-]{1,64}",
            needs_2020_12=True,
        ),
        Target("cursor", "Cursor", name_length=59, name_prefix="{server}"),
        Target("vscode", "VS Code", most_tools=128, needs_items=True),
        Target(
            "chatgpt",
            "ChatGPT's app review",
            needs_hints=("readOnlyHint", "destructiveHint", "openWorldHint"),
        ),
        Target("agentskills", "The Agent Skills validator"),
    )
}

# Gemini's `parameters` field takes a subset of OpenAPI 3.0. `parametersJsonSchema` takes anything.
GEMINI_REFUSED = ("$schema", "additionalProperties", "oneOf", "allOf", "const")

OPENAI_STRICT = {"properties": 5_000, "levels": 10, "enum values": 1_000, "characters": 120_000}
OPENAI_STRICT_LONG_ENUM = (250, 15_000)  # past this many values, this many characters
ANTHROPIC_STRICT_REFUSED = (
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "maxItems",
)  # fmt: skip
ANTHROPIC_STRICT = {"strict tools": 20, "optional parameters": 24, "parameters with a union": 16}


class Refusers(NamedTuple):
    """The targets that refuse something. It is false if there are none."""

    targets: tuple[Target, ...]
    chosen: bool  # whether the user named one of them

    def __bool__(self) -> bool:
        return bool(self.targets)

    def __str__(self) -> str:
        names = listing(target.label for target in self.targets)
        return f"{names} {'refuses' if len(self.targets) == 1 else 'refuse'}"

    @property
    def severity(self) -> Severity | None:
        """An error for a chosen target, and otherwise the rule's own severity."""
        return Severity.ERROR if self.chosen else None


def refusers(corpus: Corpus, refuses: Callable[[Target], object]) -> Refusers:
    found = tuple(target for target in TARGETS.values() if refuses(target))
    return Refusers(found, any(target.id in corpus.targets for target in found))


def named(corpus: Corpus, *ids: str) -> Refusers:
    return refusers(corpus, lambda target: target.id in ids)


def refused_parameters(target: Target, names: Iterable[str]) -> list[str]:
    pattern = target.parameter_name
    return [name for name in names if pattern and not re.fullmatch(pattern, name)]
