import pytest

from toolhone.core.secrets import redact

SHAPES = r"""
key sk-ant-KEYTEXT
{"output":"a\nghp_KEYTEXT"}
-----BEGIN RSA PRIVATE KEY----- Proc-Type: 4,ENCRYPTED KEYTEXT -----END RSA PRIVATE KEY-----
mysql --password KEYTEXT
curl -u bob:KEYTEXT localhost
Cookie: sid=KEYTEXT; theme=dark
Authorization: Bearer KEYTEXT
"api_key": "KEYTEXT"
"password": "two words KEYTEXT"
OPENAI_KEY=KEYTEXT
DB_PASS=KEYTEXT
redis://:KEYTEXT@localhost
https://example.com/file?sig=KEYTEXT
<password>KEYTEXT</password>
KEYTEXT@example.com
KEYTEXT%40example.org
"""


@pytest.mark.parametrize("shape", SHAPES.strip().splitlines())
def test_secrets_and_addresses_are_masked(shape):
    assert "Zq7x" not in redact(shape.replace("KEYTEXT", "Zq7x" * 8))


@pytest.mark.parametrize(
    "text",
    [
        "The task-list has 12 tokens; the bearer carries basic supplies.",
        "npm install react@18.2.0",
        "PWD=/srv/shop sort key=lambda",
        "the password is required",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert redact(text) == text
