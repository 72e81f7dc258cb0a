"""Small PDF, Word and spreadsheet files, and a text with some substance."""

import io
import zipfile
from xml.sax.saxutils import escape

import docx
import pypdf
from docx.oxml.ns import nsdecls
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    PdfObject,
    TextStringObject,
)

SCHEMAS = "http://schemas.openxmlformats.org"
OFFICE = f"{SCHEMAS}/officeDocument/2006/relationships"
ODS_NAMES = ("office", "table", "text", "manifest")
ARTICLE = """The town council voted on Tuesday to close the harbour bridge for two years.
Engineers found deep cracks in the supports of the bridge last spring.
A ferry will carry walkers and cyclists across the harbour while the bridge is closed.
The repairs are expected to cost 40 million pounds.
Shop owners on the north bank fear that the closure will ruin their trade.
The mayor, Ines Varga, promised them a cut in their rates.
The bridge was built in 1931 and carries 20,000 cars a day.
A public meeting about the ferry timetable takes place in the library next month.
"""


def pdf(*pages, password=None):
    """Each page is a list of lines."""
    return drawn_pdf(*(column(lines) for lines in pages), password=password)


def column(lines, left=40, top=760):
    return [(left, top - 12 * place, line) for place, line in enumerate(lines)]


def drawn_pdf(*pages, password=None, cipher="RC4-128", fields=()):
    """A page of 600 by 800 points lists (x, y, text), perhaps with a size, or operators. The first has the `fields`."""
    writer, saved = pypdf.PdfWriter(), io.BytesIO()
    font = _pdf_object({"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica", "Encoding": "/WinAnsiEncoding"})
    for texts in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        drawn = (
            f"BT /F1 {size[0] if size else 10} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"
            for x, y, text, *size in (one for one in texts if not isinstance(one, str))
        )
        content.set_data("\n".join([*drawn, *(one for one in texts if isinstance(one, str))]).encode())
        page[NameObject("/Resources")] = _pdf_object({"Font": {"F1": font}})
        page.replace_contents(content)
    if fields:
        widgets = [_pdf_object({"Type": "/Annot", "Subtype": "/Widget", **field}) for field in fields]
        listed = [writer.add_annotation(0, widget).indirect_reference for widget in widgets]
        writer.root_object[NameObject("/AcroForm")] = _pdf_object({"Fields": listed})
    if password is not None:
        writer.encrypt(password, "owner", algorithm=cipher)
    writer.write(saved)
    return saved.getvalue()


def _pdf_object(value):
    match value:
        case PdfObject():
            return value
        case dict():
            return DictionaryObject({NameObject(f"/{key}"): _pdf_object(one) for key, one in value.items()})
        case list():
            return ArrayObject(map(_pdf_object, value))
        case int():
            return NumberObject(value)
    return NameObject(value) if value.startswith("/") else TextStringObject(value)


def word(heading, *paragraphs):
    document, saved = docx.Document(), io.BytesIO()
    document.add_heading(heading)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()


def zipped(parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return saved.getvalue()


def _links(*links):
    listed = (f'<Relationship Id="r{n}" Type="{OFFICE}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(links))
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(listed)}</Relationships>'


def word_xml(body, **parts):
    """From the XML of its body, and of its styles, numbering, footnotes or endnotes."""
    names = nsdecls("w", "m") + f' xmlns:mc="{SCHEMAS}/markup-compatibility/2006" xmlns:o="urn:office"'
    return zipped(
        {
            "_rels/.rels": _links(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": _links(*((kind, f"{kind}2.xml") for kind in parts)),
            "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
        }
        | {f"word/{kind}2.xml": f"<w:{kind} {names}>{xml}</w:{kind}>" for kind, xml in parts.items()}
    )


def xlsx(hidden=(), **sheets):
    """Each sheet is a list of rows of texts and numbers."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    main = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}" state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    parts = {
        "_rels/.rels": _links(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _links(*(("worksheet", f"worksheets/{name}.xml") for name in sheets)),
    }
    for name, rows in sheets.items():
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet {main}><sheetData>{data}</sheetData></worksheet>"
    return zipped(parts)


def ods(**sheets):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    def table(name, rows):
        data = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{data}</table:table>'

    names = " ".join(f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ODS_NAMES)
    body = f"<office:body><office:spreadsheet>{''.join(map(table, sheets, sheets.values()))}</office:spreadsheet>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {names}/>",
            "content.xml": f"<office:document-content {names}>{body}</office:body></office:document-content>",
        }
    )
