"""Put transcripts through the analyzer, a conversation at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from chatbot.chat.tree import MessageTree
from chatbot.messages import Chat, utterance_of
from chatbot.store import Store
from chatbot.transcripts.transcript import BadRow, Transcript
from pragmatics import Analyzer, Turn


@dataclass(frozen=True)
class Audited:
    id: str | int
    turns: list[Turn]


@dataclass(frozen=True)
class Skipped:
    id: str | int
    place: str
    reason: str


def audit_row(number: int, row: Transcript | BadRow, analyzer: Analyzer) -> Audited | Skipped:
    """Of the branch in view. A row with no id of its own goes by its number."""
    own = row.source_id
    row_id = number if own is None else own if type(own) is int else str(own)
    if isinstance(row, BadRow):
        return Skipped(row_id, row.place, row.reason)
    said = [utterance_of(message) for message in MessageTree(row.messages).path(row.chat.leaf_id)]
    try:
        return Audited(row_id, analyzer.analyze(said, row.evidence))
    except ValueError as error:
        return Skipped(row_id, row.place, str(error))


def stored_transcripts(store: Store, chats: Iterable[Chat]) -> Iterator[Transcript | BadRow]:
    for chat in chats:
        place = f"chat {chat.id}"
        stored = store.read(chat.id)
        if stored is None:
            yield BadRow(place, "it has been deleted", chat.id)
        elif stored.damaged:
            yield BadRow(place, f"it is damaged. Save what is left with: grice chats export {chat.id}", chat.id)
        else:
            yield Transcript(stored.chat, stored.messages, chat.id, place=place)
