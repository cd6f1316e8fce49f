import pytest

from tests.support import tool
from tests.tune.helpers import write_skill
from toolhone.core.skills import read_skill
from toolhone.core.tools import ToolSpec
from toolhone.tune.edits import Edit, Originals, Piece
from toolhone.tune.gates import lost_constraint, objection

OLD = "A handy way to list `orders`. It returns at most 50 rows. Never pass a deleted account."


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ("List orders, up to 50 rows returned. Do not pass a deleted account.", ""),
        ("List orders, up to 500 rows returned. Do not pass a deleted account.", "50"),
        ("List them, up to 50 rows returned. Do not pass a deleted account.", "`orders`"),
        (
            "List orders, at least 50 rows returned. Never pass a deleted account.",
            "It returns at most 50 rows.",
        ),
        (
            "List orders, up to 50 rows returned. Always pass a deleted account.",
            "Never pass a deleted account.",
        ),
    ],
)
def test_a_constraint_may_be_reworded_and_not_lost(new, lost):
    assert lost_constraint(OLD, new) == lost


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("At most 50", "At most 500"),
        ("At most 10 rows.", "At most 10.5 rows."),
        ("Call it before paying.", "Call it after paying."),
        ("The state, 'open' or 'done'.", "The state, such as 'open'."),
        ("The price in cents.", "The price."),
        ("Refunds go to help@shop.test.", "Refunds go to name@example.com."),
    ],
)
def test_a_changed_constraint_is_a_lost_one(old, new):
    assert lost_constraint(old, new)
    assert not lost_constraint(old, f"{old} Use it for orders.")


@pytest.mark.parametrize(
    ("piece", "text", "why"),
    [
        (Piece("description", "a"), "List things.", ""),
        (Piece("description", "a"), "word " * 400, "the allowance is 300"),
        (Piece("name", "a"), "b", "would share the name"),
        (Piece("skill_description", "desk"), "information " * 100, "adds the `check` error"),
    ],
)
def test_an_edit_is_refused_before_any_trial(tmp_path, piece, text, why):
    skill = read_skill(write_skill(tmp_path, "desk", "Use for trips."))
    originals = Originals({name: ToolSpec(tool(name)) for name in "ab"}, {"desk": skill})
    found = objection(originals, Edit(piece, text), [], growth=300)
    assert why in found
    assert bool(found) == bool(why)
