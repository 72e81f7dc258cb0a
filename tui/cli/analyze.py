"""grice analyze: label every turn of some transcripts, and score every reply."""

import contextlib
import os
import sys
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chatbot.errors import GriceError
from chatbot.progress import Progress, unreported
from chatbot.transcripts.reading import Row, read_transcripts
from chatbot.transcripts.transcript import BadRow, Transcript, first_notices
from pragmatics import Analyzer, Turn
from tui.cli.inputs import name_of, open_store
from tui.cli.options import complete_chat, json_option
from tui.cli.output import notice, progress_bar, write_json
from tui.render.report.scores import replies
from tui.render.wording import counted

if TYPE_CHECKING:
    from chatbot.audit.conversations import Audited, Skipped
    from chatbot.audit.tally import Tally


@dataclass(frozen=True)
class Source:
    """`sound` says whether any row can be analyzed, so that no model is fetched for a file of bad rows."""

    name: str
    rows: Iterable[Row]
    count: int
    sound: bool = True
    file: os.stat_result | None = None


@click.command()
@click.argument("file", required=False, type=click.Path(allow_dash=True))
@click.option(
    "--chat", "chats", metavar="ID", multiple=True, shell_complete=complete_chat, help="A saved chat. Repeatable."
)
@click.option("--all-chats", is_flag=True, help="Every saved chat.")
@click.option("--html", "page", type=click.Path(dir_okay=False, path_type=Path), help="Also write a web page.")
@click.option(
    "--fail-under", "least", metavar="SCORE", type=float, help="Exit with 1 if a reply's cooperation is less (0 to 1)."
)
@json_option
def analyze(
    file: str | None, chats: tuple[str, ...], all_chats: bool, page: Path | None, least: float | None, as_json: bool
) -> None:
    """Label each turn, and score each reply on the four maxims.

    FILE holds conversations as JSON Lines, JSON, a table, Markdown, subtitles, an API's log, a chat app's export or
    lines of "Speaker: text". With no FILE, or with -, it is standard input.
    """
    if (file is not None) + bool(chats) + all_chats > 1:
        raise click.UsageError("Give only one of FILE, --chat and --all-chats.")
    if not 0 <= (least or 0) <= 1:
        raise click.UsageError("--fail-under is a score from 0 to 1, such as 0.5.")
    if str(page) == "-":
        raise click.UsageError("--html needs the name of a file to write, such as report.html.")
    if file is None and not chats and not all_chats and sys.stdin.isatty():
        notice("Paste a conversation, then Ctrl+D on a line of its own. For saved chats, use --chat or --all-chats.")
    _audit(_saved_chats(chats) if chats or all_chats else _read_file(file or "-"), page, least or 0, as_json)


def _read_file(file: str) -> Source:
    name = name_of(file)
    status = None
    with click.open_file(file, "rb") as stream:
        with contextlib.suppress(OSError):  # a stream in memory has no descriptor
            status = os.fstat(stream.fileno())
        rows = read_transcripts(stream, name)
    for guess in first_notices(row.notice for row in rows if isinstance(row, Transcript)):
        notice(guess)
    return Source(name, rows, len(rows), not all(isinstance(row, BadRow) for row in rows), status)


def _saved_chats(references: tuple[str, ...]) -> Source:
    from chatbot.audit.conversations import stored_transcripts

    store = open_store()
    chats = list(dict.fromkeys(map(store.find, references))) or [summary.chat for summary in store.recent()[::-1]]
    if not chats:
        raise GriceError("There are no chats yet. Start one with grice, or give a file to analyze.")
    return Source(chats[0].title if len(chats) == 1 else "Saved chats", stored_transcripts(store, chats), len(chats))


def _results(source: Source) -> Generator["Audited | Skipped", None, None]:
    from chatbot.audit.conversations import audit_row
    from chatbot.audit.workers import audit_in_parallel, workers_for

    if (workers := workers_for(source.count)) > 1:
        return audit_in_parallel(source.rows, workers)
    analyzer = Analyzer()
    return (audit_row(number, row, analyzer) for number, row in enumerate(source.rows, 1))


def _audit(source: Source, page: Path | None, least: float, as_json: bool) -> None:
    from chatbot.audit.conversations import Skipped
    from chatbot.audit.tally import Tally
    from chatbot.models.encoders import fetch_encoders
    from pragmatics.results import turn_record
    from tui.render.report.page import check_destination, save_page
    from tui.render.report.terminal import print_summary

    if page:
        check_destination(page, source.file)
    if source.sound:
        with progress_bar() as report:
            fetch_encoders(report)
    tally = Tally(least)
    lone: list[Turn] = []
    # A bar would be drawn over JSON on the same screen, where the lines show the progress anyway.
    bar = contextlib.nullcontext(unreported) if as_json and sys.stdout.isatty() else progress_bar()
    with bar as report, contextlib.closing(_results(source)) as results:
        report(Progress("Analyzing", 0, source.count if source.count > 1 else 0))
        for done, result in enumerate(results, 1):
            tally.add(result)
            if isinstance(result, Skipped):
                notice(f"{source.name}, {result.place}: {result.reason.rstrip('.')}.")
                if as_json:
                    write_json({"id": result.id, "error": f"{result.place}: {result.reason}"})
            elif as_json:
                write_json({"id": result.id, "turns": [turn_record(turn) for turn in result.turns]})
            else:
                lone = result.turns if tally.conversations == 1 else []
            report(Progress("Analyzing", done, source.count))
    try:
        if tally.conversations and not as_json:
            print_summary(tally, lone)
            sys.stdout.flush()
    finally:  # a pager that was quit should not cost the page
        if tally.conversations and page:
            save_page(tally, source.name, page)
            notice(f"Wrote the report to {page}.")
    _conclude(tally)


def _conclude(tally: "Tally") -> None:
    if tally.least and tally.cooperation.untold:
        notice(f"--fail-under does not cover the {replies(tally.cooperation.untold)} with no score.")
    if tally.failed:
        worst = tally.worst[0]
        raise GriceError(
            f"{replies(tally.failed)} of {tally.cooperation.told:,} scored under {tally.least:g}. The lowest is "
            f"{worst.cooperation:.2f}, in conversation {worst.conversation_id}, turn {worst.number}."
        )
    if tally.skipped_count:
        skipped, analyzed = counted(tally.skipped_count, "row"), counted(tally.conversations, "conversation")
        raise GriceError(f"Skipped {skipped}, for the reasons above, and analyzed {analyzed}.")
    if tally.least and not tally.cooperation.told:
        raise GriceError("No reply could be scored, so --fail-under has checked nothing.")
