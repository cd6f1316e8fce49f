import base64
import re
import subprocess
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.kits import documents
from toolhone.kits.convert import toolset, web

needs_all = pytest.mark.needs("the convert extra, pandoc and LibreOffice")
needs_extra = pytest.mark.needs("the convert extra")

PAGE = """<!doctype html><head><title>Tea</title></head><nav><a href="/">Home</a></nav>
<form><h1>Thé</h1><p>See <a href="more">more</a>.</p><img src="/leaf.png" alt="Leaf [1]"></form>"""


async def convert(root, *sources, type=None, **options):
    arguments = {"sources": [str(source) for source in sources], "type": type}
    return await toolset(root, **options).call("convert_to_markdown", arguments)


async def markdown_of(path, root=None, **options):
    root = root or path.parent
    result = await convert(root, path, **options)
    assert not result.is_error, result.text
    return re.sub(" +", " ", (root / result.data["converted"][0]["path"]).read_text("utf-8"))


def assert_has_picture(text, root):
    from PIL import Image

    (link,) = re.findall(r"!\[.*?\]\((.*?)\)", text)
    with Image.open(root / "converted" / link) as image:
        assert image.size == (256, 256)


def assert_is_the_report(text, root, *, pipe=True):
    lines = text.splitlines()
    assert {"# Tea report", "## Stock", "- first flush", "- second flush"} <= {*lines}
    assert documents.PROSE in " ".join(lines)
    assert "| 1.50 | 茉莉 |" in lines
    assert ("| 007 | oolong\\|green |" if pipe else "| 007 | oolong") in text
    assert_has_picture(text, root)


@needs_all
@pytest.mark.parametrize(
    "suffix", ["docx", "html", "epub", "ipynb", "odt", "rtf", "tex", "rst", "org"]
)
async def test_what_pandoc_writes_keeps_its_structure(tmp_path, suffix):
    text = await markdown_of(documents.by_pandoc(tmp_path / f"tea.{suffix}"))
    assert_is_the_report(text, tmp_path, pipe=suffix != "org")  # Org has no pipes in cells


@pytest.fixture(scope="module")
def word_file(tmp_path_factory):
    return documents.word(tmp_path_factory.mktemp("word") / "tea.docx")


@needs_all
@pytest.mark.parametrize("suffix", ["docx", "pdf", "doc", "rtf"])
async def test_what_word_processors_write_keeps_its_structure(tmp_path, word_file, suffix):
    file = word_file if suffix == "docx" else documents.by_libreoffice(word_file, suffix)
    assert_is_the_report(await markdown_of(file, tmp_path), tmp_path)
    if suffix == "doc":
        served = await convert(file.parent, file, served=True)
        assert "# Tea report | ## Stock\n  Tables became plain text" in served.text


@needs_all
async def test_typst_is_converted_with_any_pandoc(tmp_path):
    source = "#set page(width: 9cm)\n= Tea\nSo *good*.\n- first\n#table(columns: 2, [007], [a|b])"
    (tmp_path / "tea.typ").write_text(source)
    lines = (await markdown_of(tmp_path / "tea.typ")).splitlines()
    assert {"# Tea", "So **good**.", "- first", "| 007 | a\\|b |"} <= {*lines}
    assert "9cm" not in str(lines)


@needs_all
async def test_latex_keeps_its_title_and_mathematics_and_reads_no_other_file(tmp_path):
    (tmp_path / "secret.tex").write_text("classified")
    source = (
        rf"\title{{Tea}}\begin{{document}}$x^2$ \input{{{tmp_path}/secret.tex}}\end{{document}}"
    )
    (tmp_path / "tea.tex").write_text(source)
    assert await markdown_of(tmp_path / "tea.tex") == "# Tea\n\n$x^2$\n"


@needs_extra
@pytest.mark.parametrize("suffix", ["xlsx", "xlsm"])
async def test_cells_stay_as_typed(tmp_path, suffix):
    lines = (await markdown_of(documents.workbook(tmp_path / f"tea.{suffix}"))).splitlines()
    assert {"## Stock", "| 007 | oolong\\|green |", "| 1.50 | 茉莉 |", "## Prices"} <= {*lines}


@needs_extra
@pytest.mark.parametrize("suffix", documents.SLIDE_TYPES)
async def test_slides_keep_their_order_and_notes(tmp_path, suffix):
    text = await markdown_of(documents.slides(tmp_path / f"tea.{suffix}"))
    parts = ["## Slide 1: Tea report", "- first flush", "Pause after Tea report."]
    parts += ["## Slide 2: Stock", "| 007 | oolong\\|green |", "Pause after Stock."]
    assert sorted(parts, key=text.index) == parts
    assert_has_picture(text, tmp_path)


@needs_all
async def test_word_lists_keep_their_levels(tmp_path):
    import docx

    document = docx.Document()
    for text, style in zip("abcd", ("Bullet", "Bullet 2", "Number 3", "Bullet"), strict=True):
        document.add_paragraph(text, f"List {style}")
    document.save(tmp_path / "styled.docx")
    lines = ["- a", "    - b", "        1. c", "- d"]
    text = "\n".join(lines).encode()
    subprocess.run(["pandoc", "-o", "numbered.docx"], input=text, cwd=tmp_path, check=True)
    for name in ("styled", "numbered"):
        await convert(tmp_path, f"{name}.docx")
        saved = (tmp_path / f"converted/{name}.md").read_text()
        assert list(filter(None, saved.splitlines())) == lines


@needs_all
@pytest.mark.parametrize("name", ["tea.docx", "tea.odt", "tea.rtf"])
async def test_each_footnote_stays_with_its_mark(tmp_path, name):
    text = "Tea.\n\nOne[^1] two[^2] three.\n\n[^1]: Green & black\n\n[^2]: White\n"
    subprocess.run(["pandoc", "-s", "-o", name], input=text.encode(), cwd=tmp_path, check=True)
    assert await markdown_of(tmp_path / name) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Müller wohnt in Köln und grüßt", "cp1252"), ("緑茶は八十度のお湯でいれます。", "shift_jis")],
)
async def test_other_text_is_not_taken_for_chinese(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert (await convert(tmp_path, "a.txt")).code == "BAD_ENCODING"


async def test_an_encoding_is_named_and_never_guessed(tmp_path):
    (tmp_path / "a.txt").write_bytes("녹차".encode("euc-kr"))
    assert (await convert(tmp_path, "a.txt")).code == "BAD_ENCODING"
    await toolset(tmp_path, encoding="euc-kr").call("convert_to_markdown", {"sources": ["a.txt"]})
    assert (tmp_path / "converted/a.md").read_text("utf-8").strip() == "녹차"


@pytest.mark.parametrize(
    ("name", "stream", "start"),
    [
        ("a.xlsx", "EncryptedPackage", b""),
        ("a.doc", "WordDocument", bytes.fromhex("eca501014d2009040000f013")),  # LibreOffice's
    ],
)
async def test_an_office_file_with_a_password_is_named_as_that(tmp_path, name, stream, start):
    header = b"\xd0\xcf\x11\xe0".ljust(512, b"\0")
    (tmp_path / name).write_bytes(header + start + stream.encode("utf-16-le"))
    assert (await convert(tmp_path, name)).code == "ENCRYPTED"


@needs_extra
async def test_a_workbook_keeps_zeros_percentages_formulas_and_pictures(tmp_path):
    import openpyxl
    from openpyxl.drawing.image import Image

    book = openpyxl.Workbook()
    book.active.append([7, 0.155, "=B1<1", 7, "tea"])
    for cell, shown in (("A1", "000"), ("B1", "0%"), ("E1", "000")):
        book.active[cell].number_format = shown
    book.active.add_image(Image(documents.picture()))
    book.save(tmp_path / "tea.xlsx")
    text = await markdown_of(tmp_path / "tea.xlsx")
    assert r"| 007 | 15.5% | =B1\<1 | 7 | tea |" in text
    assert_has_picture(text, tmp_path)


@needs_extra
async def test_a_slide_is_read_column_by_column_with_its_links(tmp_path):
    import pptx

    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[4])
    for shape, text in zip(slide.placeholders, ("Tea", "A", "a", "B", "# b"), strict=True):
        shape.text = text
    line = slide.placeholders[2].text_frame.paragraphs[0]
    line.level, line.runs[0].hyperlink.address = 2, "https://example.invalid/"
    slide.element.set("show", "0")
    deck.save(tmp_path / "tea.pptx")
    blocks = (await markdown_of(tmp_path / "tea.pptx")).strip().split("\n\n")
    link = "- [a](<https://example.invalid/>)"
    assert blocks == ["## Slide 1 (hidden): Tea", "- A", link, "- B", r"- \# b"]


@needs_extra
async def test_a_page_keeps_the_title_in_its_header_and_loses_links_to_itself(tmp_path):
    page = '<header><h1>Tea<a href="#t">¶</a></h1></header><pre><a href="#1"></a>x = 1</pre>'
    (tmp_path / "a.html").write_text(page, "utf-8")
    assert await markdown_of(tmp_path / "a.html") == "# Tea\n\n```\nx = 1\n```\n"


@pytest.mark.parametrize("name", ["tea.md", "TEA.TXT"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_text_is_read_in_its_encoding(tmp_path, name, encoding):
    (tmp_path / name).write_bytes("# 茉莉花茶\r\n\r\n007 | 𠀀\r\n".encode(encoding))
    assert await markdown_of(tmp_path / name) == "# 茉莉花茶\n\n007 | 𠀀\n"


@needs_extra
async def test_an_image_inside_a_page_becomes_a_file(tmp_path):
    data = base64.b64encode(documents.picture().read()).decode()
    (tmp_path / "a.html").write_text(f'<p>Tea</p><img src="data:image/png;base64,{data}">')
    assert_has_picture(await markdown_of(tmp_path / "a.html"), tmp_path)


@needs_all
async def test_each_image_of_a_book_keeps_its_place(tmp_path):
    from PIL import Image

    for colour in ("red", "blue", "green"):
        Image.new("RGB", (9, 9), colour).save(tmp_path / f"{colour}.png")
    command = ["pandoc", "-M", "title=Tea", "--epub-cover-image", "green.png", "-o", "tea.epub"]
    text = b"# One\n\nA ![red](red.png)\n\n# Two\n\nB ![blue](blue.png) ![red](red.png)"
    subprocess.run(command, input=text, cwd=tmp_path, check=True)
    links = re.findall(r"!\[(red|blue)\]\((.*?)\)", await markdown_of(tmp_path / "tea.epub"))
    assert len(links) == 3
    for colour, link in links:
        assert (tmp_path / "converted" / link).read_bytes() == (
            tmp_path / f"{colour}.png"
        ).read_bytes()


@needs_all
async def test_a_scanned_page_among_others_is_named(tmp_path):
    import docx

    document = docx.Document()
    document.add_paragraph(documents.PROSE)
    page = document.add_section()
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = 0
    document.add_picture(documents.picture(), page.page_width, int(page.page_height * 0.97))
    document.save(tmp_path / "tea.docx")
    result = await convert(tmp_path, documents.by_libreoffice(tmp_path / "tea.docx", "pdf"))
    assert result.data["converted"][0]["notes"] == ["Scanned pages, which were not read: 2."]


async def test_a_failure_stops_nothing_and_is_reported_as_one(tmp_path):
    (tmp_path / "good.md").write_text("# Tea\n\nA long text.\n\n```\n# no heading\n```")
    (tmp_path / "empty.txt").touch()
    result = await convert(tmp_path, "empty.txt", "god.md", "good.md")
    assert (result.is_error, result.code) == (True, "PARTLY_FAILED")
    assert {each["code"] for each in result.data["failed"]} == {"EMPTY", "NOT_FOUND"}
    assert result.data["converted"][0]["outline"] == ["# Tea"]
    assert "converted/good.md" in result.text
    assert "A long text" not in result.text


async def test_names_that_clash_overwrite_nothing_and_a_repeat_adds_nothing(tmp_path):
    for name in ("a/tea.md", "b/tea.txt", "converted/tea.md"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name + "\n")
    for _ in range(2):
        await convert(tmp_path, ".")
    saved = {file.name: file.read_text().strip() for file in (tmp_path / "converted").iterdir()}
    assert saved == {"tea.md": "converted/tea.md", "tea-2.md": "a/tea.md", "tea-3.md": "b/tea.txt"}


@needs_all
async def test_each_unreadable_document_gets_its_own_error(tmp_path, word_file):
    from PIL import Image

    Image.open(documents.picture()).save(tmp_path / "scan.pdf")
    lock = '{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"tea"}}'  # noqa: E501
    locked = documents.by_libreoffice(word_file, f"pdf:writer_pdf_Export:{lock}")
    (tmp_path / "word.pdf").write_bytes(word_file.read_bytes())
    (tmp_path / "cut.docx").write_bytes(word_file.read_bytes()[:900])
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    (tmp_path / "blank.html").write_text("<html><script>draw()</script></html>")
    names = ["scan.pdf", locked, "word.pdf", "cut.docx", "cut.pdf", "blank.html"]
    codes = [each["code"] for each in (await convert(tmp_path, *names)).data["failed"]]
    assert codes == ["SCANNED_PDF", "ENCRYPTED", "MISLABELLED", "MISLABELLED", "DAMAGED", "EMPTY"]
    assert not (tmp_path / "converted").exists()
    assert "# Tea report" in await markdown_of(tmp_path / "word.pdf", type="docx")


async def test_a_missing_pandoc_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "tea.rst").write_text("Tea")
    assert "apt install pandoc" in (await convert(tmp_path, "tea.rst")).text


async def test_size_is_limited_packed_and_unpacked(tmp_path):
    (tmp_path / "long.txt").write_text("tea " * 2**19)
    with zipfile.ZipFile(tmp_path / "dense.docx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * 6 * 2**20)
    for name in ("long.txt", "dense.docx"):
        assert (await convert(tmp_path, name, max_megabytes=1)).code == "TOO_LARGE"


async def test_served_it_reads_and_writes_only_inside_its_root(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    for name in ("secret.md", "secret.png"):
        (tmp_path / name).write_text("classified")
    (root / "link.md").symlink_to("../secret.md")
    (root / "a.md").write_text("Tea ![](../secret.png)")
    assert (await convert(root, "link.md", served=True)).code == "OUTSIDE_ROOT"
    assert "../secret.png was not saved" in (await convert(root, ".", served=True)).text
    assert [file.name for file in (root / "converted").iterdir()] == ["a.md"]
    outside = {"sources": ["a.md"], "output_folder": ".."}
    assert (await toolset(root).call("convert_to_markdown", outside)).code == "OUTSIDE_ROOT"
    assert not (await convert(root, "../secret.md")).is_error


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/slow":
            self.server.closing.wait()
        status, kind, body = {
            "/tea/page": (200, "text/html; charset=iso-8859-1", PAGE.encode("latin-1")),
            "/leaf.png": (200, "image/png", documents.picture().read()),
            "/moved": (302, "", b""),
            "/long": (200, "text/plain", b"tea " * 2**19),
        }.get(self.path, (404, "", b""))
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Location", "/tea/page")
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.closing.set()
        server.shutdown()


@needs_extra
async def test_a_web_page_keeps_its_content_links_and_images(tmp_path, site):
    text = await markdown_of(f"{site.url}/moved", tmp_path, served=True, allow_private=True)
    assert text.startswith(f"# Thé\n\nSee [more]({site.url}/tea/more).")
    assert "Home" not in text
    assert_has_picture(text, tmp_path)


@needs_extra
async def test_a_download_is_limited_in_size_and_time(tmp_path, site):
    assert (await convert(tmp_path, f"{site.url}/long", max_megabytes=1)).code == "TOO_LARGE"
    assert (await convert(tmp_path, f"{site.url}/slow", timeout=0.3)).code == "TIMEOUT"
    assert "answered 404" in (await convert(tmp_path, f"{site.url}/gone")).text


@needs_extra
async def test_served_it_contacts_no_loopback_address(tmp_path, site):
    for host in ("127.0.0.1", "localhost"):
        url = f"http://{host}:{site.server_port}/tea/page"
        assert (await convert(tmp_path, url, served=True)).code == "PRIVATE_ADDRESS"
    (tmp_path / "a.html").write_text(f'<p>Tea</p><img src="{site.url}/leaf.png">')
    assert not (await convert(tmp_path, "a.html", served=True)).is_error
    assert site.asked == []


@needs_extra
async def test_a_redirect_is_checked_too(tmp_path, site, monkeypatch):
    monkeypatch.setattr(web, "is_public", lambda address: not site.asked)  # only the first hop is
    assert (await convert(tmp_path, f"{site.url}/moved", served=True)).code == "PRIVATE_ADDRESS"
    assert site.asked == ["/moved"]


def test_addresses_are_classified_with_no_connection():
    private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 "
    private += (
        ":: ::1 fe80::1%1 fc00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1"
    )
    assert [address for address in private.split() if web.is_public(address)] == []
    assert all(map(web.is_public, ["93.184.215.14", "::ffff:93.184.215.14", "2606:2800::1"]))
