from pathlib import Path

import pytest

from tests.mock_provider import MockProvider, Status
from toolhone import ToolhoneError
from toolhone.models import providers
from toolhone.models.base import ask
from toolhone.models.registry import check_model, open_model, provider_of


@pytest.mark.parametrize("provider", ["openai", "anthropic", "openrouter", "deepseek", "gemini"])
def test_a_missing_key_is_known_with_no_request(provider, monkeypatch):
    variable = f"{provider.upper()}_API_KEY"
    monkeypatch.setenv(variable, " ")
    with pytest.raises(ToolhoneError, match=f"{variable} is not set"):
        check_model(f"{provider}:m")
    check_model(f"{provider}:m", "http://localhost:8000/v1")


@pytest.mark.parametrize(
    ("name", "base_url", "says"),
    [
        ("antropic:m", None, "Did you mean `anthropic`"),
        ("gpt-5", None, "PROVIDER:NAME"),
        ("openai", None, "does not say which model"),
        ("openai:m", "localhost:8000", "not an HTTP address"),
        ("openai:m", "http://localhost:port", "not an HTTP address"),
        (None, "http://localhost:8000", "--model openai:NAME"),
    ],
)
def test_a_wrong_name_or_address_says_what_to_write(name, base_url, says):
    with pytest.raises(ToolhoneError, match=says):
        check_model(name, base_url)


@pytest.mark.needs("the models extra")
async def test_a_new_provider_is_one_file(tmp_path, monkeypatch):
    with MockProvider("Hello.") as mock:
        source = Path(providers.__path__[0], "deepseek.py").read_text()
        (tmp_path / "acme.py").write_text(source.replace("https://api.deepseek.com", mock.url))
        monkeypatch.setenv("DEEPSEEK_API_KEY", "made-up")
        monkeypatch.setattr(providers, "__path__", [*providers.__path__, str(tmp_path)])
        async with open_model("acme:big") as model:
            assert (await ask(model, "Hi.")).text == "Hello."
    assert mock.requests[0]["model"] == "big"
    assert mock.headers[0]["authorization"] == "Bearer made-up"


@pytest.mark.needs("the models extra")
@pytest.mark.parametrize("provider", ["openai", "anthropic", "deepseek"])
@pytest.mark.parametrize("named", ["", "for-the-gateway"])
async def test_another_address_gets_only_the_key_named_for_it(provider, named, monkeypatch):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        for sdk in ("OPENAI", "ANTHROPIC", "DEEPSEEK"):
            monkeypatch.setenv(f"{sdk}_{name}", "private")
            monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private")
    monkeypatch.setenv("TOOLHONE_API_KEY", named)
    with MockProvider() as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            await ask(model, "Hi.")
    assert "private" not in str(mock.headers[0])
    assert (mock.headers[0]["authorization"] == "Bearer for-the-gateway") == bool(named)


@pytest.mark.needs("the models extra")
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_an_sdks_own_address_variable_is_another_address(provider, monkeypatch):
    with MockProvider("Hello.") as mock:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", mock.url)
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", "private")
        async with open_model(f"{provider}:m") as model:
            assert (await ask(model, "Hi.")).text == "Hello."
    assert "private" not in str(mock.headers[0])


@pytest.mark.needs("the models extra")
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_a_key_does_not_follow_a_redirect(provider, monkeypatch):
    monkeypatch.setenv("TOOLHONE_API_KEY", "private")
    path = "/messages" if provider == "anthropic" else "/chat/completions"
    with (
        MockProvider("Hello.") as there,
        MockProvider(Status(307, headers={"location": there.url + path})) as here,
    ):
        async with open_model(f"{provider}:m", here.url) as model:
            assert (await ask(model, "Hi.")).text == "Hello."
    assert "private" in str(here.headers[0]) and "private" not in str(there.headers[0])


@pytest.mark.parametrize(
    ("address", "key"),
    [
        (None, "own"),
        ("https://api.openai.com/v1/", "own"),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.example/v1", ""),
    ],
)
def test_a_providers_key_is_for_its_own_origin(address, key, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "own")
    for name in ("OPENAI_BASE_URL", "TOOLHONE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    assert provider_of("openai:m").endpoint("openai:m", address).key == key
