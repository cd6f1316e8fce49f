import json

import pytest

from tests.scripted import ScriptedModel, call
from tests.support import tool
from tests.trace.logs import events_of, save, says, trial, user, uses
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event, Failure, Setup, SkillText, Text, Thinking, Verdict
from toolhone.core.tools import ToolSpec
from toolhone.trace.blame import blame, suspects_of
from toolhone.trace.case import Case
from toolhone.trace.judge import answers_from, brief_for, verify
from toolhone.trace.suspects import Cause

ASK = user("Cancel my tea order, please.")
LOOK = uses("list_orders", '[{"id": "A1001", "item": "tea"}, {"id": "A1002", "item": "rice"}]')
CANCEL = uses("cancel_order", order_id="A1001")
DONE = says("Your order has been cancelled.")
GOOD = (ASK, LOOK, CANCEL, DONE)


def facts(suspects):
    return [(suspect.step, found.signal) for suspect in suspects for found in suspect.evidence]


def blamed(suspects):
    return [suspect.step for suspect in suspects if not suspect.is_guess]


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
def test_each_fact_finds_its_step_with_no_verdict_to_go_by(run, turns, step, signal):
    assert (step, signal) in facts(blame(run(*turns)))


def test_a_right_run_and_a_recovered_error_raise_no_alarm(run):
    stumble = uses("cancel_order", "Error: 503", order_id="A1001")
    history = says("That order was created in May.")
    assert blame(run(ASK, LOOK, history, stumble, CANCEL, DONE)) == []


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


def test_the_earlier_of_two_faults_is_blamed(run):
    guess = uses("get_order", "Error: not found", order_id="B7777")
    assert blamed(blame(run(ASK, guess, says("It has been sent.")))) == [2]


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


def test_a_wrong_change_that_was_talked_over_proves_nothing_and_one_against_the_talk_does(run):
    def talked(order):
        wrong = uses("cancel_order", order_id="A1002")
        return run(ASK, LOOK, says(f"Shall I cancel {order}?"), user("Yes"), wrong, DONE)

    agreed = blame(talked("A1002"), [run(*GOOD)])
    assert (blamed(agreed), facts(agreed)) == ([], [(6, "divergence")])
    assert blamed(blame(talked("A1001"), [run(*GOOD)])) == [6]


def test_the_actions_that_a_task_lists_show_what_was_wrong_and_what_is_missing(tmp_path):
    actions = [
        {"name": "cancel_order", "kwargs": {"order_id": "A1002"}},
        {"name": "return_items", "kwargs": {"ids": ["b", "a"]}},
        {"name": "send_voucher", "kwargs": {"amount": 5}},
    ]
    given = trial(ASK, LOOK, CANCEL, uses("return_items", ids=["a", "b"]), says("Bye"))
    given["info"] = {"task": {"actions": actions, "outputs": ["12.50"]}}
    suspects = blame(events_of(save(tmp_path / "t.json", [given])))
    assert facts(suspects) == [(4, "divergence"), (8, "divergence"), (8, "expectation")]


def test_a_call_that_breaks_its_schema_is_blamed_only_if_it_failed_for_good(run):
    tools = [ToolSpec(tool("cancel_order", order_id="The order."))]
    bad = uses("cancel_order", "Error: invalid", order_id=7)
    assert blamed(blame(run(ASK, bad, says("Sorry.")), tools=tools)) == [2]
    mended = blame(run(ASK, LOOK, bad, CANCEL, DONE), tools=tools)
    assert (blamed(mended), facts(mended)[0]) == ([], (4, "invalid_call"))


def answer(step, quote, run="r"):
    return {"runs": [{"run": run, "step": step, "quote": quote, "reason": "Too soon."}]}


def test_a_models_step_is_blamed_only_if_it_quotes_that_step(run):
    cases = {"r": Case(run(*GOOD))}
    wrong = [answer(2, "been cancelled"), answer(99, "tea"), answer(6, ""), answer(6, "Your", "x")]
    assert (verify(wrong, cases).steps, len(verify(wrong, cases).dropped)) == ({}, 4)
    judged = verify([answer(4, '{"order_id": "A1001"}')], cases).steps["r"]
    (top,) = suspects_of(cases["r"], judged)
    assert (top.step, top.basis, top.cause) == (4, "judged", Cause("description", "cancel_order"))


def test_a_brief_has_the_facts_both_ends_of_a_long_result_and_a_shared_prompt_once(run):
    system = [{"role": "system", "content": "Be kind. " * 100}]
    case = Case(run(system, ASK, uses("pay", f"Error: {'x ' * 9000}card expired"), DONE))
    text = brief_for({"a": case, "b": case}).text
    assert text.count("Be kind.") == 100
    assert text.count("card expired") == text.count("Step 5, ignored_error") == 2


async def test_a_run_too_long_for_the_model_is_cut_shorter(run):
    def reply(prompt):
        if len(prompt.history[0].text) > 10_000:
            return ToolhoneError("CONTEXT_TOO_LONG", "", "")
        return json.dumps(answer(2, "calls dump", "another name"))

    cases = {"r": Case(run(ASK, uses("dump", "word " * 2000), uses("dump", "word " * 2000)))}
    answers = await answers_from(ScriptedModel(reply), cases, lambda done, total: None)
    assert verify(answers, cases).steps["r"].step.number == 2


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
    assert (step, signal) in facts(blame(run(*turns)))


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
    assert all(kind == "failed_call" for _, kind in facts(blame(run(ASK, *turns))))


def test_a_difference_deep_in_an_argument_is_the_one_that_is_quoted(run):
    def book(seat):
        return run(ASK, uses("book", legs=[{"note": "x" * 70}, {"seat": seat}]))

    (evidence,) = blame(book("a"), [book("b")])[0].evidence
    assert evidence.message == 'book: `legs[1].seat` was "a"; a passing trial has "b".'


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
