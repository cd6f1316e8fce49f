import pytest

from tests.agent.shop import Shop, results
from tests.scripted import ScriptedModel, call
from toolhone.agent.consent import Consent, Gate, User
from toolhone.agent.loop import run_agent


@pytest.mark.parametrize(
    ("consent", "answers", "runs"),
    [
        (Consent(), [], False),
        (Consent(), ["Y"], True),
        (Consent(), ["not yet"], False),
        (Consent(tools=frozenset(["add", "bake", "clear"])), [], True),
        (Consent(everything=True), [], True),
    ],
)
@pytest.mark.parametrize("made", [call("clear"), call("add", item="tea"), call("bake")])
async def test_a_call_that_may_write_runs_only_with_consent(consent, answers, runs, made):
    shop = Shop()
    run = await run_agent("Go.", ScriptedModel(made), Gate(shop.tools, consent, User(answers)))
    assert bool(shop.happened) == runs
    assert results(run)[0].code == (None if runs else "NOT_CONFIRMED")


async def test_questions_use_the_script_then_the_person_then_are_refused():
    replies = ["from the person", None]

    async def person(question):
        return replies.pop(0)

    model = ScriptedModel(*(call("ask_user", question=f"Q{n}?") for n in range(3)))
    run = await Shop().run(model, user=User(["from the script"], person))
    assert [r.code or r.text for r in results(run)] == [
        "from the script",
        "from the person",
        "NO_ANSWER",
    ]


async def test_ask_user_is_not_there_unless_asked_for():
    run = await Shop().run(ScriptedModel(call("ask_user", question="Hello?")))
    assert results(run)[0].code == "UNKNOWN_TOOL"
