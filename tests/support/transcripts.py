"""Read a transcript from text, bytes or JSON, and see what it holds."""

import csv
import io
import json
import zipfile

from chatbot.transcripts.reading import read_transcripts
from chatbot.transcripts.transcript import BadRow


def as_bytes(data):
    text = data if isinstance(data, str | bytes) else json.dumps(data, indent=1)
    return text.encode() if isinstance(text, str) else text


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, member in members.items():
            archive.writestr(path, as_bytes(member))
    return data.getvalue()


def read(data):
    return read_transcripts(io.BytesIO(as_bytes(data)), "file")


def said(row):
    return row.place if isinstance(row, BadRow) else [(message.role, message.content) for message in row.messages]


def contents(data):
    return [row.place if isinstance(row, BadRow) else [text for _, text in said(row)] for row in read(data)]
