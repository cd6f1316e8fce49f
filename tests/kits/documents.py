"""Documents made by real producers. They all hold the same heading, list, table and picture."""

import io
import subprocess
import zipfile

PROSE = "The harvest in the hill gardens came early this year, and the leaf was of good quality."
ROWS = [["Code", "Name"], ["007", "oolong|green"], ["1.50", "茉莉"]]
SLIDE_TYPES = {
    "pptx": "openxmlformats-officedocument.presentationml.presentation",
    "ppsx": "openxmlformats-officedocument.presentationml.slideshow",
    "potx": "openxmlformats-officedocument.presentationml.template",
    "pptm": "ms-powerpoint.presentation.macroEnabled",
    "ppsm": "ms-powerpoint.slideshow.macroEnabled",
    "potm": "ms-powerpoint.template.macroEnabled",
}
MARKDOWN = f"""# Tea report

{PROSE}

## Stock

- first flush
- second flush

| Code | Name |
|------|------|
| 007 | oolong\\|green |
| 1.50 | 茉莉 |

![Leaf](leaf.png)
"""


def picture():
    from PIL import Image

    data = io.BytesIO()
    Image.radial_gradient("L").convert("RGB").save(data, "PNG")
    data.seek(0)
    return data


def word(path, sections=1):
    import docx

    document = docx.Document()
    document.add_heading("Tea report", 1)
    for _ in range(sections):
        document.add_paragraph(PROSE)
        document.add_heading("Stock", 2)
        for item in ("first flush", "second flush"):
            document.add_paragraph(item, "List Bullet")
        table = document.add_table(0, 2, "Table Grid")
        for row in ROWS:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    document.add_picture(picture())
    document.save(path)
    return path


def workbook(path, rows=ROWS):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.title = "Stock"
    for row in rows:
        book.active.append(row)
    book.create_sheet("Prices").append(["sencha", 12.5])
    book.save(path)
    return _retyped(path, "openxmlformats-officedocument.spreadsheetml.sheet")


def slides(path, more=0):
    """Its last slide is moved to the front, so that the parts' names are not in slide order."""
    import pptx

    deck = pptx.Presentation()
    for title in ("Stock", *(f"Garden {number}" for number in range(more)), "Tea report"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = "first flush\nsecond flush"
        slide.notes_slide.notes_text_frame.text = f"Pause after {title}."
    stock = deck.slides[0].shapes
    table = stock.add_table(3, 2, 0, 4_000_000, 4_000_000, 900_000).table
    for down, row in enumerate(ROWS):
        for across, text in enumerate(row):
            table.cell(down, across).text = text
    stock.add_picture(picture(), 5_000_000, 4_000_000)
    order = deck.slides._sldIdLst
    order.insert(0, order[-1])
    deck.save(path)
    return _retyped(path, SLIDE_TYPES["pptx"])


def _retyped(path, written):
    """Shows, templates and files with macros differ from the plain kind in their content type."""
    wanted = (SLIDE_TYPES | {"xlsm": "ms-excel.sheet.macroEnabled"}).get(path.suffix[1:], written)
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    types = parts["[Content_Types].xml"].decode().replace(f"{written}.main", f"{wanted}.main")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in (parts | {"[Content_Types].xml": types}).items():
            package.writestr(name, data)
    return path


def by_pandoc(path):
    (path.parent / "leaf.png").write_bytes(picture().read())
    command = ["pandoc", "-f", "markdown", "-s", "-M", "pagetitle=Tea", "--quiet", "-o", path.name]
    subprocess.run(command, input=MARKDOWN.encode(), cwd=path.parent, check=True)
    return path


def by_libreoffice(source, target):
    profile = f"-env:UserInstallation={(source.parent / '.libreoffice').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", target, source.name]
    subprocess.run(command, cwd=source.parent, check=True, capture_output=True)
    return source.with_suffix("." + target.partition(":")[0])
