"""OpenRouter."""

from toolhone.core.prompt import Prompt
from toolhone.models import chat_completions
from toolhone.models.provider import Body, Provider


def request(prompt: Prompt) -> Body:
    body = chat_completions.request(prompt)
    if thinking := body.pop("reasoning_effort", None):
        is_budget = thinking.isdecimal()
        body["reasoning"] = {"max_tokens": int(thinking)} if is_budget else {"effort": thinking}
    return body


PROVIDER = Provider(
    connect=chat_completions.connect,
    request=request,
    base_url="https://openrouter.ai/api/v1",
    key_variable="OPENROUTER_API_KEY",
)
