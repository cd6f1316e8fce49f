import pytest

from tests.checks.rules.tools.verdicts import verdict
from tests.support import findings_of, shared, tool
from toolhone.checks.corpus import Server
from toolhone.core.toolfiles import read_tools

OTHERS = tool("list_boats", "List boats."), tool("get_berth", "Return one.", berth_id="Its code.")


@pytest.mark.parametrize(
    ("text", "dead"),
    [
        ("To leave, use the 'release_berth' tool.", ["release_berth"]),
        ("Get the id from list_berths.", ["list_berths"]),
        ("Call harbour_login first.", ["harbour_login"]),
        ("For yachts use `find_mooring` or `get_buoy` instead.", ["find_mooring", "get_buoy"]),
        ("See also search_berths.", ["search_berths"]),
        ("The id is what list_berths returns.", ["list_berths"]),
        ("Use tide_lookup to see the depth.", ["tide_lookup"]),
        ("請先呼叫list_berths取得編號。", ["list_berths"]),
        ("Get the id from list_boats, and use berth_id.", []),
        ("Fails with berth_taken or send_failed.", []),
        ("Sorted by create_time. A read-only tool.", []),
        ("Reads it with pd.read_csv(path) from /srv/get_data.", []),
        ("Use snake_case keys.", []),
        ("Use next_cursor to get the next page.", []),
        ("Use the matching get_berth_* tool.", []),
        ("There is no delete_berth tool, by design.", []),
        ('Each is an object with "get_power" set to "yes".', []),
        ('Modes: "book_all": every berth. The limit is used by "book_all".', []),
    ],
)
def test_a_tool_that_is_named_must_be_there(text, dead):
    found = findings_of("dead-tool-reference", tool("book_berth", text), *OTHERS)
    assert [part for finding in found for part in finding.parts] == dead


def test_a_servers_instructions_are_checked_too():
    servers = [Server("harbour", "Always start with the list_boat tool.")]
    [found] = findings_of("dead-tool-reference", *OTHERS, servers=servers)
    assert found.subject == "harbour"
    assert "`list_boats`" in found.message


def test_the_only_dead_reference_among_githubs_tools_is_found():
    found = findings_of("dead-tool-reference", *read_tools(shared("data/servers/github.json")))
    assert [(f.subject, f.parts) for f in found] == [("label_write", ("update_issue",))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Set dry_run to true to try it.", "warning"),
        ("The `nights` parameter gives the stay.", "warning"),
        ("Use the nights parameter for the stay.", "warning"),
        ("Pass max_draught for deep boats.", "warning"),
        ("With include_power=true it adds a socket.", "warning"),
        ("可通过 max_draught 参数限制吃水。", "warning"),
        ("Book.\n\nArgs:\n    boatName: The boat.\n    ctx: The context.", "warning"),
        ("Books for boat_name.", "hint"),
        ("Book.\n\nArgs:\n    boatName: The boat.\n\nReturns:\n    slot: Where.", None),
        ("The boatName parameter names it. Every other parameter is optional.", None),
        ("Pass 'all' to book every one.", None),
        ("There is no `offset` parameter.", None),
        ("Set `true` to add a socket.", None),
        ("Pass iCloud ids of the owners.", None),
        ("For the kind, pass 'tallShip', 'dinghy', etc.", None),
        ("For a later stay, set start_time on the booking.", None),
        ("Use the nextPage parameter from the response.", None),
        ("Other tools take a `harbour_id` argument.", None),
        ("Only for boats that were moored using the berth_id parameter.", None),
        ("Then call get_berth with the berth_id parameter.", None),
    ],
)
def test_a_parameter_that_is_named_must_be_there(text, expected):
    book = tool("book_berth", text, boatName="The boat.")
    assert verdict("dead-parameter-reference", book, *OTHERS) == expected


def test_another_lists_hyphens_do_not_make_a_tool_of_a_hyphenated_word():
    own = tool("sub_task_add", "Add a task. Use sub-tasks to split work.")
    assert findings_of("dead-tool-reference", own, tool("get-tide")) == []
