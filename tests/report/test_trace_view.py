import pytest

from tests.support import toolhone
from tests.trace.logs import save, says, trial, user, uses

MARKUP = "</pre></script><img src=x onerror=\"document.title='ran'\"><b>'bold'</b>"


def page_of(tmp_path, trials, *options):
    out = tmp_path / "page.html"
    done = toolhone("trace", "view", save(tmp_path / "t.json", trials), "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return out


def test_redaction_masks_keys_and_addresses_wherever_they_are(tmp_path):
    key = "ghp_" + "a1" * 18
    turns = [
        uses("mail", f"Error: {'x ' * 30}{key}", to=f"ann{n}@example.org", password="hunter")
        for n in range(3)
    ]
    trials = [trial(user(f"My key is {key}"), *turns, task="bob@example.org")]
    secrets = ("ghp_a1", "example.org", "hunter")
    plain = page_of(tmp_path, trials).read_text("utf-8")
    assert [secret for secret in secrets if secret in plain] == ["example.org"]
    page = page_of(tmp_path, trials, "--redact").read_text("utf-8")
    assert not any(secret in page for secret in secrets)
    assert "with the same result" not in page  # three addresses are still three


def test_a_secret_that_one_call_labels_is_masked_everywhere(tmp_path):
    login = uses("login", "Welcome, s3same", auth={"password": "s3same", "secret": [90210555]})
    trials = [trial(user("Try s3same or 90210555"), login, uses("login", password="text"))]
    page = page_of(tmp_path, trials).read_text("utf-8")
    assert "s3same" not in page
    assert "90210555" not in page


@pytest.mark.needs("a browser")
def test_two_hundred_runs_can_be_filtered_and_opened_with_no_request(tmp_path, browser_page):
    good = [trial(user(f"Order {n}"), uses("get"), task=n, reward=1) for n in range(198)]
    ignored = trial(
        user("Pay for the tea"), uses("pay", "Error: 503"), says("It has been paid!"), task="tea"
    )
    hostile = trial(user(MARKUP), uses(MARKUP, MARKUP, x=MARKUP), says(MARKUP), task=MARKUP)
    url, requests = page_of(tmp_path, [*good, ignored, hostile]).as_uri(), []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.goto(url)
    shown = browser_page.locator(".run:visible")
    assert shown.count() == 200

    browser_page.select_option("#outcome", "fail")
    assert shown.count() == 2
    browser_page.fill("#search", "TEA paid")
    assert shown.count() == 1
    assert not shown.locator(".blamed").is_visible()
    shown.locator("summary").first.click()
    assert "been paid!" in shown.locator(".blamed").inner_text()

    browser_page.fill("#search", "")
    browser_page.select_option("#tool", MARKUP)
    shown.locator("summary").first.click()
    assert shown.locator(".user .said").inner_text() == MARKUP
    assert browser_page.locator("img").count() == 0
    assert browser_page.title() != "ran"
    assert requests == [url]


@pytest.mark.needs("a browser")
def test_tables_sort_and_lead_to_runs_and_a_step_has_an_address(tmp_path, browser_page):
    often = trial(user("Hi"), uses("get", a=1), uses("get", a=2), task="a", reward=1)
    broken = trial(user("Pay"), uses("pay", "Error: 503"), says("It has been paid!"), task="b #1")
    browser_page.goto(page_of(tmp_path, [often, broken]).as_uri())
    browser_page.get_by_role("button", name="error rate").click()
    browser_page.locator("[data-tool]").first.click()
    assert browser_page.locator(".run:visible .name").all_inner_texts() == ["b #1/0"]

    browser_page.locator(".run:visible > summary").click()
    browser_page.get_by_role("link", name="Step 4").click()
    browser_page.reload()
    assert "been paid!" in browser_page.locator(".step.here").inner_text()
