"""Ollama, through its own API.

Its Chat Completions cannot set the context, and drop the start of what does not fit in silence.
"""

from dataclasses import replace

from toolhone.core.events import Event
from toolhone.core.prompt import Prompt
from toolhone.models import chat_completions, wire
from toolhone.models.adapter import Adapter, Route
from toolhone.models.environment import count_from
from toolhone.models.provider import Body, Endpoint, Provider

CONTEXT_TOKENS = 32_768


def request(prompt: Prompt) -> Body:
    options = prompt.setup.options
    if "context" not in options:  # a log of a run through Chat Completions
        return chat_completions.request(prompt)
    messages: list[Body] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    messages += map(_message, wire.turns(prompt))
    if prompt.attachment:  # Ollama joins it to a user's message before it
        messages.append({"role": "user", "content": prompt.attachment})
    sampling = {
        "num_ctx": options["context"],
        "num_predict": options.get("max_output_tokens"),
        "temperature": options.get("temperature"),
        "seed": options.get("seed"),
    }
    thinking = options.get("thinking")
    body = {
        "model": wire.model_id(prompt),
        "messages": messages,
        "tools": chat_completions.tools_of(prompt),
        "options": wire.given(sampling),
        "think": False if thinking == "none" else thinking,
        "truncate": False,
        "shift": False,
        "stream": False,
    }
    return wire.given(body)


def _message(event: Event) -> Body:
    result = event.results[0] if event.results else None
    calls = [
        {"id": c.id, "function": {"name": c.name, "arguments": c.arguments}}
        for c in event.calls
        if isinstance(c.arguments, dict)
    ]
    message = {
        "role": event.kind,
        "content": result.text if result else event.text,
        "thinking": event.thinking or None,
        "tool_calls": calls or None,
        "tool_name": result and result.name,
        "tool_call_id": event.tool_call_id,
        "images": [image.data for image in wire.images(event)] or None,
    }
    return wire.given(message)


class _Reading(chat_completions.ChunkReader):
    def take_whole(self, answer: Body) -> None:
        if "choices" not in answer:
            message = answer["message"] | {"reasoning": answer["message"].get("thinking")}
            reason = answer.get("done_reason") if answer["done"] else "abort"
            read, written = answer.get("prompt_eval_count"), answer.get("eval_count")
            answer = {
                "choices": [{"message": message, "finish_reason": reason}],
                "usage": {"prompt_tokens": read, "completion_tokens": written},
            }
        super().take_whole(answer)


def connect(endpoint: Endpoint) -> Adapter:
    here = replace(
        endpoint,
        defaults={"context": count_from("TOOLHONE_CONTEXT", CONTEXT_TOKENS, least=256)},
        patient=True,
        more_context="raise TOOLHONE_CONTEXT",
    )
    # A gateway in front of it may pass on only Chat Completions.
    chat = chat_completions.routes(endpoint.base_url, chat_completions.request)
    own = Route(chat[0].root.removesuffix("/v1"), "/api/chat", request, _Reading)
    return Adapter(here, "openai", [own, *chat])


PROVIDER = Provider(connect=connect, request=request, base_url="http://localhost:11434/v1")
