import pytest

from tests.checks.rules.tools.verdicts import taking, typed, verdict
from tests.support import findings_of, tool


@pytest.mark.parametrize(
    ("name", "schema", "expected"),
    [
        ("p", typed("string"), "warning"),
        ("arg1", typed("string"), "warning"),
        ("payload", typed("object"), "warning"),
        ("data", typed("string", "The data."), "warning"),
        ("input", typed("string", "輸入參數"), "warning"),
        ("p", typed("integer", "Pots on the bench."), "hint"),
        ("q", typed("string", "Words to look for."), None),
        ("data", typed("string", "Readings as CSV, one a line."), None),
        ("id", typed("string"), None),
    ],
)
def test_a_name_that_means_nothing_needs_a_description(name, schema, expected):
    assert verdict("meaningless-parameter", taking(name, schema)) == expected


def test_letters_and_values_in_their_usual_company_are_clear():
    point = tool("click", "Click.", x=typed("number"), y=typed("number"))
    pair = tool("set_option", "Set.", key=typed("string"), value=typed("string"))
    assert findings_of("meaningless-parameter", point, pair) == []


def test_a_docstring_describes_parameters_too():
    text = "Look after a bench.\n\nArgs:\n    data (str): Readings as CSV.\n    rack: Its rack."
    definition = tool("tend_bench", text, data=typed("string"), rack=typed("string"))
    assert findings_of("meaningless-parameter", definition) == []
    assert findings_of("undescribed-parameter", definition) == []


def test_all_of_a_tools_bare_parameters_make_one_finding():
    definition = tool("tend", "Tend.", rack=typed("string"), p=typed("string"), row=typed("string"))
    assert [f.parts for f in findings_of("undescribed-parameter", definition)] == [("rack", "row")]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (typed("string"), "warning"),
        (typed("string", "The user."), "warning"),
        (typed("string", "用户"), "warning"),
        (typed("string", "ID of the gardener."), "hint"),
        (typed("string", "Login name of the gardener."), None),
        (typed("string", format="email"), None),
    ],
)
def test_a_thing_must_say_whether_it_takes_an_id(schema, expected):
    assert verdict("ambiguous-parameter", taking("user", schema)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "One of low, normal, high.",
        "How wet: dry, damp or soaked.",
        "Must be either dry or damp",
        "Allowed values: dry | damp | soaked",
        "'dry', 'damp' or 'soaked'.",
        "Can be dry (no water), damp (a little) or soaked.",
        "Wetness (dry/damp/soaked)",
        "Wetness, one of: dry, slightly damp, soaked through.",
        "dry or damp",
        "湿度：干、潮、湿",
        "可選值為 dry、damp 或 soaked。",
        "只能是“干”或“湿”",
    ],
)
def test_choices_in_prose_should_be_an_enum(text):
    assert verdict("choices-in-prose", taking("wetness", text)) == "warning"
    assert verdict("choices-in-prose", taking("wetness", typed("string", text, enum=["a"]))) is None


@pytest.mark.parametrize(
    "text",
    [
        "A plant, such as 'fern', 'moss' or 'ivy'.",
        "Plants: fern, moss, etc.",
        "Required for 'sow' and 'prune' methods.",
        "The grower (person or firm) who supplied it.",
        "Comma-separated: fern,moss",
        "Day as YYYY/MM/DD",
        "植物名称，例如：蕨、苔藓",
        "'fern', 'moss' or a Latin binomial.",
        '"keep", "drop", or string to write on the tag.',
        "Shelves '3' or '3:5'.",
        "Sown on 'YYYY-MM-DD', 'MM-DD' or 'unknown'.",
        "Bed '<width>x<depth>[,raised]'. 'raised' or 'sunk' set its height.",
        '"yes" or "no" for perennials.',
        'Its colour. Used by "sow" and "prune".',
        "Needs the Grower plan or above",
        "Its picture's type (default: image/png)",
        "What to show (default: height, age, colour).",
        "Number or formula",
        "JSON string of criteria (height, age, colour).",
        "Id of the tag, which may be bare or bracketed.",
        'The "north" and "south" beds have one each.',
        "An expression (leaf/shape, contains()).",
    ],
)
def test_examples_are_not_choices(text):
    assert verdict("choices-in-prose", taking("plant", text)) is None


def test_choices_in_the_tools_description_count():
    text = "Water a bench. Wetness must be dry, damp or soaked."
    assert verdict("choices-in-prose", taking("wetness", typed("string"), text)) == "warning"


@pytest.mark.parametrize(
    ("rule", "name", "schema", "expected"),
    [
        ("unlisted-choices", "mode", typed("string"), "warning"),
        ("unlisted-choices", "status", typed("string", "The bench status."), "warning"),
        ("unlisted-choices", "mode", typed("string", default="mist"), "hint"),
        ("unlisted-choices", "mode", typed("string", enum=["mist"]), None),
        ("unlisted-choices", "mime_type", typed("string"), None),
        ("missing-unit", "timeout", typed("integer", "How long to wait."), "warning"),
        ("missing-unit", "amount", typed("number", "要收取的金额"), "warning"),
        ("missing-unit", "max_weight", typed("number"), "warning"),
        ("missing-unit", "width", typed("number", "Width of the bench."), "hint"),
        ("missing-unit", "timeout_ms", typed("integer"), None),
        ("missing-unit", "duration", typed("integer", "Length in beats."), None),
        ("missing-unit", "duration", typed("integer", "時長（分鐘）"), None),
        ("missing-unit", "duration", typed("integer", "Dauer der Bewässerung"), None),
        ("missing-unit", "temperature", typed("number", "Sampling temperature."), None),
        ("missing-format", "start_date", typed("string", "When it starts."), "warning"),
        ("missing-format", "dueAt", typed("string", "截止时间"), "warning"),
        ("missing-format", "start_date", typed("string", "As in 2031-03-09."), None),
        ("missing-format", "start_date", typed("string", format="date"), None),
        ("missing-format", "start", typed("string", "When to water."), "warning"),
        ("missing-format", "time_zone", typed("string"), None),
        ("missing-bound", "limit", typed("integer", "Pots to return."), "hint"),
        ("missing-bound", "limit", typed("integer", "Pots to return.", default=20), None),
        ("missing-bound", "rating", typed("integer", "How good it was.", default=3), "hint"),
        ("missing-bound", "limit", typed("integer", "Pots to return, at most 50."), None),
        ("missing-bound", "limit", typed("integer", "Pots to return.", maximum=50), None),
        ("free-form-object", "settings", typed("object", "The new settings."), "warning"),
        ("free-form-object", "pots", typed("array", items={"type": "object"}), "warning"),
        ("free-form-object", "settings", typed("object", 'Like {"mist": true}.'), "hint"),
        ("free-form-object", "headers", typed("object"), None),
        ("free-form-object", "pots", typed("object", additionalProperties=typed("integer")), None),
        ("too-much-required", "trays", typed("integer", default=2), "hint"),
        ("invalid-default", "trays", typed("integer", default="2"), "warning"),
        ("invalid-default", "trays", typed("integer", minimum=1, examples=[3, 0]), "warning"),
        ("invalid-default", "mode", typed("string", enum=["mist"], default="drip"), "warning"),
        ("invalid-default", "mode", typed("string", default=None), None),
        ("invalid-default", "mode", typed("text", default="drip"), None),
    ],
)
def test_a_parameter_says_what_its_kind_needs(rule, name, schema, expected):
    assert verdict(rule, taking(name, schema)) == expected


def test_many_required_parameters_are_a_hint_unless_strict_mode_demands_them():
    names = {f"tray_{number}": "A tray." for number in range(8)}
    assert verdict("too-much-required", tool("sow", "Sow.", names, **names)) == "hint"
    strict = tool("sow", "Sow.", names, {"strict": True}, **names)
    assert verdict("too-much-required", strict) is None


def test_a_parameter_named_beside_the_choices_is_not_one_of_them():
    method = typed("string", "One of 'add' or 'move'. To 'move', give 'after_id'.")
    (found,) = findings_of("choices-in-prose", tool("pot", method=method, after_id="A pot."))
    assert found.message.endswith("only add or move.")


def test_the_tools_that_give_a_value_are_not_its_choices():
    sow = tool("sow", bed="It must be a code from `find_bed` or `list_beds`.")
    assert findings_of("choices-in-prose", sow, tool("find_bed"), tool("list_beds")) == []


def test_neither_an_example_call_nor_two_parameters_are_choices():
    example = 'Water a bench, as in {"wetness": "damp", "tray": "low", "hose": "green"}'
    assert verdict("choices-in-prose", taking("wetness", typed("string"), example)) is None
    either = tool("sow", packet="Give either packet or tray.", tray="A tray.")
    assert verdict("choices-in-prose", either) is None


def test_choices_under_a_heading_are_listed_and_an_optional_type_may_be_text():
    listed = "Tend a bench.\n\nActions:\n - sow: Sow it.\n - clear: Clear it."
    assert verdict("unlisted-choices", taking("action", typed("string"), listed)) is None
    assert verdict("unlisted-choices", taking("pot_type", typed("string"))) == "warning"
    optional = tool("tend_bench", "Look after one bench.", pot_type=typed("string"))
    assert verdict("unlisted-choices", optional) == "hint"


def test_an_object_whose_keys_are_given_elsewhere_is_no_warning():
    bare = typed("object", "The settings.")
    assert verdict("free-form-object", taking("update_data", bare)) == "warning"
    assert verdict("free-form-object", taking("filter", bare)) is None
    told = typed("object", "The settings, after the bench_schema.")
    assert verdict("free-form-object", taking("settings", told)) == "hint"
    deep = typed("object", properties={"tray": typed("object", properties={"label": bare})})
    assert verdict("free-form-object", taking("bench", deep)) == "hint"
