"""The tools that the loop adds: ask the user, load a skill, start a sub-agent."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from toolhone.agent.consent import User
from toolhone.agent.result import Stop
from toolhone.agent.skills import Skills
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import ASK_USER, LOAD_SKILL, READ_SKILL_FILE, SPAWN
from toolhone.core.files import read_text
from toolhone.core.parameters import Schema
from toolhone.core.text import did_you_mean, listing
from toolhone.core.tools import ToolResult, ToolSpec
from toolhone.core.validation import Validator

MAX_REFERENCE_BYTES = 2**18

Handler = Callable[..., Awaitable[ToolResult]]


@dataclass(frozen=True)
class BuiltIn:
    spec: ToolSpec
    handler: Handler

    async def call(self, arguments: dict[str, Any]) -> ToolResult:
        given = {key: value for key, value in arguments.items() if value is not None}
        if violations := Validator(self.spec.input_schema).violations(given):
            faults = " ".join(violation.message for violation in violations)
            return ToolResult.of_error("INVALID_PARAMS", f"{faults} Correct that and call again.")
        return await self.handler(**given)


def ask_user(user: User) -> BuiltIn:
    async def handle(question: str) -> ToolResult:
        if (answer := await user.ask(question)) is not None:
            return ToolResult.of_text(answer or "(The user answered with an empty line.)")
        return ToolResult.of_error(
            "NO_ANSWER",
            "Nobody is here to answer. Do not take that as approval, and do not ask again. "
            "Do what needs no answer, then end by saying what you need.",
        )

    about = (
        "Ask the user one question and wait for the answer. Use it for approval, or for a fact "
        "or a choice that no tool can give."
    )
    question = _text("The question, with all that is needed to answer it.")
    return BuiltIn(_spec(ASK_USER, about, {"question": question}, read=False), handle)


def skill_tools(skills: Skills) -> list[BuiltIn]:
    files = {name: found for name, skill in skills.known.items() if (found := skill.files())}
    loader = [_load_skill(skills, files)] if skills.offered else []
    return loader + ([_read_skill_file(skills, files)] if files else [])


def _load_skill(skills: Skills, files: dict[str, list[str]]) -> BuiltIn:
    async def handle(name: str) -> ToolResult:
        if name in skills.active:
            advice = f'Follow the instructions in <skill name="{name}">, and do not load it again.'
            return ToolResult.of_error("ALREADY_LOADED", f"`{name}` is loaded already. {advice}")
        skills.active[name] = skills.offered[name]
        text = f'Loaded. Follow the instructions in <skill name="{name}">.'
        if name in files:
            text += f" `{READ_SKILL_FILE}` reads its files: {listing(files[name], most=30)}."
        return ToolResult.of_text(text)

    about = "Load a skill's instructions. Call it first when the request fits one of these skills:"
    lines = [f"- {name}: {skill.description}" for name, skill in skills.offered.items()]
    name = _text("The skill to load.", enum=list(skills.offered))
    return BuiltIn(_spec(LOAD_SKILL, "\n".join([about, *lines]), {"name": name}), handle)


def _read_skill_file(skills: Skills, files: dict[str, list[str]]) -> BuiltIn:
    async def handle(skill: str, path: str) -> ToolResult:
        live = skills.known[skill]
        path, held = path.removeprefix("./").partition("#")[0], live.files()
        if path not in held:
            advice = did_you_mean(path, held) or f" It has {listing(held, most=30)}."
            return ToolResult.of_error("NOT_FOUND", f"`{skill}` has no file {path}.{advice}")
        try:
            return ToolResult.of_text(read_text(live.folder / path, MAX_REFERENCE_BYTES))
        except ToolhoneError as error:
            return ToolResult.of_error(error.code, f"{error.message} Go on without it.")

    about = "Read a file that a skill's instructions refer to. Use it once they tell you to."
    parameters = {
        "skill": _text("The skill that has the file.", enum=list(files)),
        "path": _text("The path as the skill gives it, such as references/style.md."),
    }
    return BuiltIn(_spec(READ_SKILL_FILE, about, parameters), handle)


def spawn(handler: Handler, skills: Skills, tools: Sequence[ToolSpec]) -> BuiltIn:
    about = (
        "Hand one task to a sub-agent and get its answer. Use it for work that can be done apart. "
        "The sub-agent sees nothing of this conversation."
    )
    parameters = {"task": _text("The whole task: the goal, the inputs and what to answer with.")}
    if skills.known:
        parameters["skill"] = _text("The skill that it is to follow.", enum=list(skills.known))
    if tools:
        parameters["tools"] = {
            "type": "array",
            "description": "The tools that it may use. Leave this out to give it all of them.",
            "items": {"type": "string", "enum": [tool.name for tool in tools]},
        }
    return BuiltIn(_spec(SPAWN, about, parameters, read=False, required=["task"]), handler)


def spawn_result(reason: Stop, why: str, answer: str) -> ToolResult:
    """What the parent is told. Silence must not read as success."""
    if reason is not Stop.DONE:
        last = f" Its last words were: {answer}" if answer.strip() else ""
        text = f"The sub-agent stopped before it finished. {why} Check what it did.{last}"
        return ToolResult.of_error("SUB_AGENT_STOPPED", text)
    if not answer.strip():
        text = "The sub-agent ended with an empty answer. Check what it did before you go on."
        return ToolResult.of_error("EMPTY_ANSWER", text)
    return ToolResult.of_text(answer)


def _text(description: str, **more: Any) -> Schema:
    return {"type": "string", "description": description} | more


def _spec(
    name: str,
    description: str,
    parameters: dict[str, Schema],
    *,
    read: bool = True,
    required: Sequence[str] = (),
) -> ToolSpec:
    schema = {
        "type": "object",
        "properties": parameters,
        "required": list(required or parameters),
        "additionalProperties": False,
    }
    hints = {"readOnlyHint": read, "destructiveHint": False}
    return ToolSpec(
        {"name": name, "description": description, "inputSchema": schema, "annotations": hints}
    )
