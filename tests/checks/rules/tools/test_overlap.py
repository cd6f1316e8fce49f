import pytest

from tests.support import findings_of, tool
from toolhone.core.tools import Origin, ToolSpec

RULES = ("same-job", "contained-tool")


def brief(text):
    """`name | description | parameters`, where * marks a required one."""
    name, description, parameters = (part.strip() for part in text.split("|"))
    required = [word[:-1] for word in parameters.split() if word.endswith("*")]
    schema = {"properties": {w.rstrip("*"): {} for w in parameters.split()}, "required": required}
    return {"name": name, "description": description, "inputSchema": schema}


def rules_on(*tools):
    """The rules that report, with `?` after a hint."""
    tools = [brief(each) if isinstance(each, str) else each for each in tools]
    return [
        f.rule + "?" * (f.severity == "hint") for rule in RULES for f in findings_of(rule, *tools)
    ]


def on(server, text):
    return ToolSpec(brief(text), Origin(server, server=server))


def test_one_job_in_different_words_names_both_tools_and_the_step():
    (found,) = findings_of(
        "same-job",
        brief("get_items | Get to-do items. | status"),
        brief("list_entries | List to-do entries. | day"),
    )
    assert (found.subject, found.related) == ("get_items", ("list_entries",))
    assert found.step == "merge get_items and list_entries"


@pytest.mark.parametrize(
    "pair",
    [
        (
            "refund_payment | Refund a payment. | payment_id*",
            "issue_refund | Issue a refund for a charge. | charge_id*",
        ),
        ("cancel_order | 取消訂單。 | id*", "revoke_purchase | 撤销一笔订单。 | id*"),
        ("search_zorbs | Search zorbs. | query*", "find_zorbs | Look for a zorb. | keyword*"),
        ("export_pdf | Export a PDF. | id*", "export_pdf_v2 | Export a PDF. | id*"),
    ],
    ids=["verb as noun", "both scripts", "unknown noun", "second version"],
)
def test_duplicates_are_warnings(pair):
    assert rules_on(*pair) == ["same-job"]


def test_a_doubtful_pair_is_a_hint():
    table = "book_table | Book a table at a restaurant. | restaurant* party_size*"
    reservation = "make_reservation | Make a restaurant reservation. | restaurant* guests*"
    assert rules_on(table, reservation) == ["same-job?"]


@pytest.mark.parametrize(
    "pair",
    [
        ("wax_ski | Wax a ski. | id*", "unwax_ski | Unwax a ski. | id*"),
        ("list_lifts | List lifts on a hill. | id*", "get_huts | Get huts on a hill. | id*"),
        ("get_order | Get an order. | id", "list_orders | List orders. | id"),
        ("get_user | Get a user. | user_id*", "fetch_user_orders | Get their orders. | user_id*"),
        ("search | Search pages in Zorbo. | q*", "find | Find pages in Quillet. | q*"),
        ("min_price | Get the lowest price. | id*", "top_cost | Get the highest price. | id*"),
        ("to_speech | Convert text to speech. | x", "to_text | Convert speech to text. | x"),
        ("hash | Compute a SHA-256 hash. | text*", "digest | Compute a SHA-512 hash. | text*"),
        ("find_bikes | Find bikes. |", "search_bicycles | Search bicycles. Else use find_bikes. |"),
    ],
    ids=["opposites", "siblings", "one and many", "part", "systems", "alternatives", "directions",
         "numbers", "pointed to"],
)  # fmt: skip
def test_look_alikes_are_left_alone(pair):
    assert rules_on(*pair) == []


def test_tools_that_return_different_things_are_left_alone():
    def returning(text, field):
        return brief(text) | {"outputSchema": {"properties": {field: {}}}}

    first, second = "get_bike | Get a bike. | id*", "fetch_bicycle | Fetch a bicycle. | id*"
    assert rules_on(returning(first, "price"), returning(second, "cost")) == ["same-job"]
    assert rules_on(returning(first, "price"), returning(second, "photo")) == []


def test_parameters_are_matched_by_description_where_their_names_differ():
    def pair(first, second):
        return (
            tool("get_kiln", "Get a kiln.", ["tag"], tag=first),
            tool("fetch_kiln", "Fetch a kiln.", ["plate"], plate=second),
        )

    assert rules_on(*pair("Serial stamped on the lid.", "The serial on its lid.")) == ["same-job"]
    assert rules_on(*pair("Serial stamped on the lid.", "Name of its maker.")) == ["same-job?"]


def test_overlap_across_servers_names_the_servers():
    text = "read_file | Read a file. | path*"
    (found,) = findings_of("same-job", on("disk", text), on("desktop", text))
    assert "read_file (disk) and read_file (desktop)" in found.message


def test_one_job_on_two_systems_is_left_alone_across_servers():
    text = "create_issue | Create an issue. | title*"
    assert rules_on(on("jira", text), on("linear", text)) == []


def test_tools_that_set_one_field_are_gathered_under_the_tool_that_sets_any():
    (found,) = findings_of(
        "contained-tool",
        brief("update_task | Change a task. | task_id* title owner due"),
        brief("rename_task | Rename a task. | task_id* title*"),
        brief("set_task_owner | Set the owner of a task. | task_id* owner*"),
        brief("set_task_colour | Set the colour of a task. | task_id* colour*"),
    )
    assert (found.subject, found.related) == ("update_task", ("rename_task", "set_task_owner"))
    assert found.step == "keep only update_task"


def test_an_enum_shows_which_narrower_tools_are_contained():
    wide = tool("list_orders", "List orders.", status={"enum": ["open", "shipped"]})
    assert rules_on(wide, "list_shipped_orders | List shipped orders. |") == ["contained-tool"]
    assert rules_on(wide, "list_gift_orders | List gift orders. |") == []
    write = tool("label_write", "", ["action"], action={"enum": ["add", "delete"]}, label="")
    assert rules_on(write, "delete_label | Delete a label. | label*") == ["contained-tool"]


def test_a_status_that_takes_any_text_may_hold_the_tool_for_one_status():
    wide = "list_orders | List orders. | status"
    assert rules_on(wide, "list_cancelled_orders | List cancelled orders. |") == ["contained-tool?"]
    assert rules_on(wide, "list_gift_orders | List gift orders. |") == []


def test_filling_a_thing_is_not_making_one():
    create = "create_playlist | Create a playlist. | name*"
    assert rules_on(create, "add_to_playlist | Add a track to a playlist. | playlist_id*") == []


def test_a_reworded_sentence_about_another_known_thing_is_left_alone():
    first = "find_pharmacies | Find pharmacies near a postcode. | postcode*"
    second = "search_dentists | Search for dentists close to a postal code. | postcode*"
    assert rules_on(first, second) == []


@pytest.mark.parametrize(
    "pair",
    [
        ("get_kilns | Get kilns. | site shape fuel", "fetch_kilns | Fetch kilns. | owner age"),
        ("get_kilns | Get kilns. | site", "search_kilns | Search kilns. | site term"),
        ("archive_job | Archive a job. | id*", "archive_job_update | Archive a job update. | id*"),
        ("add_assignee | Add an assignee. | id*", "add_assigner | Add an assigner. | id*"),
        (
            "add_photo | Add a photo. | pot_id* photo_url*",
            "attach_photo | Attach a photo. | pot_id* photo_data*",
        ),
        ("clear_kiln | Clear a kiln. | id*", "delete_kiln | Delete a kiln. | id*"),
        ("list_apps | List all apps. | page", "list_services | List all services. | page"),
        (
            "get_kiln | Get a kiln. | id* a b c",
            "get_kiln_details | Get a kiln's details. | id* a b c",
        ),
        ("users_get_current | Get the current user. |", "users_list | Get all users. |"),
        ("create_shelf | Create a shelf. | site*", "put_shelf | Write a shelf. | shelf_id*"),
    ],
    ids=["own options", "one searches", "a word more", "another ending", "two forms of an input",
         "near verbs", "one template", "generated", "one and all", "one takes an id"],
)  # fmt: skip
def test_tools_that_were_made_to_differ_get_no_warning(pair):
    assert "same-job" not in rules_on(*pair)


@pytest.mark.parametrize(
    "pair",
    [
        (
            "get_tags_for_pot | Get a pot's tags. | id*",
            "get_pots_for_tag | Get a tag's pots. | id*",
        ),
        (
            "create_pot_mould | Create a pot mould. | name",
            "create_pot_from_mould | Create a pot from a mould. | name",
        ),
        ("describe_kiln | A kiln's shelves and cones. | path", "list_kilns | List kilns. | path"),
    ],
    ids=["swapped", "made from", "one with many parts"],
)
def test_the_same_nouns_in_other_roles_are_left_alone(pair):
    assert rules_on(*pair) == []


def test_a_read_and_a_write_are_not_surely_one_job():
    def marked(text, reads):
        return brief(text) | {"annotations": {"readOnlyHint": reads}}

    first, second = "get_map | Get a map. | id*", "fetch_map | Fetch a map. | id*"
    assert rules_on(marked(first, True), marked(second, True)) == ["same-job"]
    assert rules_on(marked(first, True), marked(second, False)) == ["same-job?"]


def test_a_tool_with_fields_of_its_own_is_not_surely_contained():
    wide = "update_firing | Update a firing. | id* stage_id cone hours fuel notes"
    assert rules_on(wide, "update_firing_stage | Update its stage. | id* stage_id*") == [
        "contained-tool"
    ]
    own = "update_firing_stage | Update its stage. | id* name colour rank"
    assert rules_on(wide, own) == ["contained-tool?"]


def test_a_word_in_a_longer_parameter_does_not_surely_make_a_field():
    wide = "update_glaze | Update a glaze. | id* name pot_list_colour tint"
    assert rules_on(wide, "update_pot | Update the glaze of a pot. | id*") == ["contained-tool?"]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("search_bicycles | Search bicycles. | q*", "find_bikes | Find bikes. | q*"), "same-job"),
        (("get_items | Gets the orders. | f", "list_entries | Lists the orders. | d"), "same-job"),
        (("delete_pot | Delete a pot. | id*", "trash_pot | Trash a pot. | id*"), "same-job?"),
    ],
)
def test_in_a_long_list_only_a_plain_case_is_a_warning(pair, expected):
    others = [f"zorb{letter}{letter} | | {letter}*" for letter in "bcdfghjklmnp"]
    assert rules_on(*pair) == ["same-job"]
    assert rules_on(*pair, *others) == [expected]


def test_a_malformed_hint_is_no_hint():
    odd = {"annotations": {"readOnlyHint": ["yes"]}}
    first, second = brief("get_map | Get a map. | id*"), brief("fetch_map | Fetch a map. | id*")
    assert rules_on(first | odd, second) == ["same-job"]
