"""Get the text out of a PDF."""

import io
import logging
import re
from typing import Any

from chatbot.errors import GriceError

MOST_PAGES = 2000
UNREAD = "[A page that is only a picture was not read.]"

# It warns of each flaw that it reads past.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_pdf(data: bytes, name: str) -> str:
    import pypdf

    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        texts = list(map(_page_text, pages)) if len(pages) <= MOST_PAGES else None
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError) as error:
        raise GriceError(f"{name} is encrypted. Save a copy without a password.") from error
    except Exception as error:  # a damaged file can raise any kind
        raise GriceError(f"{name} is a damaged PDF. Save or download it again.") from error
    if texts is None:
        raise GriceError(f"{name} is over the limit of {MOST_PAGES:,} pages. Split it into smaller parts.")
    if set(texts) <= {"", UNREAD}:
        raise GriceError(f"{name} has no text, only pictures, as a scan does. Run it through OCR first.")
    # A sentence may run over the page, and a word over the line.
    text = "".join(page + ("\n" if re.search(r"[\w,-]$", page) else "\n\n") for page in texts if page)
    return re.sub(r"\b(\w{1,30})-\n([a-z]+)", _rejoined, text).strip()


def _page_text(page: Any) -> str:
    """Without its number."""
    text = re.sub(
        r"(?i)\A(?:page )?\d{1,4}(?: of \d+)?\n|\n(?:page )?\d{1,4}(?: of \d+)?\Z", "", page.extract_text().strip()
    )
    return text.strip() or UNREAD * bool(len(page.images))


def _rejoined(broken: re.Match[str]) -> str:
    """As "har-bour" or as "well-known"."""
    from pragmatics.language import is_unknown

    first, second = broken.groups()
    is_compound = is_unknown(first + second) and not (is_unknown(first) or is_unknown(second))
    return first + "-" * (is_compound or first.isdigit()) + second
