"""An audit as one web page, which needs no other file and makes no request."""

import os
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import jinja2

from chatbot.audit.tally import Tally
from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from pragmatics import Role
from tui.render.report import scores
from tui.render.report.highlights import notes_of, passages
from tui.render.wording import counted, visible


def check_destination(path: Path, source: os.stat_result | None) -> None:
    """Fail now, if the page could not be written after the slow work, or would replace something else."""
    if path.exists():
        if source and os.path.samestat(path.stat(), source):
            raise GriceError(f"{path} is the file to be analyzed. Choose another name for the report.")
        # Someone who takes --html for a switch puts their transcripts' name after it.
        if not path.is_file() or not _is_page(path):
            raise GriceError(f"{path} already exists, and is not a web page. Choose another name for the report.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise GriceError(f"There is no folder {path.parent}. Make it first, or choose another.")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise GriceError(f"The report cannot be written in {folder}: {error.strerror}. Choose another.") from error


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100).lower()
    return not start or start.lstrip().startswith(b"<!doctype html") or path.suffix.lower() in (".html", ".htm")


def save_page(tally: Tally, name: str, path: Path) -> None:
    with replacing(path.resolve()) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(render_page(tally, name))


def render_page(tally: Tally, name: str) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tui.render.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: visible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template("page.html").generate(
        tally=tally,
        name=name,
        now=datetime.now(),
        Role=Role,
        scores=scores,
        counted=counted,
        notes_of=notes_of,
        passages=passages,
    )
