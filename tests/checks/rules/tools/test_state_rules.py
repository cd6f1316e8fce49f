import pytest

from tests.checks.rules.tools.verdicts import verdict
from tests.support import findings_of, tool

SWITCH = tool("switch_loom", "Switch looms.", loom_id="Its code.")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("add_row", "Append a row to the active worksheet.", "warning"),
        ("rotate_image", "Rotate the current image by a quarter turn.", "warning"),
        ("mute_track", "Mutes the selected track.", "warning"),
        ("close_valve", "Close the valve that was last selected.", "warning"),
        ("print_label", "Print a label for the currently open order.", "warning"),
        ("dye_yarn", "Dye the yarn chosen earlier.", "warning"),
        ("dye_yarn", "Dye the skein that is currently selected.", "warning"),
        ("dye_yarn", "Dye whichever skein is active.", "warning"),
        ("dye_yarn", "Dyes currently selected skein", "warning"),
        ("dye_yarn", "Dye a skein. It takes ten minutes. Acts on the active vat.", "warning"),
        ("dye_yarn", "Dyes whatever is selected.", "warning"),
        ("dye_yarn", "Dye yarn in the vat set by use_vat.", "warning"),
        ("dye_yarn", "Dye the skein that is currently soaked.", "warning"),
        ("set_width", "Change the width of the pattern being edited.", "warning"),
        ("oil_loom", "Oil the shuttle in use.", "warning"),
        ("next_page", "Return more results from the previous search.", "warning"),
        ("count_picks", "Count the picks on the current loom.", "warning"),
        ("get_tension", "Return the current loom's tension.", "warning"),
        ("use_vat", "Set the vat for all subsequent calls.", "warning"),
        ("dye_yarn", "为当前选中的纱线染色。", "warning"),
        ("add_row", "在目前的工作表中新增一列。", "warning"),
        ("get_row", "Return the next row of the pattern that is on 当前织机 as text.", None),
        ("read_text", "Get the text of the current page.", "hint"),
        ("get_time", "Return the current time in Oslo.", None),
        ("get_depth", "Return the current depth of the river.", None),
        ("list_alarms", "List the active alarms.", None),
        ("list_orders", "List the orders of the current user.", None),
        ("get_current_loom", "Return the currently selected loom.", None),
        ("log_depth", "Record the current depth of the river.", None),
        ("get_depth", "查询河流当前的水深。", None),
        ("dye_yarn", "Färbt das aktuell gewählte Garn mit der Farbe.", None),
    ],
)
def test_a_target_that_no_argument_names_is_hidden_state(name, text, expected):
    assert verdict("hidden-target", tool(name, text), SWITCH) == expected


def test_a_target_that_an_argument_names_is_not_hidden():
    named = tool("mute_track", "Mute the selected track.", track_id="Its number.")
    owned = tool("set_tags", "Replace the current tags.", ["skein_id"], skein_id="Its code.")
    assert findings_of("hidden-target", named, owned) == []


@pytest.mark.parametrize(
    "text",
    [
        "Weave a row. You must call warp_loom first.",
        "Weave a row. Only works after `warp_loom` has been called.",
        "Weave a row. Requires a prior call to warp_loom().",
        "Weave a row. warp_loom must be called before this tool.",
        "Weave a row. Call warp_loom before weaving.",
        "Weave a row. A pattern must be loaded first.",
        "织一行。必须先调用 warp_loom。",
        "織一行。呼叫warp_loom之後才能使用。",
    ],
)
def test_an_order_of_calls_needs_a_handle(text):
    first = tool("warp_loom", "Put a warp on a loom and return its warp_id.")
    assert verdict("call-order", tool("weave_row", text), first) == "warning"
    assert verdict("call-order", tool("weave_row", text, warp_id="The warp."), first) is None


def test_a_lookup_or_a_later_step_is_not_an_order_of_calls():
    others = tool("list_looms", "List looms."), tool("cut_cloth", "Cut the cloth off.")
    for text in (
        "Call list_looms first.",
        "Call this before cut_cloth.",
        "After this, use cut_cloth.",
    ):
        assert verdict("call-order", tool("weave_row", text), *others) is None


def test_a_hidden_target_is_not_reported_again_as_an_order():
    weave = tool("weave_row", "Weave on the current loom. Call switch_loom first.")
    assert verdict("hidden-target", weave, SWITCH) == "warning"
    assert verdict("call-order", weave, SWITCH) is None


def test_a_state_that_an_argument_names_or_the_user_picks_is_not_hidden():
    text = "Build the site. It must already be initialized."
    assert verdict("call-order", tool("build_site", text)) == "warning"
    assert verdict("call-order", tool("build_site", text, ["folder"], folder="Where.")) is None
    text = "List versions. The user selects one for subsequent operations."
    assert verdict("hidden-target", tool("list_versions", text)) is None
