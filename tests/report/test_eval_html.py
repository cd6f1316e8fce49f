import pytest

from tests.evals.helpers import run_suite, write_suite
from tests.scripted import ScriptedModel, call
from toolhone.core.aio import run_sync
from toolhone.evals.runner import Schedule
from toolhone.report.eval_html import eval_html

MARKUP = "</pre><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"


@pytest.mark.needs("a browser")
def test_the_report_opens_a_transcript_and_shows_markup_as_text(tmp_path, browser_page):
    fault = {"tool": "get_token_price", "kind": "error", "message": MARKUP}
    suite = write_suite(
        tmp_path,
        {"expect": {"calls": ["get_token_price"]}},
        {"id": "<b>", "tags": [MARKUP], "faults": [fault], "expect": {"calls": ["send_tokens"]}},
    )
    model = ScriptedModel(call("get_token_price", token="ETH"))
    results = run_sync(run_suite(suite, tmp_path / "out", model, Schedule(trials=2)))
    (page := tmp_path / "report.html").write_text(eval_html(results), "utf-8")
    requests = []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.goto(page.as_uri())

    assert browser_page.inner_text("#pass-rate") == "50%"
    assert "pass^2" in browser_page.inner_text("#reliability")
    assert browser_page.locator("#cost .input").first.bounding_box()["width"] > 50
    assert browser_page.locator("#confusion .wrong").all_inner_texts() == ["2"]
    failed = browser_page.locator(".task").first
    result = failed.locator(".fold.error").first
    assert not result.is_visible()
    failed.locator("summary").first.click()
    result.locator("summary").click()
    assert result.locator("pre").inner_text() == MARKUP
    assert browser_page.locator("img, script").count() == 0
    assert (browser_page.title() != "ran", requests) == (True, [page.as_uri()])


@pytest.mark.needs("a browser")
def test_a_long_list_of_tasks_is_filtered_and_marks_the_wrong_step(tmp_path, browser_page):
    tasks = [{"expect": {"calls": ["get_token_price"]}}] * 9
    suite = write_suite(tmp_path, *tasks, {"tags": ["Odd-One"], "expect": {"calls": []}})
    model = ScriptedModel(call("get_token_price", token="ETH"))
    results = run_sync(run_suite(suite, tmp_path / "out", model))
    browser_page.set_content(eval_html(results))
    browser_page.fill("#filter", "odd-one")
    shown = browser_page.locator(".task:visible")
    assert shown.count() == 1
    assert "get_token_price" in shown.locator(".blamed").text_content()
