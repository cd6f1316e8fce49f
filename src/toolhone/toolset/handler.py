"""Run a tool's function: off the loop, in time, once, and with its result read back."""

import asyncio
import hashlib
import inspect
import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from toolhone.core.parameters import properties
from toolhone.core.text import shorten
from toolhone.core.tools import ToolResult, ToolSpec
from toolhone.core.validation import Validator
from toolhone.toolset.errors import ToolError, as_tool_error
from toolhone.toolset.once import Once
from toolhone.toolset.signature import InputModel, as_result
from toolhone.toolset.threads import in_thread, submit

FORMAT = "response_format"


@dataclass
class Handler:
    spec: ToolSpec
    function: Callable[..., Any]
    inputs: InputModel | None
    output: Validator | None
    concise: Callable[[Any], Any] | None
    verify: Callable[[Any], Any] | None
    retry_safe: bool | str
    timeout: float | None
    nothing: str  # what the caller is told where the function returns None
    is_idempotent: bool  # by itself, without `retry_safe`
    once: Once

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        detailed = self.concise and arguments.pop(FORMAT, None) == "detailed"
        values = self.inputs.convert(self.spec.name, arguments) if self.inputs else arguments
        try:
            async with asyncio.timeout(self.timeout) as clock:
                call = partial(self.function, **values)
                if self.retry_safe:
                    value = await self._run_once(arguments, call)
                else:
                    if self.spec.effect != "read":
                        self.once.count_write()
                    value = await _invoke(call)
                if isinstance(value, ToolResult) and value.is_error:
                    return value
                evidence = await self._read_back(self.verify, value) if self.verify else None
        except TimeoutError:
            if clock.expired():
                raise self._timed_out() from None
            raise
        if self.concise and not detailed:
            value = self.concise(value)
        return self._result(value, evidence)

    def _start(self, call: partial[Any]) -> Future[Any]:
        """A run of its own. That of a plain function goes on even if this loop ends."""
        loop = asyncio.get_running_loop()

        async def settle(pending: Any) -> Any:
            try:
                return await _settled(pending)
            except SystemExit as error:  # inside a task, it would stop the whole loop
                raise as_tool_error(error, self.spec.name, writes=True) from None

        def work() -> Any:
            if not _is_pending(value := _drained(call)):
                return value
            return asyncio.run_coroutine_threadsafe(settle(value), loop).result()

        if inspect.iscoroutinefunction(call):
            return asyncio.run_coroutine_threadsafe(settle(call()), loop)
        return submit(work)

    async def _run_once(self, arguments: dict[str, Any], call: partial[Any]) -> Any:
        given = arguments.get(self.retry_safe) if isinstance(self.retry_safe, str) else None
        key = None if given in (None, "") else _digest(given)
        # Spelling out a default does not make another call.
        schemas = properties(self.spec.input_schema)
        defaults = {k: s.get("default") for k, s in schemas.items() if isinstance(s, dict)}
        can_tell = self.verify or self.is_idempotent
        return await self.once.run(
            self.spec.name,
            key,
            _digest(defaults | arguments),
            partial(self._start, call),
            self._still_holds if can_tell else None,
        )

    async def _still_holds(self, value: Any) -> bool:
        """With no way to read back, a write that is harmless to repeat is made again."""
        evidence = await _invoke(partial(self.verify, value)) if self.verify else None
        facts = evidence if isinstance(evidence, Mapping) else {}
        return bool(evidence and facts.get("verified", True))

    async def _read_back(self, verify: Callable[[Any], Any], value: Any) -> dict[str, Any]:
        try:
            evidence = await _invoke(partial(verify, value))
            cause = "Reading it back did not find it."
        except Exception as raised:
            error = as_tool_error(raised, self.spec.name, writes=False)
            evidence, cause = None, f"Reading it back failed: {error.cause or error.message}"
        facts = evidence if isinstance(evidence, Mapping) else {}
        if evidence and facts.get("verified", True):
            return {**facts, "verified": True}
        raise ToolError(
            f"`{self.spec.name}` ran and answered {shorten(as_result(value).text, 300)}, "
            "but its change is not confirmed.",
            cause=cause,
            fix="Check whether the change is there before you repeat it. Do not report success.",
            code="NOT_VERIFIED",
            retryable=bool(self.retry_safe),
        )

    def _timed_out(self) -> ToolError:
        safe = self.spec.effect in ("read", "idempotent") or bool(self.retry_safe)
        return ToolError(
            f"`{self.spec.name}` did not finish in {self.timeout:g} seconds."
            + ("" if self.spec.effect == "read" else " Its change may still be made."),
            fix="Call again, or ask for less at once."
            if safe
            else "Check whether the change was made before you call again.",
            code="TIMEOUT",
            retryable=safe,
        )

    def _result(self, value: Any, evidence: dict[str, Any] | None) -> ToolResult:
        try:
            result = as_result(self.nothing if value is None and not evidence else value, evidence)
        except (TypeError, ValueError) as error:
            raise self._faulty("cannot be written as JSON", shorten(str(error), 300)) from None
        if self.output and (found := self.output.violations(result.data)):
            cause = " ".join(violation.message for violation in found[:5])
            raise self._faulty("breaks its own output schema", cause)
        return result

    def _faulty(self, fault: str, cause: str) -> ToolError:
        return ToolError(
            f"`{self.spec.name}` ran, but its result {fault}.",
            cause=cause,
            fix="Tell the user that this tool is faulty. Do not repeat a write.",
            code="INTERNAL_ERROR",
        )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


async def _invoke(call: partial[Any]) -> Any:
    is_async = inspect.iscoroutinefunction(call)
    return await _settled(call() if is_async else await in_thread(partial(_drained, call)))


def _drained(call: partial[Any]) -> Any:
    """A generator does its work as it is read, so that belongs to the call."""
    value = call()
    return list(value) if isinstance(value, Iterator) else value


def _is_pending(value: Any) -> bool:
    return inspect.isawaitable(value) or isinstance(value, AsyncIterator)


async def _settled(value: Any) -> Any:
    value = await value if inspect.isawaitable(value) else value
    if isinstance(value, AsyncIterator):
        return [item async for item in value]
    return list(value) if isinstance(value, Iterator) else value
