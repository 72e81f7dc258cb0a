"""grice chats: list, read, search, export, import and delete saved chats."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from chatbot.chat.conversation import Conversation
from chatbot.chat.salvage import Salvage
from chatbot.errors import GriceError
from chatbot.messages import FinishReason
from chatbot.settings import load_settings
from chatbot.store import ChatSummary
from chatbot.transcripts.export import FORMATS, export_text, format_for, save_export
from chatbot.transcripts.importing import Outcome, import_transcripts
from chatbot.transcripts.markdown import to_markdown
from chatbot.transcripts.reading import read_transcripts
from chatbot.transcripts.records import chat_record, to_record
from chatbot.transcripts.transcript import BadRow, Transcript, first_notices, summarize_faults
from pragmatics import Role
from tui.cli.inputs import name_of, open_store
from tui.cli.options import complete_chat, json_option, yes_option
from tui.cli.output import confirm, notice, write, write_json, write_table
from tui.render.wording import age, counted

limit_option = click.option("-n", "--limit", metavar="N", type=click.IntRange(1), help="Only the latest N.")


@click.group()
def chats() -> None:
    """List, read, search, export, import and delete chats.

    An ID can be cut to its first few characters.
    """


def _list(summaries: Sequence[ChatSummary], as_json: bool, otherwise: str) -> None:
    if as_json:
        for summary in summaries:
            write_json(chat_record(summary.chat) | {"message_count": summary.message_count, "excerpt": summary.excerpt})
    elif summaries:
        columns = 5 if any(summary.excerpt for summary in summaries) else 4
        rows = [
            (one.chat.id, age(one.chat.updated), str(one.message_count), one.chat.title, one.excerpt)
            for one in summaries
        ]
        write_table(("id", "updated", "messages", "title", "found")[:columns], [row[:columns] for row in rows])
    else:
        notice(otherwise)


@chats.command("list")
@limit_option
@json_option
def list_chats(limit: int | None, as_json: bool) -> None:
    """List chats, the latest first."""
    with Salvage(load_settings().database) as saved:
        _list(saved.query(lambda store: store.recent(limit)), as_json, "There are no chats yet.")


@chats.command()
@click.argument("text", nargs=-1, required=True)
@limit_option
@json_option
def search(text: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """Find the chats that hold every word of TEXT.

    Put -- before a TEXT that starts with a dash.
    """
    with Salvage(load_settings().database) as saved:
        _list(saved.query(lambda store: store.search(" ".join(text), limit)), as_json, "No chat holds that.")


@chats.command()
@click.argument("chat", metavar="ID", shell_complete=complete_chat)
@json_option
def show(chat: str, as_json: bool) -> None:
    """Print a chat."""
    with Salvage(load_settings().database) as saved:
        for conversation in saved.conversations(saved.chats([chat])):
            _show(conversation, as_json)


def _show(conversation: Conversation, as_json: bool) -> None:
    if as_json:
        write_json(to_record(conversation))
    else:
        write(to_markdown(conversation), end="")
        shown = conversation.messages
        if cut := sum(m.role is Role.ASSISTANT and m.finish_reason is not FinishReason.STOP for m in shown):
            notice(f"{cut:,} of these replies did not finish.")
        if hidden := len(conversation.tree) - len(shown):
            notice(f"Other branches hold {counted(hidden, 'more message')}: see them with --json, or in the app.")


@chats.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=complete_chat)
@click.option("--all", "everything", is_flag=True, help="Every chat.")
@click.option(
    "--format", type=click.Choice(FORMATS), help="Markdown holds the branch in view; JSON Lines holds everything."
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file, whose ending sets the format."
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format jsonl.")
def export(ids: tuple[str, ...], everything: bool, format: str | None, output: Path | None, as_json: bool) -> None:
    """Write chats as Markdown (.md) or JSON Lines (.jsonl).

    Of a damaged chat, what can be read is written. It is named, and the exit status is 1.
    """
    if bool(ids) == everything:
        raise click.UsageError("Give either an ID or --all.")
    if as_json and format == "markdown":
        raise click.UsageError("Give either --json or --format markdown.")
    named = format_for(output)  # which refuses the ending of another format, whatever --format says
    with Salvage(load_settings().database) as saved:
        texts = export_text(saved.conversations(saved.chats(ids)), "jsonl" if as_json else format or named)
        if output and str(output) != "-":
            save_export(texts, output)
            notice(f"Wrote {counted(saved.count, 'chat')} to {output}.")
        else:
            for text in texts:
                write(text, end="")


@chats.command("import")
@click.argument("file", default="-", type=click.Path(allow_dash=True))
@json_option
def import_chats(file: str, as_json: bool) -> None:
    """Add chats from an export, a transcript or a table.

    FILE can be an export of Grice, ChatGPT, Claude, Slack, Discord, Telegram or WhatsApp, zipped or not; JSON, JSON
    Lines or a log of API requests; CSV or a spreadsheet; subtitles; Markdown or a plain transcript. Importing a file
    again adds nothing.
    """
    name = name_of(file)
    with click.open_file(file, "rb") as stream:
        rows = read_transcripts(stream, name)
    transcripts = [row for row in rows if isinstance(row, Transcript)]
    for guess in first_notices(transcript.notice for transcript in transcripts):
        notice(guess)
    results = import_transcripts(open_store(), transcripts)
    outcomes = Counter(result.outcome for result in results)
    others = {
        "extended with later messages": outcomes[Outcome.EXTENDED],
        "already here": outcomes[Outcome.KNOWN],
        "with no text": len(transcripts) - len(results),
    }
    report = f"Imported {counted(outcomes[Outcome.ADDED], 'chat')}"
    report += "".join(f"; {number:,} {what}" for what, number in others.items() if number)
    if skipped := sum(transcript.skipped for transcript in transcripts):
        report += f"; left out {counted(skipped, 'passage')} that neither speaker said (tools, notes)"
    for result in results if as_json else []:
        write_json(chat_record(result.chat) | {"outcome": result.outcome})
    if faults := [row for row in rows if isinstance(row, BadRow)]:
        raise GriceError(
            f"{summarize_faults(name, faults)} {report}. Correct the file and import it again for the rest."
        )
    (notice if as_json else write)(report + ".")


@chats.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_chat)
@yes_option
@json_option
def delete(ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Delete chats, leaving no trace of their text on disk."""
    store = open_store()
    found = [store.find(one) for one in ids]
    what = f"“{found[0].title}”" if len(found) == 1 else counted(len(found), "chat")
    confirm(f"Delete {what} for good?", yes)
    store.delete(*(chat.id for chat in found))
    for chat in found:
        if as_json:
            write_json({"id": chat.id, "deleted": True})
        else:
            write(f"Deleted {chat.id}.")
