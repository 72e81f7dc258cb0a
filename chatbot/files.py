"""Read the text files that users hand to Grice."""

import logging
from typing import IO

from chatbot.errors import GriceError

MEGABYTE = 1_000_000
TEXT_LIMIT = 10 * MEGABYTE

# It warns on standard error of files that are then refused here in one line.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def read_bytes(stream: IO[bytes], name: str, limit: int) -> bytes:
    data = stream.read(limit + 1)
    check_size(len(data), name, limit)
    return data


def check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise GriceError(f"{name} is over the limit of {limit // MEGABYTE} MB. Split it into smaller parts.")


def decode(data: bytes, name: str) -> str:
    """Text with plain line ends, from UTF-8, UTF-16 or Windows-1252."""
    text = data.decode("ascii") if data.isascii() else _decode_beyond_ascii(data, name)
    if text is None or "\0" in text or text.startswith("%PDF-"):
        raise GriceError(f"{name} is not text that Grice can read. Save it as plain text in UTF-8.")
    return plain_line_ends(text)


def _decode_beyond_ascii(data: bytes, name: str) -> str | None:
    from bs4.dammit import UnicodeDammit  # a tenth of a second, which a start with plain settings is spared

    # In this order, after a byte-order mark. Detectors that weigh the text misread short UTF-8, such as "✓ ok".
    result = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    encoding = str(result.original_encoding)
    if encoding.startswith("utf") and not result.contains_replacement_characters:
        return result.unicode_markup
    if b"\0" not in data and not data.decode("utf-8", "ignore").isascii():
        raise GriceError(f"{name} is only partly UTF-8: it is cut off, mixed or not text. Save it again in UTF-8.")
    return result.unicode_markup if encoding == "windows-1252" else None


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(stream: IO[bytes], name: str) -> str:
    return decode(read_bytes(stream, name, TEXT_LIMIT), name)
