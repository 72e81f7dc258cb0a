import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chatbot import GriceError
from chatbot.files.documents import read_attachment
from chatbot.files.text import TEXT_LIMIT, decode

TEXTS = {
    "cp1252": [
        "café au lait\n",
        "The price is £5",
        "It’s “fine” – Grüße, señor\nnext",
        "né",
        "item,price\ntea,£3.50\n",
        "The naïve café owner paid £5.",
        "A§B",
        "20°",
        "What’s a good name for a cat?",
        "Sie schrieb „Fuß“ an die Tafel.",  # the bytes of ß“ are also UTF-8
        "The rent is due on Monday. " * 9000 + "Pay at the café.",
    ],
    "cp1250 iso8859-2": ["Sklep będzie zamknięty w środę, więc przyjdź później po książki."],
    "cp1251 koi8-r cp866": ["Завтра магазин закрыт.\nПриходите в среду."],
    "cp1253 iso8859-7": ["Το κατάστημα θα είναι κλειστό αύριο."],
    "cp850 mac-roman": ["Die Bücherei öffnet später, größere Gruppen müssen sich vorher anmelden. Schöne Grüße!"],
    "cp1254": ["Dükkân yarın kapalı, çarşamba günü görüşürüz."],
    "cp1255": ["החנות סגורה מחר בבוקר."],
    "cp1256": ["المتجر مغلق صباح الغد."],
    "cp932 euc-jp": ["明日は店が休みです。"],
    "gbk": ["商品,价格\n苹果,三元\n", "商店明天不开门。"],
    "big5": ["商店明天不開門，請週三再來。"],
    "cp949": ["가게는 내일 쉽니다."],
}


@pytest.mark.parametrize("legacy", TEXTS)
def test_text_reads_the_same_however_it_was_saved(legacy):
    for encoding in [*legacy.split(), "utf-8", "utf-8-sig", "utf-16", "utf-32"]:
        for text in TEXTS[legacy]:
            assert decode(text.replace("\n", "\r\n").encode(encoding), "file") == text, encoding


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
@example("✓ ok")
@example("\x1b[31m-old\x1b[0m\n\x1b[32m+née\x1b[0m")
@example("GIF89a is how the file starts.")
@example('<meta charset="koi8-r">café')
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


def test_big_endian_utf16_is_read():
    assert decode("\ufeffcafé".encode("utf-16-be"), "file") == "café"


@pytest.mark.parametrize(
    "data",
    ["It’s a café ’".encode()[:-1], "naïve 東京".encode() + b" caf\xe9", "café".encode("utf-16")[:-1], b"ab\0\0\0cd"],
)
def test_text_that_is_cut_off_is_refused_not_garbled(data):
    with pytest.raises(GriceError, match=r"cut off.*UTF-8"):
        decode(data, "file")


def test_utf8_with_a_stray_byte_is_refused_and_not_garbled():
    with pytest.raises(GriceError, match="only partly UTF-8"):
        decode("Viele Grüße aus Köln.\n".encode() * 90 + b"caf\xe9 noir\n", "file")
