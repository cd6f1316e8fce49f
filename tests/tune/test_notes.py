import pytest

from tests.tune.helpers import task_of
from toolhone.tune.examples import example_of, varied
from toolhone.tune.notes import parameter_note


def examples(requests):
    return [example_of(task_of(request, p=value)) for request, value in requests.items()]


@pytest.mark.parametrize(
    ("requests", "note"),
    [
        ({"On 3 May 2031": "2031-05-03"}, "Format YYYY-MM-DD, such as '2031-05-03'."),
        ({"Go to Oslo": "Oslo", "See to Lima": {"like": "Lima"}}, "For example 'Oslo' or 'Lima'."),
        (
            {"Tag it Red": "red", "Tag it Teal": "teal"},
            "For example 'red' or 'teal', in lower case.",
        ),
        (
            {"Is it far to Italy?": "IT", "Price a trip to Spain": "ES"},
            "Use 'IT' for Italy, 'ES' for Spain.",
        ),
        (
            {"File an urgent bug": 1, "An urgent crash": 1, "File a minor bug": 3},
            "Use 1 for urgent, 3 for minor.",
        ),
        ({"Turn it on": True, "Turn it off": False}, "Use true for on, false for off."),
        ({"紧急：修复": 1, "普通：修复": 2}, "Use 1 for 紧急, 2 for 普通."),
        (
            {"Wait 5 minutes": 300, "Nap 1.5 min": 90},
            "Use 300 for 5 minutes, 90 for 1.5 min, and so on.",
        ),
        (
            {"Close ticket 42": "T-0042", "Shut 7": "T-0007"},
            "Use 'T-0042' for 42, 'T-0007' for 7, and so on.",
        ),
        ({"Anything": {"matches": "x"}}, ""),
    ],
)
def test_a_note_gives_the_format_the_codes_or_some_values(requests, note):
    own = examples(requests)
    assert parameter_note("p", own, own) == note


def test_examples_cover_each_code_before_anything_else():
    own = examples({"Ship by air": "A", "Fly this thing quickly": "A", "Ship by sea": "S"})
    assert [example.arguments["p"] for example in varied(own, 2)] == ["A", "S"]


def test_the_value_of_a_secret_parameter_is_left_out():
    example = example_of(task_of("Log in as ann with hunter2", user="ann", password="hunter2"))
    assert (example.request, example.arguments) == (
        "Log in as ann with [redacted]",
        {"user": "ann"},
    )
