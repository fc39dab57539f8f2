"""Small workbooks and databases, as bytes."""

import io
import sqlite3
import zipfile
from contextlib import closing

import openpyxl


def workbook(sheets, edit=lambda book: None):
    """`sheets` maps each name to its rows. A list is the rows of one sheet, `s`."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in ({"s": sheets} if isinstance(sheets, list) else sheets).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return buffer.getvalue()


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def ods(body, manifest=""):
    """`body` is the XML of the sheets. One with the style `off` is hidden."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    content = f"""<office:document-content {spaces}><office:automatic-styles>
        <style:style style:name="off"><style:table-properties table:display="false"/></style:style>
        </office:automatic-styles><office:body><office:spreadsheet>{body}</office:spreadsheet>
        </office:body></office:document-content>"""
    return zipped({"META-INF/manifest.xml": f"<m>{manifest}</m>", "content.xml": content})


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()
