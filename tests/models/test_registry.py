from pathlib import Path

import pytest

from tests.mock_provider import MockProvider
from toolhone import ToolhoneError
from toolhone.models import providers
from toolhone.models.base import ask
from toolhone.models.registry import check_model, open_model


@pytest.mark.parametrize("provider", ["openai", "anthropic", "openrouter", "deepseek"])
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
        source = Path(providers.__path__[0], "ollama.py").read_text()
        (tmp_path / "acme.py").write_text(source.replace("http://localhost:11434/v1", mock.url))
        monkeypatch.setattr(providers, "__path__", [*providers.__path__, str(tmp_path)])
        async with open_model("acme:big") as model:
            assert (await ask(model, "Hi.")).text == "Hello."
    assert mock.requests[0]["model"] == "big"
