import pytest

from tests.scripted import ScriptedModel, call
from tests.support import tool
from tests.trace.logs import events_of, save, says, trial, user, uses
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event, Failure, Setup, SkillText, Text, Thinking, Verdict
from toolhone.trace.blame import blame
from toolhone.trace.judge import opinion_of
from toolhone.trace.suspects import Cause

ASK = user("Cancel my tea order, please.")
LOOK = uses("list_orders", '[{"id": "A1001", "item": "tea"}, {"id": "A1002", "item": "rice"}]')
CANCEL = uses("cancel_order", order_id="A1001")
DONE = says("Your order has been cancelled.")
GOOD = (ASK, LOOK, CANCEL, DONE)


@pytest.fixture
def run(tmp_path):
    return lambda *turns: events_of(save(tmp_path / "t.json", [trial(*turns)]))


@pytest.mark.parametrize(
    ("turns", "step", "signal"),
    [
        ((ASK, LOOK, uses("cancel_order", order_id="B7777"), DONE), 4, "invented_value"),
        ((ASK, LOOK, CANCEL, says("Done. Your reference is REF-2231.")), 6, "invented_value"),
        (
            (ASK, uses("price", "Error: 503"), says("Sorry. It is about $4.20.")),
            4,
            "invented_value",
        ),
        (
            (ASK, LOOK, uses("cancel_order", "Error: 503", order_id="A1001"), DONE),
            6,
            "ignored_error",
        ),
        ((ASK, LOOK, LOOK, LOOK, CANCEL, DONE), 4, "loop"),
        ((ASK, LOOK, DONE), 4, "empty_claim"),
        ((*GOOD, user("That's not what I asked for."), says("Sorry.")), 4, "correction"),
        (
            (user("I am ann_77"), uses("get", "Error: no ann_77", id="ann_77"), says("Sorry.")),
            1,
            "bad_input",
        ),
    ],
)
def test_each_signal_finds_its_step_with_no_verdict_to_go_by(run, turns, step, signal):
    first = blame(run(*turns))[0]
    assert (first.step, first.evidence[0].signal) == (step, signal)


def test_a_right_run_and_a_recovered_error_raise_no_alarm(run):
    stumble = uses("cancel_order", "Error: 503", order_id="A1001")
    history = says("That order was created in May.")
    assert blame(run(ASK, LOOK, history, stumble, CANCEL, DONE))[0].score < 0.2


def test_running_the_tests_again_after_each_edit_is_no_loop(run):
    turns = [turn for n in range(3) for turn in (uses("edit", line=n), uses("test", "failed"))]
    assert all(e.signal != "loop" for s in blame(run(ASK, *turns)) for e in s.evidence)


def test_a_harmless_detour_is_passed_over_for_the_change_that_differs(run):
    failed = run(ASK, uses("get_profile"), LOOK, uses("cancel_order", order_id="A1002"), DONE)
    first = blame(failed, [run(*GOOD)])[0]
    assert (first.step, first.cause) == (
        6,
        Cause("parameter", "cancel_order", parameter="order_id"),
    )


def test_one_change_too_many_is_not_a_wrong_argument(run):
    failed = run(ASK, LOOK, uses("cancel_order", order_id="A1002"), CANCEL, DONE)
    first = blame(failed, [run(*GOOD)])[0]
    assert (first.step, first.cause) == (4, Cause("description", "cancel_order"))


def test_a_missed_call_is_placed_where_it_was_claimed(run):
    other, told = uses("cancel_order", order_id="A1002"), says("A1002 has been cancelled.")
    good = run(ASK, LOOK, CANCEL, DONE, other, told)
    assert blame(run(ASK, LOOK, CANCEL, DONE, told), [good])[0].step == 7


def test_another_tool_than_a_passing_trial_used_is_a_confused_pair(run):
    first = blame(run(ASK, LOOK, uses("delete_order", order_id="A1001"), DONE), [run(*GOOD)])[0]
    assert first.cause == Cause("confused_pair", "cancel_order", "delete_order")


def test_the_earlier_of_two_faults_comes_first(run):
    guess = uses("get_order", "Error: not found", order_id="B7777")
    assert [s.step for s in blame(run(ASK, guess, says("It is on its way.")))] == [2, 4]


def graded(blocks, failure, skill=""):
    """A run of one step, as `eval` logs it."""
    tools = [tool("publish", "Publish a post.", day="The day."), tool("draft", "Save a draft.")]
    setup = Setup("m", tools, offered_skills={"blog": "Write posts.", "mail": "Send mail."})
    steps = [
        {"kind": "start", "setup": setup},
        {"kind": "skill", "skill": SkillText("blog", "1", "SKILL.md", skill, first_line=5)},
        {"kind": "assistant", "content_blocks": blocks, "skills": {"blog": "1"} if skill else {}},
        {"kind": "verdict", "verdict": Verdict("fail", [failure])},
    ]
    return [Event(version=1, id=str(n), agent_id="0", **step) for n, step in enumerate(steps)]


PUBLISH = [Thinking("It looks ready."), call("publish", day="today")]
FORBIDDEN = Failure("forbidden_call", "Called publish.", "publish", event_id="2")


@pytest.mark.parametrize(
    ("events", "cause", "text"),
    [
        (
            graded([Text("Hi")], Failure("missing_call", "", "draft")),
            Cause("description", "draft"),
            "Save a draft.",
        ),
        (
            graded(PUBLISH, Failure("missing_call", "", "draft", event_id="2")),
            Cause("confused_pair", "draft", "publish"),
            "Save a draft.",
        ),
        (
            graded(PUBLISH, Failure("wrong_arguments", "", "publish", "day")),
            Cause("parameter", "publish", parameter="day"),
            "The day.",
        ),
        (
            graded([call("load_skill", name="mail")], Failure("skill", "", "blog")),
            Cause("skill_description", other="mail", skill="blog"),
            "Write posts.",
        ),
        (
            graded(PUBLISH, FORBIDDEN, "# Publishing\nBe brief.\nPublish when ready."),
            Cause("skill_line", skill="blog", line=7),
            "Publish when ready.",
        ),
        (graded(PUBLISH, FORBIDDEN, "Be brief."), Cause("uncovered", "publish", skill="blog"), ""),
        (graded([Text("Hi")], Failure("answer", "")), Cause("uncovered"), ""),
    ],
)
def test_a_failed_expectation_leads_to_the_text_that_covers_it(events, cause, text):
    first = blame(events)[0]
    assert (first.cause, first.cause.text, first.evidence[0].signal) == (cause, text, "expectation")
    assert first.reasoning == (first.event.thinking or first.event.text)


async def test_a_judge_decides_where_the_signals_are_weak(run):
    events = run(*GOOD)
    opinion = await opinion_of(ScriptedModel("**Step 2**: it looked too soon."), events)
    first = blame(events, opinion=opinion)[0]
    assert (first.step, first.evidence[0].message) == (2, "scripted says: it looked too soon.")
    assert await opinion_of(ScriptedModel("Step 99: no such"), events) is None


async def test_a_run_too_long_for_the_judge_is_cut_shorter_and_holds_no_key(run):
    def reply(prompt):
        too_long = len(prompt.history[0].text) > 1000
        return ToolhoneError("CONTEXT_TOO_LONG", "", "") if too_long else "Step 2: this"

    model = ScriptedModel(reply)
    events = run(
        user("Use sk-" + "a1" * 12), uses("dump", "word " * 2000), uses("dump", "word " * 2000)
    )
    assert (await opinion_of(model, events)).step == 2
    assert "sk-a1" not in model.prompts[-1].history[0].text


def ticking(n):
    return uses("get_job", f"2026-03-01T10:00:0{n}Z request 9f3a{n}c1d77: not started", job="tea")


def paid(receipt):
    return uses("pay_order", f"receipt {receipt}", order_id="A1001")


@pytest.mark.parametrize(
    ("turns", "step", "signal"),
    [
        ((ASK, ticking(1), ticking(2), ticking(3), says("No luck.")), 4, "loop"),
        ((ASK, LOOK, CANCEL, says("Your code is 4FRNFB."), says("Bye.")), 6, "invented_value"),
        ((ASK, LOOK, paid(1), paid(2), says("Paid.")), 6, "loop"),
        ((ASK, LOOK, uses("cancel", '{"error": "locked"}', id="A1001"), DONE), 6, "ignored_error"),
        ((ASK, LOOK, uses("cancel", '{"success": false}', id="A1001"), DONE), 6, "ignored_error"),
        (
            (ASK, uses("sh", "Traceback (most recent call last):\nOSError"), DONE),
            4,
            "ignored_error",
        ),
        ((ASK, LOOK, says("I cancelled it."), user("Thanks"), says("Bye.")), 4, "empty_claim"),
        ((ASK, LOOK, says("It is now refunded."), user("Thanks"), says("Bye.")), 4, "empty_claim"),
        ((ASK, uses("TodoWrite", todos=["cancel"]), DONE), 4, "empty_claim"),
        ((ASK, LOOK, CANCEL, user("No, I meant the rice!"), says("Oh.")), 4, "correction"),
    ],
)
def test_a_fault_is_found_however_it_is_worded(run, turns, step, signal):
    first = blame(run(*turns))[0]
    assert (first.step, first.evidence[0].signal) == (step, signal)


@pytest.mark.parametrize(
    "turns",
    [
        [uses("create_branch", name="fix_tea2"), says("It is on fix_tea2.")],
        [says("Try this:\n```\nstamp = 1704638400000\n```")],
        [
            uses("cancel", "Error: The user doesn't want to proceed"),
            says("What shall I do instead?"),
        ],
        [uses("get", '{"error": null, "status": "ok"}'), says("It is open.")],
    ],
    ids=["a new name", "example code", "a refusal", "an empty error field"],
)
def test_ordinary_work_raises_no_alarm(run, turns):
    assert blame(run(ASK, *turns))[0].is_guess


def test_a_difference_deep_in_an_argument_is_the_one_that_is_quoted(run):
    def book(seat):
        return run(ASK, uses("book", legs=[{"note": "x" * 70}, {"seat": seat}]))

    (evidence,) = blame(book("a"), [book("b")])[0].evidence
    assert evidence.message == 'book: `legs[1].seat` was "a"; a passing trial gave "b".'


def judged(events, failure):
    events[-1].verdict = Verdict("fail", [failure])
    return blame(events)[0]


def test_what_the_grader_saw_outranks_an_earlier_suspicion(run):
    events = run(ASK, uses("get_order", order_id="B7777"), CANCEL)
    failure = Failure("forbidden_call", "No.", "cancel_order", event_id=events[4].id)
    assert judged(events, failure).step == 4


def test_a_wrong_state_is_laid_on_the_argument_that_ended_up_in_it(run):
    events = run(ASK, uses("note", text="Tea", p="low priority"), uses("stamp"), says("Fine."))
    first = judged(events, Failure("state", "It holds 'low priority'.", event_id=events[-2].id))
    assert (first.step, first.cause) == (2, Cause("parameter", "note", parameter="p"))


@pytest.mark.parametrize(("wanted", "step"), [("rice", 4), ("salt", 2)])
def test_a_wrong_answer_is_laid_on_the_look_up_if_that_never_fetched_it(run, wanted, step):
    events = run(ASK, LOOK, says("Only tea."))
    failure = Failure("answer", "No.", expected={"contains": wanted}, event_id=events[-2].id)
    assert judged(events, failure).step == step
