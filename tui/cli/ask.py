"""grice ask: one question, or a file of conversations, with no app."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import IO, Any

import click

from chatbot.backends.loading import prepare_backend
from chatbot.backends.schemas import Schema, check_schema, read_json
from chatbot.chat.assistant import Asked, Assistant, Finished, Reading, Thought, Wrote, finish
from chatbot.chat.conversation import Conversation
from chatbot.chat.toolbox import JOINT, Toolbox
from chatbot.errors import GriceError
from chatbot.files.text import read_text
from chatbot.messages import Attachment, Draft, FinishReason, Message, MoveName, Outcome, ToolCall
from chatbot.models.encoders import fetch_encoders
from chatbot.models.names import resolve
from chatbot.server.lending import borrow
from chatbot.settings import Settings, load_settings
from chatbot.store import Store
from chatbot.transcripts.answering import answer_row, reply_record, reply_scores
from chatbot.transcripts.reading import read_transcripts
from chatbot.transcripts.transcript import BadRow, Transcript, first_notices, summarize_faults
from pragmatics.dialogue import encodable
from tui.cli.approving import ask_approval
from tui.cli.inputs import STDIN, name_of, read_file
from tui.cli.options import complete_chat, json_option, reply_options
from tui.cli.output import notice, progress_bar, write, write_json
from tui.render.wording import counted

PATIENCE_S = 3
SYSTEM = "system"  # the name of the persona that --system makes
CUT_JSON = "The JSON was cut at the token limit. Raise --max-tokens or --context."


@click.command()
@click.argument("prompt", nargs=-1)
@click.option(
    "-f",
    "--file",
    "files",
    metavar="DOC",
    multiple=True,
    type=click.Path(allow_dash=True),
    help="Attach a text, PDF, Word or spreadsheet file. Repeatable.",
)
@click.option("-c", "--continue", "resume", is_flag=True, help="Add to the latest chat.")
@click.option("--chat", metavar="ID", shell_complete=complete_chat, help="Add to this chat.")
@click.option("--private", is_flag=True, help="Keep nothing on disk.")
@click.option(
    "--batch",
    metavar="FILE",
    type=click.Path(allow_dash=True),
    help="Answer each conversation in a file of transcripts, saving none.",
)
@click.option("--system", metavar="TEXT", help="The system prompt, in place of a persona.")
@click.option(
    "--schema",
    "schema_file",
    metavar="FILE",
    type=click.File("rb"),
    help="Print JSON that is valid against this JSON Schema, or fail.",
)
@click.option("--code", is_flag=True, help="Print the reply's first code block alone, or fail.")
@click.option("--allow", "allowed", metavar="TOOL", multiple=True, help="Let this MCP tool run unasked. Repeatable.")
@reply_options
@json_option
def ask(
    prompt: tuple[str, ...],
    files: tuple[str, ...],
    resume: bool,
    chat: str | None,
    private: bool,
    batch: str | None,
    system: str | None,
    schema_file: IO[bytes] | None,
    code: bool,
    allowed: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Ask one question and print the reply.

    With no PROMPT, or with -, the question is standard input. Text piped in beside a PROMPT is added to it.
    """
    if batch and (prompt or files or resume or chat):
        raise click.UsageError("--batch takes no PROMPT, --file, --continue or --chat.")
    if private and (resume or chat):
        raise click.UsageError("A private chat cannot continue a saved one.")
    settings = load_settings(**flags)
    if flags["best_of"] and settings.plain and settings.best_of > 1:
        raise click.UsageError("--best-of ranks replies by the maxims, which --plain turns off.")
    if (system is not None and flags["persona"]) or (code and (schema_file or as_json or batch)):
        raise click.UsageError("--system cannot go with --persona, nor --code with --schema, --json or --batch.")
    if system is not None:
        settings = replace(settings, persona=SYSTEM, personas={SYSTEM: encodable(system)})
    if unknown := [name for name in allowed if name.partition(JOINT)[0] not in settings.mcp or JOINT not in name]:
        raise click.UsageError(
            f"--allow takes SERVER{JOINT}TOOL, of a server in {settings.file}, and not {unknown[0]}."
        )
    schema = _read_schema(schema_file) if schema_file else None
    opened = partial(_assistant, settings, Toolbox(settings, allowed), schema)
    if batch:
        _ask_batch(batch, settings, opened, as_json)
        return
    draft = _read_question(" ".join(prompt), files)
    with Store(None if private else settings.database) as store:
        conversation = Conversation.begin(store, settings.find_persona(), chat=chat, resume=resume)
        if flags["persona"] or system is not None:
            conversation.set_persona(settings.find_persona())
        resolve(settings.model, settings)  # a mistyped path should not leave a chat behind
        reply = conversation.send(draft)
        with ExitStack() as loaded:
            try:
                assistant = loaded.enter_context(opened())
            except GriceError as error:
                finish(conversation, reply.id, FinishReason.ERROR, str(error))
                raise
            finished = _answer(assistant, conversation, reply, show=not (as_json or code or schema is not None))
    reply = finished.reply
    if as_json and (reply.content or reply.reasoning or finished.empty or not reply.error):
        scores = reply_scores(None if settings.plain else assistant.reader, conversation.messages, "", notice)
        write_json(reply_record(reply) | scores | {"chat_id": None if private else conversation.chat.id})
    if reply.error:
        raise GriceError(reply.error)
    if code:
        write(_first_code(reply))
    elif schema is not None and not as_json:
        write_json(read_json(reply.content))
    for warning in [] if as_json else _warnings(reply):
        notice(warning)


def _read_schema(file: IO[bytes]) -> Schema:
    try:
        return check_schema(read_json(read_text(file, file.name)), file.name)
    except (ValueError, RecursionError) as error:
        raise GriceError(f"{file.name} is not JSON: {error}. Correct it.") from error


def _first_code(reply: Message) -> str:
    """Half a script must not reach a pipe."""
    from markdown_it import MarkdownIt

    block = next((token for token in MarkdownIt().parse(reply.content) if token.type == "fence"), None)
    if not (block and block.map and block.content.strip()):
        raise GriceError("The reply has no code block. Ask for one, or leave out --code to see what it says.")
    if block.map[1] - block.map[0] - len(block.content.removesuffix("\n").split("\n")) < 2:  # it has no closing fence
        raise GriceError("The code was cut before its end. Retry, or raise --max-tokens or --context.")
    return block.content.removesuffix("\n")


def _how(call: ToolCall) -> str:
    return f": {call.outcome}" * bool(call.outcome) + f". {call.result}" * (call.outcome is Outcome.FAILED)


def _warnings(reply: Message) -> Iterator[str]:
    """What plain output would not show. JSON has fields for these."""
    if reply.stats and reply.stats.left_out:
        yield f"The context is full: the model did not see the first {counted(reply.stats.left_out, 'message')}."
    if reply.finish_reason is FinishReason.LENGTH:
        yield "The reply was cut at the token limit. Raise --max-tokens or --context for more."
    yield from (f"Called {call}{_how(call)}" for call in reply.calls)
    yield from (move.why for move in (reply.notes.moves if reply.notes else ()) if move.name == MoveName.OFF)


def _read_question(prompt: str, files: tuple[str, ...]) -> Draft:
    attachments = tuple(Attachment(STDIN, _read_stdin()) if file == "-" else read_file(file) for file in files)
    if prompt == "-":
        prompt = _read_stdin()
    elif "-" not in files and not sys.stdin.isatty():
        prompt = "\n\n".join(filter(str.strip, [prompt, _read_stdin()]))
    elif not prompt and not files:
        notice("Type your question, then Ctrl+D on a line of its own.")
        prompt = _read_stdin()
    draft = Draft(prompt, attachments)
    if draft.blank:
        raise click.UsageError('There is no question. Try: grice ask "Why is the sky blue?"')
    return draft


def _read_stdin() -> str:
    # A pipe that was inherited by accident never closes, and would look like a hang.
    reminder = threading.Timer(
        PATIENCE_S, notice, ["Waiting for standard input to end. If there is none, add </dev/null."]
    )
    if not sys.stdin.isatty():
        reminder.start()
    try:
        return read_text(sys.stdin.buffer, STDIN).strip("\n")
    finally:
        reminder.cancel()


@contextmanager
def _assistant(settings: Settings, toolbox: Toolbox, schema: Schema | None) -> Iterator[Assistant]:
    with progress_bar() as report:
        backend = borrow(settings) or prepare_backend(settings, report, hurry=True)()
    with closing(backend), closing(toolbox), closing(Assistant(backend, settings, None, toolbox, schema)) as assistant:
        if not settings.plain:
            with suppress(GriceError), progress_bar() as report:  # a reply that it affects says so
                fetch_encoders(report)
            assistant.prepare()
        yield assistant


def _answer(assistant: Assistant, conversation: Conversation, reply: Message, show: bool) -> Finished:
    def is_translated() -> bool:
        return bool(conversation.chat.language or conversation.tree[str(reply.parent_id)].translation)

    printed = False
    with closing(assistant.write(conversation, reply.id)) as events, ExitStack() as waiting:
        report = waiting.enter_context(progress_bar())
        for event in events:
            if isinstance(event, Reading) and (event.progress.total or event.progress.warning):
                report(event.progress)
            elif isinstance(event, Asked):
                waiting.close()
                ask_approval(event.approval)
            elif isinstance(event, Wrote) and show and not is_translated():
                waiting.close()
                write(event.text, end="")
                printed = True
            elif isinstance(event, Thought) and printed and not event.reply.content:
                write("")
                notice("That was the model's thinking, of which its server marks only the end. The answer follows.")
                printed = False
    assert isinstance(event, Finished)
    reply = event.reply
    if assistant.schema is not None and not reply.error:
        if reply.finish_reason is FinishReason.LENGTH:
            return finish(conversation, reply.id, FinishReason.LENGTH, CUT_JSON)
        if not reply.made(MoveName.FORM):  # a tool was refused, or a question was asked back
            return finish(conversation, reply.id, FinishReason.ERROR, f"There is no JSON to give. {reply.content}")
    if show and is_translated():
        write(reply.shown, end="")
    if show and reply.content and not reply.shown.endswith("\n"):
        write("")
    return event


def _ask_batch(
    file: str, settings: Settings, opened: Callable[[], AbstractContextManager[Assistant]], as_json: bool
) -> None:
    name = name_of(file)
    with click.open_file(file, "rb") as stream:
        rows = read_transcripts(stream, name)
    for guess in first_notices(row.notice for row in rows if isinstance(row, Transcript)):
        notice(guess)
    faults, notice_once = [], cache(notice)
    with opened() as assistant:
        reader = None if settings.plain else assistant.reader
        for number, row in enumerate(rows, 1):
            messages = answer_row(row, settings, partial(_answer, assistant, show=False))
            reply = messages[-1]
            if reply.error:
                faults.append(BadRow(row.place, reply.error))
            row_id = number if row.source_id is None else row.source_id
            if as_json:
                scores = reply_scores(reader, messages, "" if isinstance(row, BadRow) else row.evidence, notice_once)
                write_json({"id": row_id} | reply_record(reply) | scores)
            elif reply.content or not reply.error:
                write(f"[{row_id}]\n{reply.shown}\n")
                for warning in _warnings(reply):
                    notice(f"[{row_id}] {warning}")
    if faults:
        raise GriceError(
            f"{summarize_faults(name, faults)} {len(rows) - len(faults):,} of {len(rows):,} were answered."
        )
