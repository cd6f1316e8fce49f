"""Google's Gemini, through its Chat Completions."""

from toolhone.core.prompt import Prompt
from toolhone.models import chat_completions
from toolhone.models.provider import Body, Provider

# Google's stand-in, for a call that the model did not make, as in a task's `history`.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def request(prompt: Prompt) -> Body:
    body = chat_completions.request(prompt)
    body.pop("seed", None)  # it refuses the field
    for message in body["messages"]:
        for first in message.get("tool_calls", ())[:1]:  # only a step's first call is signed
            first.setdefault("extra_content", _UNSIGNED)
    return body


PROVIDER = Provider(
    connect=chat_completions.connect,
    request=request,
    base_url="https://generativelanguage.googleapis.com/v1beta/openai",
    key_variable="GEMINI_API_KEY",
)
