"""Read the text files that users hand to Grice."""

from typing import IO

from chatbot.errors import GriceError

MEGABYTE = 1_000_000
TEXT_LIMIT = 10 * MEGABYTE
NOT_TEXT = "{} is not text that Grice can read, or is cut off. Save it as plain text in UTF-8."
# Those in use today. Each further one that chardet may choose makes it misread more short texts.
ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 cp850 cp866 mac-roman koi8-r koi8-u
    iso8859-1 iso8859-2 iso8859-5 iso8859-6 iso8859-7 iso8859-8 iso8859-9 iso8859-15
    gb18030 big5hkscs cp932 shift_jis_2004 euc_jis_2004 iso2022_jp_2 cp949 euc_kr
""".split()  # noqa: SIM905
# A line whose only sign is a £ fits several code pages, and this is the commonest. Fitted on one-line program messages.
PRIOR: dict[str | None, float] = {"Windows-1252": 0.02}


def read_bytes(stream: IO[bytes], name: str, limit: int) -> bytes:
    data = stream.read(limit + 1)
    check_size(len(data), name, limit)
    return data


def check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise GriceError(f"{name} is over the limit of {limit // MEGABYTE} MB. Split it into smaller parts.")


def decode(data: bytes, name: str) -> str:
    """Text with plain line ends, in whichever encoding it was saved."""
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, prefer_superset=True, include_encodings=ENCODINGS
    )
    found = max(guesses, key=lambda guess: guess["confidence"] + PRIOR.get(guess["encoding"], 0))
    try:
        # chardet names no encoding for bytes with control codes among them, as a coloured log has.
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise GriceError(NOT_TEXT.format(name)) from error
    if "\0" in text:
        raise GriceError(NOT_TEXT.format(name))
    if len(text) == len(data) and _is_mostly_utf8(data):
        raise GriceError(f"{name} is only partly UTF-8: it is cut off or mixed. Save it again in UTF-8.")
    return plain_line_ends(text)


def _is_mostly_utf8(data: bytes) -> bool:
    """Any code page would take such bytes, and garble all but the stray ones."""
    text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) > 4 * stray > 0


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(stream: IO[bytes], name: str) -> str:
    return decode(read_bytes(stream, name, TEXT_LIMIT), name)
