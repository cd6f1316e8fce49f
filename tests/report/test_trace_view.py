import json

import pytest

from tests.report.pages import MARKUP, address, data_of, here
from tests.support import invoke, shared
from tests.trace.logs import claude, save, says, tool_result, tool_use, trial, user, uses
from toolhone.report import timeline

browser = pytest.mark.needs("a browser")


def view(tmp_path, log, *options):
    out = tmp_path / "page.html"
    done = invoke("trace", "view", log, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return out


def page_of(tmp_path, trials, *options):
    return view(tmp_path, save(tmp_path / "t.json", trials), *options)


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


def test_a_long_result_keeps_both_ends_and_a_repeated_text_is_held_once(tmp_path):
    log = "Started\n" + "compiling\n" * 9000 + "Error: no space left"
    trials = [trial(user("Build"), uses("make", log), task=n) for n in range(3)]
    (text,) = [t for t in data_of(page_of(tmp_path, trials).read_text())["texts"] if "compil" in t]
    assert text.startswith("Started")
    assert text.endswith("Error: no space left")
    assert "70,028 characters left out" in text


def test_a_full_page_keeps_the_failed_runs_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_PAGE", 1500)
    trials = [trial(user(f"{n} " * 500), uses("get"), task=n, reward=int(n < 3)) for n in range(5)]
    html = page_of(tmp_path, trials).read_text()
    assert [run["name"] for run in data_of(html)["runs"]] == ["3/0", "4/0"]
    assert "room for 2 of 5 runs" in html


@pytest.mark.parametrize(
    ("messages", "asked"),
    [
        (["<command-name>/clear</command-name>", "<bash-stdout>a</bash-stdout>", "Tea"], "Tea"),
        (
            [
                "<command-message>go</command-message><command-name>/go</command-name>"
                "<command-args>to bed</command-args>"
            ],
            "/go to bed",
        ),
        (["# AGENTS.md", "Tea <system-reminder>Be brief</system-reminder>"], "Tea"),
        (["<user_query>Fix <b>this</b></user_query>"], "Fix &lt;b&gt;this&lt;/b&gt;"),
    ],
)
def test_a_preview_is_the_request_without_the_agents_wrapping(tmp_path, messages, asked):
    html = page_of(tmp_path, [trial(*map(user, messages), says("Yes"), user("More"))]).read_text()
    assert f'<span class="preview">{asked}</span>' in html


@browser
def test_a_phrase_is_found_in_the_real_runs_that_hold_it(tmp_path, page):
    phrase = "payment amount does not add up"
    page.goto(view(tmp_path, shared("data/traces/tau-bench/gpt-4o-airline.json.gz")).as_uri())
    page.fill("[name=q]", phrase.upper())
    assert page.inner_text("#count") == "24 matches in 13 of 200 runs"
    assert page.locator(".row:not([hidden])").count() == 13
    assert set(page.locator(".hit mark").all_text_contents()) == {phrase}

    page.get_by_role("link", name="see run 0/0, step 21").click()
    assert here(page).startswith("21 call book_reservation")
    assert "`" not in page.inner_text(".note.warning")
    assert "payment_methods was at fault" in page.inner_text(".note.warning")


@browser
def test_search_jumps_between_steps_and_the_address_keeps_the_place(tmp_path, page):
    filler = [says(f"Line {n}") for n in range(60)]
    trials = [trial(user("Paid for tea, not (green)"), task=n, reward=1) for n in range(80)]
    trials[70] = trial(says("No **green** `tea`"), *filler, uses("get", "green\n tea"), task="a #1")
    trials[75] = trial(user("Green tea"), task="b")
    page.goto(page_of(tmp_path, trials).as_uri())
    page.fill("[name=q]", "(green")
    assert page.inner_text("#count") == "78 matches in 78 of 80 runs"
    page.select_option("[name=outcome]", "fail")
    page.fill("[name=q]", "green tea")
    assert page.inner_text("#count") == "3 matches in 2 of 80 runs"

    page.keyboard.press("Enter")
    assert here(page) == "1 assistant No green tea"
    page.keyboard.press("Enter")
    wanted = {"q": "green tea", "outcome": "fail", "run": "a #1/0", "step": "63"}
    for _ in range(2):
        assert (address(page), here(page)) == (wanted, "63 result green tea")
        assert page.inner_text("#position") == "2 of 3"
        assert page.locator(".here mark:visible").count() == 1
        page.reload()
    page.click("#next-match")
    assert (address(page)["run"], here(page)) == ("b/0", "1 user Green tea")
    page.click("#previous-match")
    page.evaluate("panes.scrollTop = 500")
    page.wait_for_url(lambda url: "step=63" not in url)
    followed = here(page)
    page.reload()
    assert here(page) == followed

    page.go_back()
    assert not page.is_visible("#viewer")
    assert page.input_value("[name=q]") == "green tea"
    page.click("#clear")
    row = page.locator(".head").nth(70)
    row.click()
    before = row.bounding_box()
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "run=" not in url)
    assert row.bounding_box() == before
    assert 0 < before["y"] < 900
    page.go_back()
    assert page.inner_text("#viewer-title") == "a #1/0"


@browser
def test_every_line_has_a_link_that_leads_back_to_it(tmp_path, page):
    inner = {"isSidechain": True, "agentId": "x"}
    script = "cd /app\nmake all"
    rows = [
        claude("user", "Be brief", isMeta=True),
        claude("user", "Build it"),
        claude(
            "assistant",
            {"type": "thinking", "thinking": "Two at once"},
            tool_use("a", "Bash", command=script),
            tool_use("b", "Task", description="Find the config", prompt="Look"),
            tool_use("c", "Write"),
            tool_use("d", "Glob"),
        ),
        claude("user", "Look", **inner),
        claude("assistant", tool_use("e", "Read", path="app.toml"), **inner),
        claude("user", tool_result("e", "port = 80"), **inner),
        claude("user", tool_result("a", "Start\n" + "ok\n" * 900 + "No space", True)),
        claude("user", tool_result("b", "In app.toml")),
        claude("user", tool_result("c", "The user rejected this", True)),
        claude("assistant", "It failed"),
    ]
    url = view(tmp_path, save(tmp_path / "s.jsonl", *rows)).as_uri()
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(url)
    assert page.locator(".head .preview").bounding_box()["width"] > 300
    page.click(".head")
    agent = page.locator(".nest")
    assert agent.inner_text().split("\n") == ["Find the config", "3 steps, from step 3"]
    error = page.inner_text(".is-error .raw")
    assert (error[:5], error[-8:], len(error) < 200) == ("Start", "No space", True)
    agent.get_by_text("Find the config").click()
    page.wait_for_selector(".nest .line")
    lines = page.eval_on_selector_all(
        ".line", "all => all.map(line => [line.children[1].textContent, line.firstChild.hash])"
    )
    assert {kind for kind, _ in lines} == {
        *("system", "user", "reasoning", "call", "result", "error", "refused", "no result"),
        *("sub-agent", "assistant"),
    }
    assert len({link for _, link in lines}) == len(lines)
    for kind, link in lines:
        page.goto(url + "#")
        page.goto(url + link)
        assert here(page).split(" ", 1)[1].startswith(kind)
        assert page.locator(".here > .number").first.get_attribute("href") == link

    page.goto(url + "#run=s&step=6")
    assert here(page) == "6 result port = 80"
    page.click(".back")
    assert here(page).startswith("3 call Task")
    page.goto(url + "#run=s&step=3")
    assert page.inner_text(".is-call .raw") == "command:\n  cd /app\n  make all"
    assert page.evaluate("panes.scrollWidth <= panes.clientWidth")

    for link, said in [
        ("#run=s&step=99", "Run s has no step “99”"),
        ("#run=gone&step=1", "no run “gone”"),
        ("#nowhere", "nothing at “nowhere”"),
    ]:
        page.goto(url + link)
        assert said in page.locator("[role=alert]:visible").inner_text()


@browser
def test_proof_a_models_word_and_a_lead_look_different_and_markup_stays_text(tmp_path, page):
    trials = [
        trial(user("Cancel A1, not B2"), uses("cancel_order", order="B2"), task="proven"),
        trial(
            user("Cancel A1, not B2"),
            uses("cancel_order", order="A1"),
            task="proven",
            number=1,
            reward=1,
        ),
        trial(user("Tea"), says("Here is coffee"), task="judged"),
        trial(user("Go"), *[uses("get", "Error: busy", a=1)] * 4, says("Sorry"), task="lead"),
        trial(user(MARKUP), uses(MARKUP, MARKUP, x=MARKUP), says(MARKUP), task=MARKUP, reward=1),
    ]
    log = save(tmp_path / "t.json", trials)
    brief = invoke("trace", "view", log, "--out", tmp_path / "page.html", "--brief")
    assert (brief.returncode, "Here is coffee" in brief.stdout) == (0, True)
    assert not (tmp_path / "page.html").exists()
    answer = {"run": "judged/0", "step": 2, "quote": "Here is coffee", "reason": "Wrong drink."}
    (replies := tmp_path / "replies.json").write_text(json.dumps({"runs": [answer]}))
    url = view(tmp_path, log, "--replies", replies).as_uri()
    colours = set()
    for run, said in [("proven", "Blamed: proven"), ("judged", "Wrong drink"), ("lead", "A lead")]:
        page.goto(f"{url}#run={run}/0")
        assert said in page.locator(".note:not(.warning)").first.inner_text()
        line = page.locator(".note:not(.warning) ~ .line").first
        colours.add(line.evaluate("line => getComputedStyle(line).borderLeftColor"))
    assert len(colours) == 3

    page.click("#close")
    page.get_by_role("button", name="calls").click()
    page.locator("td a").first.click()
    assert page.inner_text("#count") == "4 matches in 1 of 5 runs"
    page.select_option("[name=tool]", MARKUP)
    page.click(".hit")
    assert page.inner_text(".is-user .said") == MARKUP
    assert (page.locator("img").count(), page.title() != "ran") == (0, True)


@browser
def test_a_long_run_draws_only_the_part_that_is_read(tmp_path, page):
    turns = [uses("get", f"Order {n}.", n=n) for n in range(1000)]
    page.goto(page_of(tmp_path, [trial(*turns, reward=1)]).as_uri() + "#q=order 700.&run=t/0")
    assert here(page) == "1402 result Order 700."
    assert page.locator(".line").count() < 700
    assert page.inner_text(".nest[open] > summary > b") == "From step 1201"
