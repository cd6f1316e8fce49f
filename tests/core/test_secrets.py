import pytest

from toolhone.core.events import Call, Event
from toolhone.core.secrets import Masker, redact, secrets_given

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


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("DB_PASS", "hunter", "hunter"),
        ("SHOP_ID", "madeup-77xq-1", "madeup-77xq-1"),
        ("Authorization", "Bearer madeup77xq", "madeup77xq"),
        ("DATABASE_URL", "postgres://app:p%40ss77@db.invalid/shop", "p@ss77"),
        ("Authorization", "Bearer swordfish", "swordfish"),
        ("GITHUB_PAT", "abc123", "abc123"),
        ("Cookie", "sid=madeup77xq; theme=dark", "madeup77xq"),
    ],
)
def test_a_value_given_to_a_server_is_a_secret(name, value, secret):
    assert Masker(secrets_given({name: value}))(f"It said {secret}.") == "It said [redacted]."


def test_short_and_plain_settings_are_no_secrets():
    given = {"DEBUG": "1", "STAGE": "production", "DATA": "/srv/shop2", "AWS_REGION": "eu-west-1"}
    assert not secrets_given(given | {"API": "https://api.example.com/v2", "PORT": "8080"})


def test_a_commands_words_can_hold_secrets():
    words = ["srv", "--token", "madeup77", "--db=x://a:pw1234@h", "-e", "SHOP=made-up-9", "-v"]
    assert secrets_given({}, words) == {"madeup77", "pw1234", "made-up-9"}
    assert secrets_given({}, ["docker", "--env=SHOP=made-up-9"]) == {"made-up-9"}


def test_only_variables_that_look_secret_are_masked(monkeypatch):
    monkeypatch.setenv("SORT_KEY", "created_at")
    monkeypatch.setenv("CACHE_KEY", "order_number")
    monkeypatch.setenv("SHOP_API_KEY", "madeup-5be1c0ffee")
    said = {"created_at": "order_number", "note": "madeup-5be1c0ffee", "token": "USDC"}
    assert Masker()(said) == said | {"note": "[redacted]"}


def test_what_was_labelled_once_is_masked_unlabelled_and_cut_short():
    mask = Masker()
    assert mask('{"api_key": "madeup77xq01"}') == '{"api_key": "[redacted]"}'
    assert mask("It is madeup77xq01, or madeup7...") == "It is [redacted], or [redacted]..."


def test_an_event_keeps_its_structure():
    call = Call("user", "log_in", {"password": "user"})
    event = Event(version=1, id="user", kind="user", agent_id="a", content_blocks=[call])
    masked = Masker(["user"])(event)
    assert (masked.kind, masked.calls[0].arguments) == ("user", {"password": "[redacted]"})
    assert call.arguments == {"password": "user"}


def test_a_stand_in_for_a_key_and_our_own_advice_are_not_masked():
    text = "run_tests failed its test. Send --header 'Authorization: Bearer TOKEN'."
    assert Masker(secrets_given({"API_KEY": "test"}))(text) == text
