"""What shapes every trial of a run, beside the suite."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from toolhone.core.tools import ToolSource
from toolhone.models.base import Model
from toolhone.models.registry import DEFAULT_MODEL, open_model, provider_of
from toolhone.sources import Source

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay


@dataclass(frozen=True, kw_only=True)
class Settings:
    """It is sent to a cluster's workers, so it holds names and never a connection."""

    model: str = DEFAULT_MODEL
    base_url: str | None = None
    judge: str | None = None  # the model that grades rubrics; without it, the agent's own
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


@asynccontextmanager
async def open_models(settings: Settings) -> AsyncIterator[tuple[Model, Model]]:
    """The agent's model, and the judge."""
    async with open_model(settings.model, settings.base_url) as model:
        if settings.judge in (None, settings.model):
            yield model, model
            return
        same_provider = provider_of(settings.judge or "") is provider_of(settings.model)
        async with open_model(
            settings.judge, settings.base_url if same_provider else None
        ) as judge:
            yield model, judge
