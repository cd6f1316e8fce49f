import pytest

from tests.support import findings_of, tool


def tools(names, *required):
    return [tool(name, "", required, **dict.fromkeys(required, "")) for name in names.split()]


@pytest.mark.parametrize(
    ("names", "replacement"),
    [
        ("get_order get_order_status get_order_notes get_order_history", "get_order"),
        ("draw_bar_chart draw_pie_chart draw_line_chart draw_area_chart", "draw_chart"),
        ("delete_note delete_notes_by_tag delete_notes_by_day delete_notes_before", "delete_note"),
    ],
)
def test_a_family_names_its_members_and_their_replacement(names, replacement):
    (found,) = findings_of("tool-family", *tools(names + " send_invoice", "id"))
    assert [found.subject, *found.related] == names.split()
    assert f"`{replacement}`" in found.fix
    assert found.step == f"merge into {replacement}"


def test_a_small_family_is_only_a_hint():
    family = tools("start_job pause_job stop_job", "job_id")
    (found,) = findings_of("tool-family", *family)
    assert (found.severity, found.step) == ("hint", "merge into control_job")


def test_one_verb_on_unrelated_things_is_no_family():
    unrelated = tools("shop_get_order shop_get_user shop_get_price shop_get_invoice", "id")
    assert findings_of("tool-family", *unrelated) == []


def test_wrapped_endpoints_leave_the_reads_out_of_the_group():
    crud = tools("get_tag list_tags create_tag update_tag delete_tag", "tag")
    (found,) = findings_of("wrapped-endpoints", *crud)
    assert [found.subject, *found.related] == ["create_tag", "update_tag", "delete_tag"]
    assert "`write_tag`" in found.fix


def test_writes_that_explain_themselves_are_not_mere_endpoints():
    names = ("create_tag", "update_tag", "delete_tag")
    explained = [tool(name, f"{name[:6]} a tag. Use it once the user agrees.") for name in names]
    assert findings_of("wrapped-endpoints", *explained) == []


@pytest.mark.parametrize(
    "action",
    [{"enum": ["list", "create", "update", "delete"]}, "One of: list, create, update or delete."],
)
def test_a_tool_that_reads_and_destroys_is_to_be_split(action):
    (found,) = findings_of("do-everything", tool("manage_users", "", ["action"], action=action))
    assert "`read_user` and `write_user`" in found.fix


def test_any_action_with_any_arguments_is_found():
    anything = tool("crm", "Work with the CRM.", action="What to do.", params={"type": "object"})
    (found,) = findings_of("do-everything", anything)
    assert "`params`" in found.message


def test_a_name_that_offers_to_do_everything_is_found():
    found = findings_of("do-everything", *tools("do_everything search_everything"))
    assert [each.subject for each in found] == ["do_everything"]


@pytest.mark.parametrize(
    "choices", [["create", "update", "archive", "delete"], ["GET", "PUT", "POST", "DELETE"]]
)
def test_the_merged_tool_that_other_rules_advise_and_an_http_client_are_left_alone(choices):
    merged = tool("write_tag", "", ["method"], method={"enum": choices})
    assert findings_of("do-everything", merged) == []


def test_a_read_that_asks_about_operations_does_not_do_them():
    operation = {"enum": ["read", "update", "delete", "purge"]}
    asks = tool("check_right", operation=operation, extra={"annotations": {"readOnlyHint": True}})
    assert findings_of("do-everything", tool("manage_page", operation=operation))
    assert not findings_of("do-everything", asks)
