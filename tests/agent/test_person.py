import pytest

from tests.agent.shop import Shop, results
from tests.scripted import ScriptedModel, call


@pytest.mark.parametrize(
    ("options", "runs"),
    [
        ({}, False),
        ({"answers": ["Y"]}, True),
        ({"answers": ["not yet"]}, False),
        ({"confirm": False}, True),
    ],
)
async def test_a_destructive_call_runs_only_when_approved(options, runs):
    shop = Shop()
    run = await shop.run(ScriptedModel(call("clear")), **options)
    assert shop.happened == ["clear"] * runs
    assert results(run)[0].code == (None if runs else "NOT_CONFIRMED")


async def test_questions_use_the_script_then_the_person_then_are_refused():
    replies = ["from the person", None]

    async def person(question):
        return replies.pop(0)

    model = ScriptedModel(*(call("ask_user", question=f"Q{n}?") for n in range(3)))
    run = await Shop().run(model, answers=["from the script"], person=person)
    assert [r.code or r.text for r in results(run)] == [
        "from the script",
        "from the person",
        "NO_ANSWER",
    ]


async def test_ask_user_is_not_there_unless_asked_for():
    run = await Shop().run(ScriptedModel(call("ask_user", question="Hello?")))
    assert results(run)[0].code == "UNKNOWN_TOOL"
