"""Anthropic, and with a base URL any server that speaks its Messages API."""

from toolhone.models import messages
from toolhone.models.provider import Provider

PROVIDER = Provider(
    connect=messages.connect,
    request=messages.request,
    base_url="https://api.anthropic.com",
    address_variable="ANTHROPIC_BASE_URL",
    key_variable="ANTHROPIC_API_KEY",
    target="anthropic",
)
