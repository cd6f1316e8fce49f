"""OpenRouter."""

from toolhone.core.prompt import Prompt
from toolhone.models import chat_completions
from toolhone.models.provider import Body, Provider

_CACHE: Body = {"cache_control": {"type": "ephemeral"}}


def request(prompt: Prompt) -> Body:
    body = chat_completions.request(prompt)
    if thinking := body.pop("reasoning_effort", None):
        is_budget = thinking.isdecimal()
        body["reasoning"] = {"max_tokens": int(thinking)} if is_budget else {"effort": thinking}
    if prompt.setup.tools and body["model"].lstrip("~").startswith("anthropic/"):
        _mark_for_cache(body, prompt)
    return body


def _mark_for_cache(body: Body, prompt: Prompt) -> None:
    """Claude caches only what is marked. Runs share the tools, and steps share the history."""
    body["tools"][-1] |= _CACHE
    lasting = body["messages"][:-1] if prompt.attachment else body["messages"]
    for message in lasting[-1:]:
        if content := message["content"]:
            *rest, last = (
                [{"type": "text", "text": content}] if isinstance(content, str) else content
            )
            message["content"] = [*rest, last | _CACHE]


PROVIDER = Provider(
    connect=chat_completions.connect,
    request=request,
    base_url="https://openrouter.ai/api/v1",
    key_variable="OPENROUTER_API_KEY",
)
