import pytest

from tests import surface


def compare(now, *kinds):
    pinned = {line for line in surface.pinned() if line.startswith(kinds)}
    assert sorted(pinned - now) == [], "These were released, and must keep working."
    assert sorted(now - pinned) == [], "These are new. Pin them: python -m tests.surface"


def test_names_flags_and_rule_ids_are_as_pinned():
    now = {*surface.python_names(), *surface.options(), *surface.rules_and_kits()}
    compare(now, "python", "flag", "rule", "kit")


@pytest.mark.needs("the models extra")
def test_json_fields_are_as_pinned():
    compare(set(surface.json_fields()), "json")
