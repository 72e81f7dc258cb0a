"""Look into the zip files that Word and spreadsheet files are."""

import io
import zipfile

from chatbot.files.text import MEGABYTE, check_size

ZIP = b"PK\x03\x04"
UNZIPPED_LIMIT = 200 * MEGABYTE


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    """It is measured before anything is unpacked."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(sum(part.file_size for part in archive.infolist()), f"Unzipped, {name}", UNZIPPED_LIMIT)
    return archive
