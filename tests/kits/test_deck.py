import json

import pytest

from tests.kits import documents
from tests.support import invoke, invoke_json
from toolhone.kits.deck import toolset


def slide(root, name, body="", box="0 0 1280 720"):
    text = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">\n{body}\n</svg>'
    (root / "talk/slides" / name).write_text(text)


@pytest.fixture
async def call(tmp_path):
    tools = toolset(tmp_path)
    await tools.call("init", {"name": "talk"})
    return lambda name, **arguments: tools.call(name, {"project": "talk", **arguments})


@pytest.mark.parametrize(
    ("canvas", "size"),
    [(None, "1280x720"), ("ppt43", "1024x768"), ("A4", "794x1123"), ("1920x1080", "1920x1080")],
)
async def test_init_records_the_canvas(tmp_path, canvas, size):
    await toolset(tmp_path).call("init", {"name": "talk", "canvas": canvas})
    assert json.loads((tmp_path / "talk/deck.json").read_text()) == {"version": 1, "canvas": size}


async def test_init_overwrites_nothing(tmp_path, call):
    (tmp_path / "talk/design-spec.md").write_text("mine")
    for arguments, code in (
        ({}, None),
        ({"canvas": "a4"}, "PROJECT_EXISTS"),
        ({"canvas": "ppt196"}, "INVALID_PARAMS"),
        ({"name": "../talk"}, "OUTSIDE_ROOT"),
        ({"name": "talk/design-spec.md"}, "UNWRITABLE"),
    ):
        assert (await toolset(tmp_path).call("init", {"name": "talk", **arguments})).code == code
    assert (tmp_path / "talk/design-spec.md").read_text() == "mine"


async def test_importing_copies_and_is_safe_to_repeat(tmp_path, call):
    (tmp_path / "brief.txt").write_text("Tea")
    results = [await call("import_sources", sources=["brief.txt"]) for _ in range(2)]
    assert results[0] == results[1]
    copies = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("brief*")}
    assert copies == {"brief.txt", "talk/sources/brief.txt", "talk/markdown/brief.md"}


async def test_validate_gives_every_problem_with_its_severity_and_fix(tmp_path, call):
    assert "valid, but unfinished" in (await call("validate")).text
    (tmp_path / "talk/images").rmdir()
    (tmp_path / "talk/design-spec.md").write_text("## Audience\nGrowers\n## Style\n")
    for name in ("01-a.svg", "01-b.svg", "title.svg"):
        slide(tmp_path, name)
    slide(tmp_path, "03-c.SVG", box="0 0 1024 768")
    result = await call("validate")
    assert result.code == "INVALID_PROJECT"
    assert all(finding["fix"] in result.text for finding in result.data["findings"])
    assert [f"{f['severity']} {f['rule']} {f['subject']}" for f in result.data["findings"]] == [
        "error structure talk/images",
        "warning design-spec talk/design-spec.md",
        "error design-spec talk/design-spec.md",
        "error slide-name talk/slides/01-b.svg",
        "error one-canvas talk/slides/03-c.SVG",
        "error slide-name talk/slides/title.svg",
        "warning slide-name talk/slides",
    ]


async def test_nothing_to_check_is_no_pass_and_a_newer_project_is_refused(tmp_path, call):
    assert (await call("check_svg")).code == "NO_SLIDES"
    assert (await call("query_report")).code == "NO_REPORT"
    (tmp_path / "talk/deck.json").write_text('{"version": 2, "canvas": "a4"}')
    assert (await call("validate")).code == "BAD_PROJECT"


async def test_a_long_failure_is_never_cut_and_can_be_queried(tmp_path, call):
    slide(tmp_path, "01-a.svg", '<circle r="9"/>\n' * 3000)
    slide(tmp_path, "02-b.svg", '<circle r="9"/><script/>')
    assert (await call("check_svg")).text.count("[off-canvas]") == 3001
    for query, count in (({"page": "2"}, 2), ({"page": "02-b.svg", "rule": "off-canvas"}, 1)):
        assert len((await call("query_report", **query)).data["findings"]) == count
    assert "Did you mean `off-canvas`" in (await call("query_report", rule="offcanvas")).text
    assert "01-a.svg or 02-b.svg" in (await call("query_report", page="7")).text


@pytest.mark.needs("the convert extra and LibreOffice")
def test_a_deck_is_started_filled_and_repaired_after_one_check(tmp_path):
    def deck(*words):
        return invoke("kit", "deck", *words, cwd=tmp_path)

    documents.by_libreoffice(documents.word(tmp_path / "report.docx"), "pdf")
    documents.workbook(tmp_path / "stock.xlsx")
    deck("init", "talk")
    assert "Converted 2 of 2" in deck("import-sources", "talk", "report.pdf", "stock.xlsx").stdout
    (picture,) = (tmp_path / "talk/markdown/images").iterdir()
    slide(tmp_path, "01-title.svg", '<text y="99" font-size="8">R&D</text>')
    slide(tmp_path, "02-stock.svg", '<rect x="1200" width="200" onclick="go()"/>', "0 0 1024 768")
    slide(tmp_path, "03-leaf.svg", '<image href="leaf.png"/>')
    status, report = invoke_json("kit", "deck", "check-svg", "talk", cwd=tmp_path)
    rules = "malformed-xml small-text wrong-viewbox off-canvas script-content missing-image"
    assert (status, [f["rule"] for f in report["error"]["findings"]]) == (1, rules.split())

    slide(tmp_path, "01-title.svg", '<text y="99" font-size="12">R&amp;D</text>')
    slide(tmp_path, "02-stock.svg", '<rect x="1080" width="200"/>')
    slide(tmp_path, "03-leaf.svg", f'<image href="../markdown/images/{picture.name}"/>')
    assert deck("check-svg", "talk").stdout == "Checked 3 pages at 1280x720: no problems.\n"
