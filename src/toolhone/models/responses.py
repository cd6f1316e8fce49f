"""OpenAI's Responses API, the only one through which its newer models take tools."""

from collections.abc import Iterator

from toolhone.core.events import Block, Call, Event, Text, Thinking, Usage
from toolhone.core.prompt import Prompt
from toolhone.core.tools import compact_json
from toolhone.models import wire
from toolhone.models.base import CutShort, OnCall, Reply
from toolhone.models.provider import Body

ENDS = ("response.completed", "response.incomplete")

_CUT_SHORT: dict[str, CutShort] = {"max_output_tokens": "output_limit", "content_filter": "refusal"}


def request(prompt: Prompt) -> Body:
    items = [item for event in wire.turns(prompt) for item in _items(event)]
    if prompt.attachment:
        items.append({"role": "user", "content": prompt.attachment})
    # With `strict` left out, this API rewrites a schema to make it strict.
    tools = [{"type": "function", "strict": False} | wire.function(t) for t in prompt.setup.tools]
    options = prompt.setup.options
    body = {
        "model": wire.model_id(prompt),
        "instructions": prompt.system or None,
        "input": items,
        "tools": tools or None,
        "temperature": options.get("temperature"),
        "reasoning": {"effort": options["thinking"]} if "thinking" in options else None,
        "max_output_tokens": options.get("max_output_tokens"),
        "store": False,  # so reasoning comes back encrypted, for us to send again
        "include": ["reasoning.encrypted_content"],
        "stream": True,
    }
    return wire.given(body)


def _items(event: Event) -> Iterator[Body]:
    for block in event.content_blocks:
        if isinstance(block, Text):
            yield {"role": event.kind, "content": block.text} | _phase(event)
        elif isinstance(block, Thinking):
            if block.replay and block.replay.get("encrypted_content"):
                yield block.replay
        elif isinstance(block, Call):
            arguments = compact_json(block.arguments) if isinstance(block.arguments, dict) else "{}"
            call = {"call_id": block.id, "name": block.name, "arguments": arguments}
            yield {"type": "function_call", **call}
        else:
            urls = map(wire.data_url, wire.images(event))
            images = [{"type": "input_image", "image_url": url} for url in urls]
            output = [{"type": "input_text", "text": block.text}, *images] if images else block.text
            yield {"type": "function_call_output", "call_id": block.call_id, "output": output}


def _phase(event: Event) -> Body:
    """Words before a call that come back unmarked are taken for a final answer."""
    return {"phase": "commentary"} if event.calls else {}


class ItemReader:
    """A reply as its items are finished."""

    def __init__(self, on_call: OnCall) -> None:
        self.stop_reason = ""
        self._on_call = on_call
        self._blocks: list[Block] = []
        self._items = 0
        self._usage = Usage()
        self._cut_short: CutShort | None = None
        self._failed = False

    def take(self, event: Body) -> None:
        kind = event.get("type")
        if kind == "response.output_item.done":
            self._add(event["item"])
        elif kind in (*ENDS, "response.failed"):
            self._end(kind, event["response"])

    def take_whole(self, answer: Body) -> None:
        self._end(f"response.{answer.get('status') or 'completed'}", answer)

    def reply(self) -> Reply | None:
        if self._failed or self.stop_reason not in ENDS:
            return None
        return Reply(self._blocks, self._usage, self.stop_reason, self._cut_short)

    def _end(self, kind: str, response: Body) -> None:
        for item in (response.get("output") or [])[self._items :]:
            self._add(item)
        usage = response.get("usage") or {}
        keys = ("input_tokens", "output_tokens", "input_tokens_details")
        self._usage = wire.usage(*map(usage.get, keys))
        self.stop_reason = kind
        if kind == "response.incomplete":
            reason = (response.get("incomplete_details") or {}).get("reason")
            self._cut_short = _CUT_SHORT.get(str(reason))
            self._failed = not self._cut_short

    def _add(self, item: Body) -> None:
        self._items += 1
        if item["type"] == "function_call":
            written = item.get("arguments") or ""
            is_cut = item.get("status") == "incomplete" and not written.strip()
            taken = [block.id for block in self._blocks if isinstance(block, Call)]
            own = wire.call_id(item.get("call_id"), taken)
            call = Call(own, item["name"], "" if is_cut else wire.parse_arguments(written))
            self._blocks.append(call)
            self._on_call(call)
        elif item["type"] == "reasoning":
            text = "\n".join(part["text"] for part in item.get("summary") or ())
            keys = item.keys() & {"type", "id", "summary", "encrypted_content"}
            self._blocks.append(Thinking(text, {key: item[key] for key in sorted(keys)}))
        elif item["type"] == "message":
            for part in item.get("content") or ():
                if part.get("type") == "refusal":
                    self._cut_short = "refusal"
                if text := part.get("text") or part.get("refusal"):
                    self._blocks.append(Text(str(text)))
