import shutil
from dataclasses import replace

import pytest

from tests.evals.helpers import run_suite, write_suite
from tests.report.pages import MARKUP, address, data_of, here
from tests.scripted import ScriptedModel, call
from tests.support import invoke
from toolhone.core.aio import run_sync
from toolhone.core.events import Usage
from toolhone.evals.runner import Schedule
from toolhone.report import eval_html as pages

browser = pytest.mark.needs("a browser")

PRICE, BALANCE = call("get_token_price", token="ETH"), call("get_wallet_balance", address="0xABC")
WANTS_PRICE = {"expect": {"calls": ["get_token_price"]}, "tags": ["all"]}
RULE = "one two three four five six seven eight nine ten " * 4 + "and the end"


def run(folder, name, *tasks, trials=1, **scripts):
    model = ScriptedModel(PRICE, by_task=scripts, usage=Usage(10, 5, 100))
    suite = write_suite(folder, *tasks)
    return run_sync(run_suite(suite, folder / name, model, Schedule(trials=trials)))


def opened(page, results):
    (path := results.folder / "report.html").write_text(pages.eval_html(results), "utf-8")
    page.goto(path.as_uri())


@browser
def test_a_cell_of_the_matrix_opens_its_trials_and_a_reason_its_step(tmp_path, page):
    fault = {"tool": "get_token_price", "kind": "error", "message": MARKUP}
    wordy = {"id": "<b>", "tags": ["all", MARKUP], "faults": [fault]}
    wordy |= {"expect": {"answer": {"contains": RULE}}, "history": [{"user": "Earlier"}]}
    tasks = [WANTS_PRICE] * 3
    opened(page, run(tmp_path, "out", *tasks, wordy, trials=2, t2=[BALANCE], t3=["No idea"]))
    assert page.inner_text("#pass-rate") == "25%"
    assert "pass^2" in page.inner_text("#reliability")
    total = page.locator(".card", has_text="tokens").locator("b").inner_text()
    assert total == "1,610" == page.locator("#tags td:nth-child(7)").last.inner_text()

    page.get_by_title("Expected get_token_price, chose get_wallet_balance").click()
    assert page.locator(".row:not([hidden]) .name").all_inner_texts() == ["t2"]
    page.locator(".hit").nth(1).click()
    assert (address(page)["run"], here(page)[:25]) == ("t2/2", "2 call get_wallet_balance")
    assert "not get_token_price" in page.inner_text(".note")
    page.get_by_title("Trial 1: fail").click()
    assert page.inner_text("#viewer-title") == "t2/1"
    page.click("#close")
    page.get_by_title("Expected get_token_price, chose no call").click()
    page.reload()
    assert page.locator(".row:not([hidden]) .name").all_inner_texts() == ["t3"]
    assert page.inner_text("#count").endswith("chose no call: 2 matches in 2 of 8 trials")

    page.click("#clear")
    page.get_by_role("link", name=RULE).click()
    assert here(page) == "3 assistant Done."
    assert page.inner_text(".is-error .raw") == MARKUP
    assert (page.locator("img").count(), page.title() != "ran") == (0, True)
    for step, words in [("given-2", "user Earlier"), ("stop-1", "stop"), ("verdict-1", "fail")]:
        page.evaluate("step => location.hash = 'run=<b>/1&step=' + step", step)
        page.wait_for_selector(f".here:has-text('{words.split()[-1]}')")
        assert words in here(page)


def test_the_page_of_a_stopped_run_says_what_is_missing(tmp_path):
    results = run(tmp_path, "out", WANTS_PRICE, WANTS_PRICE, trials=2)
    html = pages.eval_html(replace(results, trials=results.trials[:1]))
    for words in ("3 trials not run", "the 1 that ended", "pass rate so far", ">not run<"):
        assert words in html
    assert "No trial was graded" in pages.eval_html(replace(results, trials=[]))
    assert "not run" not in pages.eval_html(results)


def test_a_large_run_keeps_a_transcript_of_every_task(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MAX_TRANSCRIPTS", 2)
    html = pages.eval_html(run(tmp_path, "out", WANTS_PRICE, WANTS_PRICE, trials=3, t2=[BALANCE]))
    assert [each["name"] for each in data_of(html)["runs"]] == ["t2/1", "t1/1"]
    assert "2 of 6 transcripts" in html


@pytest.fixture
def two_runs(tmp_path):
    tasks = [WANTS_PRICE] * 4
    before = run(tmp_path, "a", *tasks, t1=[BALANCE], t2=[BALANCE])
    return before.folder, run(tmp_path, "b", *tasks, t3=[BALANCE]).folder


@browser
def test_a_comparison_shows_the_difference_and_both_transcripts(tmp_path, two_runs, page):
    out = tmp_path / "compare.html"
    done = invoke("compare", *two_runs, "--out", out)
    page.goto(out.as_uri())
    said = page.inner_text("#difference").replace("−", "-")
    assert "+25.0 points" in said
    assert done.stdout.split("interval ")[1].split(")")[0] in said
    bar, zero, point = (page.locator(f".{n}").bounding_box() for n in ("range", "zero", "point"))
    assert bar["x"] < zero["x"] < point["x"] < bar["x"] + bar["width"]
    assert page.locator(".head .score").all_text_contents() == ["broken", "fixed", "fixed", "same"]

    page.get_by_role("link", name="2 fixed").click()
    assert page.locator(".row:not([hidden]) .name").all_inner_texts() == ["t1", "t2"]
    page.locator(".head:visible").first.click()
    a, b = page.locator(".pane").all()
    assert a.bounding_box()["y"] == b.bounding_box()["y"]
    assert "get_wallet_balance" in a.locator(".parting.fact").inner_text()
    assert "get_token_price" in b.locator(".parting").inner_text()
    b.locator(".is-result .number").click()
    page.reload()
    assert address(page) == {"change": "fixed", "run": "B/t1/1", "beside": "A/t1/1", "step": "3"}
    assert "3120" in b.locator(".here").inner_text()
    page.click("#next-run")
    assert page.inner_text("#viewer-title") == "t2"


def test_a_comparison_masks_secrets_and_replaces_only_its_own_kind(tmp_path, two_runs):
    key, (a, b), out = "ghp_" + "a1" * 18, two_runs, tmp_path / "compare.html"
    for path in (a / "run.json", b / "run.json", a / "trials/t1.1.jsonl"):
        path.write_text(path.read_text().replace("Task 1", f"Use {key}"))
    shutil.rmtree(b / "trials")
    for _ in range(2):
        assert invoke("compare", a, b, "--out", out).returncode == 0
    html = out.read_text("utf-8")
    assert (key in html, "Use [redacted]" in data_of(html)["texts"]) == (False, True)
    assert "trials/t1.1.jsonl could not be read" in html

    assert "left as it is" in invoke("trace", "view", a, "--out", out).stderr
    assert invoke("trace", "view", a, "--out", tmp_path / "trace.html").returncode == 0
    for other in (tmp_path / "trace.html", a / "run.json"):
        assert "left as it is" in invoke("compare", a, b, "--out", other).stderr
