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


def audit(rows: Iterable[Transcript | BadRow], analyzer: Analyzer) -> Iterator[Audited | Skipped]:
    """A result for each row, of the branch in view. A row with no id of its own is numbered by its place."""
    for number, row in enumerate(rows, 1):
        own = row.source_id
        row_id = number if own is None else own if type(own) is int else str(own)
        if isinstance(row, BadRow):
            yield Skipped(row_id, row.place, row.reason)
            continue
        said = [utterance_of(message) for message in MessageTree(row.messages).path(row.chat.leaf_id)]
        try:
            turns = analyzer.analyze(said, row.evidence)
        except ValueError as error:
            yield Skipped(row_id, row.place, str(error))
        else:
            yield Audited(row_id, turns)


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
