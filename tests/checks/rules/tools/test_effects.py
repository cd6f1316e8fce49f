import pytest

from tests.checks.rules.tools.verdicts import fixed, hinted, typed, verdict
from tests.support import findings_of, tool


@pytest.mark.parametrize(
    "definition",
    [
        hinted("delete_flock", "Permanently delete a flock.", readOnly=True),
        hinted("update_flock", "修改羊群的名称。", readOnly=True),
        hinted(
            "flock", "A flock.", {"action": typed("string", enum=["get", "delete"])}, readOnly=True
        ),
        hinted("count_flock", "Count.", {"out": "Write the tally to this file."}, readOnly=True),
        hinted("delete_flock", "Delete a flock.", readOnly=False, destructive=False),
    ],
)
def test_a_hint_that_the_definition_contradicts_is_corrected(definition):
    assert fixed("contradictory-hints", definition).effect == "destructive"


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (hinted("flock", "A flock.", readOnly=True, destructive=True), "warning"),
        (hinted("get_flock", "Get a flock.", destructive=True), "warning"),
        (hinted("flock", "A flock.", destructive=True), None),
        (hinted("create_chart", "Create a chart from numbers.", readOnly=True), "lead"),
        (hinted("list_deleted", "List the flocks that were deleted.", readOnly=True), None),
        (
            hinted("count", "Count.", {"path": "The file that the tally wrote."}, readOnly=True),
            None,
        ),
        (hinted("delete_flock", "Delete a flock.", readOnly="yes"), None),
    ],
)
def test_a_doubtful_hint_gets_no_edit(definition, expected):
    assert verdict("contradictory-hints", definition) == expected
    assert not any(found.edit for found in findings_of("contradictory-hints", definition))


@pytest.mark.parametrize(
    "definition",
    [
        tool("delete_flock", "Delete a flock."),
        tool("cull", "删除羊群。"),
        tool("run_shell", "Run it.", ["command"], command="A line."),
        tool("write_file", "Write a file."),
        hinted("kill_job", "Kill a job.", readOnly=None, destructive=None),
    ],
)
def test_a_dangerous_tool_is_marked(definition):
    assert fixed("unmarked-writes", definition).annotations["destructiveHint"] is True


@pytest.mark.parametrize(
    "definition",
    [
        tool("remove_background", "Remove the background of a picture."),
        tool("list_deleted", "List what was deleted."),
        tool("run_sql", "Run a read-only query.", ["sql"], sql="A query."),
        hinted("delete_flock", "Delete a flock.", destructive=True),
    ],
)
def test_other_tools_need_no_destructive_hint(definition):
    assert verdict("unmarked-writes", definition) is None


def test_unmarked_reads_are_one_lead():
    [found] = findings_of("unmarked-reads", tool("get_ewe"), tool("shear"), tool("list_ewes"))
    assert (found.basis, found.parts) == ("lead", ("get_ewe", "list_ewes"))
