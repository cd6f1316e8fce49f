import pytest

from toolhone.core.personal import Anonymiser


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Refund Maria Keller today", "Refund Alex Doe today"),
        ("Ifeoma Okafor wants a refund", "Alex Doe wants a refund"),
        ("Reimburse Ifeoma Okafor.", "Reimburse Alex Doe."),
        ("Send it to Priya on Monday", "Send it to Alex on Monday"),
        ("Ask Dr. Okafor", "Ask Dr. Alex"),
        ("I am yusuf_rossi_9620", "I am alex_doe_9620"),
        ("card 4111 1111 1111 1111", "card 0000 0000 0000 0001"),
        ("card 4111111111111111", "card 0000 0000 0000 0001"),
        ("ring +1 202 555 0143: now", "ring 555-0100: now"),
        ("ring (202) 555-0143", "ring 555-0100"),
        ("my phone is 2025550143", "my phone is 555-0100"),
        ("打给13812345678吧", "打给555-0100吧"),
        ("ship to 221B Baker Street, Apt 4.", "ship to 1 Example Street."),
        ("nach Lindenstraße 12", "nach 1 Example Street"),
        ("mail m.keller@shop.de", "mail user1@example.com"),
        ("pay DE89 3704 0044 0532 0130 00", "pay XX00 0000 0000 0001"),
    ],
)
def test_personal_values_get_stand_ins(text, kept):
    assert Anonymiser()(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "What is the weather in Paris and New York on Friday?",
        "Cancel order 1001 of 2024-01-05, for 1,299.50 at 1735689600000",
        "Merge the Pull Request from 10.0.0.12",
        "Book a call on 2024-01-05",
    ],
)
def test_ordinary_requests_stay(text):
    assert Anonymiser("Merge a pull request.")(text) == text


def test_a_name_is_replaced_in_any_case():
    assert Anonymiser()(["maria keller", "Tell Maria Keller"]) == ["alex doe", "Tell Alex Doe"]


def test_a_request_and_its_arguments_still_agree():
    task = {"prompt": "Find Okafor, then Li Wei", "args": {"last_name": "Okafor", "q": "Li Wei"}}
    got = Anonymiser()(task)
    assert got["prompt"] == f"Find {got['args']['last_name']}, then {got['args']['q']}"
    assert not {"Okafor", "Li", "Wei"} & set(got["prompt"].replace(",", "").split())
