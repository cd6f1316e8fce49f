"""OpenAI, and with a base URL any server that speaks its Chat Completions."""

import re
from functools import partial

from toolhone.models import chat_completions, responses
from toolhone.models.adapter import Adapter, Route
from toolhone.models.provider import Endpoint, Provider

_OLDER = re.compile(r"openai:(ft:)?(chat)?gpt-[34]")  # they take a seed, which Responses lacks


def connect(endpoint: Endpoint) -> Adapter:
    """Few other servers have Responses, so there it is used only where a refusal asks for it."""
    chat = chat_completions.routes(endpoint.base_url, endpoint.request)
    later = not endpoint.is_own or bool(_OLDER.match(endpoint.name))
    newer = [
        Route(route.root, "/responses", responses.request, responses.ItemReader, on_advice=later)
        for route in chat
    ]
    return Adapter(endpoint, "openai", [*chat, *newer] if later else newer)


PROVIDER = Provider(
    connect=connect,
    # Its reasoning models refuse the older `max_tokens`.
    request=partial(chat_completions.request, length_field="max_completion_tokens"),
    base_url="https://api.openai.com/v1",
    address_variable="OPENAI_BASE_URL",
    key_variable="OPENAI_API_KEY",
    target="openai",
)
