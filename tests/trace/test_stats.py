import json

import pytest

from tests.support import shared, tool
from tests.trace.logs import calls_of, claude_call, save, stats_of, trial, user, uses
from toolhone.core.errors import ToolhoneError
from toolhone.core.tools import ToolSpec
from toolhone.report.trace_stats import stats_lines
from toolhone.trace.recorder import seconds_of


@pytest.fixture
def counted(tmp_path):
    return lambda *trials, **options: stats_of(save(tmp_path / "t.json", trials), **options)


def found(stats):
    return [(finding.rule, finding.subject, *finding.parts) for finding in stats.findings()]


def test_repeats_and_recoveries_are_counted_within_a_run(counted):
    run = trial(
        uses("get", "Error: no order 17", a=1, b=2),
        uses("get", "Error: no order 'x y'", b=2, a=1),
        uses("think"),
        uses("get", a=2),
        uses("write_stdin"),
        uses("write_stdin"),
    )
    stats = counted(run, run)
    assert (stats.total.repeats, stats.total.errors, stats.total.recovered) == (2, 4, 2)
    assert [(g.message, g.count) for _, g in stats.errors] == [("Error: no order *", 4)]


def test_errors_that_are_sent_as_successes_are_not_counted_but_are_said(tmp_path):
    texts = ["Database error: no such table", "Error: locked", "No error: all is well", "[]"]
    stats = stats_of(
        save(tmp_path / "s.jsonl", *(r for t in texts for r in claude_call("mcp__a__sql", t)))
    )
    said = " ".join(stats_lines(stats, detailed=False, colour=False))
    assert stats.total.errors == 0
    assert "2 results read like an error without being marked as one, from mcp__a__sql (2)" in said


def test_errors_with_different_status_codes_stay_apart(counted):
    stats = counted(
        trial(*(uses("get", f"Error: HTTP {code} at /a/{code}") for code in (404, 503)))
    )
    assert len(stats.errors) == 2


def test_errors_in_json_are_grouped_by_what_they_say(tmp_path):
    bodies = [{"error": "No order 17"}, {"error": "No order 18"}, {"error": "Locked"}]
    for indent in (None, 2):
        rows = [r for b in bodies for r in claude_call("get", json.dumps(b, indent=indent), True)]
        assert [g.count for _, g in stats_of(save(tmp_path / "s.jsonl", *rows)).errors] == [2, 1]


def test_filters_choose_tools_servers_days_and_outcomes(tmp_path, counted):
    rows = claude_call("mcp__git__log") + claude_call("Read", timestamp="2026-05-01T00:00:00Z")
    path, april = save(tmp_path / "s.jsonl", *rows), seconds_of("2026-04-01")
    for filters in ({"tools": ["l*"]}, {"servers": ["git"]}, {"until": april}):
        assert calls_of(stats_of(path, **filters)) == {"mcp__git__log": 1}
    assert calls_of(stats_of(path, since=april)) == {"Read": 1}
    assert calls_of(counted(trial(uses("a"), reward=1), trial(uses("b")), outcome="fail")) == {
        "b": 1
    }
    with pytest.raises(ToolhoneError, match="The tools in use are Read"):
        stats_of(path, tools=["Reed"])


def test_an_error_is_reported_only_where_agents_stay_stuck(counted):
    stuck = trial(uses("pay", "Error: declined"))
    helped = trial(uses("get", "Error: try later"), uses("get"))
    refused = trial(uses("rm", "Error: The user doesn't want to proceed"))
    rightly_stopped = trial(uses("book", "Error: sold out"), reward=1)
    runs = [stuck, helped, refused, rightly_stopped] * 3
    assert found(counted(*runs)) == [("unrecovered-error", "pay")]


def test_an_error_is_a_warning_only_where_agents_tried_again(counted):
    declined = uses("pay", "Error: declined")
    for run, severity in ((trial(declined), "hint"), (trial(declined, declined), "warning")):
        findings = counted(*[run] * 3).findings()
        assert [f.severity for f in findings if f.rule == "unrecovered-error"] == [severity]


@pytest.mark.parametrize("error", ["Error: bad `day`", "Error: 3/4/26 is no good", "Error"])
def test_a_parameter_is_at_fault_by_its_name_its_value_or_its_correction(counted, error):
    run = trial(
        uses("book", error, room="A", day="3/4/26"), uses("book", room="A", day="2026-03-04")
    )
    assert found(counted(run, run, run)) == [("often-wrong-parameter", "book", "day")]


def test_an_id_that_a_tool_gave_is_not_a_badly_described_parameter(counted):
    sold_out = uses("book", "Error: HAT030 is full", flight="HAT030")
    run = trial(uses("search", "HAT030 HAT031 " * 20), sold_out, uses("book", flight="HAT031"))
    assert found(counted(run, run, run)) == []


def test_a_loop_over_ids_wants_a_batch_form_and_paging_does_not(counted):
    loop = trial(*(uses("get", id=n) for n in range(6)))
    pages = trial(*(uses("list", f"next: page{n + 1}", cursor=f"page{n}") for n in range(6)))
    assert found(counted(loop, pages)) == [("called-in-a-loop", "get", "id")]


def test_a_chain_counts_only_where_the_id_came_from_the_result(counted):
    def run(n, request):
        return trial(
            user(request), uses("find", f"user_{n}", name="Ann"), uses("get", id=f"user_{n}")
        )

    assert found(counted(*(run(n, "Hi") for n in range(4)))) == [("feeds-next-call", "find")]
    assert found(counted(*(run(n, f"I am user_{n}") for n in range(4)))) == []


def test_a_value_is_a_habit_only_if_the_user_never_wrote_it(counted):
    topics = ["tea", "rice", "salt", "soap"]

    def runs(more):
        return (
            trial(user(f"{t} prices {more}"), uses("search", q=f"{t} prices 2025")) for t in topics
        )

    (finding,) = counted(*runs("")).findings()
    assert finding.rule == "value-keeps-being-added"
    assert '"2025"' in finding.message
    assert found(counted(*runs("in 2025"))) == []


def test_a_word_that_an_earlier_result_gave_is_no_habit(counted):
    def run(n):
        return trial(uses("get", f"{n} Elm Drive, Suite 4"), uses("ship", to=f"{n} Elm Drive"))

    assert found(counted(*map(run, range(5)))) == []


def test_an_agents_own_tools_get_no_finding_and_the_users_do(tmp_path):
    rows = [row for name in ("Read", "mcp__db__dump") for row in claude_call(name, "x" * 80_000)]
    stats = stats_of(save(tmp_path / "s.jsonl", *rows))
    assert found(stats) == [("large-results-in-use", "mcp__db__dump")]


def test_refusals_are_errors_that_are_shown_apart_and_enter_no_rate(tmp_path):
    refusal = "Claude requested permissions to use mcp__db__drop, but you haven't granted it yet."
    rows = [row for _ in range(4) for row in claude_call("mcp__db__drop", refusal, True)]
    stats = stats_of(save(tmp_path / "s.jsonl", *rows, *claude_call("mcp__db__drop")))
    total = stats.total
    assert (total.errors, total.refused, total.error_rate, found(stats)) == (4, 4, 0, [])
    assert "0 errors, 4 refused permissions" in stats_lines(stats, detailed=False, colour=False)[0]


def test_a_tool_is_used_under_any_clients_name_for_it(counted):
    offered = [ToolSpec(tool(name, "Does a thing.")) for name in ("dump.all", "get", "put")]
    run = trial(uses("shop_dump_all"), uses("mcp_shop_get"), uses("output"))
    assert found(counted(run, offered=offered)) == [("never-used", "put")]


def test_large_results_and_unused_tools_are_ranked_by_cost(counted):
    offered = [ToolSpec(tool(name, "Does a thing.")) for name in ("dump", "idle")]
    stats = counted(trial(uses("mcp__db__dump", "x" * 80_000)), offered=offered)
    assert found(stats) == [("large-results-in-use", "mcp__db__dump"), ("never-used", "idle")]


def test_the_airline_runs_give_the_published_rates_and_their_known_faults():
    stats = stats_of(shared("data/traces/tau-bench/gpt-4o-airline.json.gz"))
    rates = [round(rate, 3) for rate in stats.outcomes.pass_hat_k.values()]
    assert rates == [0.420, 0.273, 0.220, 0.200]
    assert ("often-wrong-parameter", "book_reservation", "payment_methods") in found(stats)
    assert ("called-in-a-loop", "get_reservation_details", "reservation_id") in found(stats)
