"""Small PDF and Word files, and a text with some substance."""

import io

import docx
import pypdf
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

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

    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, saved = pypdf.PdfWriter(), io.BytesIO()
    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        content.set_data(f"BT /F1 10 Tf 12 TL 40 760 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(saved)
    return saved.getvalue()


def word(heading, *paragraphs):
    document, saved = docx.Document(), io.BytesIO()
    document.add_heading(heading)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()
