"""A model that follows a script. It tests mechanics; its pass rate measures nothing."""

import asyncio
import inspect

from toolhone.core.events import Call, Text, Usage
from toolhone.models.base import Reply


def call(tool, /, **arguments):
    return Call("", tool, arguments)


class ScriptedModel:
    """Gives step N of the script to a prompt that has N replies in it, so runs can share one.

    A step is text, a `call(...)`, a list of those, a `Reply`, an exception to raise, or a
    function (async or not) from the Prompt to one of these. After the script it says "Done.".
    `by_task` maps a task's prompt, or its id, to a script of its own.
    """

    name = "scripted"
    target = None
    concurrency = 8

    def __init__(self, *steps, by_task=None, usage=None):
        self.steps = steps
        self.by_task = by_task or {}
        self.usage = usage or Usage(10, 5)
        self.defaults = {}
        self.prompts = []

    async def reply(self, prompt, on_call):
        self.prompts.append(prompt)
        by_id = self.by_task.get(prompt.setup.task_id, self.steps)
        own = prompt.history[len(prompt.setup.history) :]
        script = self.by_task.get(own[0].text, by_id) if own else by_id
        turn = sum(event.kind == "assistant" for event in own)
        step = script[turn] if turn < len(script) else "Done."
        step = step(prompt) if callable(step) else step
        step = await step if inspect.isawaitable(step) else step
        if isinstance(step, BaseException):
            raise step
        if isinstance(step, Reply):
            return step
        blocks = []
        for index, part in enumerate(step if isinstance(step, list | tuple) else [step]):
            if isinstance(part, Call):
                part = Call(part.id or f"call_{turn}_{index}", part.name, part.arguments)
                on_call(part)
            blocks.append(Text(part) if isinstance(part, str) else part)
            await asyncio.sleep(0)
        calls = any(isinstance(block, Call) for block in blocks)
        return Reply(blocks, self.usage, "tool_calls" if calls else "stop")
