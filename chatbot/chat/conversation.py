"""One chat and the ways to change it. Every change is saved before it shows."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from chatbot.chat.tree import MessageTree
from chatbot.errors import GriceError
from chatbot.messages import Chat, Draft, FinishReason, Message, Persona, ReplyStats, title_for
from chatbot.store.chats import Store
from chatbot.store.database import StoreError
from chatbot.store.drafts import NEW_CHAT
from pragmatics import Role
from pragmatics.dialogue import encodable
from pragmatics.text.memo import Memo


class Conversation:
    """A new conversation reaches the store with its first message."""

    def __init__(self, store: Store, chat: Chat | None = None, messages: Iterable[Message] = ()) -> None:
        self.store = store
        self.chat = chat or Chat()
        self.tree = MessageTree(messages)
        self.branch_point: str | None = None
        self.memo = Memo()  # what the reply policy works out from this chat's text, which goes when the chat does
        self._lock = threading.RLock()

    @classmethod
    def open(cls, store: Store, reference: str) -> Self:
        chat_id = store.find(reference).id
        stored = store.read(chat_id)
        if stored is None or stored.damaged:
            raise StoreError(
                f"Chat {chat_id} is damaged in {store.path}. Restore that file from a backup, or save what is left "
                f"with grice chats export {chat_id}, and delete the chat with: grice chats delete {chat_id}"
            )
        return cls(store, stored.chat, stored.messages)

    @classmethod
    def begin(cls, store: Store, persona: Persona, *, chat: str | None = None, resume: bool = False) -> Self:
        """The chat with this id, or the latest if resuming, or else a new one with this persona."""
        if resume and not chat:
            chat = next((summary.chat.id for summary in store.recent(1)), None)
            if chat is None:
                raise GriceError("There is no chat to continue yet. Leave out --continue to start one.")
        return cls.open(store, chat) if chat else cls(store, Chat(persona=persona))

    @property
    def messages(self) -> list[Message]:
        """The branch in view."""
        return self.tree.path(self.branch_point or self.chat.leaf_id)

    @property
    def context_use(self) -> ReplyStats:
        """The figures of the latest reply in view that a model began."""
        latest = self.tree.ancestors(self.branch_point or self.chat.leaf_id)
        return next((message.stats for message in latest if message.stats), ReplyStats())

    @property
    def draft(self) -> Draft:
        return self.store.draft(self._draft_key)

    def save_draft(self, draft: Draft) -> None:
        self.store.save_draft(self._draft_key, draft)

    @property
    def _draft_key(self) -> str:
        return self.chat.id if self.tree else NEW_CHAT

    def compose(self, draft: Draft) -> Message:
        """The message that sending `draft` would add: the next question, or a sibling of the one edited."""
        files = tuple(replace(file, name=encodable(file.name), text=encodable(file.text)) for file in draft.attachments)
        message = Message(Role.USER, encodable(draft.text), self.branch_point or self.chat.leaf_id, attachments=files)
        if draft.edit_of is None:
            return message
        original = self.tree[draft.edit_of]
        finish = FinishReason.STOP if original.role is Role.ASSISTANT else None
        return replace(
            message, role=original.role, parent_id=original.parent_id, edit_of=original.id, finish_reason=finish
        )

    def send(self, draft: Draft, *, clear_draft: bool = False) -> Message:
        """Save a draft as a message, and return the new end of the branch.

        A question gets an empty reply at once, for the assistant to fill. That is how a second
        question can be saved in its place while the first is still being answered.
        """
        message = self.compose(draft)
        added = [message]
        if message.role is Role.USER:
            added.append(Message(Role.ASSISTANT, "", message.id))
        return self._add(added, Draft(edit_of=draft.edit_of) if clear_draft else None)

    def retry(self, message: Message) -> Message:
        """Add an empty reply beside this reply, or under this question."""
        question_id = message.parent_id if message.role is Role.ASSISTANT else message.id
        if question_id is None or self.tree[question_id].role is Role.SYSTEM:
            raise GriceError("No question comes before this message, so there is nothing to answer again.")
        return self._add([Message(Role.ASSISTANT, "", question_id)])

    def repair(self, reply: Message) -> Message:
        """Add an empty reply beside this one, to be written as its repair."""
        if reply.parent_id is None or self.tree[reply.parent_id].role is not Role.USER or not reply.content.strip():
            raise GriceError("Only a written reply to a question can be repaired.")
        if reply.computed:
            raise GriceError("Grice gave this reply without the model, which could only guess. Reword the question.")
        return self._add([Message(Role.ASSISTANT, "", reply.parent_id, repair_of=reply.id)])

    def prefer(self, repair_id: str, repaired: bool | None) -> None:
        """Record which the user picked, the repair or its original, and bring that into view. None is no pick."""
        repair = self.update(repair_id, pick=0 if repaired is None else 1 if repaired else -1)
        self._bring_into_view(repair.id if repaired else repair.repair_of or repair.id)

    def show(self, message_id: str) -> None:
        """Bring a branch with this message into view, unless the one in view has it."""
        if message_id not in self.tree:
            raise GriceError("That message is not in this chat. Open the chat again, and search once more.")
        if all(message.id != message_id for message in self.messages):
            self._bring_into_view(message_id)

    def _bring_into_view(self, message_id: str) -> None:
        chat = replace(self.chat, leaf_id=self.tree.newest_leaf(message_id))
        if not self.store.read_only:  # where other branches can still be looked at
            self.store.set_leaf(chat)
        self.chat, self.branch_point = chat, None

    def _add(self, messages: list[Message], draft: Draft | None = None) -> Message:
        chat = replace(
            self.chat, title=self.chat.title or title_for(messages[0]), leaf_id=messages[-1].id, updated=time.time()
        )
        with self.store.transaction():
            if not self.tree:
                self.store.add_chat(chat)
            if draft is not None:
                self.save_draft(draft)
            self.store.save_messages(chat.id, messages)
            self.store.set_leaf(chat)
        for message in messages:
            self.tree.put(message)
        self.chat, self.branch_point = chat, None
        return messages[-1]

    def update(self, message_id: str, **changes: Any) -> Message:
        """Change a message. Should saving fail, the change stays in memory, where it can be read and copied."""
        with self._lock:
            old = self.tree[message_id]
            message = replace(old, **changes)
            self.tree.put(message)
            self.store.save_change(self.chat.id, old, message)
        return message

    def reload(self) -> None:
        """After the store has erased what a memory or a source left in its chats."""
        with self._lock:
            if stored := self.store.read(self.chat.id):
                self.chat = replace(self.chat, title=stored.chat.title)
                for message in stored.messages:
                    if message.id in self.tree:
                        self.tree.put(message)

    def switch(self, message: Message, step: int) -> Message:
        """Bring the next (1) or previous (-1) alternative to a message into view, and return it."""
        siblings = self.tree.siblings(message)
        sibling = siblings[(siblings.index(message.id) + step) % len(siblings)]
        if sibling != message.id:
            self._bring_into_view(sibling)
        return self.tree[sibling]

    def rename(self, title: str) -> None:
        title = " ".join(title.split())
        if not title:
            raise GriceError("A title cannot be empty. Give it a word or two.")
        self.store.rename(self.chat.id, title)
        self.chat = replace(self.chat, title=title)

    def set_persona(self, persona: Persona) -> None:
        self.store.set_persona(self.chat.id, persona)
        self.chat = replace(self.chat, persona=persona)

    def set_language(self, language: str) -> None:
        self.store.set_language(self.chat.id, language)
        self.chat = replace(self.chat, language=language)
