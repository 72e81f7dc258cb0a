"""Set a transcript up to be answered, and give a reply as JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from chatbot.backends.annotator import Annotator
from chatbot.chat.conversation import Conversation
from chatbot.chat.scores import with_grounds
from chatbot.errors import GriceError
from chatbot.messages import FinishReason, Message, ReplyStats, as_record, utterance_of
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.transcripts.importing import add_transcript
from chatbot.transcripts.transcript import BadRow, Transcript
from pragmatics import Role
from pragmatics.results import turn_record


def answer_row(
    row: Transcript | BadRow, settings: Settings, write: Callable[[Conversation, Message], object]
) -> list[Message]:
    """The conversation, with its reply last. `write` fills the empty reply in, and nothing is saved."""
    if isinstance(row, BadRow) or not row.messages:
        return _failed(row.reason if isinstance(row, BadRow) else "the conversation is empty")
    with Store() as store:
        add_transcript(store, row, row.chat.id)
        conversation = Conversation.open(store, row.chat.id)
        messages = conversation.messages
        if messages[-1].role is not Role.USER:
            return _failed("the last message is not the user's")
        if not conversation.chat.persona.prompt and all(message.role is not Role.SYSTEM for message in messages):
            conversation.set_persona(settings.find_persona())
        write(conversation, conversation.retry(messages[-1]))
        return conversation.messages


def _failed(reason: str) -> list[Message]:
    return [Message(Role.ASSISTANT, "", finish_reason=FinishReason.ERROR, error=reason)]


def reply_record(reply: Message) -> dict[str, Any]:
    stats = reply.stats or ReplyStats()
    return {
        "reply": reply.shown,
        "reasoning": reply.reasoning,
        "finish_reason": reply.finish_reason,
        "error": reply.error,
        "chat_id": None,
        "model": reply.model,
        "usage": {
            "prompt_tokens": stats.prompt_tokens,
            "cached_tokens": stats.cached_tokens,
            "completion_tokens": stats.completion_tokens,
        },
        "timings": {"first_token_s": stats.first_token_s, "tokens_per_s": stats.tokens_per_s},
        "left_out": stats.left_out,
    } | notes_record(reply)


def notes_record(reply: Message) -> dict[str, Any]:
    return {
        "moves": [asdict(move) for move in reply.notes.moves] if reply.notes else [],
        "basis": reply.grounds.basis,
        "confidence": None if reply.grounds.confidence is None else round(reply.grounds.confidence, 4),
        "calibrated": reply.grounds.calibrated,
        "sources": [asdict(source) for source in reply.grounds.sources],
        "tool_calls": [as_record(call) for call in reply.notes.tool_calls] if reply.notes else [],
    }


def reply_scores(
    reader: Annotator | None, messages: Sequence[Message], evidence: str, warn: Callable[[str], object]
) -> dict[str, Any]:
    """Of the last message. They are null with no reader, or if it cannot run."""
    record = {}
    if reader and not messages[-1].error:
        *earlier, reply = map(utterance_of, messages)
        try:
            turn = reader.analyze_last([*earlier, replace(reply, evidence=evidence)])
            record = turn_record(with_grounds(turn, messages[-1].grounds))
        except GriceError as error:
            warn(f"Not scored: {error}")
    return {name: record.get(name) for name in ("maxims", "cooperation")}
