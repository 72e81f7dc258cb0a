"""Read a workbook's sheets as CSV, so that a spreadsheet goes wherever CSV does."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from dataclasses import dataclass

from chatbot.errors import GriceError
from chatbot.files.archives import ZIP, open_zip
from chatbot.files.rich_text import with_plain_cells
from chatbot.files.text import MEGABYTE, check_size, plain_line_ends

SUFFIXES = (".xlsx", ".xlsm", ".ods")
TABLES = (".csv", ".tsv", *SUFFIXES)
ODS = b"application/vnd.oasis.opendocument.spreadsheet"
HEADING = "# Sheet: "
LONGEST_HEADER = 300  # characters
SHEET_LIMIT = 500 * MEGABYTE  # of text: a workbook keeps a string once, however many cells show it


@dataclass(frozen=True)
class Sheet:
    name: str
    text: str


def is_workbook(data: bytes) -> bool:
    if not data.startswith(ZIP):
        return False
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.namelist()
            return "xl/workbook.xml" in parts or (
                "mimetype" in parts and archive.open("mimetype").read(len(ODS)) == ODS
            )
    except Exception:  # a damaged or locked zip file can raise many kinds, and its reader will say so
        return False


def read_sheets(data: bytes, name: str, limit: int = SHEET_LIMIT) -> list[Sheet]:
    """Those that are neither hidden nor empty. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    open_zip(data, name).close()
    sheets, size = [], 0
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(with_plain_cells(data))) as workbook:
            for about in workbook.sheets_metadata:
                if about.visible != SheetVisibleEnum.Visible:
                    continue
                sheet, text = workbook.get_sheet_by_name(about.name), io.StringIO()
                writer = csv.writer(text, lineterminator="\n")
                for row in sheet.iter_rows() if sheet.start else ():
                    cells = [_shown(cell) for cell in row]
                    size += writer.writerow(cells if any(cells) else [])
                    check_size(size, f"The text of {name}", limit)
                if text.getvalue().strip():
                    sheets.append(Sheet(about.name, text.getvalue()))
    except (CalamineError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise GriceError(
            f"{name} is a damaged workbook, or has a stray cell far from its table ({error}). Save the table again."
        ) from error
    return sheets


def as_one_text(sheets: list[Sheet]) -> str:
    """If there are several, each is under its name."""
    return sheets[0].text if len(sheets) == 1 else "\n".join(f"{HEADING}{one.name}\n\n{one.text}" for one in sheets)


def header_above(text: str, place: int) -> tuple[int, str]:
    """The first row of the table that a place in such a text is in, with its sheet's name, and where those start."""
    start = text.rfind(f"\n{HEADING}", 0, place + len(HEADING)) + 1
    lines = text[start : start + LONGEST_HEADER].split("\n")
    return start, "\n".join(lines[: 3 if lines[0].startswith(HEADING) else 1])


def _shown(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"  # a spreadsheet's own precision, so 12 is not 12.0
        case datetime.timedelta():
            minutes, seconds = divmod(abs(round(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return plain_line_ends(re.sub(r"^PT(\d+)H(\d\d)M(\d\d)S$", r"\1:\2:\3", str(cell)))  # as ODS stores long times
