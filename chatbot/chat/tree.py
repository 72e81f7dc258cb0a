"""Walk a chat's messages, which form a tree: every edit and retry is a sibling."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from chatbot.errors import GriceError
from chatbot.messages import Message


class MessageTree:
    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self._messages: dict[str, Message] = {}
        self._children: defaultdict[str | None, list[str]] = defaultdict(list)
        for message in messages:
            self.put(message)

    def __getitem__(self, message_id: str) -> Message:
        return self._messages[message_id]

    def __contains__(self, message_id: str) -> bool:
        return message_id in self._messages

    def __iter__(self) -> Iterator[Message]:
        return iter(list(self._messages.values()))

    def __len__(self) -> int:
        return len(self._messages)

    def put(self, message: Message) -> None:
        """Add a message, or replace the one with its id."""
        known = message.id in self._messages
        self._messages[message.id] = message
        if not known:
            self._children[message.parent_id].append(message.id)

    def ancestors(self, message_id: str | None) -> Iterator[Message]:
        """A message, its parent, and so on back to the first."""
        for _ in range(len(self) + 1):
            if message_id is None:
                return
            yield (message := self[message_id])
            message_id = message.parent_id
        raise GriceError("This chat is damaged: its messages form a circle. Restore it from a backup, or delete it.")

    def path(self, leaf_id: str | None) -> list[Message]:
        """The messages from the first to `leaf_id`."""
        return list(self.ancestors(leaf_id))[::-1]

    def siblings(self, message: Message) -> list[str]:
        """The ids of a message and its alternatives, oldest first."""
        return list(self._children[message.parent_id])

    def newest_leaf(self, message_id: str) -> str:
        while children := self._children.get(message_id):
            message_id = children[-1]
        return message_id
