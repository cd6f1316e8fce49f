"""DeepSeek."""

from toolhone.core.prompt import Prompt
from toolhone.models import chat_completions
from toolhone.models.provider import Body, Provider


def request(prompt: Prompt) -> Body:
    body = chat_completions.request(prompt)
    # It thinks unless told not to, and then wants the field back with every turn, even empty.
    if not (thinks := body.get("reasoning_effort", "none") != "none"):
        body.pop("reasoning_effort", None)
    for message in body["messages"]:
        if thinks and message["role"] == "assistant":
            message.setdefault("reasoning_content", "")
    return body | {"thinking": {"type": "enabled" if thinks else "disabled"}}


PROVIDER = Provider(
    connect=chat_completions.connect,
    request=request,
    base_url="https://api.deepseek.com",
    key_variable="DEEPSEEK_API_KEY",
    images=False,
)
