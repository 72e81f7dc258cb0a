"""Take files out of gzip and zip, and out of a zip within a zip."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from typing import IO, cast

from chatbot.errors import GriceError
from chatbot.files.archives import ZIP
from chatbot.files.text import check_size, read_bytes

GZIP = b"\x1f\x8b"
NESTING = 2  # zip files within the outer one
WORKBOOK_PARTS = {"xl/workbook.xml", "mimetype"}


def unpack(
    stream: IO[bytes], name: str, limit: int, choose: Callable[[list[str]], Collection[str]]
) -> dict[str, bytes]:
    """A zip file's members by path, of which only those chosen are read. Any other file is one, with an empty path."""
    stream = _seekable(stream, name, limit)
    if not _starts(stream, ZIP):
        return {"": gunzip(stream, name, limit)}
    try:
        with ExitStack() as opened:
            archive = opened.enter_context(zipfile.ZipFile(stream))
            if not WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return {"": gunzip(stream, name, limit)}
            members = {path: (holder, one) for path, holder, one in _members(archive, "", NESTING, opened)}
            chosen = set(choose(list(members)))
            members = {path: member for path, member in members.items() if path in chosen}
            check_size(sum(one.file_size for _, one in members.values()), name, limit)
            return {path: holder.read(one) for path, (holder, one) in members.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise GriceError(f"{name} is a damaged or locked zip file. Download it again, or unzip it first.") from error


def gunzip(stream: IO[bytes], name: str, limit: int) -> bytes:
    """A file's contents, gzipped or not."""
    stream = _seekable(stream, name, limit)
    check_size(stream.seek(0, io.SEEK_END), name, limit)
    if not _starts(stream, GZIP):
        return stream.read()
    try:
        return read_bytes(cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")), name, limit)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GriceError(f"{name} is not a whole gzip file. Compress it again.") from error


def _seekable(stream: IO[bytes], name: str, limit: int) -> IO[bytes]:
    return stream if stream.seekable() else io.BytesIO(read_bytes(stream, name, limit))


def _starts(stream: IO[bytes], signature: bytes) -> bool:
    stream.seek(0)
    opening = stream.read(len(signature))
    stream.seek(0)
    return opening == signature


def _members(
    archive: zipfile.ZipFile, folder: str, nesting: int, opened: ExitStack
) -> Iterator[tuple[str, zipfile.ZipFile, zipfile.ZipInfo]]:
    """In the order they are stored, since each step back in an inner zip file unpacks it from its start."""
    for member in sorted(archive.infolist(), key=lambda one: one.header_offset):
        path = folder + member.filename.replace("\\", "/")
        if member.is_dir() or path.rpartition("/")[2].startswith("."):  # a Mac adds ._NAME beside each file
            continue
        if not path.lower().endswith(".zip"):
            yield path, archive, member
        elif nesting:
            with suppress(zipfile.BadZipFile):  # an export holds whatever its owner uploaded
                inner = opened.enter_context(zipfile.ZipFile(opened.enter_context(archive.open(member))))
                yield from _members(inner, f"{path}/", nesting - 1, opened)
