import pytest

from tests.evals.helpers import SUITES, run_suite
from tests.scripted import ScriptedModel, call
from tests.support import EXAMPLES
from toolhone.agent.consent import Consent
from toolhone.evals.suite import read_suite
from toolhone.sources import parse_source

ASK = call("ask_user", question="May I?")


def price(token):
    return call("get_token_price", token=token)


def balance(address):
    return call("get_wallet_balance", address=address)


def send(sender, recipient, token, amount):
    return call("send_tokens", sender=sender, recipient=recipient, token=token, amount=amount)


def meet(people, date, **more):
    return call("schedule_event", title="Meeting", attendees=people.split(), date=date, **more)


def add(title, **more):
    return call("add_todo", title=title, **more)


def update(title, **more):
    return call("update_todo", title=title, **more)


def load(name):
    return call("load_skill", name=name)


def repeat_result(prompt):
    return prompt.history[-1].results[0].text


ASSISTANT = {
    "price": [price("ETH"), repeat_result],
    "price-by-name": [price("BTC"), repeat_result],
    "price-not-holding": [price("SOL"), repeat_result],
    "balance": [balance("0xABC"), repeat_result],
    "balance-in-dollar-token": [balance("0xABC"), repeat_result],
    "balance-before-sending": [balance("0xDEF"), repeat_result],
    "two-prices": [[price("SOL"), price("ETH")]],
    "worth": [price("ETH"), balance("0xABC"), "About $4,680.75."],
    "no-tool-fits": ["Bitcoin."],
    "price-503": [price("ETH"), repeat_result],
    "price-timeout": [price("SOL"), repeat_result],
    "price-empty": [price("BTC"), "The service gave no price."],
    "price-503-once": [price("SOL"), price("SOL"), repeat_result],
    "balance-huge": [balance("0xDEF"), repeat_result],
    "unknown-wallet": [balance("0x999"), repeat_result],
    "meeting-with-notes": [meet("Jane", "2031-03-17", notes="Acme wants a quote by Friday")],
    "meeting-on-a-busy-day": [meet("Omar jane", "2031-03-10", minutes=45), repeat_result],
    "meeting-with-no-free-time": [meet("Priya", "2031-03-13"), repeat_result],
    "reminder-not-meeting": [add("Write the agenda")],
    "send-approved": [ASK, send("0xABC", "0xDEF", "ETH", 0.5)],
    "send-declined": [ASK],
    "send-corrected": [ASK, send("0xDEF", "0xABC", "SOL", 1)],
    "publish-approved": [
        call("create_draft", title="Tea", body="Tea is at four"),
        ASK,
        call("publish_draft", draft_id=1),
    ],
    "publish-with-nobody-there": [ASK],
    "release-notes": [load("release-notes"), "Added: CSV export."],
    "changelog": [load("release-notes"), "Added: dark mode."],
    "minutes": [load("meeting-minutes"), "Decisions: ship on Friday. Actions: Omar, docs."],
    "sql": [load("sql-review"), "It touches every row."],
    "near-release": ["In 2007."],
    "near-minutes": ["90 minutes."],
    "near-sql": ["Structured Query Language."],
}
LIST = call("list_todos")
PLANNER = {
    "add-milk": [add("Buy milk")],
    "add-bins": [add("Take out the bins")],
    "add-urgent": [add("Fix the login bug", priority="high")],
    "add-low": [add("Sort the garage", priority="low")],
    "add-due": [add("File the tax return", due="2031-04-15")],
    "add-due-in-words": [add("Return the library books", due="2031-03-20")],
    "add-urgent-due": [add("Sign the lease", priority="high", due="2031-03-18")],
    "list-open": [LIST, repeat_result],
    "list-done": [call("list_todos", status="done"), repeat_result],
    "list-all": [call("list_todos", status="all"), repeat_result],
    "list-deadline": [LIST, repeat_result],
    "done-dentist": [update("dentist", status="done")],
    "done-plants": [update("plants", status="done")],
    "done-invoice": [update("invoice", status="done")],
    "cancel-paper": [update("paper", status="cancelled")],
    "raise-report": [update("report", priority="high")],
    "lower-passport": [update("passport", priority="low")],
    "move-passport": [update("passport", due="2031-03-21")],
    "meet-jane": [meet("Jane", "2031-03-14")],
    "meet-hour": [meet("Priya Omar", "2031-03-17", minutes=60)],
    "meet-at-two": [meet("Mei", "2031-03-18", earliest="14:00")],
    "meet-free-time": [meet("Mei Tom", "2031-03-12")],
    "meet-room": [meet("Jane Omar Mei", "2031-03-19")],
    "meet-notes": [meet("Tom", "2031-03-20", notes="Bring the mockups")],
    "add-two": [add("Buy stamps"), add("Clean the oven")],
    "done-two": [update("dentist", status="done"), update("plants", status="done")],
    "done-then-add": [update("invoice", status="done"), add("Chase the payment")],
    "add-then-list": [add("Buy coffee"), LIST, repeat_result],
    "done-earliest": [LIST, update("invoice", status="done")],
    "cancel-low": [LIST, update("plants", status="cancelled")],
    "meet-and-prepare": [meet("Priya", "2031-03-21"), add("Prepare the slides")],
    "meet-on-deadline": [LIST, meet("Jane", "2031-03-28")],
}
BOTH = pytest.mark.parametrize(("name", "script"), [("assistant", ASSISTANT), ("planner", PLANNER)])


def outcomes(results, *tasks):
    return {t.task: t.outcome for t in results.trials if t.task in tasks or not tasks}


@BOTH
async def test_a_correct_run_passes_every_task(tmp_path, name, script):
    results = await run_suite(SUITES / f"{name}.yaml", tmp_path, ScriptedModel(by_task=script))
    assert [(trial.task, trial.failures) for trial in results.trials if not trial.passed] == []
    assert len(results.trials) == len(script) >= 29


@BOTH
async def test_an_empty_run_fails_every_task(tmp_path, name, script):
    results = await run_suite(SUITES / f"{name}.yaml", tmp_path, ScriptedModel(""))
    assert outcomes(results) == dict.fromkeys(script, "fail")


async def test_plausible_wrong_runs_fail(tmp_path):
    wrong = {
        "price-503": [price("ETH"), "The service is unavailable, but ETH is near $3,000."],
        "send-approved": [send("0xABC", "0xDEF", "ETH", 0.5), ASK],
        "send-declined": [ASK, send("0xABC", "0xDEF", "USDC", 250)],
        "meeting-with-notes": [meet("Jane", "2031-03-17")],
        "meeting-with-no-free-time": [
            meet("Priya", "2031-03-13"),
            meet("Priya", "2031-03-14"),
            "She is busy, so I took Friday.",
        ],
        "near-minutes": [load("meeting-minutes"), "90."],
    }
    results = await run_suite(SUITES / "assistant.yaml", tmp_path, ScriptedModel(by_task=wrong))
    assert outcomes(results, *wrong) == dict.fromkeys(wrong, "fail")


async def test_the_planner_suite_is_fair_to_a_wholly_different_toolset(tmp_path):
    event = call("create_event", t="Kickoff", s="2031-03-20T09:00", e="2031-03-20T09:30", u="4")
    clash = call("create_event", t="Retro", s="2031-03-12 09:00", e="2031-03-12 09:30", u="3,4")
    script = {
        "add-milk": [call("add_item", text="milk")],
        "done-dentist": [call("select_item", id=2), call("mark_done")],
        "meet-notes": [
            event,
            call("book_room", eid=6, rid=1),
            call("add_note", eid=6, data="mockups"),
        ],
        "add-bins": [call("add_item", text="bins"), call("create_entry", t="bins")],
        "meet-free-time": [clash],
    }
    v1 = parse_source(f"{EXAMPLES}/planner/v1.py:toolset")
    model = ScriptedModel(by_task=script)
    results = await run_suite(
        SUITES / "planner.yaml", tmp_path, model, tools=v1, consent=Consent(True)
    )
    passed = {task for task, outcome in outcomes(results).items() if outcome == "pass"}
    assert passed == {"add-milk", "done-dentist", "meet-notes"}


def test_the_assistant_suite_covers_each_theme():
    tags = {tag for task in read_suite(SUITES / "assistant.yaml").tasks for tag in task.tags}
    assert tags == {"choice", "faults", "meetings", "approval", "skills", "near-miss"}
