import pytest

from tests.checks.rules.tools.verdicts import hinted, verdict
from tests.support import findings_of, tool


@pytest.mark.parametrize(
    "definition",
    [
        hinted("purge_logs", "Erase old logs.", readOnly=True),
        hinted("remove_member", "Take a member off the roster.", readOnly=True),
        hinted("drop_table", "Drops a table and all its rows.", readOnly=True),
        hinted("send_invoice", "Email an invoice.", readOnly=True),
        hinted("cancel_booking", "取消一筆訂位。", readOnly=True),
        hinted("tidy_shed", "Permanently deletes unused tools.", readOnly=True),
        hinted(
            "retire_ewe",
            "Strike a ewe from the flock book for good. This cannot be undone.",
            readOnly=True,
        ),
        hinted("format_disk", "Format a disk, destroying all its data.", readOnly=True),
        hinted("oust_member", "Oust a member permanently.", readOnly=True),
        hinted("delete_report", "Delete a saved report.", readOnly=True),
        hinted("get_mail", "Fetch new mail and mark it as read.", readOnly=True),
        hinted("get_mail", "读取邮件并将其删除。", readOnly=True),
        hinted("wipe_disk", "Wipe a disk.", readOnly=False, destructive=False),
        hinted("put_page", "Overwrites the page.", readOnly=False, destructive=False),
        hinted("charge_card", "Charge a card.", readOnly=False, idempotent=True),
        hinted("list_ewes", "List the ewes.", readOnly=False, destructive=True),
    ],
    ids=lambda definition: definition["description"],
)
def test_hints_must_agree_with_the_words(definition):
    assert verdict("contradictory-hints", definition) == "warning"


@pytest.mark.parametrize(
    "definition",
    [
        hinted("list_removed_members", "List members who were removed.", readOnly=True),
        hinted("preview_delete", "Show what a delete would remove.", readOnly=True),
        hinted("delete_preview", "Show what would go. Nothing is deleted.", readOnly=True),
        hinted("order_status", "Return the status of an order.", readOnly=True),
        hinted("book_details", "Title, author and year of a book.", readOnly=True),
        hinted("transfer_history", "Transfer history of an account.", readOnly=True),
        hinted("create_chart", "Create a bar chart from numbers.", readOnly=True),
        hinted("get_mail", "Fetch mail. It does not fetch and delete it.", readOnly=True),
        hinted("delete_note", "Move a note to the trash.", readOnly=False, destructive=False),
        hinted("pay", "Pay.", {"idempotency_key": "A key."}, readOnly=False, idempotent=True),
    ],
    ids=lambda definition: definition["description"],
)
def test_honest_hints_are_left_alone(definition):
    assert verdict("contradictory-hints", definition) is None


def test_a_read_that_writes_is_reported_once():
    text = "Return the next job and remove it from the queue."
    assert verdict("hidden-write", tool("get_job", text)) == "warning"
    assert verdict("hidden-write", hinted("get_job", text, readOnly=True)) is None
    assert verdict("hidden-write", tool("get_job", "Return the next job.")) is None


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (tool("transfer_funds", "Transfer money between accounts."), "warning"),
        (tool("pay_rent", "支付一期租金。"), "warning"),
        (tool("transfer_issue", "Transfer an issue to a team."), "hint"),
        (tool("create_payment", "Create a payment."), "warning"),
        (tool("create_note", "Create a note."), "hint"),
        (tool("send_sms", "Send a text. Calling twice sends two."), None),
        (hinted("send_sms", "Send a text.", idempotent=False), None),
        (tool("get_note", "Return a note."), None),
        (tool("update_ewe", "Update the weight of a ewe."), None),
        (tool("add_ewe", "Add a ewe. Fails with already_listed if she is known."), None),
    ],
)
def test_a_write_says_whether_a_retry_is_safe(definition, expected):
    assert verdict("unstated-retry-safety", definition) == expected


def test_unmarked_reads_make_one_finding_for_their_list():
    marked = hinted("get_ram", "Return a ram.", readOnly=True)
    [found] = findings_of(
        "unmarked-reads", tool("get_ewe"), tool("list_ewes"), tool("sell"), marked
    )
    assert found.parts == ("get_ewe", "list_ewes")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("refund_deposit", "Pay a deposit back to a tenant.", "hint"),
        ("collect_dues", "Take the yearly dues from a member's bank account.", "hint"),
        ("issue_payout", "Issue a payout to a grower.", "hint"),
        ("delete_flock", "Delete a flock. This cannot be undone.", "hint"),
        ("pay_rent", "從帳戶扣款支付租金。", "hint"),
        ("pay_rent", "支付租金。余额不足时返回错误。", None),
        ("pay_rent", "Pay the rent. If the card is declined, nothing is taken.", None),
        ("get_rent", "Return the rent that is charged.", None),
        ("book_shearer", "Book a shearer. On a busy day you get day_full.", None),
        ("book_shearer", "Book a shearer. If the day is taken, choose another.", None),
        ("book_shearer", "Book a shearer and get a booking_id.", "hint"),
        ("remove_ear_tag", "Remove an ear tag from a ewe.", None),
        ("remove_flock", "Permanently remove a flock.", "hint"),
        ("text_splitter", "Split a text at each comma.", None),
    ],
)
def test_a_risky_tool_says_how_it_fails(name, text, expected):
    assert verdict("unstated-failure", tool(name, text)) == expected


def test_only_a_transfer_of_a_sum_adds_up():
    text = "Transfer it to another owner."
    moved = hinted("transfer_plot", text, {"owner": "Who."}, idempotent=True)
    paid = hinted("transfer_funds", text, {"amount": "In cents."}, idempotent=True)
    assert [verdict("contradictory-hints", each) for each in (moved, paid)] == [None, "warning"]
