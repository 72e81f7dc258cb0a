"""Read the text files that users hand to Grice."""

import codecs
from contextlib import suppress
from typing import IO

from chatbot.errors import GriceError

MEGABYTE = 1_000_000
TEXT_LIMIT = 10 * MEGABYTE


def read_bytes(stream: IO[bytes], name: str, limit: int) -> bytes:
    data = stream.read(limit + 1)
    check_size(len(data), name, limit)
    return data


def check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise GriceError(f"{name} is over the limit of {limit // MEGABYTE} MB. Split it into smaller parts.")


def decode(data: bytes, name: str) -> str:
    """Text with plain line ends, from UTF-8, UTF-16 or Windows-1252."""
    not_text = GriceError(f"{name} is not text that Grice can read. Save it as plain text in UTF-8.")
    try:
        text = _decoded(data, name)
    except UnicodeDecodeError as error:
        raise not_text from error
    if "\0" in text or text.startswith("%PDF-"):
        raise not_text
    return plain_line_ends(text)


def _decoded(data: bytes, name: str) -> str:
    # Tried in a fixed order. Detectors that weigh the text misread short UTF-8, such as "✓ ok".
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    if b"\0" not in data and not data.decode("utf-8", "ignore").isascii():
        raise GriceError(f"{name} is only partly UTF-8: it is cut off, mixed or not text. Save it again in UTF-8.")
    return data.decode("windows-1252")


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(stream: IO[bytes], name: str) -> str:
    return decode(read_bytes(stream, name, TEXT_LIMIT), name)
