"""Read and write word2vec's text and binary formats, and GloVe's, which is the former without its first line."""

import gzip
import re
import zlib
from pathlib import Path

import numpy as np

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.files.text import MEGABYTE, decode
from training.data.rows import unzipped
from training.vectors.table import WordVectors

VECTORS_FILE = "vectors.txt"  # in a run
TEXT_LIMIT = 1500 * MEGABYTE
HEADER = re.compile(r"\s*(\d+)[ \t]+(\d+)[ \t]*\n")
SEPARATOR = re.compile(r"[ \t]+")  # other spaces may be part of a word


def read_vectors(source: str | Path) -> WordVectors:
    """From a run's folder or a file, gzipped or not. The name of a binary one ends in .bin."""
    path = Path(source).expanduser()
    file = path / VECTORS_FILE if path.is_dir() else path
    if not file.exists():
        raise GriceError(f"{source} holds no word vectors. Give a run of grice train vectors, or a file of them.")
    try:
        if is_binary(file) and not _starts_as_text(file):
            return _binary(file, str(source))
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise GriceError(f"{file} is not a whole file of word vectors. Save it again.") from error
    return _text(decode(unzipped(file, TEXT_LIMIT), str(file)), str(source))


def is_binary(file: Path) -> bool:
    return file.name.lower().removesuffix(".gz").endswith(".bin")


def _starts_as_text(file: Path) -> bool:
    """word2vec's own program writes text unless it is told not to, whatever the file's name."""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
        return bool(re.match(rb"(\d+ \d+\s+)?\S+( [-+.e\d]+){2,} ?\r?\n", stream.read(MEGABYTE)))


def _binary(file: Path, name: str) -> WordVectors:
    from gensim.models import KeyedVectors

    read = KeyedVectors.load_word2vec_format(str(file.resolve()), binary=True, unicode_errors="replace")
    words = list(filter(None, read.index_to_key))  # a word that is given twice leaves a gap at the end
    return WordVectors(words, read.vectors[: len(words)], name)


def _text(text: str, name: str) -> WordVectors:
    header = HEADER.match(text)
    words, rows, width = [], [], int(header[2]) if header else 0
    for line in re.compile(r"[^ \t\n].*").finditer(text, header.end() if header else 0):
        cells = SEPARATOR.split(line[0].rstrip(" \t"))
        width = width or len(cells) - 1
        try:
            row = np.array(cells[-width:], np.float32)
            if not (0 < width < len(cells) and np.isfinite(row).all()):
                raise ValueError(line[0])
        except ValueError:
            number = text.count("\n", 0, line.start()) + 1
            raise GriceError(
                f"{name}, line {number}: it is not a word and {width or 'some'} numbers, with spaces between. "
                "Give a file in the format of word2vec or GloVe."
            ) from None
        words.append(" ".join(cells[:-width]))
        rows.append(row)
    if not words or (header and int(header[1]) != len(words)):
        raise GriceError(f"{name} has {len(words):,} vectors, so it is empty or cut off. Save it again.")
    return WordVectors(words, np.stack(rows), name)


def write_vectors(table: WordVectors, file: Path, form: str = "word2vec") -> None:
    binary, gzipped = is_binary(file), file.suffix.lower() == ".gz"
    with replacing(file) as scratch, gzip.open(scratch, "wb") if gzipped else scratch.open("wb") as stream:
        if form != "glove":
            stream.write(b"%d %d\n" % table.vectors.shape)
        for word, row in zip(table.words, table.vectors, strict=True):
            numbers = row.astype("<f4").tobytes() if binary else " ".join(map(str, row)).encode()
            stream.write(word.replace(" ", "_").encode() + b" " + numbers + b"\n")
