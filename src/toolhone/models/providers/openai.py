"""OpenAI, and with a base URL any server that speaks its Chat Completions."""

from functools import partial

from toolhone.models import chat_completions
from toolhone.models.provider import Provider

PROVIDER = Provider(
    connect=chat_completions.connect,
    # Its reasoning models refuse the older `max_tokens`.
    request=partial(chat_completions.request, length_field="max_completion_tokens"),
    key_variable="OPENAI_API_KEY",
    target="openai",
)
