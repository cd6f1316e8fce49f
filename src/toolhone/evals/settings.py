"""What shapes every trial of a run, beside the suite, and the tools that a task then has."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Literal
from urllib.parse import parse_qs

from toolhone.agent.consent import Consent
from toolhone.core.documents import Document
from toolhone.core.secrets import secrets_given
from toolhone.core.toolfiles import tools_of
from toolhone.core.tools import ToolSource
from toolhone.evals.tasks import WORKDIR, Task, is_inline
from toolhone.models.base import Model
from toolhone.models.registry import DEFAULT_MODEL, open_model, provider_of
from toolhone.sources import Source, parse_source
from toolhone.sources.opening import Definitions

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay

_CONFINED_KITS = ("kit:workspace", "kit:convert", "kit:deck")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """It is sent to a cluster's workers, so it holds names and never a connection."""

    model: str = DEFAULT_MODEL
    base_url: str | None = None
    judge: str | None = None  # the model that grades rubrics; without it, the agent's own
    judge_url: str | None = None  # without it, `base_url` holds for a judge of that provider
    temperature: float | None = None
    seed: int | None = None
    thinking: str | None = None
    max_output_tokens: int | None = None
    skill_placement: Literal["end", "system"] = "end"
    skill_texts: Mapping[str, str] = field(default_factory=dict)  # a whole SKILL.md, by name

    tools: Source | ToolSource | None = None  # in place of the suite's
    overlay: "Overlay | None" = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float | None = None
    consent: Consent = field(default_factory=Consent)  # the user's; a suite may give more


def source_of(task: Task, folder: Path, settings: Settings) -> Source | ToolSource | None:
    given = settings.tools or task.tools
    if given is None or isinstance(given, ToolSource):
        return given
    if is_inline(given):
        return Definitions(folder, tools_of([Document("the suite", given, lambda at: 1)]))
    env, headers, timeout = settings.env, settings.headers, settings.timeout
    return parse_source(given, env=env, headers=headers, timeout=timeout, base=folder)


def is_definitions(source: object) -> bool:
    return isinstance(source, Definitions) or (isinstance(source, Source) and source.kind == "file")


def secrets_of(source: Source | ToolSource | None) -> set[str]:
    if not isinstance(source, Source):
        return set()
    words = source.target if isinstance(source.target, tuple) else [source.target]
    named = {k: text.replace(WORKDIR, "/") for k, text in {**source.env, **source.headers}.items()}
    return secrets_given(named, (word.replace(WORKDIR, "/") for word in words))


def consent_for(task: Task, source: Source | ToolSource | None, settings: Settings) -> Consent:
    """The user's, the suite's, and what needs none as it cannot outlast the trial."""
    if is_definitions(source):
        return Consent(everything=True)
    consent = replace(settings.consent, confined=_is_confined_kit(source))
    if settings.tools and task.tools:  # the suite's author spoke of other tools than these
        return consent
    if isinstance(task.allow_writes, list):
        return consent.to(task.allow_writes)
    return replace(consent, everything=consent.everything or task.allow_writes)


def _is_confined_kit(source: object) -> bool:
    if not (isinstance(source, Source) and source.kind == "kit"):
        return False
    name, _, query = str(source.target).partition("?")
    root = PurePath(parse_qs(query).get("root", ["."])[-1])
    return name in _CONFINED_KITS and not (root.anchor or ".." in root.parts or "~" in str(root))


@asynccontextmanager
async def open_models(settings: Settings) -> AsyncIterator[tuple[Model, Model]]:
    """The agent's model, and the judge."""
    url, allowed = settings.base_url, settings.consent.everything
    async with open_model(settings.model, url, allow_writes=allowed) as model:
        if settings.judge in (None, settings.model):
            yield model, model
            return
        if provider_of(settings.judge or "") is not provider_of(settings.model):
            url = None
        async with open_model(
            settings.judge, settings.judge_url or url, allow_writes=allowed
        ) as judge:
            yield model, judge
