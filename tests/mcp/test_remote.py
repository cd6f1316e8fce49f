import asyncio
import secrets
import stat
import threading
from urllib.parse import urlencode

import httpx2
import pytest
from mcp.server.mcpserver import MCPServer
from mcp_types import ToolAnnotations
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.mcp.servers import hosted
from tests.support import invoke
from toolhone import ToolhoneError, connect
from toolhone.core.tools import ToolCrashError
from toolhone.mcp import connection, oauth


def bank():
    server = MCPServer("bank")
    server.add_tool(lambda: "3", name="read", annotations=ToolAnnotations(read_only_hint=True))
    server.add_tool(lambda: "paid", name="pay")
    return server


class Gateway:
    """It answers calls with the statuses that are `due`, and then lets them through."""

    def __init__(self):
        self.app, self.due, self.calls = bank().streamable_http_app(), [], 0

    async def __call__(self, scope, receive, send):
        answer = self.app
        if (b"mcp-method", b"tools/call") in scope.get("headers", ()):
            self.calls += 1
            answer = self.due.pop(0) if self.due else answer
        await answer(scope, receive, send)


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setattr(oauth, "folder", lambda: tmp_path / "tokens")
    monkeypatch.setattr(connection, "RETRY_SECONDS", (0, 0, 0))


@pytest.fixture(scope="module")
def gateway():
    app = Gateway()
    with hosted(lambda _: app) as base:
        app.url = f"{base}/mcp"
        yield app


@pytest.mark.parametrize(
    ("tool", "statuses", "code", "sent"),
    [
        ("read", [503, 502], None, 3),
        ("pay", [429], None, 2),
        ("pay", [503], "SERVER_BUSY", 1),
        ("read", [429] * 4, "SERVER_BUSY", 4),
        ("read", [401], "SERVER_REFUSED", 1),
        ("read", [403], "SERVER_REFUSED", 1),
        ("read", [500], "SERVER_ERROR", 1),
    ],
)
async def test_a_status_is_kept_and_retried_where_that_is_safe(tool, statuses, code, sent, gateway):
    gateway.due, gateway.calls = [Response("", status) for status in statuses], 0
    async with connect(gateway.url) as tools:
        if code:
            with pytest.raises(ToolhoneError, match=f"HTTP {statuses[0]}") as caught:
                await tools.call(tool, {})
            assert caught.value.code == code
            assert isinstance(caught.value, ToolCrashError) == (statuses == [500])
        else:
            assert not (await tools.call(tool, {})).is_error
        assert gateway.calls == sent
        assert (await tools.call("read", {})).text == "3"


async def test_a_long_retry_after_is_not_waited_for(gateway):
    gateway.due = [Response("", 429, {"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"})]
    async with connect(gateway.url) as tools:
        with pytest.raises(ToolhoneError, match="HTTP 429"):
            await tools.call("read", {})


async def test_the_older_sse_transport_is_found_by_itself():
    with hosted(lambda _: bank().sse_app()) as base:
        async with connect(f"{base}/sse") as tools:
            assert (await tools.call("pay", {})).text == "paid"


class Protected:
    """An authorization server that says yes at once, in front of an MCP server."""

    def __init__(self, base):
        self.base, self.url, self.app = base, f"{base}/mcp", bank().streamable_http_app()
        self.access, self.refresh, self.sign_ins = set(), set(), 0

    async def __call__(self, scope, receive, send):
        is_http = scope["type"] == "http"
        answer = await self.answer(Request(scope, receive)) if is_http else self.app
        await answer(scope, receive, send)

    async def answer(self, request):
        path, query = request.url.path, request.query_params
        if path == "/mcp":
            if request.headers.get("authorization", "").removeprefix("Bearer ") in self.access:
                return self.app
            challenge = f'Bearer resource_metadata="{self.base}/resource"'
            return Response("", 401, {"WWW-Authenticate": challenge})
        if "resource" in path:
            return JSONResponse({"resource": self.url, "authorization_servers": [self.base]})
        if path.startswith("/.well-known/"):
            names = ("authorization", "token", "registration", "revocation")
            return JSONResponse(
                {f"{name}_endpoint": f"{self.base}/{name}" for name in names}
                | {"issuer": self.base, "response_types_supported": ["code"]}
                | {"code_challenge_methods_supported": ["S256"]}
            )
        if path == "/registration":
            return JSONResponse(await request.json() | {"client_id": "c1"}, 201)
        if path == "/authorization":
            self.sign_ins += 1
            back = urlencode({"code": "yes", "state": query["state"]})
            return RedirectResponse(f"{query['redirect_uri']}?{back}", 302)
        form = await request.form()
        if path == "/revocation":
            self.refresh.discard(form["token"])
            return Response()
        if form.get("code") != "yes" and form.get("refresh_token") not in self.refresh:
            return JSONResponse({"error": "invalid_grant"}, 400)
        self.access.add(access := secrets.token_hex())
        self.refresh = {refresh := secrets.token_hex()}
        tokens = {"access_token": access, "refresh_token": refresh}
        return JSONResponse(tokens | {"token_type": "Bearer", "expires_in": 3600})


@pytest.fixture
def protected(monkeypatch):
    def browse(url):
        threading.Thread(target=lambda: httpx2.get(url, follow_redirects=True)).start()

    made = []
    monkeypatch.setattr("webbrowser.open", browse)
    with hosted(lambda base: made.append(Protected(base)) or made[0]):
        yield made[0]


async def pay(url, **options):
    async with connect(url, **options) as tools:
        return (await tools.call("pay", {})).text


async def test_one_sign_in_is_reused_refreshed_and_can_be_ended(protected, monkeypatch):
    with monkeypatch.context() as terminal:
        terminal.setattr(oauth, "has_terminal", lambda: True)
        assert await pay(protected.url) == "paid"
    modes = [stat.S_IMODE(p.stat().st_mode) for p in (oauth.folder(), *oauth.folder().iterdir())]
    assert modes == [0o700, 0o600]

    async with connect(protected.url) as tools:
        assert len(protected.access) == 1
        protected.access.clear()  # it has expired
        assert (await tools.call("pay", {})).text == "paid"
    assert (await pay(protected.url), protected.sign_ins) == ("paid", 1)

    done = await asyncio.to_thread(invoke, "logout", protected.url)
    assert ("revoked" in done.stdout, protected.refresh) == (True, set())
    with pytest.raises(ToolhoneError, match=r"HTTP 401.*in a terminal"):
        await pay(protected.url)


async def test_a_sign_in_that_has_ended_is_made_again_at_a_terminal(protected, monkeypatch):
    monkeypatch.setattr(oauth, "has_terminal", lambda: True)
    async with connect(protected.url) as tools:
        protected.access.clear()
        protected.refresh.clear()
        assert ((await tools.call("pay", {})).text, protected.sign_ins) == ("paid", 2)


async def test_the_users_own_token_is_never_replaced(protected, monkeypatch):
    monkeypatch.setattr(oauth, "has_terminal", lambda: True)
    with pytest.raises(ToolhoneError, match="HTTP 401"):
        await pay(protected.url, headers={"Authorization": "Bearer old-token"})
    assert protected.sign_ins == 0
