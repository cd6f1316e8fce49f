"""Sign in to a remote server with the SDK's OAuth client, and keep the tokens for this user."""

import shlex
import shutil
from functools import cached_property
from pathlib import Path

import click
import httpx2
from mcp.client import oauth

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import has_terminal
from toolhone.core.text import printable
from toolhone.mcp.address import Address
from toolhone.mcp.link import LinkError

_SEND_TOKEN = "Send a valid token with --header 'Authorization: Bearer TOKEN'."


def folder() -> Path:
    """The SDK makes it, and the file in it, readable by this user alone."""
    return Path(click.get_app_dir("toolhone")) / "oauth-v1"


def forget_all() -> bool:
    """Whether there was anything to forget."""
    if found := folder().exists():
        shutil.rmtree(folder())
    return found


class Account:
    """The user's sign-in to one server. The SDK refreshes its tokens."""

    def __init__(self, url: str) -> None:
        self._url, self._label = url, Address(url).label
        self._challenge: oauth.Challenge | None = None
        self._is_wanted = False

    @cached_property
    def auth(self) -> oauth.UserAuth:
        # With no handler it never opens a browser by itself, inside a request's time limit.
        store = oauth.FileOAuthStore(folder(), encryption_key=None)
        return oauth.OAuthApp("toolhone", store=store).auth(self._url, user_id="local")

    async def is_signed_in(self) -> bool:
        try:
            return folder().exists() and await self.auth.get_tokens() is not None
        except (oauth.OAuthError, ValueError):  # a server that needs no sign-in must still work
            return False

    async def sign_in(self) -> bool:
        """False where that would not help, or nobody is there to do it."""
        if not (self._is_wanted and has_terminal()):
            return False
        self._is_wanted = False
        try:
            await oauth.authorize_in_browser(self.auth, self._challenge)
        except (oauth.OAuthError, ValueError) as error:
            why = printable(str(error)).rstrip(".")
            message = f"{self._label} answered with HTTP 401, and signing in failed: {why}."
            raise ToolhoneError("SERVER_REFUSED", message, _SEND_TOKEN) from None
        return True

    async def sign_out(self) -> bool:
        """Whether the tokens were also revoked at the server."""
        return await self.auth.delete_tokens()

    def refusal(self, response: httpx2.Response, may_sign_in: bool) -> LinkError:
        status = response.status_code
        if may_sign_in and status == 401:
            return self._wanted(
                "answered with HTTP 401", oauth.Challenge.from_response(response, self._url)
            )
        return LinkError("SERVER_REFUSED", f"answered with HTTP {status}", _SEND_TOKEN, status)

    def failure(self, error: oauth.OAuthError) -> LinkError:
        why = printable(str(error)).rstrip(".")
        if isinstance(error, oauth.AuthorizationRequiredError):
            return self._wanted(f"needs a new sign-in ({why})", error.challenge)
        if isinstance(error, oauth.OAuthUnavailableError):
            return LinkError("SERVER_BUSY", f"could not renew the sign-in ({why})", "Try later.")
        fix = f"Run `toolhone logout {shlex.quote(self._label)}`, and sign in again."
        return LinkError("SERVER_REFUSED", f"refused the sign-in ({why})", fix)

    def _wanted(self, what: str, challenge: oauth.Challenge | None) -> LinkError:
        self._is_wanted, self._challenge = True, challenge
        fix = (
            f"If it uses OAuth, run `toolhone check {shlex.quote(self._label)}` in a terminal "
            f"to sign in; later commands need no terminal. {_SEND_TOKEN.replace('Send', 'Or send')}"
        )
        return LinkError("SERVER_REFUSED", what, fix, 401)
