"""Read saved chats in spite of damage to some of them or to their file, and tell of it afterwards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from chatbot.chat.conversation import Conversation
from chatbot.messages import Chat
from chatbot.store import Store
from chatbot.store.database import DamagedFileError, StoreError

T = TypeVar("T")


class Salvage:
    """If any damage was met, leaving the `with` block raises an error that names it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0  # of the conversations given
        self._damaged: list[Chat] = []
        self._rescued = False
        try:
            self._store = Store(path)
        except DamagedFileError:
            self._rescue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        self._store.close()
        if not failure and (self._damaged or self._rescued):
            raise StoreError(self._report())

    def query(self, ask: Callable[[Store], T]) -> T:
        """Ask the store or, if its file proves damaged, a copy of what is left."""
        try:
            return ask(self._store)
        except DamagedFileError:
            self._store.close()
            self._rescue()
            return ask(self._store)

    def chats(self, references: Sequence[str] = ()) -> list[Chat]:
        """Those with these ids, or else all, the oldest first."""
        if references:
            return self.query(lambda store: [store.find(reference) for reference in references])
        self.query(Store.check)
        return self.query(lambda store: [summary.chat for summary in reversed(store.recent())])

    def conversations(self, chats: Iterable[Chat]) -> Iterator[Conversation]:
        """What can be read of each. One with no message left is only named, since it could not be imported."""
        for chat in chats:
            stored = self.query(partial(Store.read, chat_id=chat.id))
            if stored and stored.damaged:
                self._damaged.append(stored.chat)
            if stored and stored.messages:
                self.count += 1
                yield Conversation(self._store, stored.chat, stored.messages)

    def _rescue(self) -> None:
        self._store, self._rescued = Store(self.path, rescue=True), True

    def _report(self) -> str:
        names = ", ".join(f"chat {chat.id} (“{chat.title}”)" for chat in self._damaged)
        if self._rescued:
            return (
                f"{self.path} is damaged, so chats may be missing{names and f', as is part of {names}'}. "
                "Restore it from a backup, or export all chats, move it away, and import them. "
                "sqlite3's .recover may find more in it."
            )
        return (
            f"Only part could be read of {names}, damaged in {self.path}. Restore that file from a backup, or keep "
            f"an export and run: grice chats delete {' '.join(chat.id for chat in self._damaged)}"
        )
