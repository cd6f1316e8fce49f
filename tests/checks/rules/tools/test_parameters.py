import pytest

from tests.checks.rules.tools.verdicts import fixed, taking, typed, verdict
from tests.support import findings_of, tool

TEXT, NUMBER = typed("string"), typed("integer")


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("wetness", "One of dry, damp or soaked.", "dry damp soaked"),
        ("wetness", "Allowed values: dry | damp", "dry damp"),
        ("wetness", "'dry', 'damp' or 'soaked' (default)", "dry damp soaked"),
        ("mode", "Can be mist (a little), or soak.", "mist soak"),
        ("wetness", "可選值為 dry、damp 或 soaked。", "dry damp soaked"),
        ("wetness", "只能是“干”或“湿”", "干 湿"),
    ],
)
def test_a_closed_list_becomes_an_enum(name, text, values):
    after = fixed("choices-in-prose", taking(name, text))
    assert after.parameters()[0].schema["enum"] == values.split()


@pytest.mark.parametrize(
    "definition",
    [
        taking("state", "Filter by state (open, closed)"),
        taking("order", "Order (asc/desc)"),
        taking("mode", "How:\n- 'mist': a little\n- 'soak': a lot"),
        taking("mode", "One of mist or soak. Leave empty to skip."),
        taking("mode", TEXT, "Water a bench; `mode` can be 'mist' or 'soak'."),
    ],
)
def test_a_list_that_may_not_be_whole_gets_no_edit(definition):
    [found] = findings_of("choices-in-prose", definition)
    assert (found.severity, found.edit) == ("warning", None)
    assert found.fix.startswith('If no other value works, add "enum": [')


@pytest.mark.parametrize(
    "text",
    [
        "A plant, such as 'fern', 'moss' or 'ivy'.",
        "Plants: fern, moss, etc.",
        "Comma-separated: fern, moss",
        "Place (lat,lon)",
        "Day (YYYY/MM/DD)",
        "Its picture (image/png)",
        "植物名称，例如：fern、moss",
        "Can be id or name.",
        "As in Union[str, int]",
        "Required for 'sow' and 'prune' methods.",
    ],
)
def test_formats_and_examples_are_not_choices(text):
    assert verdict("choices-in-prose", taking("format", text)) is None


def test_a_list_without_its_default_or_of_tools_is_not_the_choices():
    partial = typed("string", "One of mist or soak.", default="drip")
    assert verdict("choices-in-prose", taking("mode", partial)) is None
    sow = tool("sow", bed="From one of `find_bed` or `list_beds`.")
    assert verdict("choices-in-prose", sow, tool("find_bed")) is None


@pytest.mark.parametrize(
    ("schema", "bound"),
    [
        (typed("integer", "Trays (default 20, max 1,000)."), {"maximum": 1000}),
        (typed("number", "Shade (0.0-0.9)."), {"minimum": 0, "maximum": 0.9}),
        (typed("integer", "Between 1 and 50."), {"minimum": 1, "maximum": 50}),
        (typed("integer", "盘数，最多100"), {"maximum": 100}),
        (typed("string", "A note of at most 280 characters."), {"maxLength": 280}),
        (typed("array", "Up to 3 trays.", items=TEXT), {"maxItems": 3}),
    ],
)
def test_a_stated_maximum_goes_into_the_schema(schema, bound):
    assert fixed("missing-bound", taking("trays", schema)).parameters()[0].schema == schema | bound


def test_a_maximum_may_stand_in_the_tools_description():
    after = fixed("missing-bound", taking("days", NUMBER, "History, max 30 days."))
    assert after.parameters()[0].schema["maximum"] == 30


@pytest.mark.parametrize(
    "schema",
    [
        typed("integer", "Maximum number of trays (default: 10)."),
        typed("integer", "Page (min 1)."),
        typed("integer", "Wait in milliseconds, up to 10 minutes."),
        typed("integer", "Recommended: up to 10."),
        typed("integer", "Max 10, or max 50 on a paid plan."),
        typed("integer", "Max 10.", default=20),
        typed("string", "At most 50 words."),
    ],
)
def test_a_number_that_may_not_be_the_bound_is_left_alone(schema):
    assert verdict("missing-bound", taking("trays", schema)) is None


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (typed("integer", "Trays to water. Defaults to 10.", default=25), "warning"),
        (typed("integer", "澆水的盤數，預設為 10。", default=25), "warning"),
        (typed("boolean", "Mist too (default: true).", default=False), "warning"),
        (typed("integer", "Trays, at most 100.", maximum=50), "warning"),
        (typed("string", "Optional. A note."), "warning"),
        (typed("integer", "Days (optional, default 7)."), "warning"),
        (typed("string", "备注（可选）"), "warning"),
        (typed("string", "A note. Pass null to clear it."), "warning"),
        (typed("string", "One of dry, damp or soaked.", enum=["dry", "damp"]), "warning"),
        (typed("integer", "Wait. Defaults to 30 seconds.", default=30_000), None),
        (typed("integer", "Trays (default: 10).", default=10, maximum=50), None),
        (typed("integer", "Trays, max 1,000, default 25.", default=25, maximum=1000), None),
        (typed(["string", "null"], "Optional. A note, or null."), None),
        ({"anyOf": [TEXT, typed("null")], "description": "Pass null to clear it."}, None),
        (typed("object", "A tray, with a name and a note (optional)."), None),
        (typed("string", "One of Dry or Damp.", enum=["dry", "damp"]), None),
    ],
)
def test_words_that_disagree_with_the_schema_are_reported(schema, expected):
    assert verdict("contradicts-schema", taking("trays", schema)) == expected


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (tool("sow", "Sow.", bed="Bed code. Required."), "warning"),
        (tool("sow", "Sow.", bed="Required for peas."), None),
        (tool("sow", "Sow.", action="What to do.", bed="Bed code. Required."), None),
        (tool("sow", "Sow. The note is optional.", ["note"], note="Text."), "warning"),
        (tool("sow", "Give one of bed or pot.", ["bed", "pot"], bed="A", pot="B"), "warning"),
        (tool("sow", "Give one of bed or pot.", bed="A", pot="B"), None),
    ],
)
def test_what_is_required_must_agree(definition, expected):
    assert verdict("contradicts-schema", definition) == expected


@pytest.mark.parametrize(
    ("rule", "name", "schema", "expected"),
    [
        ("meaningless-parameter", "p", TEXT, "warning"),
        ("meaningless-parameter", "arg1", TEXT, "warning"),
        ("meaningless-parameter", "random_string", typed("string", "A dummy."), "warning"),
        ("meaningless-parameter", "data", TEXT, "lead"),
        ("meaningless-parameter", "p", typed("integer", "Pots on the bench."), None),
        ("meaningless-parameter", "x", NUMBER, None),
        ("ambiguous-parameter", "row_index", NUMBER, "warning"),
        ("ambiguous-parameter", "row_index", typed("integer", "Index of the row."), "lead"),
        ("ambiguous-parameter", "row_index", typed("integer", "0-based."), None),
        ("ambiguous-parameter", "row_index", typed("integer", minimum=1), None),
        ("ambiguous-parameter", "user", typed("string", "The user."), "lead"),
        ("ambiguous-parameter", "user", typed("string", "Login of the gardener."), None),
        ("unlisted-choices", "mode", TEXT, "warning"),
        ("unlisted-choices", "pot_type", typed("string", default="clay"), "warning"),
        ("unlisted-choices", "status", typed("string", "The bench status."), "lead"),
        ("unlisted-choices", "mode", typed("string", enum=["mist"]), None),
        ("unlisted-choices", "mime_type", TEXT, None),
        ("missing-unit", "timeout", typed("integer", "How long to wait."), "warning"),
        ("missing-unit", "amount", typed("number", "要收取的金额"), "lead"),
        ("missing-unit", "timeout_ms", NUMBER, None),
        ("missing-unit", "duration", typed("integer", "時長（分鐘）"), None),
        ("missing-unit", "duration", typed("integer", "Dauer der Bewässerung"), None),
        ("missing-format", "start_date", typed("string", "When it starts."), "warning"),
        ("missing-format", "dueAt", typed("string", "截止时间"), "warning"),
        ("missing-format", "start_date", typed("string", "As in 2031-03-09."), None),
        ("missing-format", "start_date", typed("string", format="date"), None),
        ("missing-bound", "limit", typed("integer", "Pots to return."), "hint"),
        ("missing-bound", "limit", typed("integer", default=20), None),
        ("free-form-object", "pots", typed("array", items={"type": "object"}), "warning"),
        ("free-form-object", "settings", typed("object", "Mist, heat and light."), "lead"),
        ("free-form-object", "settings", typed("object", 'Like {"mist": true}.'), None),
        ("free-form-object", "headers", typed("object"), None),
        ("free-form-object", "pots", typed("object", additionalProperties=NUMBER), None),
        ("empty-object", "pots", typed("object", additionalProperties=False), "warning"),
        ("empty-object", "pots", typed("object", properties={}), None),
        ("untyped-parameter", "tags", {"title": "Tags"}, "warning"),
        ("untyped-parameter", "rows", typed("array", items={}), "warning"),
        (
            "untyped-parameter",
            "tags",
            {"anyOf": [typed("array", items=TEXT), typed("null")]},
            "hint",
        ),
        ("untyped-parameter", "value", {"description": "Any JSON value."}, None),
        ("wrapper-object", "params", typed("object", properties={"bed": TEXT}), "warning"),
        ("wrapper-object", "bed", typed("object", properties={"name": TEXT}), None),
        ("too-much-required", "trays", typed("integer", default=2), "warning"),
        ("invalid-default", "trays", typed("integer", default="2"), "warning"),
        ("invalid-default", "trays", typed("integer", minimum=1, examples=[3, 0]), "warning"),
        ("invalid-default", "mode", typed(["string", "null"], default=None), None),
        ("invalid-default", "mode", typed("text", default="drip"), None),
        ("undescribed-parameter", "rack", TEXT, "hint"),
    ],
)
def test_a_parameter_says_what_its_kind_needs(rule, name, schema, expected):
    assert verdict(rule, taking(name, schema)) == expected


def test_a_null_default_that_the_type_refuses_is_removed():
    after = fixed("invalid-default", tool("sow", note=typed("string", default=None)))
    assert after.parameters()[0].schema == TEXT


def test_many_bare_parameters_are_a_warning_that_names_them_all():
    names = [f"rack_{letter}" for letter in "abcdefghijkl"]
    bare = dict.fromkeys(names, TEXT)
    [found] = findings_of("undescribed-parameter", tool("tend", "Tend.", **bare))
    assert found.severity == "warning"
    assert all(name in found.message for name in names)
    docstring = "Tend.\n\nArgs:\n" + "".join(f"    {name} (str): A rack.\n" for name in names)
    assert verdict("undescribed-parameter", tool("tend", docstring, **bare)) is None


def test_strict_mode_excuses_what_it_demands():
    names = {f"tray_{number}": typed("integer", "Max 9.") for number in range(8)}
    lax, strict = (tool("sow", "Sow.", names, {"strict": on}, **names) for on in (False, True))
    for rule, expected in (("too-much-required", "hint"), ("missing-bound", "warning")):
        assert (verdict(rule, lax), verdict(rule, strict)) == (expected, None)


@pytest.mark.parametrize(
    ("usual", "odd", "renamed"),
    [
        ({"timeout_ms": NUMBER}, {"timeoutMs": NUMBER}, True),
        (
            {"match_text": "Keep entries with this text."},
            {"match": "Keep entries with this text."},
            True,
        ),
        ({"ticker": TEXT}, {"ticker_symbol": TEXT}, True),
        ({"bed_id": "The id of it."}, {"pot_id": "The id of it."}, False),
        (
            {"ref": "Where it is now."},
            dict.fromkeys(("from_ref", "to_ref"), "Where it is now."),
            False,
        ),
    ],
)
def test_one_thing_has_one_parameter_name(usual, odd, renamed):
    tools = [tool(f"get_{n}", "", usual, **usual) for n in "abcd"]
    found = findings_of("mixed-parameter-names", *tools, tool("odd", "", odd, **odd))
    expected = [("odd", f"rename `{next(iter(odd))}` to `{next(iter(usual))}`")] if renamed else []
    assert [(finding.subject, finding.step) for finding in found] == expected


def test_a_list_that_requires_nothing_must_require_its_ids():
    get, delete = (tool(f"{verb}_bed", bed_id="Its code.") for verb in ("get", "delete"))
    assert verdict("nothing-required", get, delete) == "warning"
    assert verdict("nothing-required", get, delete, taking("rack", TEXT)) is None


def test_a_secret_that_every_call_needs_is_one_finding():
    def tools(**secret):
        return [tool(f"get_{n}", "", secret, **secret) for n in "abc"]

    [found] = findings_of("credential-parameter", *tools(api_key="Yours."))
    assert found.related == ("get_b", "get_c")
    assert findings_of("credential-parameter", *tools(token="The coin's symbol.")) == []


@pytest.mark.parametrize(
    ("rule", "others", "default", "expected"),
    [
        ("limit-without-paging", {}, 50, "warning"),
        ("limit-without-paging", {"colour": "Only these."}, 50, "hint"),
        ("limit-without-paging", {"cursor": "From the last page."}, 50, None),
        ("unbounded-results", {}, 1000, "warning"),
        ("unbounded-results", {}, 50, None),
    ],
)
def test_a_list_has_a_small_page_and_a_way_on(rule, others, default, expected):
    limit = typed("integer", default=default)
    assert verdict(rule, tool("list_beds", "List beds.", limit=limit, **others)) == expected


def test_opaque_results_need_something_readable():
    def returning(*names):
        return tool("get_bed", extra={"outputSchema": {"properties": dict.fromkeys(names, TEXT)}})

    assert verdict("low-signal-results", returning("uuid", "mime_type")) == "lead"
    assert verdict("low-signal-results", returning("uuid", "name")) is None
