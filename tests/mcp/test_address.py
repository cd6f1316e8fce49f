import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolhone.mcp.address import Address


@pytest.mark.parametrize(
    "words",
    [
        ["--api-key", "SECRET"],
        ["--password=SECRET"],
        ["-e", "GITHUB_PAT=SECRET"],
        ["--env=MY_SETTING=SECRET-4711"],
        ["--header", "Authorization: Bearer SECRET"],
        ["postgres://me:SECRET@db/shop"],
        ["--url=https://host/mcp?anything=SECRET-4711"],
        ["https://host/s/SECRET0123456789abcdef/mcp"],
        ["SECRET0123456789abcdef"],
        ["--config", '{"apiKey": "SECRET"}'],
    ],
)
def test_a_secret_in_an_argument_is_not_in_the_label(words):
    assert "SECRET" not in Address(("server", *words)).label


def test_an_ordinary_command_is_its_own_label():
    line = "npx -y @scope/server-files@2026.8.31 --max-tokens 5000 --root=/srv/data2024 app:main"
    assert Address(tuple(line.split())).label == line


def test_a_plain_setting_does_not_spoil_the_label():
    env = {"MCP_MODE": "stdio", "DATA_DIR": "/srv/shop", "SHOP_LOGIN": "sw0rdfish"}
    address = Address(("node", "/srv/shop/stdio.js", "sw0rdfish"), env)
    assert address.label == "node /srv/shop/stdio.js '[redacted]'"


def test_a_secret_that_equals_a_plain_setting_stays_masked():
    address = Address(("server", "--password", "staging"), {"APP_ENV": "staging"})
    assert "staging" not in address.label


def test_the_token_of_a_header_is_masked_by_itself():
    address = Address("http://localhost/mcp", headers={"Authorization": "Bearer swordfish"})
    assert address.mask("swordfish has expired") == "[redacted] has expired"


@given(st.lists(st.text(), min_size=1))
def test_any_command_has_a_label(words):
    assert Address(tuple(words)).label
