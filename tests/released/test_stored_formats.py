"""What users stored with a released version opens whole. The samples are never edited."""

import json
import shutil

import pytest

import toolhone
from tests.support import EXAMPLES, ROOT, toolhone_json

LATER = ROOT / "tests/released/v2"  # the formats that 0.2.0 added


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/released/v1", tmp_path / "v1"))


def test_a_configuration_still_applies():
    report = toolhone.check(EXAMPLES / "planner.json")
    assert (report.ok, report.to_json()["suppressed"]) == (False, 1)


def test_a_baseline_still_covers_its_findings():
    select = ["description-restates-name"]
    assert not toolhone.check("shop.py:tools", select=select, fail_on="hint").ok
    report = toolhone.check("shop.py:tools", select=select, baseline="baseline.json")
    assert (report.findings, report.to_json()["baseline"]["changes"]) == ([], [])


async def test_an_overlay_still_maps_calls():
    async with toolhone.connect("shop.py:tools", overlay="overlay.yaml") as tools:
        assert (await tools.call("quote", {"product": "tea"})).text == "3 euros"
        assert (await tools.call("buy", {"item": "tea"})).is_error


def test_samples_are_still_used():
    _, planned = toolhone_json("probe", "shop.py:tools", "--samples", "samples.yaml", "--dry-run")
    assert "'item': 'tea'" in str(planned)


def test_a_suite_is_still_read():
    assert toolhone_json("eval", "suite.yaml", "--dry-run")[1]["dry_run"]["tasks"] == 2


def test_an_event_log_still_gives_the_run_and_its_requests():
    run = toolhone.RunResult.read("run.jsonl")
    assert (run.answer, run.stop_reason, len(run.calls)) == ("Tea is 3 euros.", "done", 1)
    assert "Give each price in euros." in run.request(1)["messages"][-1]["content"]


def test_results_are_still_compared_and_traced():
    assert toolhone.compare("results", "results").to_json()["pass_rate"]["before"] == 0.5
    stats = toolhone_json("trace", "stats", "results")[1]
    assert (stats["runs"], stats["tool_calls"], stats["pass_hat_k"]) == (2, 2, {"1": 0.5})


def test_a_deck_still_has_its_canvas(tmp_path):
    (slides := tmp_path / "v1/talk/slides").mkdir(exist_ok=True)
    (slides / "01-title.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"/>'
    )
    status, document = toolhone_json("kit", "deck", "check-svg", "talk")
    assert (status, "1280" in document["error"]["message"]) == (1, True)


def test_a_baseline_with_definitions_still_shows_a_break():
    baseline = LATER / "baseline.json"
    stored = [each["definition"] for each in json.loads(baseline.read_text())["definitions"]]
    assert toolhone.check(stored, baseline=baseline).ok
    report = toolhone.check(stored[1:], baseline=baseline)
    assert [(found.rule, found.subject) for found in report.failing] == [("name-removed", "buy")]


def test_a_review_still_gives_its_findings(monkeypatch):
    monkeypatch.chdir(LATER / "review")
    report = toolhone.check("tools.json", require_review=True)
    judged = {(found.rule, found.subject) for found in report.findings if found.basis == "judged"}
    assert judged == {("same-job", "web_fetch"), ("hidden-target", "render_image")}
    assert report.ok
