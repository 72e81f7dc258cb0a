import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import GriceError
from chatbot.files.documents import read_attachment
from chatbot.files.text import TEXT_LIMIT, decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["café au lait\n", "The price is £5", "It’s “fine” – Grüße, señor\nnext", "né", "A§B", "20°"]
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "file") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode(), "file") == text


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (b"%PDF-1.4\n1 0 obj", "damaged PDF"),
        (b" \n", "empty"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, data, complaint):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(GriceError, match=complaint):
        read_attachment(tmp_path / "file")


def test_a_file_past_the_limit_is_refused_not_cut(tmp_path):
    (tmp_path / "file").write_bytes(b"a" * (TEXT_LIMIT + 1))
    with pytest.raises(GriceError, match="10 MB"):
        read_attachment(tmp_path / "file")


@pytest.mark.parametrize("data", ["It’s a café ’".encode()[:-1], "naïve 東京".encode() + b" caf\xe9"])
def test_utf8_with_a_bad_byte_is_refused_not_garbled(data):
    with pytest.raises(GriceError, match="only partly UTF-8"):
        decode(data, "file")


def test_big_endian_utf16_is_read_and_a_declared_encoding_is_not_believed():
    assert decode("\ufeffcafé".encode("utf-16-be"), "file") == "café"
    page = '<meta charset="koi8-r">café'
    assert decode(page.encode(), "file") == decode(page.encode("cp1252"), "file") == page


@pytest.mark.parametrize("data", ["café".encode("utf-16-le"), "café".encode("utf-16")[:-1], b"caf\x81"])
def test_what_fits_no_encoding_is_told_to_be_saved_as_utf8(data):
    with pytest.raises(GriceError, match=r"not text.*UTF-8"):
        decode(data, "file")
