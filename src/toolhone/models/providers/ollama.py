"""Ollama on this machine. It needs no key."""

from toolhone.models import chat_completions
from toolhone.models.provider import Provider

PROVIDER = Provider(
    connect=chat_completions.connect,
    request=chat_completions.request,
    base_url="http://localhost:11434/v1",
)
