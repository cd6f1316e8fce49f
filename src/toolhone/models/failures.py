"""Name what went wrong with a request, and whether trying again may help."""

import re
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.secrets import mask_known, mask_secrets
from toolhone.core.text import shorten
from toolhone.models.provider import Endpoint
from toolhone.models.retry import OutageError

_TOO_LONG = re.compile(r"(?i)context[ _](?:length|size|window)|prompt is too long")
_LATER = "Try again later, or check the provider's status."
# An error inside a reply has no status of its own. One of another type is taken for an outage.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "context_length_exceeded": 400,
}


def refused(endpoint: Endpoint, body: Any, status: int | None = None) -> ToolhoneError:
    """The error that a provider sent: with a status, which its SDK has retried, or in a reply."""
    kind = ToolhoneError if status else OutageError
    if isinstance(body, list) and body:  # as Gemini sends it
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    facts = error if isinstance(error, dict) else {}
    said = _quoted(str(facts.get("message") or error or "no reason"), endpoint, 400)
    code = str(facts.get("code"))
    status = status or _status_of(code, str(facts.get("type")))
    message = f"{endpoint.name} answered {status}: {said}."
    if status in (401, 403):
        fix = f"Set {endpoint.key_variable} to a key that may use this model."
        if not endpoint.is_own:
            fix += " A provider's own key is sent to no other address."
        return ToolhoneError("AUTH_FAILED", message, fix)
    if status == 402 or code == "insufficient_quota":
        return ToolhoneError("AUTH_FAILED", message, "Add credit to the account.")
    if status == 404:
        fix = "Check the model's name, and with --base-url the address."
        return ToolhoneError("MODEL_NOT_FOUND", message, fix)
    if status != 429 and (status == 413 or _TOO_LONG.search(f"{said} {code}")):
        fix = f"Use fewer tools, shorter skills or shorter results, or {endpoint.more_context}."
        return ToolhoneError("CONTEXT_TOO_LONG", message, fix)
    if status in (408, 409, 429) or status >= 500:
        return kind("RATE_LIMITED" if status == 429 else "PROVIDER_OUTAGE", message, _LATER)
    fix = "Change what it names. `toolhone check` finds definitions that providers refuse."
    return ToolhoneError("PROVIDER_ERROR", message, fix)


def _status_of(code: str, kind: str) -> int:
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    return _STATUS_OF_TYPE.get(kind) or _STATUS_OF_TYPE.get(code, 500)


def unreachable(endpoint: Endpoint, place: str, error: BaseException) -> tuple[str, str, str]:
    cause = _quoted(str(error.__cause__ or "") or str(error) or type(error).__name__, endpoint, 120)
    message = f"The connection to {endpoint.name} at {place} failed: {cause}."
    return "PROVIDER_OUTAGE", message, "Check the address, and that the server is up."


def broken_off(endpoint: Endpoint, stop_reason: str) -> OutageError:
    why = f" with `{shorten(stop_reason)}`" if stop_reason else ""
    return OutageError("PROVIDER_OUTAGE", f"The reply of {endpoint.name} broke off{why}.", _LATER)


def malformed(endpoint: Endpoint, part: str) -> ToolhoneError:
    return ToolhoneError(
        "PROVIDER_ERROR",
        f"{endpoint.name} sent what is not a reply of its API: {_quoted(part, endpoint, 200)}.",
        "Check that the address is that of the API, and that --model names the right provider.",
    )


def _quoted(text: str, endpoint: Endpoint, most: int) -> str:
    return shorten(mask_secrets(mask_known(text[:10_000], [endpoint.key])), most).rstrip(".")
